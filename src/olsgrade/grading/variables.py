"""Exercises whose answer is a variable: a number, or a choice among options.

The student sets a variable that has the exercise's name. It earns all of the points or none: see "A number or a choice"
in docs/exercises.md. Its value comes from the student's process, packed as a `wire.Value`.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pytest

from olsgrade.common.messages import Message, Words, message
from olsgrade.common.notebook_rules.comparing import number_in, option_in
from olsgrade.grading.author_errors import UnusableError
from olsgrade.grading.catalogue import Exercise, Method
from olsgrade.grading.expected import Expected, Fault
from olsgrade.grading.findings import Mistake
from olsgrade.grading.student import StudentCode, assert_agrees
from olsgrade.sandbox import wire

ROUNDING = 1e-12  # the relative error that a number may always have, so that 0.1 + 0.2 passes for 0.3


@dataclass(frozen=True)
class _RightValue(Method):
    """The one sound method of such an exercise. Its `function` takes nothing, and returns the right value."""

    def as_answer(self, exercise: str) -> str:
        """Return the source of an answer cell that sets the variable to the right value."""
        return f"{exercise} = {self.function()!r}"


class Variable(Exercise, Expected):
    """An exercise whose answer is one value. It judges that value itself, so it is also its own `Expected`.

    `wrong` has what the student reads for each wrong value that the author foresees.
    """

    wanted: Message  # describes the form that an answer must have
    options: tuple[str, ...] = ()

    def __init__(self, right: Any, points: float, wrong: Mapping[Any, str]) -> None:
        super().__init__(partial_credit=False)
        self.right = right
        self.points = points
        self.wrong = wrong
        self.sound_methods.append(_RightValue(lambda: right))  # every exercise lists its right answers as functions

    @abstractmethod
    def read(self, value: wire.Value) -> Any:
        """Return the student's value as an answer, or None if it does not have the form of one.

        If the value is accepted as `right`, return `right` itself, so that callers can compare with `==`. Do the same
        for each key of `wrong`.
        """

    @property
    def shown(self) -> Words:
        """The right value, as a student reads it."""
        return repr(self.right)

    def judge(self, value: wire.Value) -> Fault | None:
        """Return None if the student's value stands for the right one, and otherwise a fault."""
        return None if self.read(value) == self.right else Fault("value", Message("value.wrong"))

    def mistake_in(self, value: wire.Value) -> Mistake:
        """Return the mistake to record for a wrong value: the author's words for it, or else just that it is wrong."""
        answer = self.read(value)
        if feedback := self.wrong.get(answer):
            key = f"value:{answer}"  # students whose mistakes have the same key are grouped together
            return Mistake.catalogued(key, feedback)
        return Mistake.from_message(Message("value.wrong"))

    def test(self, name: str) -> Callable[..., None]:
        """Return the exercise's only hidden test, which is worth all of its points. `name` is the variable's name."""

        @pytest.mark.points(self.points)
        def test_value(student: StudentCode) -> None:
            # `student` offers everything as a function, so `student.<name>()` stands for the variable's value.
            # `expected=self` has that value judged by `self.judge`.
            assert_agrees(getattr(student, name)(), expected=self)

        test_value.__doc__ = str(Message("value.title"))  # a test's docstring is the title that students see
        return test_value


class Number(Variable):
    """An exercise whose answer is one number. Its whole suite is the line `exercise = Number(...)`.

    Args:
        right: The right number.
        tolerance: How far off the answer may be, as an absolute amount. Mere rounding error is always allowed.
        points: What a right answer earns. A wrong one earns 0.
        wrong: The feedback for each wrong number that you foresee. It goes to an answer within the tolerance of that
            number. No such number may itself lie within the tolerance of the right one.

    >>> exercise = Number(0.5, tolerance=0.005, points=2, wrong={50: "This is a percentage. A share is at most 1."})
    >>> exercise.judge(0.504) is None
    True
    >>> exercise.judge(0.51) is None
    False
    """

    def __init__(
        self, right: float, tolerance: float = 0, points: float = 1, wrong: Mapping[float, str] | None = None
    ) -> None:
        super().__init__(float(right), points, wrong or {})
        self.tolerance = tolerance
        self.wanted = Message("value.a-number")
        # If `read` gives `right` for one of the wrong numbers, that wrong number would earn the points.
        if tolerance < 0 or any(self.read(float(number)) == self.right for number in self.wrong):
            raise UnusableError("the tolerance is negative, or a wrong value lies within it. Change one of them.")

    def read(self, value: wire.Value) -> float | None:
        """Return the student's number, or None if the value is not one real number. True and False are no numbers here.

        A number within the tolerance of `right` is replaced by `right`, and likewise for each key of `wrong`.
        """
        if isinstance(value, bool):
            return None
        number = number_in(wire.numbers(value))  # this unpacks the value. An array with one entry counts as a number
        if number is None:
            return None
        known_numbers: list[float] = [self.right, *self.wrong]  # `right` is tried before any wrong number
        for known in known_numbers:
            if abs(number - known) <= self.tolerance + ROUNDING * abs(known):
                return known
        return number


class MultipleChoice(Variable):
    """An exercise whose answer is one of several strings. Its whole suite is the line `exercise = MultipleChoice(...)`.

    Args:
        right: The right option, such as "b".
        wrong: Every other option, with the feedback for a student who chooses it. With "", the feedback only says that
            the answer is wrong.
        points: What the right option earns. Any other earns 0.

    Capitals do not count, and nor do spaces, round brackets or full stops around the option.

    >>> exercise = MultipleChoice("b", wrong={"a": "That is the shape of the probability.", "c": ""})
    >>> exercise.options
    ('a', 'b', 'c')
    >>> exercise.judge("(B)") is None
    True
    """

    def __init__(self, right: str, wrong: Mapping[str, str], points: float = 1) -> None:
        super().__init__(right, points, wrong)
        options = [right, *wrong]
        if right in wrong or not wrong or not all(isinstance(option, str) for option in options):
            raise UnusableError('`wrong` must list every other option, as in {"a": "Why it is wrong.", "c": ""}.')
        self.options = tuple(sorted(options))
        self.wanted = message("value.an-option", options=map(repr, self.options))

    def read(self, value: wire.Value) -> str | None:
        """Return the option that the student's value names, or None if it names none."""
        return option_in(value, self.options)
