"""How a result is read, and compared with the right one."""

import re
from collections.abc import Collection, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_PARTS = 6  # the most items of which one may be the result
TOLERANCE = 1e-8  # where an author gives none
MAX_MISCOUNT = 0.25  # so that no tolerance lets another whole number pass


def numbers_in(value: object) -> NDArray[Any] | None:
    """The value as an array, if it is a number or a regular collection of them."""
    try:
        array = np.asarray(list(value) if isinstance(value, Set) else value)
        if array.dtype.kind == "O":  # fractions and the like
            array = np.array([float(entry) for entry in array.flat]).reshape(array.shape)
    except (OverflowError, TypeError, ValueError):
        return None
    return array if array.dtype.kind in "fiucb" else None


def items_in(right: object) -> dict[Any, Any] | None:
    """The items of a right result that is compared item by item, by their keys or positions."""
    if isinstance(right, dict):
        return right
    if isinstance(right, tuple) or (isinstance(right, list | np.ndarray) and numbers_in(right) is None):
        return dict(enumerate(right))
    return None


def allowance(right: NDArray[Any], tolerance: float) -> NDArray[Any]:
    """Return how far each entry may be off: `tolerance` times the largest entry, or times 1 if that is more."""
    slack = tolerance * np.abs(right).max(initial=1)
    is_count = right.dtype.kind == "i"
    return np.full(right.shape, min(slack, MAX_MISCOUNT) if is_count else slack)


def error_of(array: NDArray[Any], right: NDArray[Any], tolerance: NDArray[Any]) -> NDArray[Any]:
    """For each entry, if each has a tolerance. Otherwise the norm."""
    with np.errstate(all="ignore"):
        difference = np.abs(array - right)
        return np.asarray(difference if tolerance.ndim else np.sqrt(np.vdot(difference, difference)))


def is_close(array: NDArray[Any], right: NDArray[Any], tolerance: NDArray[Any]) -> bool:
    return array.shape == right.shape and bool((error_of(array, right, tolerance) <= tolerance).all())


def axis_fault(array: NDArray[Any], wanted: tuple[int, ...]) -> str:
    """The fault's key, if the shapes differ in axes of length 1 and in nothing else."""
    if array.shape == wanted or array.squeeze().shape != tuple(length for length in wanted if length != 1):
        return ""
    return "form.lost-axis" if array.ndim < len(wanted) else "form.spare-axis"


def is_misspelt(given: object, word: str) -> bool:
    """It differs from the word in capitals or punctuation alone."""
    if not isinstance(given, str) or given == word:
        return False
    return len({re.sub(r"[\W_]", "", each.casefold()) for each in (given, word)}) == 1


def number_in(value: object) -> float | None:
    """The one real number that the value holds."""
    array = numbers_in(value)
    return float(array.item()) if array is not None and array.size == 1 and array.dtype.kind in "fiu" else None


def option_in(value: object, options: Collection[str]) -> str | None:
    """The option that the value names, as "B" and "(b)" name "b"."""
    exact = [each for each in options if isinstance(value, str) and each == value]
    alike = [each for each in options if isinstance(value, str) and each.casefold() == value.strip(" ().").casefold()]
    return next(iter(exact or alike), None)
