"""A page of the quiz as it is stored. It holds the words that were printed, so no later release can change them."""

from typing import Literal

import msgspec
import numpy as np

from olsgrade.common import tables
from olsgrade.common.files import Stored
from olsgrade.results.decisions.on_quizzes import PageOwner

LENGTH = 5  # questions on a page. A resit's are numbered on from those of the quiz before it.
LETTERS = "ABCDEF"
LARGEST = 99  # of a number that is asked for, or worked out on the way


class Datum(msgspec.Struct, frozen=True, omit_defaults=True):
    """A named value. A matrix has rows, and anything else is one text."""

    name: str
    text: str = ""
    rows: list[list[str]] = []


class QuizQuestion(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: Literal["code", "mistake", "subject"]
    source: str  # the exercise, or the author's function
    text: str
    answer: str  # a letter if there are options, and else a whole number
    data: list[Datum] = []
    options: list[str] = []
    code: tuple[str, str, str] | None = None  # before, in and after the mark

    def read(self, written: str) -> str | None:
        """An answer in the form of the key's. None if it is not the kind of answer that is asked for."""
        text = written.strip().replace("−", "-").upper()
        if text in ("", "-"):
            return ""
        if self.options:
            return text if text in list(LETTERS[: len(self.options)]) else None
        number = tables.typed_number(text)
        return None if number is None else f"{number + 0:.12g}"


class QuizPage(msgspec.Struct, frozen=True):
    id: str
    quiz: int
    label: str  # the student's id and name, or that of a spare page
    owner: PageOwner | None = msgspec.field(name="bearer")  # a spare page has none
    language: str
    heading: str
    rules: str
    problems: list[QuizQuestion]

    @property
    def printed_id(self) -> str:
        return self.owner.id if self.owner else self.label

    @property
    def key(self) -> dict[int, str]:
        return {number: problem.answer for number, problem in self.numbered.items()}

    @property
    def numbered(self) -> dict[int, QuizQuestion]:
        return dict(enumerate(self.problems, LENGTH * self.quiz + 1))


class QuizPages(Stored, frozen=True, kw_only=True):
    pages: list[QuizPage]


def datum(name: str, value: object) -> Datum:
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return Datum(name, rows=[list(map(in_print, row)) for row in value])
    return Datum(name, in_print(value))


def in_print(value: object) -> str:
    if isinstance(value, np.ndarray | np.generic):
        return in_print(value.tolist())
    if isinstance(value, list | tuple):
        return ("[{}]" if isinstance(value, list) else "({})").format(", ".join(map(in_print, value)))
    return f"{round(value, 9) + 0:.10g}" if isinstance(value, float) else str(value)
