"""Upgrades a results folder of format 1, which kept its marks in nbgrader's gradebook.

The old files are copied to `format-1/` first, and stay there. Each step can be repeated, so an upgrade that was
interrupted goes on when the folder is next opened.
"""

import datetime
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
from olsgrade.results.storage.upgrade import format2, sentences
from olsgrade.results.storage.upgrade.format1_gradebook import _due, _reading, _Rows, _rows

BACKUP = "format-1"
VIA = "upgrade from format 1"
REPLACED = ("lesson.ipynb", "notebooks", "autograded", "gradebook.db", ".gradebook.lock", "settings.json")
NAMESAKE = "Several submissions go by the id"


class _Settings(Stored, frozen=True, kw_only=True):
    assignment: str
    version: str
    shared_gradebook: bool
    zone: str = "UTC"
    penalty: float = 0


class _Record(Stored, frozen=True, kw_only=True):
    origin: dict[str, Any]
    file: str
    work: str
    version: str
    isolation: str
    findings: dict[str, Any]


def is_in(path: Path) -> bool:
    return (path / "settings.json").exists() and any((path / name).exists() for name in ("lesson.ipynb", "records"))


def upgrade(path: Path, original: Path) -> None:
    """The gradebook may lie beside `original`, of which `path` may be a copy."""
    backup = path / BACKUP
    if not (path / REGISTER).exists():
        if (path / DECISIONS).exists() and not backup.exists():
            raise DamagedError(f"{path / REGISTER} is missing. Restore it from a backup.")
        if not backup.exists():
            _back_up(original, backup)
        _convert(backup, path)
        if (backup / CASES).exists():
            files.save(path / CASES, format2.cases(backup / CASES))
    if backup.exists() and (path / "settings.json").exists():
        for old in backup.glob("records/*.json"):
            (path / "records" / old.name).unlink(missing_ok=True)
        for name in REPLACED:
            shutil.rmtree(path / name) if (path / name).is_dir() else (path / name).unlink(missing_ok=True)


