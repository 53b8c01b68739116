"""Judges a result, and names a fault in its form as the grader does."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olsgrade.common.notebook_rules.comparing import (
    MAX_PARTS,
    allowance,
    axis_fault,
    is_close,
    is_misspelt,
    items_in,
    numbers_in,
)
from olsgrade.common.notebook_rules.dataframes import is_table, table_flaw, table_in
from olsgrade.grading.selfcheck.calling import ExampleCall, shown
from olsgrade.grading.selfcheck.failure import CAUSE
from olsgrade.grading.selfcheck.state import message_text


def matches(result: object, right: Any, tolerance: float) -> bool:
    """Tell whether the result is right, by the rule and the tolerance that the grader has for a plain value."""
    if is_table(right):
        return not table_flaw(table_in(result), table_in(right), tolerance)
    result = _without_index(result)
    if isinstance(right, str):
        return isinstance(result, str) and result == right
    if (items := items_in(right)) is not None:
        given = _items_given(result, isinstance(right, dict))
        return given.keys() == items.keys() and all(matches(given[key], items[key], tolerance) for key in items)
    array, wanted = numbers_in(result), np.asarray(right)
    if array is None or (array.dtype == bool and wanted.dtype != bool):
        return False
    return is_close(array, wanted.astype(float), _allowed(right, tolerance))


def require_match(call: ExampleCall, right: Any, tolerance: float) -> None:
    """Raise a `Failure` that shows the difference, unless the call returned the right result."""
    result = call.result
    if matches(result, right, tolerance):
        return
    rows = {"row.returned": shown(result), "row.expected": shown(right)}
    if is_table(right):
        key, fields = table_flaw(table_in(result), table_in(right), tolerance) or ("", {})
        rows["row.problem"] = message_text(key, **fields)
    elif isinstance(right, dict) and isinstance(result, dict) and result.keys() != right.keys():
        rows[CAUSE] = message_text("form.keys", keys=", ".join(map(repr, right)))
    elif isinstance(right, str) and is_misspelt(result, right):
        rows[CAUSE] = message_text("form.spelling")
    elif not isinstance(right, str):
        rows["row.problem"] = _difference(result, right, tolerance)
        if items_in(right) is None:
            rows |= _form_rows(result, np.shape(right), lambda array: matches(array, right, tolerance))
    raise call.failure(rows)


def require_numbers(
    call: ExampleCall, shape: tuple[int, ...] | None, is_right: Callable[[NDArray[Any]], object], expected: str
) -> None:
    """Raise a `Failure` unless the call returned numbers of this shape that `is_right` accepts.

    `shape` None stands for a vector of any length.
    """
    if not _is_accepted(call.result, shape, is_right):
        rows = {"row.returned": shown(call.result), "row.expected": expected}
        raise call.failure(rows | _form_rows(call.result, shape, is_right))


def _allowed(right: Any, tolerance: float) -> NDArray[Any]:
    """Return how far each entry may be off. In an example, a list stands for floats, even if they are whole."""
    return allowance(np.asarray(right, dtype=float if isinstance(right, list) else None), tolerance)


def _is_accepted(value: object, shape: tuple[int, ...] | None, is_right: Callable[[NDArray[Any]], object]) -> bool:
    array = numbers_in(value)
    if array is None or (array.ndim != 1 if shape is None else array.shape != shape):
        return False
    with np.errstate(all="ignore"):
        return bool(is_right(array))


def _form_rows(
    result: object, shape: tuple[int, ...] | None, is_right: Callable[[NDArray[Any]], object]
) -> dict[str, str]:
    """Return the rows that say what is wrong with the form of a result. They are empty if its form is right."""
    for key, mended in _other_forms(result, shape):
        if _is_accepted(mended, shape, is_right):
            return {"row.problem": "", CAUSE: message_text(key)}
    array = numbers_in(result)
    if array is None:
        return {"row.hint": message_text("hint.numbers")}
    if shape is not None and array.shape != shape:
        return {"row.problem": message_text("problem.shape", name="result", found=array.shape, wanted=shape)}
    return {}


def _difference(result: object, right: Any, tolerance: float, name: str = "result") -> str:
    """Say where the result first differs from the right one, or nothing if that takes no search."""
    if (items := items_in(right)) is not None:
        given = _items_given(result, isinstance(right, dict))
        wrong = (key for key in items if key in given and not matches(given[key], items[key], tolerance))
        return next((_difference(given[key], items[key], tolerance, f"{name}[{key!r}]") for key in wrong), "")
    array, wanted = numbers_in(result), numbers_in(right)
    if array is None or wanted is None or (name == "result" and wanted.size <= 1):
        return ""
    if array.shape != wanted.shape:
        return message_text("problem.shape", name=name, found=array.shape, wanted=wanted.shape)
    is_near = abs(array - wanted.astype(float)) <= _allowed(right, tolerance)
    if is_near.all():
        return ""
    index = np.argwhere(~is_near)[0].tolist()
    place = f"{name}{index}" if index else name
    return message_text(
        "problem.entry", name=place, found=shown(array[tuple(index)]), wanted=shown(wanted[tuple(index)])
    )


def _other_forms(result: object, shape: tuple[int, ...] | None) -> Iterator[tuple[str, object]]:
    """What the student may have meant, each with the key of its fault."""
    if (array := numbers_in(result)) is not None:
        wanted = (array.size,) if shape is None else shape
        if key := axis_fault(array, wanted):
            yield key, array.reshape(wanted)
    if isinstance(result, tuple) and 0 < len(result) <= MAX_PARTS:
        yield from (("form.several", part) for part in result)
        pieces = [piece.ravel() for piece in map(numbers_in, result) if piece is not None]
        if len(pieces) == len(result):
            yield "form.pieces", np.concatenate(pieces)


def _without_index(result: Any) -> Any:
    """Return a Series as the list of its values, and anything else as it is."""
    is_series = is_table(result) and result.ndim == 1
    return result.tolist() if is_series else result


def _items_given(result: object, is_dict: bool) -> dict[Any, Any]:
    """Return the items of a result by their keys or positions. Any sequence will do for a tuple."""
    result = _without_index(result)
    if is_dict:
        return result if isinstance(result, dict) else {None: result}
    is_sequence = isinstance(result, tuple | list) or (isinstance(result, np.ndarray) and result.ndim > 0)
    return dict(enumerate(result)) if is_sequence else {None: result}
