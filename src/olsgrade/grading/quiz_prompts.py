"""What an author writes for the quiz, in `autograder/ASSIGNMENT/quiz.py`.

Each question is a function that draws numbers from a random generator, so that every student gets other ones.
"""

import runpy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from olsgrade.grading.author_errors import UnusableError, blaming
from olsgrade.grading.course import QUIZ, Assignment

Draw = TypeVar("Draw", bound=Callable[[np.random.Generator], Any])


class Ask:
    """One student's version of a question: its answer, and the numbers to print. A `@quiz.question` returns it.

    Args:
        answer: The right answer, by position. It is a small whole number, or else one of the `options`.
        options: The answers to choose from, for a multiple-choice question. Without them, the student writes a number.
        **shown: The values to print under the question, by name. Each is a number, a vector or a matrix.

    >>> Ask(7, x=[3, 4]).shown
    {'x': [3, 4]}
    >>> Ask("wide", options=["tall", "square", "wide"], X=[[1, 2, 3]]).answer
    'wide'
    """

    def __init__(self, answer: object, /, options: Sequence[object] = (), **shown: object) -> None:
        self.answer = answer
        self.options = list(options)
        self.shown = shown


@dataclass(frozen=True)
class Prompt:
    """One question of the quiz, as the function that draws its numbers."""

    draw: Callable[[np.random.Generator], Any]
    # Only a question on mistakes has these: the exercise, and the names of the known mistakes to choose from.
    exercise: str = ""
    mistakes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.draw.__name__

    @property
    def text(self) -> str:
        """What the student reads: the function's docstring, on one line."""
        return " ".join((self.draw.__doc__ or "").split())


class Quiz:
    """The questions of one assignment's quiz. It takes no arguments, and `quiz.py` must name it `quiz`.

    Add each question with the decorator `question` or `mistakes`. The decorated function gets a NumPy generator, and
    its docstring is what the student reads. It may call `require`, to have its numbers drawn again.

    >>> quiz = Quiz()
    >>> @quiz.question
    ... def squared_length(rng):
    ...     "What is the squared length of the vector x?"
    ...     x = rng.integers(-4, 5, 2)
    ...     require(x.all())
    ...     return Ask(x @ x, x=x)
    >>> @quiz.mistakes("sse", "mean", "square_of_sum", "absolute_errors", "not_squared")
    ... def errors(rng):
    ...     "The task was to return the sum of the squared errors."
    ...     return rng.integers(0, 4, (2, 2)), rng.integers(0, 9, 2), rng.integers(1, 3, 2)
    >>> [prompt.name for prompt in quiz.on_the_subject + quiz.on_mistakes]
    ['squared_length', 'errors']
    """

    def __init__(self) -> None:
        self.on_the_subject: list[Prompt] = []
        self.on_mistakes: list[Prompt] = []

    def question(self, draw: Draw) -> Draw:
        """Add the decorated function as a question on the subject, and return it unchanged.

        The function takes a NumPy generator, and returns an `Ask`.
        """
        self.on_the_subject.append(Prompt(draw))
        return draw

    def mistakes(self, exercise: str, *names: str) -> Callable[[Draw], Draw]:
        """Return a decorator that adds a question of the kind "which mistake gives this wrong result?".

        `exercise` is the name of the exercise's function. `names` are those of four or more of its known mistakes,
        which a student can work through by hand. The decorated function takes a NumPy generator, and returns the
        arguments of a small call as a tuple.
        """

        def add(draw: Draw) -> Draw:
            self.on_mistakes.append(Prompt(draw, exercise, names))
            return draw

        return add


def load(assignment: Assignment) -> Quiz:
    """Run the assignment's `quiz.py`, and return its quiz. Without that file, return an empty quiz.

    Raise `UserError` if the file fails, sets no `quiz`, or has a question without a docstring.
    """
    path = assignment.suites_folder / QUIZ
    with blaming(path):  # which turns any error in the block into a `UserError` that names the file
        quiz = runpy.run_path(str(path)).get("quiz") if path.is_file() else Quiz()
        if not isinstance(quiz, Quiz):
            raise UnusableError("it must set `quiz = Quiz()`.")
        for prompt in quiz.on_the_subject + quiz.on_mistakes:
            if not prompt.text:
                raise UnusableError(f"{prompt.name} has no docstring. Write one: it is what students read.")
    return quiz
