"""How every step begins and ends its work on a results folder, so that no report or gradebook falls behind.

To publish is to write what follows from the marks: grades.csv, the pages, and any of nbgrader's gradebooks that shows
the class. Marks can also be entered elsewhere: in such a gradebook, or on another machine, from which a syncing service
brings a second copy of the log of decisions. A file's stamp changes whenever the file does.
"""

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

WAIT = 2.0  # seconds to wait for the folder's lock. That is longer than it takes to save a marker's marks


class ResultsSession:
    """The handle through which steps read and change one results folder.

    It keeps the folder in memory for as long as nobody else changes it, so a change costs only what it touches.
    """

    def __init__(self, course: Course, path: Path) -> None:
        self.course = course
        self.path = path.resolve()
        self._publisher: Publisher | None = None  # writes the reports, and keeps the folder in memory between changes
        # The file stamps of nbgrader's gradebooks after the last `publish`. None if the gradebooks may be out of date.
        self._published_stamps: object = None
        self._log_warnings: list[Message] = []  # about synced copies of the log, for `publish` to return
        # The folder that `reading` last loaded, and the stamps that its gradebooks had at that time.
        self._last_read: tuple[ResultsFolder, object] | None = None
        self._locked_folder: ResultsFolder | None = None  # while a `changing` block runs

    @contextlib.contextmanager
    def reading(self) -> Iterator[ResultsFolder]:
        """Yield the folder for reading, including any marks that were entered in a gradebook or on another machine.

        Nothing is locked or written. The folder that the last change or the last reading left in memory is used again,
        unless the folder or one of its gradebooks has changed on disk.
        """
        last_published = (self._publisher.folder, self._published_stamps) if self._publisher else None
        in_memory = [cached for cached in (last_published, self._last_read) if cached is not None]
        for folder, stamps in in_memory:
            if self._is_current(folder) and stamps == sync.stamps(folder):
                yield folder
                return
        with opening.reading(self.path) as folder:
            stamps = sync.stamps(folder)
            folder.assume(sync.pending(folder))  # what was entered in the gradebooks, in memory only
            self._last_read = folder, stamps
            yield folder

    @contextlib.contextmanager
    def changing(self, assignment: Assignment | None = None, wait: float = WAIT) -> Iterator[ResultsFolder]:
        """Lock the folder, take in any marks that were entered in a gradebook or on another machine, and yield it.

        All the block's changes form one step of the history, so one undo takes them back. A nested `changing` block
        gets the same folder, and joins that step. If the folder does not exist yet, it is made for `assignment`.
        """
        if self._locked_folder:
            yield self._locked_folder
            return
        if assignment and not opening.holds_results(self.path):
            assignment.require_released()  # a new folder needs a copy of the hand-out
        with opening.locked(self.path, assignment, wait):
            if self._publisher is None or not self._is_current(self._publisher.folder):
                self._publisher = Publisher(self._open(assignment))
                self._published_stamps = None
            folder = self._publisher.folder
            if self._published_stamps != sync.stamps(folder):  # a gradebook may have changed since we wrote it
                self._published_stamps = None  # so the next `publish` writes every row of the gradebooks
                with folder.as_one_step():  # the marks from the gradebooks can be undone separately
                    sync.collect(folder)
            self._locked_folder = folder
            try:
                with folder.as_one_step():
                    yield folder
            finally:
                self._locked_folder = None

    def read_without_lock(self) -> ResultsFolder:
        """Return the folder as it is stored, without taking the lock and without what was entered elsewhere.

        Unlike `reading` and `changing`, this cannot upgrade a folder that an earlier release of olsgrade wrote. So
        `changing` must have been used on the folder before.
        """
        if self._publisher is None or not self._publisher.folder.is_current:
            self._publisher = Publisher(ResultsFolder(self.path))
            self._published_stamps = None
        return self._publisher.folder

    def publish(self, everything: bool = False) -> list[Message]:
        """Write grades.csv, the pages and any gradebook, and return any warnings. Call this inside `changing`.

        With `everything`, a student's page is written even if its file is up to date.
        """
        assert self._publisher
        folder = self._publisher.folder
        # Read this first, because publishing makes the publisher forget the students who were removed or renamed.
        nobody_has_left = self._publisher.nobody_has_left
        changed_marks = self._publisher.publish(everything)
        gradebooks_untouched = self._published_stamps == sync.stamps(folder)  # since we last wrote them
        changed_rows_suffice = nobody_has_left and gradebooks_untouched
        rows_to_write = changed_marks if changed_rows_suffice else None  # None means all the rows
        self._published_stamps = None  # until the gradebooks are known to be up to date again
        gradebook_warnings = []
        for gradebook_folder in sync.views(folder):  # where the gradebooks that show this class lie
            gradebook_warnings += sync.write(folder, gradebook_folder, rows_to_write)

        # Someone may have entered a mark in a gradebook while we wrote. The reports lack that mark, so
        # `_published_stamps` then stays None, which makes `keep_up` publish again.
        stamps = sync.stamps(folder)
        entered_meanwhile = sync.collect(folder)
        if not entered_meanwhile:
            self._published_stamps = stamps
        warnings = self._log_warnings + gradebook_warnings
        self._log_warnings = []
        return warnings

    def finish_step(self, everything: bool = False) -> list[Message]:
        """End a step: publish, and return any warnings with a summary of what is left to do."""
        return [*self.publish(everything), *summary.closing(self.read_without_lock())]

    def keep_up(self) -> None:
        """Enter and publish whatever was entered in nbgrader's gradebook since we last wrote it."""
        if self._published_stamps != sync.stamps(self.read_without_lock()):
            with self.changing(wait=0):
                self.publish()

    @property
    def assignment_in_name(self) -> str:
        """The assignment that the folder is named after, such as `hw1` for `hw1-resit`. The course may lack it."""
        name = self.path.name
        return name if name in self.course.names else name.removesuffix(RESIT)

    def assignment_to_start(self, name: str | None) -> Assignment | None:
        """Return the assignment to pass to `changing`, for a step that may come before the folder exists.

        With a name, it is the assignment of that name. Without one, it is None if the folder holds results already, and
        otherwise the assignment that the folder is named after.
        """
        if name:
            return self.course.assignment(name)
        if opening.holds_results(self.path):
            return None
        if self.assignment_in_name not in self.course.names:
            raise UserError(f"{self.path} holds no results. To start them there, say which with --assignment NAME.")
        return self.course.assignment(self.assignment_in_name)

    def _is_current(self, folder: ResultsFolder) -> bool:
        """Tell whether nobody has changed the folder since it was read, and no synced copy of its log has come in."""
        return folder.is_current and not synced_copies.copies_of(self.path / DECISIONS)

    def _open(self, assignment: Assignment | None) -> ResultsFolder:
        """Read the locked folder for a change. Raise an error if it holds the results of another assignment."""
        folder, log_warnings = opening.to_change(self.path)
        self._log_warnings += log_warnings
        if assignment and folder.register.assignment != assignment.name:
            raise UserError(f"{self.path} holds the results of {folder.register.assignment}. Choose another --out.")
        self._restore_lesson(folder)
        model_answers.store(folder, self.course)
        return folder

    def _restore_lesson(self, folder: ResultsFolder) -> None:
        """Copy the lesson from the course again if the folder's copy is lost or damaged.

        The folder looks for its copy under a digest of the content. So if the course's lesson has been edited since,
        the new copy gets another name, and the folder's copy stays missing or damaged.
        """
        try:
            folder.read_copy(folder.grader_version.handout_copy)  # only to see whether it can be read
        except DamagedError:
            with contextlib.suppress(OSError):  # the course may no longer have the lesson
                assignment = Assignment(self.course, folder.register.assignment)
                store_copy(self.path, "lesson.ipynb", assignment.joined_content(assignment.handout_path))
