"""What the marking screen can ask of a results folder. Only a change locks the folder, so grading can go on meanwhile.

The *board* is all that the screen lists: the questions, the students' answers and their marks. A *change* is one thing
that a marker did there, such as giving points. A folder's *revision* is a text that changes whenever the folder does.
"""

from olsgrade.apps.web.plain_words import about_error
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.marking import page_marks
from olsgrade.teaching.marking.answer_html import AnswerRenderer
from olsgrade.teaching.marking.board import BoardBuilder
from olsgrade.teaching.marking.changes import AnyChange
from olsgrade.teaching.steps.session import ResultsSession

WAIT_FOR_LOCK = 0.3  # seconds. It is short, since the browser tries again, and other screens wait meanwhile
JOURNAL_KEY_LENGTH = 16


class UnavailableError(Exception):
    """The results folder cannot be used just now. Nothing is wrong with the change, and the page offers it again."""


class MarkingSession:
    """The server's side of the marking screen, for one results folder."""

    def __init__(self, session: ResultsSession) -> None:
        """Open the results folder, and remember which assignment and which class of students it holds."""
        self._session = session
        # This only reads, but `changing` also upgrades a folder that an earlier release of olsgrade wrote.
        # `board` reads without a lock, and so needs a folder that is already upgraded.
        with session.changing() as folder:
            self.assignment = folder.register.assignment
            self._class_id = folder.register.id
        # The key under which the browser keeps the changes that it has not sent yet.
        self.journal_key = files.digest(self._class_id, str(folder.path))[:JOURNAL_KEY_LENGTH]
        self._board_builder = BoardBuilder(folder)
        self._renderer = AnswerRenderer(folder)

    def board(self, seen_revision: str) -> dict[str, object]:
        """Return the folder's revision, and also the board unless the browser has seen that revision already."""
        folder = self._session.read_without_lock()
        self._switch_to(folder)  # so that the board is built from this reading
        if folder.revision == seen_revision:
            return {"revision": seen_revision}
        return {"revision": folder.revision, "board": self._board_builder.board()}

    def answer_html(self, submission_id: str, question: str) -> str:
        """Return one submission's answer to one question, as HTML. Raise `UserError` if it is no longer there."""
        folder = self._board_builder.folder  # as it was last read
        submission = folder.class_list.submissions.get(submission_id)
        record = folder.record(submission) if submission else None  # what the grader found in the submission
        if record is None:
            raise UserError("This answer is no longer in the results folder.")
        author = folder.class_list.owner(submission_id)
        return self._renderer.html(record, question, authors=[author])  # the renderer blacks out the author's name

    def change(self, change: AnyChange) -> None:
        """Store a marker's change, and write the reports again before returning.

        Raise `UserError` if the change itself is refused, which is for good. Raise `UnavailableError` for any other
        failure, such as a locked folder or a full disk, so that the browser offers the change again.
        """
        try:
            refusal = self._try_to_store(change)
        except (UserError, OSError) as error:
            raise UnavailableError(about_error(error)) from error
        if refusal:
            raise refusal

    def _try_to_store(self, change: AnyChange) -> UserError | None:
        """Store the change and write the reports. Return the error if the change itself is refused, or else None.

        A temporary failure, such as a locked folder, raises a `UserError` too. So a refusal is returned and not raised,
        which lets the caller tell a refusal from a failure.
        """
        with self._session.changing(wait=WAIT_FOR_LOCK) as folder:
            try:
                self._switch_to(folder)  # may raise `UnavailableError`, which is no `UserError` and is not caught
                decisions = page_marks.decisions_for(folder, change)  # the entries for the folder's log
            except UserError as refusal:
                return refusal
            folder.decide(decisions)  # stores them
            self._session.publish()  # writes the reports
        return None

    def _switch_to(self, folder: ResultsFolder) -> None:
        """Use this reading of the results folder for the board and the answers from now on.

        Each time the folder is read from disk again, that gives a new `ResultsFolder` object. Raise `UnavailableError`
        if the folder now holds another class of students than when the marking began.
        """
        if folder.register.id != self._class_id:
            raise UnavailableError(f"{folder.path} now holds another class.")
        if folder is not self._board_builder.folder:
            self._board_builder = BoardBuilder(folder)
            self._renderer = AnswerRenderer(folder)
