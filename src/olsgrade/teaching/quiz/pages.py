"""A page of the quiz as it is stored. It holds the words that were printed, so no later olsgrade can change them.

Each student gets a page of five questions. A *spare* page is for a student who turns up without one. Quiz 0 is the
first sitting, and has the questions 1 to 5. Quiz 1 is the first resit, and has the questions 6 to 10, and so on.
"""

from typing import Literal

import msgspec
import numpy as np

from olsgrade.common import tables
from olsgrade.common.files import Stored
from olsgrade.results.decisions.on_quizzes import PageOwner

QUESTIONS_PER_PAGE = 5
LETTERS = "ABCDEF"  # of the options of a multiple-choice question
# Students work by hand. So each number in an answer, or on the way to it, must be small and a multiple of 1/4.
LARGEST_NUMBER = 99  # in absolute value
QUARTERS = 4  # floating point holds multiples of 1/4 exactly


class Datum(msgspec.Struct, frozen=True, omit_defaults=True):
    """A named value that a question prints. A matrix is in `rows`, and anything else is in `text`."""

    name: str
    text: str = ""
    rows: list[list[str]] = []


class QuizQuestion(msgspec.Struct, frozen=True, omit_defaults=True):
    """One question with its right answer. It is on the student's code, on a known mistake, or on the subject."""

    kind: Literal["code", "mistake", "subject"]
    source: str  # the exercise that it is about or, for a question on the subject, the author's function that drew it
    text: str
    answer: str  # a letter if there are options, and else a whole number
    data: list[Datum] = []
    options: list[str] = []
    code: tuple[str, str, str] | None = None  # the student's code before, in and after the box that marks our change

    def read(self, written: str) -> str | None:
        """Return what a student wrote in the form that `answer` has, so " +3,0" gives "3" and "b" gives "B".

        A blank or a dash gives "". Return None if it is not the kind of answer that the question asks for.
        """
        text = written.strip().replace("−", "-").upper()  # a typographic minus sign becomes the plain one
        if text in ("", "-"):
            return ""
        if self.options:
            valid_letters = list(LETTERS[: len(self.options)])
            return text if text in valid_letters else None
        number = tables.typed_number(text)
        return None if number is None else f"{number + 0:.12g}"  # adding 0 turns -0 into 0


class QuizPage(msgspec.Struct, frozen=True):
    """One printed page. In the stored file, `owner` and `questions` are called "bearer" and "problems"."""

    id: str
    quiz: int  # 0 for the first sitting, and from 1 for the resits
    label: str  # the student's id and name, or the name of a spare page, such as "spare-1"
    owner: PageOwner | None = msgspec.field(name="bearer")  # None for a spare page, even once somebody has taken it
    language: str
    heading: str
    rules: str
    questions: list[QuizQuestion] = msgspec.field(name="problems")

    @property
    def is_spare(self) -> bool:
        """Whether the page was printed for nobody. It stays a spare once somebody has taken it."""
        return self.owner is None

    @property
    def printed_id(self) -> str:
        """The student's id as it is printed on the page, or else the name of the spare page."""
        return self.owner.id if self.owner else self.label

    @property
    def key(self) -> dict[int, str]:
        """The right answers, by the question's number."""
        return {number: question.answer for number, question in self.questions_by_number.items()}

    @property
    def questions_by_number(self) -> dict[int, QuizQuestion]:
        """The questions by their number, which goes on from the quiz before: a first resit starts at 6."""
        return dict(enumerate(self.questions, start=QUESTIONS_PER_PAGE * self.quiz + 1))


class QuizPages(Stored, frozen=True, kw_only=True):
    """The file with the pages that were made in one go."""

    pages: list[QuizPage]


def datum(name: str, value: object) -> Datum:
    """Return a named value as it is printed: a matrix row by row, and anything else as one text."""
    match value:
        case np.ndarray(ndim=2):
            return Datum(name, rows=[list(map(in_print, row)) for row in value])
    return Datum(name, in_print(value))


def in_print(value: object) -> str:
    """Return a value as a page prints it. An array looks like a list, and a float is rounded, so 2.0 gives "2"."""
    if isinstance(value, np.ndarray | np.generic):
        return in_print(value.tolist())
    if isinstance(value, list | tuple):
        items = ", ".join(map(in_print, value))
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if isinstance(value, float):
        return f"{round(value, 9) + 0:.10g}"  # adding 0 turns -0 into 0
    return str(value)
