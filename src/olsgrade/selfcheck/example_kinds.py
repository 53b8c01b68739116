"""The kinds of example that a self-check is made of. Each raises `Failure` if the function gets it wrong."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from olsgrade.selfcheck.calling import Answer, Trial, shown
from olsgrade.selfcheck.failure import clipped


def selfcheck_equal(function: Answer, *args: Any, expected: Any, hint: str, tolerance: float = 1e-9) -> None:
    """The result must match `expected`, to a tolerance relative to its largest entry."""
    trial = Trial(function, args, hint)
    if isinstance(expected, dict | tuple | str):
        if not _matches(trial.result, expected, tolerance):
            raise trial.failure({"Returned": clipped(repr(trial.result)), "Expected": clipped(repr(expected))})
        return
    right = np.array(expected, dtype=float)
    got = trial.numbers(right.shape)
    if not _matches(got, right, tolerance):
        failure = trial.failure({"Returned": shown(got), "Expected": shown(right)})
        if np.any(got != got):
            failure.rows["Also"] = "A nan comes from a step such as 0 / 0, or the square root of a negative number."
        raise failure


def _matches(got: Any, right: Any, tolerance: float) -> bool:
    """A tuple or a dict is compared item by item."""
    if isinstance(right, str):
        return isinstance(got, str) and got == right
    if isinstance(right, dict):
        has_keys = isinstance(got, dict) and got.keys() == right.keys()
        return has_keys and all(_matches(got[key], right[key], tolerance) for key in right)
    try:
        if isinstance(right, tuple):
            return all(_matches(*pair, tolerance) for pair in zip(got, right, strict=True))
        got, right = np.asarray(got) * 1.0, np.array(right, dtype=float)
    except (TypeError, ValueError):
        return False
    return bool(got.shape == right.shape and np.all(abs(got - right) <= tolerance * (abs(right).max(initial=0) or 1)))


def selfcheck_singular(function: Answer, matrix: ArrayLike, hint: str) -> None:
    """The result must be inf, or a number from 1e14 up."""
    trial = Trial(function, [matrix], hint)
    got = trial.numbers(())
    if not got.real >= 1e14:
        raise trial.failure({"Returned": shown(got), "Expected": "inf, or at least 1e14"})


def selfcheck_label(function: Answer, matrix: ArrayLike, expected: str, hint: str) -> None:
    """The result must be exactly the expected string."""
    trial = Trial(function, [matrix], hint)
    if not isinstance(trial.result, str) or trial.result != expected:
        raise trial.failure({"Returned": clipped(repr(trial.result)), "Expected": repr(expected)})


def selfcheck_null(function: Answer, matrix: ArrayLike, hint: str) -> None:
    """The result must have length 1, and the matrix must send it to zero."""
    trial = Trial(function, [matrix], hint)
    X = np.asarray(matrix)
    got = trial.numbers(X.shape[1:])
    length = np.sum(abs(got) ** 2) ** 0.5
    if not abs(length - 1) < 1e-9:
        rows = {"Returned": shown(got), "Problem": f"Its length is {length:.11g}."}
        raise trial.failure(rows, "Scale v to length 1, and do not round it." if length > 0 else hint)
    if not abs(X @ got).max() < 1e-9 * abs(X).max():
        raise trial.failure({"Returned": shown(got), "Problem": f"Xv is {shown(X @ got)}, which is not zero."})


def selfcheck_refuses(function: Answer, *args: Any, hint: str) -> None:
    """The call must raise LinAlgError."""
    trial = Trial(function, args, hint, wanted=(np.linalg.LinAlgError,))
    if not trial.raised:
        rows = {"Returned": clipped(repr(trial.result)), "Expected": "It should raise np.linalg.LinAlgError."}
        raise trial.failure(rows)


def selfcheck_one_of(function: Answer, matrix: ArrayLike, choices: list[set[int]], hint: str) -> None:
    """The result must hold the indices of one of the choices, once each and in any order."""
    trial = Trial(function, [matrix], hint)
    rows = {"Returned": clipped(repr(trial.result)), "Expected": " or ".join(str(sorted(each)) for each in choices)}
    try:
        right = set(trial.result) in choices and len(trial.result) == len(choices[0])
    except TypeError:
        raise trial.failure(rows, "Return a flat sequence of column indices.") from None
    if not right:
        raise trial.failure(rows)


def selfcheck_bars(function: Answer, *args: Any, barred: list[str], indirect: bool = False) -> None:
    """On this example it must call no barred function or package; with `indirect`, not through a library either."""
    trial = Trial(function, args)
    for call in trial.watch.library_calls:
        for name in (call.library, call.function):
            if name in barred and (call.direct or indirect):
                rows = {"Your line": call.line, "Problem": f"This line uses {name}, which this exercise bars."}
                raise trial.failure(rows, "The point is to build that step yourself.")
