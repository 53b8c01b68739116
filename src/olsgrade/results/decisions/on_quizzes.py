"""Decisions about quizzes. Quiz 0 is the first, and the others are resits."""

import msgspec
from msgspec import field

from olsgrade.results.decisions.base import Decision

EXCUSED = "excused"  # in place of an answer


class PageOwner(msgspec.Struct, frozen=True, omit_defaults=True):
    """Whose a page is, by all that we knew of them when they got it."""

    id: str  # as it is printed
    roster_id: str = field(default="", name="member")
    submission: str = ""  # of their own, by which they are found after a change of id


class QuizPagesAdded(Decision, frozen=True, kw_only=True, tag="printed"):
    """Pages were added to a quiz. Their copy is named after its content, so they cannot change."""

    quiz: int
    copy: str


class QuizAnswers(Decision, frozen=True, kw_only=True, tag="answered"):
    """What was written on a page, by the question's number. An empty text was left blank, and None withdraws."""

    page: str
    answers: dict[int, str | None]
    is_from_file: bool = False
    is_by_name: bool = False  # they were given for a student, and not for a spare page


class SpareTaken(Decision, frozen=True, kw_only=True, tag="sparetaken"):
    page: str
    owner: PageOwner | None = field(name="bearer")


class QuestionDropped(Decision, frozen=True, kw_only=True, tag="discarded"):
    """Whether this question is dropped for everyone."""

    question: int
    is_dropped: bool


class QuizReleased(Decision, frozen=True, kw_only=True, tag="released"):
    """Whether students' feedback shows this quiz."""

    quiz: int
    is_released: bool


AboutQuizzes = QuizPagesAdded | QuizAnswers | SpareTaken | QuestionDropped | QuizReleased
