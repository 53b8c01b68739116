"""Upgrades a results folder of format 1 to format 3.

Format 1 had `settings.json`, the lesson, a record for each student with what the grader found in their latest notebook,
and a copy of each notebook as `notebooks/<student's key>.<start of its work>.ipynb`. A "work" is the digest of a
notebook, and a student's "key" is their id in a form that is safe for a file's name. All that people entered was in
nbgrader's gradebook, which lay in the folder or, if it was shared, beside it. `StudentRows` is one student's part.

Format 3 has a register, which lists every version that came in as a submission, a record for each graded submission,
and a log of decisions such as marks. A flag is a doubt that a person must look at, and a resolution settles flags.

The old files are copied to `format-1/` first, and stay there. Each step can be repeated, so an upgrade that was
interrupted goes on when the folder is next opened.
"""

import re
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.errors import DamagedError, UserError
from olsgrade.common.files import Stored
from olsgrade.grading.engine.notebook_choice import SubmittedFile
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.results.decisions import log
from olsgrade.results.decisions.log import AnyDecision, Log
from olsgrade.results.decisions.on_class import Deadline, Extension
from olsgrade.results.decisions.on_marks import Comment, Mark, Resolution
from olsgrade.results.lms import registry
from olsgrade.results.marks.records import Record
from olsgrade.results.people import ids
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.submissions import UNKNOWN_TIME, Register, StoredFile, Submission
from olsgrade.results.storage.folder import CASES, DECISIONS, REGISTER, store_copy
from olsgrade.results.storage.record_files import record_path
from olsgrade.results.storage.upgrade import format1_gradebook, format2, sentences
from olsgrade.results.storage.upgrade.format1_gradebook import StudentRows

BACKUP = "format-1"
VIA = "upgrade from format 1"
SETTINGS = "settings.json"
LESSON = "lesson.ipynb"
GRADEBOOK = "gradebook.db"
BACKED_UP = (SETTINGS, LESSON, "cases.json", "grades.csv", "records", "notebooks")
REMOVED = (LESSON, "notebooks", "autograded", GRADEBOOK, ".gradebook.lock", SETTINGS)  # the settings must go last
NAMESAKE_DOUBT = "Several submissions go by the id"  # how that sentence starts


class _Settings(Stored, frozen=True, kw_only=True):
    assignment: str
    version: str  # the grader's
    shared_gradebook: bool  # the gradebook lies beside the folder, and not in it
    zone: str = "UTC"
    penalty: float = 0


class _OldRecord(Stored, frozen=True, kw_only=True):
    """What the grader found in one student's latest notebook."""

    origin: dict[str, Any]  # who handed it in
    file: str  # the notebook's name; empty if no notebook could be read
    work: str
    version: str  # the grader's
    isolation: str
    findings: dict[str, Any]

    @property
    def doubts(self) -> list[str]:
        """The doubts about the whole submission, as sentences, which format 1 stored under "attention".

        The doubt that several students go by one id is left out, since later formats work it out anew.
        """
        return [sentence for sentence in self.findings["attention"] if not sentence.startswith(NAMESAKE_DOUBT)]


def upgrade(folder: Path, original: Path) -> None:
    """Upgrade the folder in place: back it up, convert it, and remove its old files. A finished step is skipped.

    If `folder` is a temporary copy, `original` is the folder that it was copied from. Otherwise the two are the same.
    The backup is made from `original`, because a shared gradebook lies beside that folder and not beside the copy.
    """
    backup = folder / BACKUP
    is_converted = (folder / REGISTER).exists()
    if not is_converted:
        if not backup.exists():
            # Format 1 had no log. So a folder with a log and no backup is of a later format, and has lost its register.
            if (folder / DECISIONS).exists():
                raise DamagedError(f"{folder / REGISTER} is missing. Restore it from a backup.")
            _back_up(original, backup)
        _convert(backup, folder)
        if (backup / CASES).exists():  # the test cases, which formats 1 and 2 stored alike
            files.save(folder / CASES, format2.read_cases(backup / CASES))
    has_old_files_left = (folder / SETTINGS).exists()  # the settings are the last of them to go
    if backup.exists() and has_old_files_left:
        _remove_old_files(folder)


