"""An exercise's catalogue entry: its reference, its sound methods and its known mistakes."""

import ast
import contextlib
import dataclasses
import functools
import inspect
import linecache
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from hypothesis.strategies import SearchStrategy

from olsgrade.common.messages import message
from olsgrade.common.notebook_rules.comparing import TOLERANCE
from olsgrade.common.notebook_rules.dataframes import is_table
from olsgrade.common.notebook_rules.model_classes import as_function, parameters_of
from olsgrade.grading.author_errors import UnusableError
from olsgrade.grading.case import Case, UnfairError, packed
from olsgrade.grading.expected import Expected, like
from olsgrade.grading.findings import Mistake
from olsgrade.sandbox import wire
from olsgrade.sandbox.child.invoke import Invoker

F = TypeVar("F", bound=Callable[..., Any])
REMEMBERED = 2000
PLAIN = (np.ndarray, np.generic, int, float, str, tuple, list, set, dict, type(None))


@dataclass(frozen=True)
class Method:
    """One way to answer, right or wrong. It may use `np` and `plt`, and imports anything else inside itself."""

    function: Callable[..., Any]
    keeps: float | None = None  # of a mistake: its share of the points
    folder: Path | None = None  # of the data files, if there are any

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def hint(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def mistake(self) -> Mistake:
        return Mistake.catalogued(self.name, self.hint)

    @property
    def parameters(self) -> list[str]:
        return parameters_of(self.function)

    @property
    def source(self) -> str:
        function = self.function
        if not isinstance(function, type):
            return textwrap.dedent(inspect.getsource(function))
        # `inspect` looks for a class in its module, and a suite's file is none.
        text = "".join(linecache.getlines(inspect.getfile(vars(function).get("fit") or vars(function)["predict"])))
        classes = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.ClassDef))
        return next(ast.unparse(node) for node in classes if node.name == function.__name__)

    def as_answer(self, exercise: str) -> str:
        """The source of an answer cell that uses this method."""
        node = ast.parse(self.source).body[0]
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            raise UnusableError(f"the method {self.name} is not a plain function. Write it with `def`.")
        node.name, node.decorator_list = exercise, []
        node.body = node.body[1:] if self.hint else node.body
        return ast.unparse(node)

    def caller(self) -> Callable[[wire.Call], wire.Reply]:
        invoke = Invoker()

        def call(request: wire.Call) -> wire.Reply:
            with inside(self.folder):
                return invoke(self.function, request)

        return call


def inside(folder: Path | None) -> contextlib.AbstractContextManager[None]:
    """An author's code opens a data file by its name, as the notebook does."""
    return contextlib.chdir(folder) if folder else contextlib.nullcontext()


class Exercise:
    """`small` draws cases that can be checked by hand. `barred` names library functions, or whole packages.

    A function in `barred_in_libraries` is barred even where another library function calls it for the student.
    `tolerance` applies where the right answer is given as a plain value: see `like`. Without `partial_credit`, a
    wrong answer earns only the checks that it passes.
    """

    def __init__(
        self,
        small: SearchStrategy[Case] | None = None,
        barred: tuple[str, ...] = (),
        barred_in_libraries: tuple[str, ...] = (),
        tolerance: float = TOLERANCE,
        partial_credit: bool = True,
        may_change_arguments: bool = False,
    ) -> None:
        self.small, self.tolerance = small, tolerance
        self.partial_credit, self.may_change_arguments = partial_credit, may_change_arguments
        self.barred, self.barred_in_libraries = _names(barred), _names(barred_in_libraries)
        self.folder: Path | None = None
        self.sound_methods: list[Method] = []
        self.mistakes: list[Method] = []
        self._reference: Callable[..., Any] | None = None
        self._expected: dict[object, Expected] = {}

    @property
    def is_model(self) -> bool:
        """Students write a class with `fit` and `predict`."""
        return isinstance(self.sound_methods[0].function, type)

    def use_data_in(self, folder: Path | None) -> None:
        self.folder = folder
        for methods in (self.sound_methods, self.mistakes):
            methods[:] = [dataclasses.replace(each, folder=folder) for each in methods]

    def reference(self, function: F) -> F:
        """Takes arguments and facts of a case by name, and returns what is right. The default is the first method."""
        self._reference = function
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
            raise UnusableError("`keeps` is a share of the points. Give it from 0 to less than 1.")
        if function is None:
            return functools.partial(self.mistake, keeps=keeps)
        self.mistakes.append(Method(function, keeps))
        return function

    def expected(self, *args: Any) -> Expected:
        """What a check knows as `reference`. It takes a case, or the arguments of the call."""
        is_case = bool(args) and isinstance(args[0], Case)
        key = args[0] if is_case else tuple(packed(str(number), each) for number, each in enumerate(args, 1))
        if (known := self._expected.pop(key, None)) is None:
            known = self._work_out(self._arguments(args[0]) if is_case else list(map(wire.unpack, key)))
        self._expected[key] = known
        if len(self._expected) > REMEMBERED:
            del self._expected[next(iter(self._expected))]
        return known

    def _arguments(self, case: Case) -> list[Any]:
        if self._reference is None:
            return list(map(wire.unpack, case.args.values()))
        names = inspect.signature(self._reference).parameters
        if unknown := [name for name in names if name not in case.args and name not in case.facts]:
            known = ", ".join([*case.args, *case.facts])
            raise UnusableError(f"the reference takes `{unknown[0]}`, which the case lacks. Choose from: {known}.")
        return [getattr(case, name) for name in names]

    def _work_out(self, args: list[Any]) -> Expected:
        with np.errstate(all="ignore"):
            right = self._reference(*args) if self._reference else self._by_first_method(args)
        if (
            self._reference and not isinstance(right, PLAIN) and not is_table(right)
        ):  # such as an object with an `Expected` for each check
            return cast(Expected, right)
        return like(right, self.tolerance)

    def _by_first_method(self, args: list[Any]) -> Any:
        method = self.sound_methods[0]
        try:
            return as_function(method.function)(*args)
        except Exception as error:
            raise UnfairError(message("unfit.method", method=method.name, fault=repr(error))) from error


def _names(bars: tuple[str, ...]) -> tuple[str, ...]:
    if isinstance(bars, str) or not all(isinstance(name, str) and name.isidentifier() for name in bars):
        raise UnusableError('bars are plain names in a tuple. Write them like ("lstsq", "sklearn") or ("inv",).')
    return tuple(bars)
