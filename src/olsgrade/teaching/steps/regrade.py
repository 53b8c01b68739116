"""Notes which marks were handed back, and lets the instructor keep or lower those that a regrade would lower.

A mark that was handed back to a student does not fall until the instructor says so. The rule is in
`docs/instructors.md`, under "Appeals and regrades".
"""

from collections.abc import Iterable

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.results.decisions.on_exports import RegradeChoice
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import summary
from olsgrade.teaching.steps.session import ResultsSession


def note_handed_back(folder: ResultsFolder, finals: Iterable[FinalMark]) -> None:
    """Log the autograder's points in each of these final marks as handed back to the student.

    A later regrade then cannot lower the points until the instructor agrees. A student may have handed in several
    versions, and the points are logged for the version that counts for the mark.
    """
    points_by_submission = {final.student.counting_version.id: final.automatic_points for final in finals}
    new_notes = folder.handed_back.decisions_to_note(points_by_submission)  # only what differs from the earlier notes
    folder.decide(new_notes)  # adds them to the folder's log


def keep_or_lower(session: ResultsSession, student: str | None, is_kept: bool) -> list[Message]:
    """Keep the points that were handed back, or else lower them to those of the regrade.

    The choice is made for `student`. If that is None, it is made for everyone whose mark the regrade would lower, and
    about whom the instructor has not yet decided. Return what to tell the instructor.
    """
    with session.changing() as folder:
        finals = [folder.final_mark(folder.class_list.student(student))] if student else summary.would_fall(folder)
        choices = [
            RegradeChoice(
                submission=final.student.counting_version.id, lower_points=final.lower_points, is_kept=is_kept
            )
            for final in finals
            if final.lower_points  # the regrade's points, on the questions where they are lower
        ]
        if not choices:
            which = f"of {student}" if student else "that is still open"
            raise UserError(f"The regrade would lower no mark {which}.")
        folder.decide(choices)
        return [message("regrade.kept" if is_kept else "regrade.lowered", count=len(choices)), *session.finish_step()]
