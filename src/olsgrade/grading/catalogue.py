"""An exercise's catalogue: its reference, its sound methods and its known mistakes.

The reference says what is right for a case. A sound method is a right answer, and a known mistake a wrong one, each
written as a student would write it. An `Expected` is what the reference gives: something that can judge a result.
"""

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
CACHED_CASES = 2000  # for so many cases, an exercise remembers what is right
PLAIN_TYPES = (np.ndarray, np.generic, int, float, str, tuple, list, set, dict, type(None))


@dataclass(frozen=True)
class Method:
    """One way to answer, right or wrong. It may use `np` and `plt`, and imports anything else inside itself."""

    function: Callable[..., Any]  # or a class with `fit` and `predict`
    keeps: float | None = None  # the share of the points that a mistake keeps, if the author gave one
    folder: Path | None = None  # of the data files, if there are any

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def hint(self) -> str:
        """The function's docstring on one line. For a mistake, this is what the student reads."""
        return " ".join((self.function.__doc__ or "").split())

    @property
    def mistake(self) -> Mistake:
        """This method as the mistake that is recorded for a student whose answer behaves like it."""
        return Mistake.catalogued(self.name, self.hint)

    @property
    def parameters(self) -> list[str]:
        """The names of the function's parameters. For a class, the constructor's and then X, y and X_new."""
        return parameters_of(self.function)

    @property
    def source(self) -> str:
        """The source code of the function or class, with its decorators."""
        if not isinstance(self.function, type):
            return textwrap.dedent(inspect.getsource(self.function))
        # `inspect` finds a class through its module, but a suite is not imported as one. So the class is looked up by
        # name, in the file that its `fit` or `predict` was written in.
        members = vars(self.function)
        path = inspect.getfile(members.get("fit") or members["predict"])
        tree = ast.parse("".join(linecache.getlines(path)))
        classes = (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
        return next(ast.unparse(node) for node in classes if node.name == self.name)

    def as_answer(self, exercise: str) -> str:
        """Return this method as the source of an answer cell: renamed `exercise`, without decorators or docstring."""
        definition = ast.parse(self.source).body[0]
        if not isinstance(definition, ast.FunctionDef | ast.ClassDef):
            raise UnusableError(f"the method {self.name} is not a plain function. Write it with `def`.")
        definition.name = exercise
        definition.decorator_list = []
        if self.hint:  # so it has a docstring, which is its first statement
            del definition.body[0]
        return ast.unparse(definition)

    def caller(self) -> Callable[[wire.Call], wire.Reply]:
        """Return a function that answers a call with this method, as the sandbox would, but in our own process."""
        invoke = Invoker()  # the sandbox's own code that unpacks the arguments, makes the call and packs the reply

        def call(request: wire.Call) -> wire.Reply:
            with inside(self.folder):
                return invoke(self.function, request)

        return call


def inside(folder: Path | None) -> contextlib.AbstractContextManager[None]:
    """Return a context in which `folder` is the working directory. With None, nothing changes.

    An author's code can then open a data file by its bare name, as the notebook does.
    """
    return contextlib.chdir(folder) if folder else contextlib.nullcontext()


class Exercise:
    """The rules of one exercise, and its catalogue. A suite makes one, and must name it `exercise`.

    Args:
        small: A Hypothesis strategy for cases that can be checked by hand, such as `small.cases("X y")` from
            `olsgrade.ols`. The feedback and the quiz take their examples from it.
        barred: The names of functions, methods or whole packages. An answer that uses one earns 0.
        barred_in_libraries: The names of functions that are barred even where a library calls them for the student,
            as `np.linalg.pinv` calls `svd`.
        tolerance: Where the right result is a plain value, each number may be off by this times the largest number in
            its array. A largest number under 1 counts as 1.
        partial_credit: If False, a wrong answer earns only the points of the checks that it passes.
        may_change_arguments: If True, an answer that changes one of its arguments loses nothing for that.

    Fill the catalogue with the decorators `sound`, `mistake` and `reference`. Only one sound method is required.

    >>> exercise = Exercise(barred=("mean", "statistics"), tolerance=1e-6)
    >>> @exercise.sound
    ... def by_sum(x):
    ...     return sum(x) / len(x)
    >>> @exercise.mistake(keeps=0.25)
    ... def no_division(x):
    ...     "This is the sum of the entries. How many entries are there?"
    ...     return sum(x)
    >>> exercise.expected([1, 2, 6]).shown
    '3'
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
        self.small = small
        self.barred = _checked_bars(barred)
        self.barred_in_libraries = _checked_bars(barred_in_libraries)
        self.tolerance = tolerance
        self.partial_credit = partial_credit
        self.may_change_arguments = may_change_arguments
        self.folder: Path | None = None  # of the data files, if there are any
        self.sound_methods: list[Method] = []
        self.mistakes: list[Method] = []
        self._reference: Callable[..., Any] | None = None
        self._cached_expected = functools.lru_cache(CACHED_CASES)(self._work_out_expected)

    @property
    def is_model(self) -> bool:
        """Whether students write a class with `fit` and `predict`, and not a function."""
        return isinstance(self.sound_methods[0].function, type)

    def use_data_in(self, folder: Path | None) -> None:
        """Have the exercise and all of its methods look for data files in this folder."""
        self.folder = folder
        for methods in (self.sound_methods, self.mistakes):
            methods[:] = [dataclasses.replace(method, folder=folder) for method in methods]

    def reference(self, function: F) -> F:
        """Make the decorated function the one that says what is right, and return it unchanged.

        Its parameters name the arguments and the facts of a case that it wants. It returns the right result as a plain
        value, or a `Close`, a `Word`, a `Raises` or a `Satisfies`. It may call `require`. Without a reference, the
        first sound method gives the right result.

        >>> exercise = Exercise()
        >>> @exercise.reference
        ... def right_root(x):
        ...     return Raises(ValueError) if x < 0 else Close(x**0.5, 1e-9)
        >>> exercise.expected(Case.of(x=2.25)).shown
        '1.5'
        """
        self._reference = function
        return function

    def sound(self, function: F) -> F:
        """Add the decorated function or class as a right way to answer, and return it unchanged.

        It takes the same arguments as the student's. It may use `np` and `plt`, and must import anything else itself.
        A case that any sound method fails is never used. The first sound method also stands in for a student's wrong
        answer when a later exercise calls that, so make it the plainest.
        """
        self.sound_methods.append(Method(function))
        return function

    def mistake(self, function: Callable[..., Any] | None = None, *, keeps: float | None = None) -> Any:
        """Add the decorated function or class as a known mistake, and return it unchanged.

        Write `@exercise.mistake` or `@exercise.mistake(keeps=0.5)`. The function's docstring is what the student reads:
        one sentence that names the mistake, and then a nudge. `keeps` is the share of the points that the mistake
        keeps, from 0 to less than 1. Without it, the mistake earns what an unknown one would. See "The catalogue" in
        docs/exercises.md.
        """
        if keeps is not None and not 0 <= keeps < 1:
            raise UnusableError("`keeps` is a share of the points. Give it from 0 to less than 1.")
        if function is None:  # called with `keeps` alone, so return the decorator
            return functools.partial(self.mistake, keeps=keeps)
        self.mistakes.append(Method(function, keeps))
        return function

    def expected(self, *args: Any) -> Expected:
        """Return what is right for a `Case`, or for the arguments of a call.

        This is what a suite's test calls when it writes `reference(case)`. Raise `UnfairError` if the input is not fit
        to grade with.
        """
        if args and isinstance(args[0], Case):
            return self._cached_expected(args[0])
        # Packed arguments can be hashed, as the cache needs. `name` only serves the error for an unpackable argument.
        packed_args = tuple(packed(name=str(number), value=arg) for number, arg in enumerate(args, 1))
        return self._cached_expected(packed_args)

    def _work_out_expected(self, inputs: Case | tuple[wire.Value, ...]) -> Expected:
        """Return what is right for a case or for packed arguments, by running the reference or the first sound method.

        A plain result, such as an array, is wrapped in an `Expected` with the exercise's tolerance. A reference may
        instead return its own `Expected`, or an object with several as attributes, so that a test can write
        `reference(case).labels`. Such a result is returned unchanged.
        """
        args = self._arguments_from(inputs) if isinstance(inputs, Case) else list(map(wire.unpack, inputs))
        with np.errstate(all="ignore"):
            result = self._reference(*args) if self._reference else self._run_first_method(args)
        is_plain = isinstance(result, PLAIN_TYPES) or is_table(result)
        if self._reference and not is_plain:
            return cast(Expected, result)
        return like(result, self.tolerance)

    def _arguments_from(self, case: Case) -> list[Any]:
        """Return a value from the case for each of the reference's parameters.

        A parameter names one of the case's arguments, or a fact: a number that the student's function never gets, such
        as `rank`. Without a reference, return all the case's arguments.
        """
        if self._reference is None:
            return list(map(wire.unpack, case.args.values()))
        parameters = inspect.signature(self._reference).parameters
        for name in parameters:
            if name not in case.args and name not in case.facts:
                known = ", ".join([*case.args, *case.facts])
                raise UnusableError(f"the reference takes `{name}`, which the case lacks. Choose from: {known}.")
        return [getattr(case, name) for name in parameters]

    def _run_first_method(self, args: list[Any]) -> Any:
        """Return the result of the first sound method. If that raises, throw out the case with `UnfairError`."""
        method = self.sound_methods[0]
        try:
            return as_function(method.function)(*args)
        except Exception as error:
            raise UnfairError(message("unfit.method", method=method.name, fault=repr(error))) from error


def _checked_bars(bars: tuple[str, ...]) -> tuple[str, ...]:
    """Return the barred names as a tuple. Raise `UnusableError` for a lone string, or a name such as "np.inv"."""
    if isinstance(bars, str) or not all(isinstance(name, str) and name.isidentifier() for name in bars):
        raise UnusableError('bars are plain names in a tuple. Write them like ("lstsq", "sklearn") or ("inv",).')
    return tuple(bars)
