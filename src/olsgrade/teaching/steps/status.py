"""Works out where each assignment stands, and what the instructor should do next.

An assignment goes through five stages: it is handed out, taken in, cleared of what needs attention, marked, and handed
back. `olsgrade status` and the first screen of the instructor's page show a row for each, with a cell for each stage.
"""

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
    """What is shown for one stage."""

    text: Message
    is_done: bool


@dataclass
class AssignmentStatus:
    """Where one results folder stands. Each number is a count."""

    name: str  # under which the course lists the folder
    session: ResultsSession
    assignment: str
    is_resit: bool = False
    is_handed_out: bool = False
    students: int = 0
    is_interrupted: bool = False  # work was taken in, and not graded
    attention: int = 0  # students who need attention
    unmarked: int = 0  # written answers that await a marker
    unexplained: int = 0  # wrong answers for which we found no cause, and at which nobody has looked
    without_mark: int = 0  # students who handed in nothing, and were neither given 0 nor excused
    would_fall: int = 0  # marks that went out and that a regrade would lower, until the instructor decides
    has_old_tests: bool = False  # the hidden tests or olsgrade have changed since the class was graded
    is_sample: bool = False  # it is the made-up sample class
    is_handed_back: bool = False
    awaits_download: bool = False  # the page has made the files to hand back, and some were not downloaded yet
    is_out_of_date: bool = False  # students would now receive something else than what was handed back
    problem: str = ""  # why the folder cannot be read

    @property
    def next_step(self) -> Message:
        """The message that says what to do next. Its `brief` is the advice, and its `more` is the command for that."""
        return message(
            self._next_step_key(),
            assignment=shlex.quote(self.assignment),
            folder=shlex.quote(str(self.session.path)),
            resit=" --resit" if self.is_resit else "",
        )

    def _next_step_key(self) -> str:
        """Return the key of the message for the first thing that is still to be done."""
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
        return "next.done" if self._handed_back_cell().is_done else "next.hand-back"

    @property
    def cells(self) -> list[StatusCell]:
        """A cell for each of the five stages. There are fewer while no work is in, or grading is unfinished."""
        handed_out = Message("stage.handed-out" if self.is_handed_out else "stage.not-handed-out")
        cells = [StatusCell(handed_out, is_done=self.is_handed_out)]
        if not self.students:
            return cells
        taken_in = message("stage.old-tests" if self.has_old_tests else "stage.taken-in", count=self.students)
        cells.append(StatusCell(taken_in, is_done=not self.has_old_tests))
        if self.is_interrupted:
            return [*cells, StatusCell(Message("stage.grading"), is_done=False)]
        to_attend_to = {
            "stage.attention": self.attention,
            "stage.would-fall": self.would_fall,
            "stage.without-mark": self.without_mark,
        }
        to_mark = {"stage.unmarked": self.unmarked, "stage.unexplained": self.unexplained}
        return [
            *cells,
            _cell_of_counts(to_attend_to, key_if_done="stage.no-attention"),
            _cell_of_counts(to_mark, key_if_done="stage.marked"),
            self._handed_back_cell(),
        ]

    def _handed_back_cell(self) -> StatusCell:
        """Return the last stage's cell. It is done once every mark has gone out, and none has changed since."""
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
    """Yield a line for each results folder, with its stages and its next step, or with why it cannot be read."""
    for status in stages(course_results):
        if status.problem:
            yield message("list.because", who=status.name, reason=status.problem)
        else:
            texts = [cell.text for cell in status.cells]
            step = status.next_step
            yield message("stage.row", name=status.name, cells=texts, step=step.brief, command=step.more)


def stages(course_results: CourseResults) -> list[AssignmentStatus]:
    """Return the status of each of the course's assignments, and of any other results folders."""
    return [stage(course_results, name, session) for name, session in course_results.sessions.items()]


def stage(course_results: CourseResults, name: str, session: ResultsSession) -> AssignmentStatus:
    """Return the status of one results folder, which need not exist yet. If it cannot be read, `problem` says why."""
    status = AssignmentStatus(
        name,
        session,
        assignment=session.assignment_in_name,  # a guess from the folder's name, until `_fill_in` reads the real one
        is_interrupted=bool(uploads.waiting(session)),  # an upload has not been graded yet
        is_sample=admission.is_sample_class(session.path),
    )
    try:
        if opening.holds_results(session.path):
            with session.reading() as folder:
                _fill_in(status, folder)
        if status.students or status.is_resit:
            status.is_handed_out = True
        else:  # the course notes an assignment as handed out when it is zipped for the students
            status.is_handed_out = status.assignment in course_results.notes.handed_out
    except UserError as error:
        status.problem = str(error)
    return status


def _fill_in(status: AssignmentStatus, folder: ResultsFolder) -> None:
    """Set the fields of `status` that follow from what the folder holds."""
    finals = folder.final_marks
    roster = folder.class_list.roster
    status.assignment = folder.register.assignment
    status.is_resit = folder.is_resit
    status.students = len(finals)
    if not all(final.has_record for final in finals):
        status.is_interrupted = True
    flagged = {final.student.id for final in finals if final.flags}
    work_in_doubt = flagged.union(roster.unmatched_work_ids)
    people_in_doubt = roster.in_doubt  # those on the roster of whom we cannot tell which work is theirs
    status.attention = len(work_in_doubt) + len(people_in_doubt)
    status.unmarked = summary.count_unmarked(finals)
    status.unexplained = unexplained.count_unseen(folder)
    status.without_mark = sum(not enrolment.is_zero for enrolment in folder.absent)  # `absent` leaves out the excused
    status.would_fall = len(summary.would_fall(folder))
    status.awaits_download = bool(downloads.awaited(folder.path))

    last_export: ExportFiles | None = folder.export_history.last_homework_files
    if last_export:
        # The last export may have written no file, because the LMS had every grade already.
        was_any_sheet_exported = folder.export_history.scale is not None  # each export of a sheet notes its scale
        status.is_handed_back = bool(last_export.files or was_any_sheet_exported)
        status.is_out_of_date = lms_feedback.is_out_of_date(folder, last_export)
    elif downloads.exported_in(folder.path) and not any(isinstance(decision, ExportFiles) for decision in folder.log):
        # The folder has exported files, but its log has no export, not even an undone one. So an old olsgrade wrote the
        # files. That version kept no history, so any step in the history is a change made after the export.
        status.is_handed_back = True
        status.is_out_of_date = bool(history.standing_steps(folder))
    status.has_old_tests = _has_old_tests(status.session.course, folder)


def _has_old_tests(course: Course, folder: ResultsFolder) -> bool:
    """Tell whether the hidden tests or olsgrade have changed since the class was graded. False if that is unknown."""
    seed = folder.seed()
    name = folder.register.assignment
    if seed is None or name not in course.names:  # the present version cannot be worked out
        return False
    version_graded_with = folder.grader_version.version
    if not version_graded_with:
        return False
    present_version = grader_version(course.assignment(name), seed)  # a digest of the tests, our engine and the seed
    return present_version != version_graded_with


def _cell_of_counts(counts: dict[str, int], key_if_done: str) -> StatusCell:
    """Return a cell that names each count above 0, or that is done if there is none. The keys are those of messages."""
    still_open = [message(key, count=count) for key, count in counts.items() if count]
    if still_open:
        return StatusCell(message("stage.several", parts=still_open), is_done=False)
    return StatusCell(Message(key_if_done), is_done=True)
