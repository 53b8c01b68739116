"""Reads what a student's code returned, and compares it with the right result, which is called `right` here."""

import re
from collections.abc import Collection, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_PARTS = 6  # a returned tuple with more items is not searched for one that is the right result
TOLERANCE = 1e-8  # where an author gives none
MAX_MISCOUNT = 0.25  # how far off a whole number may ever be, so that no tolerance lets another one pass


def numbers_in(value: object) -> NDArray[Any] | None:
    """Return the value as an array, if it is a number or a rectangular collection of numbers. Otherwise None."""
    try:
        array = np.asarray(list(value) if isinstance(value, Set) else value)
        if array.dtype.kind == "O":  # Python objects, such as fractions
            array = np.array([float(entry) for entry in array.flat]).reshape(array.shape)
    except (OverflowError, TypeError, ValueError):
        return None
    is_numeric = array.dtype.kind in "fiucb"  # float, int, unsigned, complex or bool
    return array if is_numeric else None


def items_in(right: object) -> dict[Any, Any] | None:
    """Return the items of a right result by their keys or positions, or None if it is compared as a whole.

    A dict and a tuple are compared item by item. So is a list or an array that holds anything but numbers.
    """
    if isinstance(right, dict):
        return right
    if isinstance(right, tuple) or (isinstance(right, list | np.ndarray) and numbers_in(right) is None):
        return dict(enumerate(right))
    return None


def allowance(right: NDArray[Any], tolerance: float) -> NDArray[Any]:
    """Return how far each entry may be off, as an array of `right`'s shape with the same amount in every place.

    That amount is `tolerance` times the size of the largest entry, or `tolerance` itself if that size is under 1. For
    an array of integers it is at most `MAX_MISCOUNT`. See "What counts as right" in docs/exercises.md.
    """
    slack = tolerance * np.abs(right).max(initial=1)
    is_count = right.dtype.kind == "i"
    return np.full(right.shape, min(slack, MAX_MISCOUNT) if is_count else slack)


def error_of(array: NDArray[Any], right: NDArray[Any], tolerance: NDArray[Any]) -> NDArray[Any]:
    """Return the error of each entry if `tolerance` is an array, or the norm of the error if it is one number."""
    with np.errstate(all="ignore"):
        errors = np.abs(array - right)
        return np.asarray(errors if tolerance.ndim > 0 else np.sqrt(np.vdot(errors, errors)))  # √(sum of squares)


def is_close(array: NDArray[Any], right: NDArray[Any], tolerance: NDArray[Any]) -> bool:
    """Tell whether the array has the right shape, and its error, as `error_of` measures it, is within the tolerance."""
    return array.shape == right.shape and bool((error_of(array, right, tolerance) <= tolerance).all())


def axis_fault(array: NDArray[Any], wanted: tuple[int, ...]) -> str:
    """Return a message's key if the array's shape differs from `wanted` only in axes of length 1. Otherwise "".

    The shape (3,) has lost an axis where (3, 1) is wanted. The shape (3, 1) has a spare axis where (3,) is wanted, and
    also where (1, 3) is.
    """
    wanted_squeezed = tuple(length for length in wanted if length != 1)
    if array.shape != wanted and array.squeeze().shape == wanted_squeezed:
        return "form.lost-axis" if array.ndim < len(wanted) else "form.spare-axis"
    return ""


def is_misspelt(result: object, word: str) -> bool:
    """Tell whether the result is a string that differs from the word, but only in capitals, spaces or punctuation."""
    if not isinstance(result, str) or result == word:
        return False
    return _letters_and_digits(result) == _letters_and_digits(word)


def _letters_and_digits(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


def number_in(value: object) -> float | None:
    """Return the real number that the value is, or holds as its only entry. Otherwise None."""
    array = numbers_in(value)
    if array is None or array.size != 1 or array.dtype.kind not in "fiu":  # float, int or unsigned
        return None
    return float(array.item())


def option_in(value: object, options: Collection[str]) -> str | None:
    """Return the multiple-choice option that the value names, or None. Both "B" and "(b)" name "b"."""
    if not isinstance(value, str):
        return None
    if value in options:
        return value
    bare = value.strip(" ().").casefold()
    return next((option for option in options if option.casefold() == bare), None)
