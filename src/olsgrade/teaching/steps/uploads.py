"""Files that were dropped on the page. They wait in the results folder until they are graded, so a stop loses none."""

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


class Dropped(files.Stored, frozen=True, kw_only=True):
    """It is written beside a folder of files once they are all there."""

    student: str | None  # if the instructor said whose they are


def keep(session: ResultsSession, save: Callable[[Path], object], student: str | None) -> None:
    """`save` puts the files in a folder. Each upload has its own, so a name that comes back replaces nobody's work."""
    session.path.mkdir(mode=0o700, parents=True, exist_ok=True)
    place = session.path / "uploads" / f"upload-{secrets.token_hex(4)}"
    place.mkdir(parents=True)
    try:
        save(place)
    except BaseException:
        shutil.rmtree(place)
        raise
    files.save(place.with_suffix(".json"), Dropped(student=student))


def keep_part(session: ResultsSession, who: str, copies: Collection[str]) -> None:
    """Some of the files of the version that counts, as a new version."""
    with session.reading() as folder:
        student = folder.class_list.student(who)
        chosen = [each for each in student.current.files if each.copy in copies]
        contents = {Path(each.name).name: folder.read_copy(each.copy) for each in chosen}
    if not any(".ipynb" in name.lower() for name in contents):
        raise UserError("Tick the notebook that counts.")
    if len(contents) < len({each.copy for each in chosen}):
        raise UserError("Two of those files have the same name. Tick one of them.")

    def save(place: Path) -> None:
        for name, data in contents.items():
            files.write(place / name, data)

    keep(session, save, student.id)


def waiting(session: ResultsSession) -> list[Path]:
    """The oldest first."""
    notes = sorted(session.path.glob("uploads/upload-*.json"), key=lambda each: each.stat().st_mtime_ns)
    return [each.with_suffix("") for each in notes]


def grade_all(session: ResultsSession, assignment: Assignment, run: GradingOptions) -> list[Message]:
    """Takes in what waits, and grades whatever needs it."""
    if not waiting(session):
        return grade.grade(session, assignment, [], run)
    with session.changing(assignment):
        return [each for place in waiting(session) for each in _take(session, assignment, place, run)]


def _take(session: ResultsSession, assignment: Assignment, place: Path, run: GradingOptions) -> list[Message]:
    """An upload that is refused goes too. The instructor has its originals, and is told why."""
    student, paths = files.load(place.with_suffix(".json"), Dropped).student, sorted(place.iterdir())
    try:
        if not student:
            _refuse_the_nameless(assignment, place, [each for each in paths if not grade.is_sheet(each)])
        said = grade.grade(session, assignment, paths, run, student)
    except UserError as error:
        _remove(place)
        raise UserError(str(error).replace(f"{place}/", "")) from error
    _remove(place)
    return said


def _remove(place: Path) -> None:
    place.with_suffix(".json").unlink()
    shutil.rmtree(place)


def _refuse_the_nameless(assignment: Assignment, place: Path, paths: list[Path]) -> None:
    """A notebook that is named after the work would take the name of its folder, which we made up."""
    with grouping.collect(assignment.name, paths) as intake:
        if any(each.origin.student == place.name for each in intake.incoming_submissions):
            raise UserError(f"Nothing says whose {paths[0].name} is. Give it again, with the student's id.")
