"""Keeps nbgrader's gradebook as a view of a results folder, and collects what people enter in it."""

import datetime
import itertools
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.messages import Message, message
from olsgrade.grading.course import Course
from olsgrade.results.decisions.log import AnyDecision
from olsgrade.results.decisions.on_class import Deadline
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.gradebook import autograded, database, last_written
from olsgrade.teaching.gradebook.database import Computed, Entered, Grade, Gradebook
from olsgrade.teaching.gradebook.last_written import WrittenAssignment, WrittenStudent
from olsgrade.teaching.marking.changes import Target
from olsgrade.teaching.marking.pending_marks import PendingMarks
from olsgrade.teaching.reports import publish

NAME = "gradebook.db"
STUDENTS_PER_TRANSACTION = 200


def course_books(folder: ResultsFolder) -> Path | None:
    """The course's `results/`, if this is the course's own folder for the assignment and nbgrader is in use."""
    books = folder.path.parent
    course = Course.around(books)
    if course is None or folder.path != (course.root / "results" / folder.register.assignment).resolve():
        return None
    return books if (books / NAME).exists() or (course.root / "submitted").is_dir() else None


def views(folder: ResultsFolder) -> list[Path]:
    """The folders in which we keep a gradebook. `olsgrade mark` makes one in the results folder itself."""
    own = folder.path if (folder.path / NAME).exists() else None
    return [books for books in (course_books(folder), own) if books]


def stamps(folder: ResultsFolder) -> list[object]:
    """They change when anyone writes in one of the folder's gradebooks."""
    return [files.stamp(path) for path in _gradebooks(folder)]


def pending(folder: ResultsFolder) -> list[AnyDecision]:
    """What people have changed in any gradebook that shows this class, and is not yet in the folder."""
    pending = PendingMarks(folder)
    for path, is_live in _gradebooks(folder).items():
        with database.opened(path, folder.register.assignment) as book:
            _read_changes(pending, book, is_live)
    return _never_entered(pending)


def collect(folder: ResultsFolder) -> int:
    """Enter what is pending, and return how much that was.

    Only the folder that a gradebook now shows writes in it. A copy leaves the changes there for that one.
    """
    count = 0
    for path, is_live in _gradebooks(folder).items():
        with database.opened(path, folder.register.assignment) as book:
            collected = _read_changes(pending := PendingMarks(folder), book, is_live)
            count += folder.decide(_never_entered(pending))
            if is_live and collected and not _is_foreign(folder, last_written.heading(book)):
                with book.transaction():
                    for key, note in collected.items():
                        book.note(key, note)
    return count


def write(folder: ResultsFolder, books: Path, changed: list[FinalMark] | None = None) -> list[Message]:
    """Bring the gradebook in `books` up to date: all of it, or the rows of these students."""
    path, name = books / NAME, folder.register.assignment
    if not path.exists():
        database.create(path)
    if books != folder.path:
        folder.update(replace(folder.register, gradebook=str(books)))
    with database.opened(path, name) as book:
        with book.transaction():
            said = _claim(folder, book, books) if changed is None else []
            _write_heading(folder, book)
        finals = iter(folder.finals if changed is None else changed)
        while batch := list(itertools.islice(finals, STUDENTS_PER_TRANSACTION)):
            with book.transaction():
                for final in batch:
                    _write_student(folder, book, books, final)
    return said + _advice_on_config(folder, books)


def _never_entered(pending: PendingMarks) -> list[AnyDecision]:
    """A gradebook that we no longer write in goes on showing a change that was undone."""
    entered = {decision.id for decision in pending.folder.log} if pending.decisions else set()
    return [decision for decision in pending.decisions if decision.id not in entered]


def _gradebooks(folder: ResultsFolder) -> dict[Path, bool]:
    """With whether we still write in each.

    A folder that was renamed or copied also looks where its gradebook was, and in those that were set aside there.
    """
    homes = {folder.path.parent, Path(folder.register.gradebook)} if folder.register.gradebook else set()
    former = dict.fromkeys(sorted(path for home in homes for path in home.glob("gradebook*.db")), False)
    return former | {books / NAME: True for books in views(folder) if (books / NAME).exists()}


def _read_changes(pending: PendingMarks, book: Gradebook, is_live: bool) -> dict[str, WrittenStudent]:
    """Returns the notes to write once the changes are entered, by student."""
    folder, heading = pending.folder, last_written.heading(book)
    if is_live:
        pending.add(_new_deadline(folder, book, heading))
    if heading is None or heading.folder != folder.register.id:
        return {}
    students, collected = last_written.students(book), {}
    for key, now in book.entered().items():
        if key in students and students[key].differs(now):
            students[key].enter(pending, now)
            collected[key] = students[key].with_collected(now)
    return collected


