"""Keeps the files that were dropped on the instructor's page until they are graded, so that a stop loses none.

An upload is a folder such as `uploads/upload-1a2b3c4d/` in the results folder. It is complete once its note,
`upload-1a2b3c4d.json`, lies beside it. Each has its own folder, so a name that comes back replaces nobody's work.
"""

import secrets
import shutil
from collections.abc import Callable, Collection
from pathlib import Path

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message
from olsgrade.grading.course import Assignment
from olsgrade.results.intake import grouping
from olsgrade.teaching.steps import grade
from olsgrade.teaching.steps.grade import GradingOptions
from olsgrade.teaching.steps.session import ResultsSession


class UploadNote(files.Stored, frozen=True, kw_only=True):
    """The note that is written beside an upload's folder once all its files are there."""

    student: str | None  # whose files they are, if the instructor said so


def keep(session: ResultsSession, save: Callable[[Path], object], student: str | None) -> None:
    """Make a new upload. `save` is called with its folder, and must put the files there. If it fails, nothing stays."""
    session.path.mkdir(mode=0o700, parents=True, exist_ok=True)  # only its owner may read a results folder
    upload = session.path / "uploads" / f"upload-{secrets.token_hex(4)}"
    upload.mkdir(parents=True)
    try:
        save(upload)
    except BaseException:
        shutil.rmtree(upload)
        raise
    files.save(upload.with_suffix(".json"), UploadNote(student=student))


def keep_part(session: ResultsSession, who: str, copies: Collection[str]) -> None:
    """Upload some of a student's files again, so that they are graded as a new version without the other files.

    This is how the instructor picks one of several notebooks. The files come from the version that counts for the
    student's mark. `copies` has the chosen files' `copy_name`s, which are digests of their content.
    """
    with session.reading() as folder:
        student = folder.class_list.student(who)
        chosen = [file for file in student.counting_version.files if file.copy_name in copies]
        contents_by_name = {Path(file.name).name: folder.read_copy(file.copy_name) for file in chosen}
    if not any(".ipynb" in name.lower() for name in contents_by_name):  # a browser may save one as `hw.ipynb.json`
        raise UserError("Tick the notebook that counts.")
    distinct_files = {(Path(file.name).name, file.copy_name) for file in chosen}
    if len(contents_by_name) < len(distinct_files):  # one file has overwritten a different one in the dict
        raise UserError("Two of those files have the same name. Tick one of them.")

    def save(upload: Path) -> None:
        for name, contents in contents_by_name.items():
            files.write(upload / name, contents)

    keep(session, save, student.id)


def waiting(session: ResultsSession) -> list[Path]:
    """Return the folders of the complete uploads that have not been graded yet, oldest first."""
    notes = sorted(session.path.glob("uploads/upload-*.json"), key=lambda note: note.stat().st_mtime_ns)
    return [note.with_suffix("") for note in notes]


def grade_all(session: ResultsSession, assignment: Assignment, run: GradingOptions) -> list[Message]:
    """Take in and grade all waiting uploads. If no upload is waiting, grade any stored work that still needs it."""
    if not waiting(session):
        return grade.grade(session, assignment, [], run)
    with session.changing(assignment):  # one block, so that a single undo takes back all the uploads
        return [line for upload in waiting(session) for line in _grade_upload(session, assignment, upload, run)]


def _grade_upload(session: ResultsSession, assignment: Assignment, upload: Path, run: GradingOptions) -> list[Message]:
    """Take in and grade one upload, and then remove it.

    An upload that is refused is removed too. The instructor has its originals, and the error says why it was refused.
    """
    student = files.load(upload.with_suffix(".json"), UploadNote).student
    paths = sorted(upload.iterdir())
    try:
        if not student:
            work_paths = [path for path in paths if not grade.is_sheet(path)]  # without any grade sheet of the LMS
            _refuse_nameless_notebook(assignment, upload, work_paths)
        about_grading = grade.grade(session, assignment, paths, run, student)
    except UserError as error:
        _remove(upload)
        without_our_folder = str(error).replace(f"{upload}/", "")
        raise UserError(without_our_folder) from error
    _remove(upload)
    return about_grading


def _remove(upload: Path) -> None:
    upload.with_suffix(".json").unlink()
    shutil.rmtree(upload)


def _refuse_nameless_notebook(assignment: Assignment, upload: Path, paths: list[Path]) -> None:
    """Raise an error if nothing says whose a notebook is.

    A notebook such as `hw.ipynb` names no student, and so takes the name of its folder as the student's id. Here that
    would be the upload's random name, such as `upload-1a2b3c4d`, which is how such a notebook is recognised.
    """
    with grouping.collect(assignment, paths) as intake:
        if any(submission.origin.student == upload.name for submission in intake.incoming_submissions):
            raise UserError(f"Nothing says whose {paths[0].name} is. Give it again, with the student's id.")
