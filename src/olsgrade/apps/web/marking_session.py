"""What the marking screen can ask of a results folder. Only a change locks it, so grading can go on meanwhile."""

from olsgrade.apps.web.plain_words import about_error
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.marking import page_marks
from olsgrade.teaching.marking.answer_html import AnswerRenderer
from olsgrade.teaching.marking.board import BoardBuilder
from olsgrade.teaching.marking.changes import AnyChange
from olsgrade.teaching.steps.session import ResultsSession

WAIT = 0.3  # seconds for the lock. The browser tries again, and other screens wait meanwhile.


class UnavailableError(Exception):
    """Nothing is wrong with the change, and the page offers it again."""


class MarkingSession:
    def __init__(self, session: ResultsSession) -> None:
        self._desk = session
        with session.changing() as folder:
            self.assignment, self._id = folder.register.assignment, folder.register.id
        self.journal = files.digest(folder.register.id, str(folder.path))[:16]
        self._board_builder, self._renderer = BoardBuilder(folder), AnswerRenderer(folder)

    def board(self, seen: str) -> dict[str, object]:
        """The board is left out if the folder is still at the revision that the page has seen."""
        folder = self._same(self._desk.glance())
        if folder.revision == seen:
            return {"revision": seen}
        return {"revision": folder.revision, "board": self._board_builder.board()}

    def content(self, submission: str, question: str) -> str:
        folder, reader = self._board_builder.folder, self._renderer
        version = folder.class_list.submissions.get(submission)
        record = folder.record(version) if version else None
        if record is None:
            raise UserError("This answer is no longer in the results folder.")
        return reader.html(record, question, [folder.class_list.owner(submission)])

    def change(self, change: AnyChange) -> None:
        """It is published before the page is told that it is stored. A `UserError` refuses it for good."""
        try:
            refusal = self._enter(change)
        except (UserError, OSError) as error:
            raise UnavailableError(about_error(error)) from error
        if refusal:
            raise refusal

    def _enter(self, change: AnyChange) -> UserError | None:
        with self._desk.changing(wait=WAIT) as folder:
            try:
                decisions = page_marks.decisions_for(self._same(folder), change)
            except UserError as refusal:
                return refusal
            folder.decide(decisions)
            self._desk.publish()
        return None

    def _same(self, folder: ResultsFolder) -> ResultsFolder:
        if folder.register.id != self._id:
            raise UnavailableError(f"{folder.path} now holds another class.")
        if folder is not self._board_builder.folder:
            self._board_builder, self._renderer = BoardBuilder(folder), AnswerRenderer(folder)
        return folder
