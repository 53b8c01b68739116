"""Shows the versions that a student handed in, and puts right who is who.

`student` is an id or a name, as the instructor typed it. `version` is a number from the list that `show` gives, and
None stands for all of the student's versions. Each step returns what to tell the instructor.
"""

from collections.abc import Callable

from olsgrade.common.messages import Message, Words
from olsgrade.results.decisions.log import AnyDecision
from olsgrade.results.marks import corrections
from olsgrade.results.people.class_list import ClassList
from olsgrade.teaching.reports import student_history
from olsgrade.teaching.steps import grade
from olsgrade.teaching.steps.session import ResultsSession


def show(session: ResultsSession, student: str) -> list[Words]:
    """List a student's versions and all that was decided about them, also if the student was removed."""
    with session.reading() as folder:
        return list(student_history.describe(folder, folder.class_list.student(student, removed_too=True)))


def choose(session: ResultsSession, student: str, version: int) -> list[Message]:
    """Let this version of the student's work count, in place of the latest."""
    return _correct(session, lambda class_list: corrections.choose(class_list, student, version))


def rename(session: ResultsSession, student: str, version: int | None, name: str) -> list[Message]:
    """Give the student's work, or one version of it, the new id `name`."""
    return _correct(session, lambda class_list: corrections.rename(class_list, student, version, name))


def merge(session: ResultsSession, student: str, version: int | None, into: str) -> list[Message]:
    """Give the student's work, or one version of it, to the existing student `into`."""
    return _correct(session, lambda class_list: corrections.merge(class_list, student, version, into))


def remove(session: ResultsSession, student: str, version: int | None) -> list[Message]:
    """Leave the student's work, or one version of it, out of the marks. The files are kept."""
    return _correct(session, lambda class_list: corrections.remove(class_list, student, version))


def _correct(session: ResultsSession, correction: Callable[[ClassList], list[AnyDecision]]) -> list[Message]:
    """Enter the decisions that `correction` returns, and grade any version that counts for the first time.

    `finish_step` then writes the reports, and returns a summary of what is left to do.
    """
    with session.changing() as folder:
        new_decision_count = folder.decide(correction(folder.class_list))
        grade.grade_what_now_counts(session)
        remarks = [] if new_decision_count else [Message("student.done-already")]
        return [*remarks, *session.finish_step()]
