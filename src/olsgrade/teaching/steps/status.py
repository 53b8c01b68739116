"""Where each assignment stands, and what comes next."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.grading.course import Course
from olsgrade.results.decisions.on_exports import ExportFiles
from olsgrade.results.storage import opening
from olsgrade.results.storage.folder import ResultsFolder, grader_version
from olsgrade.teaching.marking import unexplained
from olsgrade.teaching.reports import lms_feedback, summary
from olsgrade.teaching.steps import admission, downloads, history, uploads
from olsgrade.teaching.steps.course_results import CourseResults
from olsgrade.teaching.steps.session import ResultsSession


class StatusCell(NamedTuple):
    text: Message
    is_done: bool


@dataclass
class AssignmentStatus:
    name: str  # of the session
    session: ResultsSession
    assignment: str
    is_resit: bool = False
    is_handed_out: bool = False
    students: int = 0
    is_interrupted: bool = False  # work was taken in, and not graded
    attention: int = 0
    unmarked: int = 0
    unexplained: int = 0  # wrong answers for which we found no cause, and at which nobody has looked
    without_mark: int = 0  # they handed in nothing, and were neither given 0 nor excused
    would_fall: int = 0  # marks that went out and that a regrade would lower, until the instructor decides
    has_old_tests: bool = False  # the hidden tests or olsgrade have changed since the class was graded
    is_sample: bool = False
    is_handed_back: bool = False
    awaits_download: bool = False  # the page has made the files to hand back
    is_out_of_date: bool = False  # what was handed back
    problem: str = ""  # why the folder cannot be read

    @property
    def next_step(self) -> Message:
        """Its `more` is the command."""
        return message(
            self._next_key(),
            assignment=shlex.quote(self.assignment),
            folder=shlex.quote(str(self.session.path)),
            resit=" --resit" if self.is_resit else "",
        )

    def _next_key(self) -> str:
        if self.is_interrupted:
            return "next.grade"
        if not self.students:
            return "next.take-in" if self.is_handed_out else "next.hand-out"
        if self.attention:
            return "next.settle"
        if self.would_fall:
            return "next.keep-or-lower"
        if self.unmarked:
            return "next.mark"
        if self.without_mark:
            return "next.absent"
        return "next.done" if self._handed_back().is_done else "next.hand-back"

    @property
    def cells(self) -> list[StatusCell]:
        """Handed out, taken in, needs attention, marked and handed back, as far as it has come."""
        handed_out = Message("stage.handed-out" if self.is_handed_out else "stage.not-handed-out")
        cells = [StatusCell(handed_out, self.is_handed_out)]
        if not self.students:
            return cells
        taken_in = message("stage.old-tests" if self.has_old_tests else "stage.taken-in", count=self.students)
        cells.append(StatusCell(taken_in, is_done=not self.has_old_tests))
        if self.is_interrupted:
            return [*cells, StatusCell(Message("stage.grading"), is_done=False)]
        return [*cells, self._attention(), self._marked(), self._handed_back()]

    def _attention(self) -> StatusCell:
        counts = {
            "stage.attention": self.attention,
            "stage.would-fall": self.would_fall,
            "stage.without-mark": self.without_mark,
        }
        return _what_is_open(counts, if_nothing="stage.no-attention")

    def _marked(self) -> StatusCell:
        counts = {"stage.unmarked": self.unmarked, "stage.unexplained": self.unexplained}
        return _what_is_open(counts, if_nothing="stage.marked")

    def _handed_back(self) -> StatusCell:
        if not self.is_handed_back:
            key = "stage.not-handed-back"
        elif self.is_out_of_date:
            key = "stage.out-of-date"
        elif self.awaits_download:
            key = "stage.not-downloaded"
        elif self.attention or self.unmarked or self.without_mark:
            key = "stage.partly-back"
        else:
            key = "stage.handed-back"
        return StatusCell(Message(key), is_done=key == "stage.handed-back")


def show(course_results: CourseResults) -> Iterator[Message]:
    for each in stages(course_results):
        step = each.next_step
        if each.problem:
            yield message("list.because", who=each.name, reason=each.problem)
        else:
            yield message(
                "stage.row",
                name=each.name,
                cells=[cell.text for cell in each.cells],
                step=step.brief,
                command=step.more,
            )


def stages(course_results: CourseResults) -> list[AssignmentStatus]:
    return [stage(course_results, name, session) for name, session in course_results.sessions.items()]


def stage(course_results: CourseResults, name: str, session: ResultsSession) -> AssignmentStatus:
    found = AssignmentStatus(
        name, session, assignment=session.assignment_in_name, is_interrupted=bool(uploads.waiting(session))
    )
    found.is_sample = admission.is_sample_class(session.path)
    try:
        if opening.holds_results(session.path):
            with session.reading() as folder:
                _count(found, folder)
                found.has_old_tests = _has_old_tests(session.course, folder)
        found.is_handed_out = (
            bool(found.students) or found.is_resit or found.assignment in course_results.notes.handed_out
        )
    except UserError as error:
        found.problem = str(error)
    return found


def _count(stage: AssignmentStatus, folder: ResultsFolder) -> None:
    finals, last = folder.finals, folder.exported.files
    in_doubt = {*(each.student.id for each in finals if each.flags), *folder.class_list.roster.strays}
    stage.assignment = folder.register.assignment
    stage.is_resit = folder.is_resit
    stage.students = len(finals)
    stage.is_interrupted |= not all(each.has_record for each in finals)
    stage.attention = len(in_doubt) + len(folder.class_list.roster.in_doubt)
    stage.unmarked = summary.count_unmarked(finals)
    stage.unexplained = unexplained.count_unseen(folder)
    stage.without_mark = sum(not enrolment.is_zero for enrolment in folder.absent)
    stage.would_fall = len(summary.would_fall(folder))
    stage.awaits_download = bool(downloads.awaited(folder.path))
    if last:
        stage.is_handed_back = bool(last.files or folder.exported.scale)
        stage.is_out_of_date = lms_feedback.is_out_of_date(folder, last)
    elif downloads.exported_in(folder.path) and not any(isinstance(decision, ExportFiles) for decision in folder.log):
        stage.is_handed_back = True  # by a release that kept no note of it
        stage.is_out_of_date = bool(history.standing_steps(folder))


def _has_old_tests(course: Course, folder: ResultsFolder) -> bool:
    """Tell whether grading the class now would use another grader version."""
    seed, name = folder.seed(), folder.register.assignment
    if seed is None or not folder.grader.version or name not in course.names:
        return False
    return grader_version(course.assignment(name), seed) != folder.grader.version


def _what_is_open(counts: dict[str, int], if_nothing: str) -> StatusCell:
    """Return a cell that names each count above 0. The keys are those of messages."""
    still_open = [message(key, count=count) for key, count in counts.items() if count]
    if still_open:
        return StatusCell(message("stage.several", parts=still_open), is_done=False)
    return StatusCell(Message(if_nothing), is_done=True)
