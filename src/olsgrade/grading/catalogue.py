"""An exercise's catalogue entry: its reference, its sound methods and its known mistakes."""

import ast
import functools
import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from hypothesis.strategies import SearchStrategy

from olsgrade.grading.case import Case
from olsgrade.grading.expected import Expected
from olsgrade.sandbox import wire
from olsgrade.sandbox.invoke import Invoker

F = TypeVar("F", bound=Callable[..., Any])
REMEMBERED = 2000


@dataclass(frozen=True)
class Method:
    """One way to answer, right or wrong. It may use `np` and `plt`, and imports anything else inside itself."""

    function: Callable[..., Any]
    keeps: float | None = None  # of a mistake: its share of the points

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def hint(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)

    def as_answer(self, exercise: str) -> str:
        """The source of an answer cell that uses this method."""
        node = ast.parse(textwrap.dedent(inspect.getsource(self.function))).body[0]
        assert isinstance(node, ast.FunctionDef)
        node.name, node.decorator_list = exercise, []
        node.body = node.body[1:] if self.hint else node.body
        return ast.unparse(node)

    def caller(self) -> Callable[[wire.Call], wire.Reply]:
        invoke = Invoker()
        return lambda call: invoke(self.function, call)


class Exercise:
    """`small` draws cases that can be checked by hand. `barred` names library functions, or whole packages.

    A function in `barred_in_libraries` is barred even where another library function calls it for the student.
    """

    def __init__(
        self,
        small: SearchStrategy[Case] | None = None,
        barred: tuple[str, ...] = (),
        barred_in_libraries: tuple[str, ...] = (),
    ) -> None:
        self.small, self.barred, self.barred_in_libraries = small, barred, barred_in_libraries
        self.sound_methods: list[Method] = []
        self.mistakes: list[Method] = []
        self._expected: dict[Case, Expected] = {}

    def reference(self, function: F) -> F:
        """Takes arguments and facts of a case by name, and returns an `Expected`."""
        self._reference = function
        self._parameters = list(inspect.signature(function).parameters)
        return function

    def sound(self, function: F) -> F:
        """The first sound method also stands in for a student's wrong one, so make it the plainest."""
        self.sound_methods.append(Method(function))
        return function

    def mistake(self, function: Callable[..., Any] | None = None, *, keeps: float | None = None) -> Any:
        """Its docstring is what the student reads: one sentence that names the mistake, then a nudge.

        `keeps` is the share of the points that it keeps. Without one, it earns what an unknown mistake would.
        """
        if keeps is not None and not 0 <= keeps < 1:
            raise ValueError("`keeps` is a share of the points, from 0 to less than 1")
        if function is None:
            return functools.partial(self.mistake, keeps=keeps)
        self.mistakes.append(Method(function, keeps))
        return function

    def expected(self, case: Case) -> Expected:
        if (known := self._expected.pop(case, None)) is None:
            known = self._reference(*(getattr(case, name) for name in self._parameters))
        self._expected[case] = known
        if len(self._expected) > REMEMBERED:
            del self._expected[next(iter(self._expected))]
        return known
