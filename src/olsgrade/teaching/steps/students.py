"""Shows a student's versions, and puts right who is who."""

from collections.abc import Callable

from olsgrade.common.messages import Message, Words
from olsgrade.results.decisions.log import AnyDecision
from olsgrade.results.marks import corrections
from olsgrade.results.people.class_list import ClassList
from olsgrade.teaching.reports import student_history
from olsgrade.teaching.steps import grade
from olsgrade.teaching.steps.session import ResultsSession


def show(desk: ResultsSession, student: str) -> list[Words]:
    with desk.reading() as folder:
        return list(student_history.describe(folder, folder.roll.student(student, removed_too=True)))


def choose(desk: ResultsSession, student: str, version: int) -> list[Message]:
    return _correct(desk, lambda roll: corrections.choose(roll, student, version))


def rename(desk: ResultsSession, student: str, version: int | None, name: str) -> list[Message]:
    return _correct(desk, lambda roll: corrections.rename(roll, student, version, name))


def merge(desk: ResultsSession, student: str, version: int | None, into: str) -> list[Message]:
    return _correct(desk, lambda roll: corrections.merge(roll, student, version, into))


def remove(desk: ResultsSession, student: str, version: int | None) -> list[Message]:
    return _correct(desk, lambda roll: corrections.remove(roll, student, version))


def _correct(desk: ResultsSession, correction: Callable[[ClassList], list[AnyDecision]]) -> list[Message]:
    with desk.changing() as folder:
        is_news = folder.decide(correction(folder.roll))
        grade.grade_what_now_counts(desk)
        return [*([] if is_news else [Message("student.done-already")]), *desk.close()]
