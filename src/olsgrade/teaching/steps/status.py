"""Where each assignment stands, and what comes next."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.results.storage import opening
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import lms_feedback
from olsgrade.teaching.steps import uploads
from olsgrade.teaching.steps.course_results import CourseResults
from olsgrade.teaching.steps.session import ResultsSession


@dataclass
class AssignmentStatus:
    name: str  # of the session
    session: ResultsSession
    assignment: str
    is_handed_out: bool = False
    students: int = 0
    is_interrupted: bool = False  # work was taken in, and not graded
    attention: int = 0
    unmarked: int = 0
    is_handed_back: bool = False
    is_out_of_date: bool = False  # what was handed back
    problem: str = ""  # why the folder cannot be read

    @property
    def next_step(self) -> Message:
        """Its `more` is the command."""
        return message(
            self._next_key(), assignment=shlex.quote(self.assignment), folder=shlex.quote(str(self.session.path))
        )

    def _next_key(self) -> str:
        if self.is_interrupted:
            return "next.grade"
        if not self.students:
            return "next.take-in" if self.is_handed_out else "next.hand-out"
        if self.attention:
            return "next.settle"
        if self.unmarked:
            return "next.mark"
        return "next.done" if self.is_handed_back and not self.is_out_of_date else "next.hand-back"

    @property
    def cells(self) -> list[Message]:
        """Handed out, taken in, needs attention, marked and handed back, as far as it has come."""
        handed_out = Message("stage.handed-out" if self.is_handed_out else "stage.not-handed-out")
        if not self.students:
            return [handed_out]
        taken_in = message("stage.taken-in", count=self.students)
        if self.is_interrupted:
            return [handed_out, taken_in, Message("stage.grading")]
        handed_back = "stage.partly-back" if self.attention or self.unmarked else "stage.handed-back"
        handed_back = "stage.out-of-date" if self.is_out_of_date else handed_back
        return [
            handed_out,
            taken_in,
            message("stage.attention", count=self.attention) if self.attention else Message("stage.no-attention"),
            message("stage.unmarked", count=self.unmarked) if self.unmarked else Message("stage.marked"),
            Message(handed_back if self.is_handed_back else "stage.not-handed-back"),
        ]


def show(course_results: CourseResults) -> Iterator[Message]:
    for each in stages(course_results):
        step = each.next_step
        if each.problem:
            yield message("list.because", who=each.name, reason=each.problem)
        else:
            yield message("stage.row", name=each.name, cells=each.cells, step=step.brief, command=step.more)


def stages(course_results: CourseResults) -> list[AssignmentStatus]:
    return [stage(course_results, name, session) for name, session in course_results.sessions.items()]


def stage(course_results: CourseResults, name: str, session: ResultsSession) -> AssignmentStatus:
    found = AssignmentStatus(name, session, assignment=name, is_interrupted=bool(uploads.waiting(session)))
    try:
        if opening.holds_results(session.path):
            with session.reading() as folder:
                _count(found, folder)
        found.is_handed_out = bool(found.students) or found.assignment in course_results.notes.handed_out
    except UserError as error:
        found.problem = str(error)
    return found


def _count(stage: AssignmentStatus, folder: ResultsFolder) -> None:
    finals, last = folder.finals, folder.exported.handback
    in_doubt = {*(each.student.id for each in finals if each.flags), *folder.class_list.roster.strays}
    stage.assignment = folder.register.assignment
    stage.students = len(finals)
    stage.is_interrupted |= not all(each.has_record for each in finals)
    stage.attention = len(in_doubt) + len(folder.class_list.roster.in_doubt)
    stage.unmarked = sum(len(each.unmarked) for each in finals if each.total is not None)
    stage.is_handed_back = bool(last and last.files)
    stage.is_out_of_date = bool(last and last.marks != lms_feedback.digest(folder))