def _back_up(path: Path, backup: Path) -> None:
    """Everything is read before anything is written, so a folder that is refused stays as it was."""
    settings = files.load(path / "settings.json", _Settings)
    if not (path / "lesson.ipynb").is_file():
        raise DamagedError(f"{path / 'lesson.ipynb'} is missing. Restore it from a backup.")
    gradebook = _find_gradebook(path, settings, _records(path))
    partial = backup.with_name(f".{BACKUP}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    for name in ("settings.json", "lesson.ipynb", "cases.json", "grades.csv", "records", "notebooks"):
        if (path / name).exists():
            copy = shutil.copytree if (path / name).is_dir() else shutil.copy2
            copy(path / name, partial / name)
    if gradebook:
        with _reading(gradebook) as database:
            files.write(partial / "gradebook.db", database.serialize())
    # With its gradebook inside it, the backup is a whole folder of format 1.
    files.save(partial / "settings.json", replace(settings, shared_gradebook=False))
    partial.rename(backup)


def _find_gradebook(path: Path, settings: _Settings, records: dict[str, _Record]) -> Path | None:
    """The one that knows most of this class's work. That of a later class may have taken the old one's place."""
    nearby = sorted(path.parent.glob("gradebook*.db"), reverse=True) if settings.shared_gradebook else []
    familiar: dict[Path, int] = {}
    for each in [path / "gradebook.db", *nearby]:
        if each.is_file():
            rows = _rows(each, settings.assignment)
            familiar[each] = sum(key in rows and rows[key].work == record.work for key, record in records.items())
    best = max(familiar, key=familiar.__getitem__, default=None)
    never_entered = best is not None and not (path / "grades.csv").exists()
    if not records or never_entered or (best and familiar[best]):
        return best
    place = path.parent if settings.shared_gradebook else path
    raise UserError(
        f"{path} is from an earlier release, which kept the manual marks in {place / 'gradebook.db'}. "
        f"That file is missing, or is another class's. Copy this class's gradebook.db into {path}."
    )


def _convert(backup: Path, path: Path) -> None:
    settings = files.load(backup / "settings.json", _Settings)
    handed_out = (backup / "lesson.ipynb").read_bytes()
    lesson = Lesson(settings.assignment, handed_out)
    gradebook = backup / "gradebook.db"
    rows = _rows(gradebook, lesson.name) if gradebook.exists() else {}
    submissions: list[Submission] = []
    decisions: list[AnyDecision] = []
    settled_namesakes = {}
    if (due := _due(gradebook, lesson.name) if gradebook.exists() else None) or settings.penalty:
        decisions.append(Deadline(due=due, zone=settings.zone, penalty=settings.penalty, via=VIA))
    for key, old in _records(backup).items():
        versions = _versions(backup, path, key, old, rows.get(key))
        record = _record(old, versions[short(old.work)])
        files.save(record_path(path, record.submission), record)
        submissions += versions.values()
        if key in rows:
            decisions += _decisions(lesson, old, record, versions, rows[key])
            if _settled_as_a_whole(old, record, rows[key]):
                settled_namesakes[old.origin["student"]] = record.submission
    for student in ClassList(submissions, []).students:
        if student.namesakes and student.id in settled_namesakes:
            flags = [("doubt.namesakes", ", ".join(student.namesakes))]
            decisions.append(Resolution(submission=settled_namesakes[student.id], flags=flags, via=VIA))
    register = Register(
        assignment=lesson.name,
        id=secrets.token_hex(8),
        lesson=store_copy(path, "lesson.ipynb", handed_out),
        grader_version=settings.version,
        submissions=submissions,
        format=format2.NEXT_FORMAT,
    )
    log.save(path / DECISIONS, Log(folder=register.id, decisions=decisions))
    files.save_readably(path / REGISTER, register)


def _records(folder: Path) -> dict[str, _Record]:
    paths = sorted(folder.glob("records/[!.]*.json"))
    return {path.stem: files.load(path, _Record) for path in paths}


def _versions(backup: Path, path: Path, key: str, old: _Record, rows: _Rows | None) -> dict[str, Submission]:
    """Earlier notebooks, then any work that is known only by a mark on it, then what was graded last.

    They are listed by the start of format 1's digest of the work, which is in each copy's name. Today's digest of the
    same notebook may differ.
    """
    student = old.origin["student"]
    copies = (
        each for each in backup.glob("notebooks/*") if re.fullmatch(rf"{re.escape(key)}\.\w{{12}}\.ipynb", each.name)
    )
    copy_of: dict[str, Path | None] = {
        copy.stem.rpartition(".")[2]: copy for copy in sorted(copies, key=lambda each: each.stat().st_mtime)
    }
    marked = [_marked_work(rows, name) for name in rows.grades] if rows else []
    whole_digests = {short(work): work for work in (*marked, old.work) if work}
    copy_of |= {work: copy_of.get(work) for work in whole_digests}
    last = short(old.work)
    copy_of[last] = copy_of.pop(last)

    origin = format2.origin(old.origin | {"student": ids.unnumbered(student)})
    earlier = format2.origin({"student": origin.student, "name": origin.name, "lms": origin.lms})
    flags = [sentences.flag(text) for text in old.findings["attention"] if old.file and not text.startswith(NAMESAKE)]
    versions = {}
    for work, copy in copy_of.items():
        name = old.file if work == last or not copy else copy.name
        stored = (
            [StoredFile(name, store_copy(path, name, copy.read_bytes()), "", registry.own_name(name))] if copy else []
        )
        versions[work] = Submission(
            id=files.digest(student, work)[:16],
            student=student,
            origin=origin if work == last else earlier,
            files=stored,
            works=[SubmittedFile("", copy.read_bytes()).work() if copy else whole_digests[work]],
            flags=flags if work == last else [],
            arrived=UNKNOWN_TIME,
        )
    return versions


def short(digest: str) -> str:
    """As much of a digest as format 1 put in a copy's name."""
    return digest[:12]


def _record(old: _Record, submission: Submission) -> Record:
    """Doubts about a notebook that was graded go with the submission, where a regrade from the copy keeps them."""
    exercises = [
        each | {"doubt": {"cause": each["attention"]} if each["attention"] else None, "floor": each["score"] or 0}
        for each in old.findings["exercises"]
    ]
    flags = [{"cause": text} for text in old.findings["attention"] if not old.file and not text.startswith(NAMESAKE)]
    about = {"submission": submission.id, "file": old.file, "edition": old.version, "isolation": old.isolation}
    return format2.record(about | {"findings": old.findings | {"exercises": exercises, "doubts": flags}}, {})


def _decisions(
    lesson: Lesson, old: _Record, record: Record, versions: dict[str, Submission], rows: _Rows
) -> Iterator[AnyDecision]:
    answers = {each.name: each.digest for each in record.findings.results}
    automatic = {each.name: each.score for each in record.findings.results}
    for name, grade in rows.grades.items():
        if work := _marked_work(rows, name, old.work):
            yield Mark(
                submission=versions[short(work)].id,
                question=name,
                answer=answers.get(name, "") if work == old.work else "",
                points=grade["manual_score"],
                extra=grade["extra_credit"],
                automatic=automatic.get(name),
                out_of=lesson.points.get(name, 0),
                via=VIA,
            )
    for name, text in rows.comments.items():
        yield Comment(submission=record.submission, question=name, answer=answers.get(name, ""), text=text, via=VIA)
    if rows.extension:  # SQLAlchemy stores a span of time as a date in 1970
        span = datetime.datetime.fromisoformat(rows.extension) - datetime.datetime(1970, 1, 1)
        yield Extension(student=old.origin["student"], days=span / datetime.timedelta(days=1), via=VIA)
    settled = [each.flag for each in record.findings.results if each.flag and _is_settled(old, rows, each.name)]
    settled += versions[short(old.work)].flags if _settled_as_a_whole(old, record, rows) else []
    if settled:
        yield Resolution(submission=record.submission, flags=[flag.identity for flag in settled], via=VIA)


def _marked_work(rows: _Rows, name: str, otherwise: str = "") -> str:
    """The work that a question's manual mark was given on; empty if it has no such mark."""
    grade = rows.grades[name]
    by_hand = [grade["manual_score"], grade["extra_credit"]]
    if by_hand == [None, None]:
        return ""
    work, *given = rows.stale.get(name, [""])
    return str(work) if grade["needs_manual_grade"] and given == by_hand else rows.work or otherwise


def _is_settled(old: _Record, rows: _Rows, name: str) -> bool:
    return rows.work == old.work and name in rows.grades and not rows.grades[name]["needs_manual_grade"]


def _settled_as_a_whole(old: _Record, record: Record, rows: _Rows) -> bool:
    """Format 1 hung a doubt about the whole submission on its first exercise."""
    return bool(old.findings["attention"]) and _is_settled(old, rows, record.findings.exercises[0].name)