def _new_deadline(folder: ResultsFolder, book: Gradebook, heading: WrittenAssignment | None) -> Iterator[Deadline]:
    """A due date that was set with nbgrader. One that an earlier class left behind is not this class's."""
    due, deadline = book.due(), folder.class_list.deadline
    is_ours = heading is not None and heading.folder == folder.register.id
    was_changed = due != heading.due if heading else not book.has_scores()
    if was_changed and (is_ours or due) and due != deadline.due:
        identity = files.digest(heading.stamp if heading else "", due)[:16]
        yield Deadline(
            due=due,
            zone=deadline.zone,
            penalty=deadline.penalty,
            grace=deadline.grace,
            via=last_written.VIA,
            id=identity,
        )


def _is_foreign(folder: ResultsFolder, heading: WrittenAssignment | None) -> bool:
    """The gradebook shows another class, or a later state of this one than the backup that was put back."""
    return heading is not None and (heading.folder != folder.register.id or heading.decisions > len(folder.log))


def _advice_on_config(folder: ResultsFolder, books: Path) -> list[Message]:
    config = books.parent / "nbgrader_config.py"
    if books == folder.path or not config.is_file() or b"ExportApp.plugin_class" in config.read_bytes():
        return []
    return [message("nbgrader.config", path=str(config))]


def _claim(folder: ResultsFolder, book: Gradebook, books: Path) -> list[Message]:
    """Make the assignment's rows this class's. If they hold what this folder does not, keep a copy first."""
    heading, students, entered = last_written.heading(book), last_written.students(book), book.entered()
    is_foreign = _is_foreign(folder, heading) or (heading is None and book.has_scores())
    strangers = [key for key in entered if is_foreign or key not in students]
    keeps_copy = is_foreign or not all(entered[key].is_blank for key in strangers)
    copy = books / f"gradebook-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}.db"
    if keeps_copy:
        files.write(copy, book.as_bytes())
    book.register(folder.lesson)
    keys = {student.key for student in folder.class_list.students}
    for key in {*(strangers if keeps_copy else ()), *(students.keys() - keys)}:
        book.remove(key)
        if key not in keys:
            shutil.rmtree(autograded.path(books, folder.lesson.name, key).parent, ignore_errors=True)
    return [message("nbgrader.taken-over", folder=str(folder.path), copy=str(copy))] if keeps_copy else []


def _write_heading(folder: ResultsFolder, book: Gradebook) -> None:
    due = folder.class_list.deadline.due
    book.register(folder.lesson)
    book.set_due(due)
    book.note("", WrittenAssignment(folder.register.id, len(folder.log), due, secrets.token_hex(8)))


def _write_student(folder: ResultsFolder, book: Gradebook, books: Path, final: FinalMark) -> None:
    key = final.student.key
    before, now = last_written.students(book, key).get(key), book.entered(key).get(key)
    if before and now and before.differs(now):
        return  # someone is marking this student at this moment; the next round collects that
    digest = files.digest(publish.sources(folder, final), final.submitted, final.student.extension)
    path = autograded.path(books, folder.lesson.name, key)
    if before and now and before.digest == digest and path.exists():
        return
    entered = _entered(final)
    automatic = {name: score.automatic for name, score in final.scores.items()}
    penalty = min(final.penalty, max(final.total or 0, 0))  # nbgrader's feedback would go below 0
    targets = {name: Target(score.submission, score.answer) for name, score in final.scores.items()}
    autograded.write(path, folder, final)
    book.write(key, Computed(final.student.name, final.submitted, penalty, automatic), entered)
    book.note(key, WrittenStudent(final.student.id, targets, entered, digest, secrets.token_hex(8)))


def _entered(final: FinalMark) -> Entered:
    span = datetime.timedelta(days=final.student.extension)  # which rounds as the gradebook does
    entered, in_doubt = Entered(span / datetime.timedelta(days=1)), {flag.subject for flag in final.flags}
    for name, score in final.scores.items():
        points, extra = (score.mark.points, score.mark.extra) if score.mark else (None, None)
        entered.grades[name] = Grade(points, extra, is_open=score.points is None or name in in_doubt)
        entered.comments[name] = score.comment
    return entered
