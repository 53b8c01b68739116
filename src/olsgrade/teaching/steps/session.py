"""How every step begins and ends its work on a results folder, so that no view falls behind."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from olsgrade.common.errors import DamagedError, UserError
from olsgrade.common.messages import Message
from olsgrade.grading.course import Assignment, Course
from olsgrade.results.storage import model_answers, opening, synced_copies
from olsgrade.results.storage.folder import DECISIONS, RESIT, ResultsFolder, store_copy
from olsgrade.teaching.gradebook import sync
from olsgrade.teaching.reports import summary
from olsgrade.teaching.reports.publish import Publisher

WAIT = 2.0  # seconds, which outlasts a marker's saving


class ResultsSession:
    """It keeps the folder in memory for as long as nobody else changes it, so a change costs what it touches."""

    def __init__(self, course: Course, path: Path) -> None:
        self.course, self.path = course, path.resolve()
        self._publisher: Publisher | None = None
        self._gradebooks: object = None  # their stamps when we last wrote them
        self._about_copies: list[Message] = []  # of the log, which `publish` has yet to report
        self._read: tuple[ResultsFolder, object] | None = None  # as `reading` last gave it, with its gradebooks' stamps
        self._locked: ResultsFolder | None = None

    @contextlib.contextmanager
    def reading(self) -> Iterator[ResultsFolder]:
        """The folder as it would be with all that was entered elsewhere. Nothing is written."""
        published = (self._publisher.folder, self._gradebooks) if self._publisher else None
        for folder, gradebooks in filter(None, (published, self._read)):
            if self._is_current(folder) and gradebooks == sync.stamps(folder):
                yield folder
                return
        with opening.reading(self.path) as folder:
            gradebooks = sync.stamps(folder)
            folder.assume(sync.pending(folder))
            self._read = folder, gradebooks
            yield folder

    @contextlib.contextmanager
    def changing(self, assignment: Assignment | None = None, wait: float = WAIT) -> Iterator[ResultsFolder]:
        """The folder, locked, with all that was entered elsewhere. With an assignment, it is made if need be.

        All that is entered before the block ends is one step of the history.
        """
        if self._locked:  # by the caller, who checks something before this step
            yield self._locked
            return
        if assignment and not opening.holds_results(self.path):
            assignment.require_released()
        with opening.locked(self.path, assignment, wait):
            if self._publisher is None or not self._is_current(self._publisher.folder):
                self._publisher, self._gradebooks = Publisher(self._open(assignment)), None
            folder = self._publisher.folder
            if self._gradebooks != sync.stamps(folder):
                self._gradebooks = None
                with folder.as_one_step():
                    sync.collect(folder)
            self._locked = folder
            try:
                with folder.as_one_step():
                    yield folder
            finally:
                self._locked = None

    def glance(self) -> ResultsFolder:
        """The folder as it is stored, without waiting for the lock. It has been opened for a change before."""
        if self._publisher is None or not self._publisher.folder.is_current:
            self._publisher, self._gradebooks = Publisher(ResultsFolder(self.path)), None
        return self._publisher.folder

    def publish(self, everything: bool = False) -> list[Message]:
        """Write the table, the pages and any gradebook. Call this while `changing`."""
        assert self._publisher
        folder = self._publisher.folder
        has_same_students = self._publisher.has_same_students
        changed = self._publisher.publish(everything)
        is_in_step = has_same_students and self._gradebooks == sync.stamps(folder)
        self._gradebooks = None
        said = [
            each for books in sync.views(folder) for each in sync.write(folder, books, changed if is_in_step else None)
        ]
        stamps = sync.stamps(folder)
        if not sync.collect(folder):  # else someone entered a mark meanwhile, which the next round publishes
            self._gradebooks = stamps
        about_copies, self._about_copies = self._about_copies, []
        return [*about_copies, *said]

    def close(self, everything: bool = False) -> list[Message]:
        """Publish, and say what is left to do."""
        return [*self.publish(everything), *summary.closing(self.glance())]

    def keep_up(self) -> None:
        """Publish whatever was entered in nbgrader meanwhile."""
        if self._gradebooks != sync.stamps(self.glance()):
            with self.changing(wait=0):
                self.publish()

    @property
    def assignment_in_name(self) -> str:
        """The assignment that the folder is named after, for when there is no register to ask."""
        name = self.path.name
        return name if name in self.course.names else name.removesuffix(RESIT)

    def starting(self, name: str | None) -> Assignment | None:
        """The assignment for a step that may come before any grading: the one named, or that of the folder's name."""
        if not name and not opening.holds_results(self.path):
            name = self.assignment_in_name
            if name not in self.course.names:
                raise UserError(f"{self.path} holds no results. To start them there, say which with --assignment NAME.")
        return self.course.assignment(name) if name else None

    def _is_current(self, folder: ResultsFolder) -> bool:
        return folder.is_current and not synced_copies.copies_of(self.path / DECISIONS)

    def _open(self, assignment: Assignment | None) -> ResultsFolder:
        folder, about_copies = opening.to_change(self.path)
        self._about_copies += about_copies
        if assignment and folder.register.assignment != assignment.name:
            raise UserError(f"{self.path} holds the results of {folder.register.assignment}. Choose another --out.")
        self._restore_lesson(folder)
        model_answers.store(folder, self.course)
        return folder

    def _restore_lesson(self, folder: ResultsFolder) -> None:
        """A lost copy is taken from the course, if that still has it."""
        try:
            folder.read_copy(folder.grader.lesson)
        except DamagedError:
            with contextlib.suppress(OSError):
                assignment = Assignment(self.course, folder.register.assignment)
                store_copy(self.path, "lesson.ipynb", assignment.whole(assignment.released))
