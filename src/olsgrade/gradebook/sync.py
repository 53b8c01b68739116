"""Keeps nbgrader's gradebook as a view of a results folder, and collects what people enter in it."""

import datetime
import itertools
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from olsgrade import files
from olsgrade.course import Course
from olsgrade.decisions.log import AnyDecision, subjects
from olsgrade.decisions.on_class import Deadline
from olsgrade.gradebook import autograded, database, shown
from olsgrade.gradebook.database import Computed, Entered, Grade, Gradebook
from olsgrade.gradebook.shown import Heading, Shown
from olsgrade.marks import final
from olsgrade.marks.final import Final
from olsgrade.marks.records import Record
from olsgrade.marks.scheme import Scheme
from olsgrade.report import grounds
from olsgrade.results.folder import Folder

NAME = "gradebook.db"
STUDENTS_PER_TRANSACTION = 200


def course_books(folder: Folder) -> Path | None:
    """The course's `results/`, if this is the course's own folder for the assignment and nbgrader is in use."""
    books = folder.path.parent
    course = Course.around(books)
    if course is None or folder.path != (course.root / "results" / folder.register.assignment).resolve():
        return None
    return books if (books / NAME).exists() or (course.root / "submitted").is_dir() else None


def views(folder: Folder) -> list[Path]:
    """The folders in which we keep a gradebook. `olsgrade mark` makes one in the results folder itself."""
    own = folder.path if (folder.path / NAME).exists() else None
    return [books for books in (course_books(folder), own) if books]


def collect(folder: Folder) -> int:
    """Enter as decisions what was changed in any gradebook that shows this class. Returns how many there were.

    A folder that was renamed or copied also looks where its gradebook was, and in those that were set aside there.
    """
    live = [books / NAME for books in views(folder)]
    homes = {folder.path.parent, Path(folder.register.gradebook)} if folder.register.gradebook else set()
    former = sorted(path for home in homes for path in home.glob("gradebook*.db"))
    count = 0
    for path in filter(Path.exists, dict.fromkeys([*former, *live])):
        with database.opened(path, folder.register.assignment) as book:
            count += _collect(folder, book, is_live=path in live)
    return count


def write(folder: Folder, books: Path) -> list[str]:
    """Bring the gradebook in `books` up to date. Returns what to tell the instructor."""
    path, name = books / NAME, folder.register.assignment
    if not path.exists():
        database.create(path)
    if books != folder.path:
        folder.update(replace(folder.register, gradebook=str(books)))
    with database.opened(path, name) as book:
        with book.transaction():
            said = _claim(folder, book, books)
        everyone = final.finals(folder)
        while batch := list(itertools.islice(everyone, STUDENTS_PER_TRANSACTION)):
            with book.transaction():
                _write_students(folder, book, books, batch)
    return said + _advice_on_config(folder, books)


def _collect(folder: Folder, book: Gradebook, is_live: bool) -> int:
    """Only the folder that a gradebook now shows writes in it. A copy leaves the changes there for that one."""
    heading, students = shown.read(book)
    changes: list[AnyDecision] = [*_new_deadline(folder, book, heading)] if is_live else []
    entered = book.entered() if heading and heading.folder == folder.register.id else {}
    changed = {key: now for key, now in entered.items() if key in students and any(students[key].changes(now))}
    changes += [change for key, now in changed.items() for change in students[key].changes(now)]
    known = {submission.id for submission in folder.register.submissions}
    count = folder.decide(each for each in changes if known.issuperset(subjects(each)))
    if is_live and changed and not _is_foreign(folder, heading):
        with book.transaction():
            for key, now in changed.items():
                book.note(key, msgspec.json.encode(students[key].with_collected(now)))
    return count


def _new_deadline(folder: Folder, book: Gradebook, heading: Heading | None) -> Iterator[Deadline]:
    """A due date that was set with nbgrader. One that an earlier class left behind is not this class's."""
    due, deadline = book.due(), folder.roll.deadline
    is_ours = heading is not None and heading.folder == folder.register.id
    was_changed = due != (heading.due if heading else None) and not book.is_format_1()
    if was_changed and (is_ours or due) and due != deadline.due:
        token = files.digest(heading.stamp if heading else "", due)[:16]
        yield Deadline(due=due, zone=deadline.zone, penalty=deadline.penalty, via=shown.VIA, token=token)


