"""What an author writes for the quiz, in `autograder/ASSIGNMENT/quiz.py`."""

import runpy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from olsgrade.grading.author_errors import UnusableError, blaming
from olsgrade.grading.course import QUIZ, Assignment

Draw = TypeVar("Draw", bound=Callable[[np.random.Generator], Any])


class Ask:
    """One student's numbers, by name, and the answer. That is a small whole number, or else one of `options`."""

    def __init__(self, answer: object, /, options: Sequence[object] = (), **shown: object) -> None:
        self.answer, self.options, self.shown = answer, list(options), shown


@dataclass(frozen=True)
class Prompt:
    """A function that draws numbers. Its docstring is what the student reads."""

    draw: Callable[[np.random.Generator], Any]
    exercise: str = ""
    mistakes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.draw.__name__

    @property
    def text(self) -> str:
        return " ".join((self.draw.__doc__ or "").split())


class Quiz:
    """A function may call `require`, to have its numbers drawn again."""

    def __init__(self) -> None:
        self.on_the_subject: list[Prompt] = []
        self.on_mistakes: list[Prompt] = []

    def question(self, draw: Draw) -> Draw:
        """It takes a NumPy generator, and returns an `Ask`."""
        self.on_the_subject.append(Prompt(draw))
        return draw

    def mistakes(self, exercise: str, *names: str) -> Callable[[Draw], Draw]:
        """It returns the arguments of a call. Name four or more mistakes that a student can work through by hand."""

        def add(draw: Draw) -> Draw:
            self.on_mistakes.append(Prompt(draw, exercise, names))
            return draw

        return add


def load(assignment: Assignment) -> Quiz:
    """An assignment without the file has an empty one."""
    path = assignment.suites / QUIZ
    with blaming(path):
        quiz = runpy.run_path(str(path)).get("quiz") if path.is_file() else Quiz()
        if not isinstance(quiz, Quiz):
            raise UnusableError("it must set `quiz = Quiz()`.")
        if silent := [each.name for each in (*quiz.on_the_subject, *quiz.on_mistakes) if not each.text]:
            raise UnusableError(f"{silent[0]} has no docstring. Write one: it is what students read.")
    return quiz
