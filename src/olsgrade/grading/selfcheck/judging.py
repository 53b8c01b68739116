"""Judges a result, and names a fault in its form as the grader does."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olsgrade.common.notebook_rules.comparing import MAX_PARTS, axis_fault, is_close, is_misspelt, items_in, numbers_in
from olsgrade.common.notebook_rules.dataframes import is_table, table_flaw, table_in
from olsgrade.grading.selfcheck.calling import ExampleCall, shown
from olsgrade.grading.selfcheck.failure import CAUSE
from olsgrade.grading.selfcheck.state import NOTEBOOK


def matches(result: object, right: Any, tolerance: float) -> bool:
    """Numbers may be off by the tolerance times the largest in their array."""
    if is_table(right):
        return not table_flaw(table_in(result) if is_table(result) else None, table_in(right), tolerance)
    if isinstance(right, str):
        return isinstance(result, str) and result == right
    if (items := items_in(right)) is not None:
        given = _items_given(result, isinstance(right, dict))
        return given.keys() == items.keys() and all(matches(given[key], items[key], tolerance) for key in items)
    array, wanted = numbers_in(result), np.asarray(right)
    if array is None or (array.dtype == bool and wanted.dtype != bool):
        return False
    wanted = wanted.astype(float)
    return is_close(array, wanted, np.full(wanted.shape, tolerance * (abs(wanted).max(initial=0) or 1)))


def require_match(call: ExampleCall, right: Any, tolerance: float) -> None:
    result = call.result
    if matches(result, right, tolerance):
        return
    rows = {"row.returned": shown(result), "row.expected": shown(right)}
    if is_table(right):
        key, fields = table_flaw(table_in(result) if is_table(result) else None, table_in(right), tolerance) or ("", {})
        rows["row.problem"] = NOTEBOOK.say(key, **fields)
    elif isinstance(right, dict) and isinstance(result, dict) and result.keys() != right.keys():
        rows[CAUSE] = NOTEBOOK.say("form.keys", keys=", ".join(map(repr, right)))
    elif isinstance(right, str) and is_misspelt(result, right):
        rows[CAUSE] = NOTEBOOK.say("form.spelling")
    elif not isinstance(right, str) and items_in(right) is None:
        require_numbers(call, np.shape(right), lambda array: matches(array, right, tolerance), shown(right))
    raise call.failure(rows)


def require_numbers(
    call: ExampleCall, shape: tuple[int, ...] | None, is_right: Callable[[NDArray[Any]], object], expected: str
) -> None:
    """`shape` None stands for a vector of any length. `is_right` gets only numbers of that shape."""

    def passes(value: object) -> bool:
        array = numbers_in(value)
        if array is None or (array.ndim != 1 if shape is None else array.shape != shape):
            return False
        with np.errstate(all="ignore"):
            return bool(is_right(array))

    if passes(call.result):
        return
    rows = {"row.returned": shown(call.result), "row.expected": expected}
    array = numbers_in(call.result)
    if key := next((key for key, mended in _other_forms(call.result, shape) if passes(mended)), ""):
        rows[CAUSE] = NOTEBOOK.say(key)
    elif array is None:
        rows["row.hint"] = NOTEBOOK.say("hint.numbers")
    elif shape is not None and array.shape != shape:
        rows["row.problem"] = NOTEBOOK.say("problem.shape", found=array.shape, wanted=shape)
        vectors = [each.shape for each in call.args if isinstance(each, np.ndarray) and each.ndim == 1]
        rows |= (
            {"row.hint": NOTEBOOK.say("hint.grew")}
            if shape and array.shape in [shape + each for each in vectors]
            else {}
        )
    elif not np.isfinite(array).all():
        rows["row.problem"] = NOTEBOOK.say("fault.not-finite")
    raise call.failure(rows)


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


def _items_given(result: object, is_dict: bool) -> dict[Any, Any]:
    """Any sequence will do for a tuple."""
    if is_dict:
        return result if isinstance(result, dict) else {None: result}
    is_sequence = isinstance(result, tuple | list) or (isinstance(result, np.ndarray) and result.ndim > 0)
    return dict(enumerate(result)) if is_sequence else {None: result}  # type: ignore[arg-type]
