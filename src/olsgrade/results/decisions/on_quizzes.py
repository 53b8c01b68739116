"""Decisions about the paper quiz, in which each student gets a page of their own. `docs/quiz.md` has the rules.

A field called `quiz` holds the quiz's number: 0 is the first, and the others are its resits. A *spare* page is printed
without a name, for someone who turns up without a page.
"""

import msgspec
from msgspec import field

from olsgrade.results.decisions.base import Decision

EXCUSED = "excused"  # entered in place of an answer


class PageOwner(msgspec.Struct, frozen=True, omit_defaults=True):
    """The person whom a quiz page is for, by all the ids that they had when they got it."""

    id: str  # as it is printed on the page
    roster_id: str = field(default="", name="member")  # empty if they were not on the roster
    submission: str = ""  # the id of their own submission, by which they are found after their id has changed


class QuizPagesAdded(Decision, frozen=True, kw_only=True, tag="printed"):
    """Adds pages to a quiz."""

    quiz: int
    # The pages' file in copies/. It is named after its content, so the pages cannot change.
    copy_name: str = field(name="copy")


class QuizAnswers(Decision, frozen=True, kw_only=True, tag="answered"):
    """The answers that were written on one page."""

    page: str
    # By the question's number. "" is a question that was left blank, and None withdraws an answer entered earlier.
    answers: dict[int, str | None]
    is_from_file: bool = False
    is_by_name: bool = False  # they were entered for a student, and not for a spare page


class SpareTaken(Decision, frozen=True, kw_only=True, tag="sparetaken"):
    """Says who used a spare page."""

    page: str
    owner: PageOwner | None = field(name="bearer")  # None for nobody


class QuestionDropped(Decision, frozen=True, kw_only=True, tag="discarded"):
    """Whether a question of the quiz is left out of everyone's mark."""

    question: int
    is_dropped: bool


class QuizReleased(Decision, frozen=True, kw_only=True, tag="released"):
    """Whether students' feedback shows this quiz."""

    quiz: int
    is_released: bool


AboutQuizzes = QuizPagesAdded | QuizAnswers | SpareTaken | QuestionDropped | QuizReleased