def short_digest(work: str) -> str:
    """Return as much of a notebook's digest as format 1 put in the name of its copy."""
    return work[:12]


def _remove_old_files(folder: Path) -> None:
    """Delete the files of format 1 from a folder that has been backed up and converted."""
    # The old records lie among the new ones, and are told from them by their names in the backup.
    for old_record in folder.glob(f"{BACKUP}/records/*.json"):
        (folder / "records" / old_record.name).unlink(missing_ok=True)
    for name in REMOVED:
        path = folder / name
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _back_up(folder: Path, backup: Path) -> None:
    """Copy the folder's old files and its gradebook to `backup`, which appears either whole or not at all.

    The settings, the lesson and the gradebook are checked first, so a folder that is refused stays as it was.
    """
    settings = files.load(folder / SETTINGS, _Settings)
    if not (folder / LESSON).is_file():
        raise DamagedError(f"{folder / LESSON} is missing. Restore it from a backup.")
    gradebook = _find_gradebook(folder, settings)
    partial = backup.with_name(f".{BACKUP}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    for name in BACKED_UP:
        path = folder / name
        if path.is_dir():
            shutil.copytree(path, partial / name)
        elif path.exists():
            shutil.copy2(path, partial / name)
    if gradebook:
        with format1_gradebook.opened(gradebook) as database:
            files.write(partial / GRADEBOOK, database.serialize())
    # With its gradebook inside it, the backup is a whole folder of format 1.
    files.save(partial / SETTINGS, replace(settings, shared_gradebook=False))
    partial.rename(backup)


def _find_gradebook(folder: Path, settings: _Settings) -> Path | None:
    """Return this class's gradebook: the one that matches the most students' records, by their notebooks' digests.

    A later class may have replaced a shared `gradebook.db`, so the backups `gradebook-DATE.db` are candidates too.

    A class without records needs no gradebook, and gets None if there is none. A class with records may have manual
    marks, which must not be lost. So for such a class, UserError is raised in two cases:

    - There is no gradebook.
    - No gradebook matches any record, although format 1 did enter the class in a gradebook.
    """
    records = _old_records(folder)
    # On a tie the first wins: the folder's own, then `gradebook.db` beside it, then `gradebook-DATE.db`, newest first.
    beside = sorted(folder.parent.glob("gradebook*.db"), reverse=True) if settings.shared_gradebook else []
    match_counts: dict[Path, int] = {}
    for gradebook in filter(Path.is_file, [folder / GRADEBOOK, *beside]):
        students = format1_gradebook.read_students(gradebook, settings.assignment)
        match_counts[gradebook] = sum(
            key in records and records[key].work == rows.work for key, rows in students.items()
        )
    best = max(match_counts, key=lambda gradebook: match_counts[gradebook], default=None)
    if not records:
        return best
    was_never_entered = not (folder / "grades.csv").exists()  # format 1 wrote that file after filling the gradebook
    if best and (match_counts[best] or was_never_entered):
        return best
    place = folder.parent if settings.shared_gradebook else folder
    raise UserError(
        f"{folder} is from an earlier release, which kept the manual marks in {place / GRADEBOOK}. "
        f"That file is missing, or is another class's. Copy this class's gradebook.db into {folder}."
    )


def _convert(backup: Path, folder: Path) -> None:
    """Write the folder's new records, its log and, last of all, its register, from the old files in the backup."""
    settings = files.load(backup / SETTINGS, _Settings)
    lesson_file = (backup / LESSON).read_bytes()
    lesson = Lesson(settings.assignment, lesson_file)
    rows_by_key: dict[str, StudentRows] = {}
    due = None
    if (backup / GRADEBOOK).exists():
        rows_by_key = format1_gradebook.read_students(backup / GRADEBOOK, lesson.name)
        due = format1_gradebook.read_due_date(backup / GRADEBOOK, lesson.name)

    submissions: list[Submission] = []
    decisions: list[AnyDecision] = []
    settled_submissions = {}  # by student's id, the id of their submission if a person settled the doubts about it
    if due or settings.penalty:
        decisions.append(Deadline(due=due, zone=settings.zone, penalty=settings.penalty, via=VIA))
    for key, old in _old_records(backup).items():
        rows = rows_by_key.get(key, StudentRows())
        versions = _convert_versions(folder, key, old, rows)
        latest_version = versions[short_digest(old.work)]
        record = _convert_record(old, latest_version)
        files.save(record_path(folder, record.submission), record)
        submissions += versions.values()
        decisions += _convert_decisions(lesson, old, record, versions, rows)
        if _is_settled_as_a_whole(old, record, rows):
            settled_submissions[old.origin["student"]] = record.submission
    decisions += _namesake_resolutions(submissions, settled_submissions)

    register = Register(
        assignment=lesson.name,
        id=secrets.token_hex(8),
        lesson=store_copy(folder, LESSON, lesson_file),
        grader_version=settings.version,
        submissions=submissions,
        format=format2.NEXT_FORMAT,  # 3
    )
    log.save(folder / DECISIONS, Log(folder=register.id, decisions=decisions))
    files.save_readably(folder / REGISTER, register)


def _old_records(folder: Path) -> dict[str, _OldRecord]:
    """Return the records in a folder of format 1, by the student's key, which is also their id in the gradebook."""
    return {path.stem: files.load(path, _OldRecord) for path in sorted(folder.glob(format2.RECORDS))}


def _convert_versions(folder: Path, key: str, old: _OldRecord, rows: StudentRows) -> dict[str, Submission]:
    """Return a submission for each version that one student handed in, by short digest, and store the notebooks.

    The order is: earlier versions whose notebook is in the backup, earlier versions of which only a manual mark is
    left, and the latest version. The record `old` is about the latest version, so no other version has a known file
    name, time or doubts.
    """
    student = old.origin["student"]
    # For each question, the digest of the notebook that its manual mark was given on, or "" if it has no such mark.
    marked_works = [rows.marked_work(question, default=old.work) for question in rows.grades]
    # Versions are found in two places: the marks and the record name some by digest, and the backup has some as files.
    whole_digests = {short_digest(work): work for work in (*marked_works, old.work) if work}
    copies = _notebook_copies(folder / BACKUP, key)
    latest = short_digest(old.work)
    earlier = [digest for digest in copies | whole_digests if digest != latest]  # the keys of both are short digests

    # An origin says who handed in and when. Its id lacks the number that tells namesakes apart: `lee`, not `lee~2`.
    origin = format2.convert_origin(old.origin | {"student": ids.unnumbered(student)})
    undated_origin = format2.convert_origin({"student": origin.student, "name": origin.name, "lms": origin.lms})
    # Without a readable notebook the submission gets no flags, since `_convert_record` puts the doubts in the record.
    flags = [sentences.flag(sentence) for sentence in old.doubts] if old.file else []
    versions = {}
    for digest in (*earlier, latest):
        is_latest = digest == latest
        if copy := copies.get(digest):
            name = old.file if is_latest else copy.name
            notebook = copy.read_bytes()
            copy_name = store_copy(folder, name, notebook)
            own_name = registry.own_name(name)  # the name without what an LMS added to it
            stored_files = [StoredFile(name, copy_name, own_name=own_name)]
            # The digest is made anew, since format 1's may differ. It depends on the content alone, not on the name.
            work = SubmittedFile(name="", data=notebook).work_digest()
        else:
            stored_files = []
            work = whole_digests[digest]
        versions[digest] = Submission(
            id=files.digest(student, digest)[:16],
            student=student,
            origin=origin if is_latest else undated_origin,
            files=stored_files,
            work_digests=[work],
            flags=flags if is_latest else [],
            arrived=UNKNOWN_TIME,
        )
    return versions


def _notebook_copies(backup: Path, key: str) -> dict[str, Path]:
    """Return the copies of one student's notebooks, oldest first, by the short digests in their names."""
    pattern = re.compile(rf"{re.escape(key)}\.\w{{12}}\.ipynb")  # such as s001.0123456789ab.ipynb
    copies = [path for path in backup.glob("notebooks/*") if pattern.fullmatch(path.name)]
    copies.sort(key=lambda path: path.stat().st_mtime)
    return {path.stem.rpartition(".")[2]: path for path in copies}


def _convert_record(old: _OldRecord, submission: Submission) -> Record:
    """Convert what the grader found, by giving it the shape of format 2 and converting that.

    An exercise's "attention", a sentence that asked a person to look at it, becomes its flag. Its score is also its
    "floor", the least that it has earned.

    The doubts about the whole submission stay in the record only if no notebook was graded, so that `old.file` is
    empty. Otherwise `_convert_versions` has put them on the submission, where a regrade keeps them.
    """
    exercises = []
    for exercise in old.findings["exercises"]:
        flag = {"cause": exercise["attention"]} if exercise["attention"] else None
        exercises.append(exercise | {"doubt": flag, "floor": exercise["score"] or 0})
    flags = [] if old.file else [{"cause": sentence} for sentence in old.doubts]
    in_format_2 = {
        "submission": submission.id,
        "file": old.file,
        "edition": old.version,
        "isolation": old.isolation,
        "findings": old.findings | {"exercises": exercises, "doubts": flags},
    }
    return format2.convert_record(in_format_2, catalogues={})  # we have no lists of known mistakes for format 1


def _convert_decisions(
    lesson: Lesson, old: _OldRecord, record: Record, versions: dict[str, Submission], rows: StudentRows
) -> Iterator[AnyDecision]:
    """Yield a decision for all that people entered in one student's rows: marks, comments, extension and resolution.

    `record` is the `old` record converted, and `versions` has the student's submissions by their short digests.
    """
    results = record.findings.results
    latest_answer_digests = {result.name: result.answer_digest for result in results}  # by question
    automatic_points = {result.name: result.score for result in results}
    for question, grade in rows.grades.items():
        if work := rows.marked_work(question, default=old.work):  # the work that its manual mark is on, or "" for none
            # The record has the latest work's answers only, so a mark on an earlier work gets no answer digest.
            is_on_latest_work = work == old.work
            yield Mark(
                submission=versions[short_digest(work)].id,
                question=question,
                answer_digest=latest_answer_digests.get(question, "") if is_on_latest_work else "",
                points=grade["manual_score"],
                extra=grade["extra_credit"],
                automatic=automatic_points.get(question),
                out_of=lesson.points.get(question, 0),
                via=VIA,
            )
    for question, text in rows.comments.items():
        digest = latest_answer_digests.get(question, "")
        yield Comment(submission=record.submission, question=question, answer_digest=digest, text=text, via=VIA)
    if (days := rows.extension_days()) is not None:
        yield Extension(student=old.origin["student"], days=days, via=VIA)
    # In format 1, a person settled a flag by clearing "needs manual grade". One resolution lists all such flags: those
    # on single questions, and those on the latest submission as a whole.
    settled = [result.flag for result in results if result.flag and rows.is_settled(result.name, old.work)]
    if _is_settled_as_a_whole(old, record, rows):
        latest_version = versions[short_digest(old.work)]
        settled += latest_version.flags
    if settled:
        yield Resolution(submission=record.submission, flags=[flag.identity for flag in settled], via=VIA)


def _is_settled_as_a_whole(old: _OldRecord, record: Record, rows: StudentRows) -> bool:
    """Tell whether there were doubts about the whole submission, and a person has settled them.

    Format 1 showed such doubts by setting "needs manual grade" on the first exercise. Clearing that settled them.
    """
    had_doubts = bool(old.findings["attention"])  # unlike `old.doubts`, this has the doubt about namesakes too
    if not had_doubts or not rows.grades:  # without grades, the student is not in the gradebook
        return False
    first_exercise = record.findings.exercises[0]
    return rows.is_settled(first_exercise.name, old.work)


def _namesake_resolutions(submissions: list[Submission], settled_submissions: dict[str, str]) -> Iterator[Resolution]:
    """Yield a resolution for each student whose doubt about namesakes was settled in format 1.

    Namesakes are students who may be one person, such as `lee` and `lee~2`. Later formats do not store that doubt, so a
    `ClassList` is built here to find the namesakes. `settled_submissions` maps the id of each student whose doubts were
    settled to the id of their latest submission.
    """
    for student in ClassList(submissions, decisions=[]).students:
        if student.namesakes and student.id in settled_submissions:
            flags = [("doubt.namesakes", ", ".join(student.namesakes))]  # one flag, as its key and its subject
            yield Resolution(submission=settled_submissions[student.id], flags=flags, via=VIA)
