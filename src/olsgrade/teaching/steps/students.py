"""Shows a student's versions, and puts right who is who."""

from collections.abc import Callable

from olsgrade.common.messages import Message, Words
from olsgrade.results.decisions.log import AnyDecision
from olsgrade.results.marks import corrections
from olsgrade.results.people.class_list import ClassList
from olsgrade.teaching.reports import student_history
from olsgrade.teaching.steps import grade
from olsgrade.teaching.steps.session import ResultsSession


def show(session: ResultsSession, student: str) -> list[Words]:
    with session.reading() as folder:
        return list(student_history.describe(folder, folder.class_list.student(student, removed_too=True)))


def choose(session: ResultsSession, student: str, version: int) -> list[Message]:
    return _correct(session, lambda class_list: corrections.choose(class_list, student, version))


def rename(session: ResultsSession, student: str, version: int | None, name: str) -> list[Message]:
    return _correct(session, lambda class_list: corrections.rename(class_list, student, version, name))


def merge(session: ResultsSession, student: str, version: int | None, into: str) -> list[Message]:
    return _correct(session, lambda class_list: corrections.merge(class_list, student, version, into))


def remove(session: ResultsSession, student: str, version: int | None) -> list[Message]:
    return _correct(session, lambda class_list: corrections.remove(class_list, student, version))


def _correct(session: ResultsSession, correction: Callable[[ClassList], list[AnyDecision]]) -> list[Message]:
    with session.changing() as folder:
        is_news = folder.decide(correction(folder.class_list))
        grade.grade_what_now_counts(session)
        return [*([] if is_news else [Message("student.done-already")]), *session.close()]
