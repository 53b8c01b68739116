"""Exercises whose answer is a variable: a number, or a choice among options."""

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


@dataclass(frozen=True)
class _RightValue(Method):
    def as_answer(self, exercise: str) -> str:
        return f"{exercise} = {self.function()!r}"


class Variable(Exercise, Expected):
    """`wrong` has what the student reads for each wrong value that is foreseen."""

    wanted: Message  # the form of an answer
    options: tuple[str, ...] = ()

    def __init__(self, right: Any, points: float, wrong: Mapping[Any, str]) -> None:
        super().__init__(partial_credit=False)
        self.right, self.points, self.wrong = right, points, wrong
        self.sound_methods.append(_RightValue(lambda: right))

    @abstractmethod
    def read(self, value: wire.Value) -> Any:
        """The right or foreseen value that this one stands for, or else its own. None if it has another form."""

    @property
    def shown(self) -> Words:
        return repr(self.right)

    def judge(self, value: wire.Value) -> Fault | None:
        return None if self.read(value) == self.right else Fault("value", Message("value.wrong"))

    def mistake_in(self, value: wire.Value) -> Mistake:
        known = self.read(value)
        if not self.wrong.get(known):
            return Mistake.from_message(Message("value.wrong"))
        return Mistake.catalogued(f"value:{known}", self.wrong[known])

    def test(self, name: str) -> Callable[..., None]:
        @pytest.mark.points(self.points)
        def test_value(student: StudentCode) -> None:
            assert_agrees(getattr(student, name)(), self)

        test_value.__doc__ = str(Message("value.title"))
        return test_value


class Number(Variable):
    def __init__(
        self, right: float, tolerance: float = 0, points: float = 1, wrong: Mapping[float, str] | None = None
    ) -> None:
        super().__init__(float(right), points, wrong or {})
        self.tolerance, self.wanted = tolerance, Message("value.a-number")
        if tolerance < 0 or any(self.read(float(each)) == self.right for each in self.wrong):
            raise UnusableError("the tolerance is negative, or a wrong value lies within it. Change one of them.")

    def read(self, value: wire.Value) -> float | None:
        number = number_in(wire.numbers(value)) if not isinstance(value, bool) else None
        if number is None:
            return None
        near = (each for each in (self.right, *self.wrong) if abs(number - each) <= self.tolerance + 1e-12 * abs(each))
        return next(near, number)


class MultipleChoice(Variable):
    def __init__(self, right: str, wrong: Mapping[str, str], points: float = 1) -> None:
        super().__init__(right, points, wrong)
        if right in wrong or not wrong or not all(isinstance(each, str) for each in (right, *wrong)):
            raise UnusableError('`wrong` must list every other option, as in {"a": "Why it is wrong.", "c": ""}.')
        self.options = tuple(sorted([right, *wrong]))
        self.wanted = message("value.an-option", options=map(repr, self.options))

    def read(self, value: wire.Value) -> str | None:
        return option_in(value, self.options)