def _is_foreign(folder: Folder, heading: Heading | None) -> bool:
    """The gradebook shows another class, or a later state of this one than the backup that was put back."""
    return heading is not None and (heading.folder != folder.register.id or heading.decisions > len(folder.decisions))


def _advice_on_config(folder: Folder, books: Path) -> list[str]:
    config = books.parent / "nbgrader_config.py"
    if books == folder.path or not config.is_file() or b"ExportApp.plugin_class" in config.read_bytes():
        return []
    return [
        f"nbgrader's own export and feedback show unmarked work as 0 until you add these lines to {config}:",
        '  c.GenerateFeedback.exporter_class = "olsgrade.routes.nbgrader_step.Feedback"',
        '  c.ExportApp.plugin_class = "olsgrade.routes.nbgrader_step.Export"',
    ]


def _claim(folder: Folder, book: Gradebook, books: Path) -> list[str]:
    """Make the assignment's rows this class's. If they hold what this folder does not, keep a copy first."""
    heading, students = shown.read(book)
    is_foreign = _is_foreign(folder, heading)
    entered = book.entered()
    strangers = [key for key in entered if is_foreign or key not in students]
    keeps_copy = is_foreign or book.is_format_1() or not all(entered[key].is_blank for key in strangers)
    copy = books / f"gradebook-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}.db"
    if keeps_copy:
        files.write(copy, book.as_bytes())
    book.register(folder.lesson)
    keys = {student.key for student in folder.roll.students}
    for key in {*(strangers if keeps_copy else ()), *(students.keys() - keys)}:
        book.remove(key)
        if key not in keys:
            shutil.rmtree(autograded.path(books, folder.lesson.name, key).parent, ignore_errors=True)
    due = folder.roll.deadline.due
    book.set_due(due)
    book.note("", msgspec.json.encode(Heading(folder.register.id, len(folder.decisions), due, secrets.token_hex(8))))
    return (
        [f"nbgrader's gradebook now shows {folder.path}. What it held before is kept in {copy}."] if keeps_copy else []
    )


def _write_students(folder: Folder, book: Gradebook, books: Path, batch: list[tuple[Record, Final]]) -> None:
    _, students = shown.read(book)
    entered = book.entered()
    for record, mark in batch:
        key = mark.student.key
        before, now = students.get(key), entered.get(key)
        if before and now and any(before.changes(now)):
            continue  # someone is marking this student at this moment; the next round collects that
        computed, after = _view(folder.scheme, record, mark)
        path = autograded.path(books, folder.lesson.name, key)
        if before and before.digest == after.digest and now == after.entered and path.exists():
            continue
        autograded.write(path, folder, record, mark)
        book.write(key, computed, after.entered)
        book.note(key, msgspec.json.encode(replace(after, stamp=secrets.token_hex(8))))


def _view(scheme: Scheme, record: Record, mark: Final) -> tuple[Computed, Shown]:
    settles = {name: doubt.cause for name, doubt in record.findings.exercise_doubts.items() if doubt in mark.doubts}
    span = datetime.timedelta(days=mark.student.extension)  # which rounds as the gradebook does
    entered = Entered(span / datetime.timedelta(days=1))
    for name, score in mark.scores.items():
        is_open = score.points is None or score.doubt is not None or name in settles
        points, extra = (score.mark.points, score.mark.extra) if score.mark else (None, None)
        entered.grades[name] = Grade(points, extra, is_open)
        entered.comments[name] = score.comment
    automatic = {name: score.automatic for name, score in mark.scores.items()}
    penalty = min(mark.penalty, max(mark.total or 0, 0))  # nbgrader's feedback would go below 0
    computed = Computed(mark.student.name, mark.submitted, penalty, automatic)
    rubrics = [grounds.rubric_lines(scheme, score) for score in mark.scores.values()]
    shares = list(map(scheme.share, record.findings.exercises))
    digest = files.digest(record, computed, mark.scores, mark.doubts, mark.student.id, rubrics, shares)
    return computed, Shown(mark.student.id, mark.scores, entered, settles, digest)
