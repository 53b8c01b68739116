"""Notes which marks went out, and lets the instructor keep or lower those that a regrade would lower."""

from collections.abc import Iterable

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.results.decisions.on_exports import RegradeChoice
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import summary
from olsgrade.teaching.steps.session import ResultsSession


def note_handed_back(folder: ResultsFolder, finals: Iterable[FinalMark]) -> None:
    """From now on, no regrade lowers these marks unasked."""
    folder.decide(folder.handed_back.news({final.student.current.id: final.automatic_points for final in finals}))


def keep_or_lower(session: ResultsSession, student: str | None, is_kept: bool) -> list[Message]:
    """Decide for one student, or for all who are not decided yet."""
    with session.changing() as folder:
        finals = [folder.final(folder.class_list.student(student))] if student else summary.would_fall(folder)
        choices = [
            RegradeChoice(submission=final.student.current.id, lower_points=final.lower_points, is_kept=is_kept)
            for final in finals
            if final.lower_points
        ]
        if not choices:
            raise UserError(f"The regrade would lower no mark{f' of {student}' if student else ' that is still open'}.")
        folder.decide(choices)
        return [message("regrade.kept" if is_kept else "regrade.lowered", count=len(choices)), *session.close()]
