"""Shows a student's versions, and puts right who is who."""

from collections.abc import Callable

from olsgrade.common.messages import Message, Words
from olsgrade.results.decisions.log import AnyDecision
from olsgrade.results.marks import corrections
from olsgrade.results.people.class_list import Roll
from olsgrade.teaching.reports import student_history
from olsgrade.teaching.steps import grade
from olsgrade.teaching.steps.session import Desk


def show(desk: Desk, student: str) -> list[Words]:
    with desk.reading() as folder:
        return list(student_history.of(folder, folder.roll.student(student, removed_too=True)))


def choose(desk: Desk, student: str, version: int) -> list[Message]:
    return _correct(desk, lambda roll: corrections.choose(roll, student, version))


def rename(desk: Desk, student: str, version: int | None, name: str) -> list[Message]:
    return _correct(desk, lambda roll: corrections.rename(roll, student, version, name))


def merge(desk: Desk, student: str, version: int | None, into: str) -> list[Message]:
    return _correct(desk, lambda roll: corrections.merge(roll, student, version, into))


def remove(desk: Desk, student: str, version: int | None) -> list[Message]:
    return _correct(desk, lambda roll: corrections.remove(roll, student, version))


def _correct(desk: Desk, correction: Callable[[Roll], list[AnyDecision]]) -> list[Message]:
    with desk.changing() as folder:
        is_news = folder.decide(correction(folder.roll))
        grade.grade_what_now_counts(desk)
        return [*([] if is_news else [Message("student.done-already")]), *desk.close()]
