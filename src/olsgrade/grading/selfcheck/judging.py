"""Judges the result of a self-check's example, and names a fault in its form as the grader does.

`right` is the result that the author expects. A result has the wrong form if its numbers may be right, but come in
another shape or container. A `Failure` explains itself in rows: a dict from the key of a label, such as `row.hint`, to
its text. An empty text hides its row. `CAUSE` is the label of the row that names the mistake.
"""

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
from olsgrade.grading.selfcheck.failure import CAUSE, Rows
from olsgrade.grading.selfcheck.state import message_text

WantedShape = tuple[int, ...] | None  # None stands for a vector of any length
IsRight = Callable[[NDArray[Any]], object]  # tells whether numbers that have the wanted shape are right


def matches(result: object, right: Any, tolerance: float) -> bool:
    """Tell whether the student's result agrees with the right one, by the same rule as the grader's.

    Tables, tuples and dicts are compared item by item, strings exactly, and numbers within the tolerance. A result of
    True is wrong where 1 is expected, but a result of 1 is right where True is.
    """
    if is_table(right):  # a pandas DataFrame or Series. `table_flaw` gives the first difference, or None
        return table_flaw(table_in(result), table_in(right), tolerance) is None
    result = _series_as_list(result)
    if isinstance(right, str):
        return isinstance(result, str) and result == right
    right_items = items_in(right)  # as a dict, by key or by position
    if right_items is not None:  # a dict, a tuple, or a list that holds more than numbers
        items = _result_items(result, wants_dict=isinstance(right, dict))
        if items.keys() != right_items.keys():
            return False
        return all(matches(items[key], right_items[key], tolerance) for key in right_items)
    array = numbers_in(result)
    right_array = np.asarray(right)
    if array is None or (array.dtype == bool and right_array.dtype != bool):
        return False
    return is_close(array, right_array.astype(float), _allowed_error(right, tolerance))


def require_match(call: ExampleCall, right: Any, tolerance: float) -> None:
    """Raise a `Failure` that shows the difference, unless the call returned the right result."""
    result = call.result
    if matches(result, right, tolerance):
        return
    rows = {"row.returned": shown(result), "row.expected": shown(right)}
    # Each kind of right result adds its own explanation, if it has one.
    if is_table(right):
        # `table_flaw` describes the first difference. It is never None here, so the `or` is only for the type checker.
        key, fields = table_flaw(table_in(result), table_in(right), tolerance) or ("", {})
        rows["row.problem"] = message_text(key, **fields)
    elif isinstance(right, dict) and isinstance(result, dict) and result.keys() != right.keys():
        rows[CAUSE] = message_text("form.keys", keys=", ".join(map(repr, right)))
    elif isinstance(right, str):
        if is_misspelt(result, right):  # it differs only in capitals, spaces or punctuation
            rows[CAUSE] = message_text("form.spelling")
    else:
        rows["row.problem"] = _first_difference(result, right, tolerance)
        is_number_or_array = items_in(right) is None  # as opposed to a tuple or a dict, which has items
        if is_number_or_array:  # the numbers may be right but in another form, such as a column for a vector
            rows |= _form_rows(result, np.shape(right), is_right=lambda array: matches(array, right, tolerance))
    raise call.failure(rows)


def require_numbers(call: ExampleCall, shape: WantedShape, is_right: IsRight, expected: str) -> None:
    """Raise a `Failure` unless the call returned numbers of this shape that `is_right` accepts.

    `expected` describes a right result to the student.
    """
    if not _is_accepted(call.result, shape, is_right):
        rows = {"row.returned": shown(call.result), "row.expected": expected}
        raise call.failure(rows | _form_rows(call.result, shape, is_right))


def _allowed_error(right: Any, tolerance: float) -> NDArray[Any]:
    """Return how far each entry may be off: `tolerance * max(1, largest)`, for the largest absolute value in `right`.

    If `right` holds integers, `allowance` caps the error at well under 1, so that no other whole number passes. But a
    list such as [1, 2] is the author's short way to write an array of floats, so it is converted to avoid the cap.
    """
    dtype = float if isinstance(right, list) else None
    return allowance(np.asarray(right, dtype), tolerance)


def _is_accepted(value: object, shape: WantedShape, is_right: IsRight) -> bool:
    """Tell whether the value holds numbers of the wanted shape, which `is_right` accepts."""
    array = numbers_in(value)
    if array is None:
        return False
    has_wanted_shape = array.ndim == 1 if shape is None else array.shape == shape
    with np.errstate(all="ignore"):
        return has_wanted_shape and bool(is_right(array))


def _form_rows(result: object, shape: WantedShape, is_right: IsRight) -> Rows:
    """Return the rows that say what is wrong with the form of a result. There are none if its form is right.

    If the result would be right in another form, as when a column is flattened, the rows name the form as the mistake.
    Otherwise they say only that the result holds no numbers, or has another shape.
    """
    for fault_key, other_form in _other_forms(result, shape):
        if _is_accepted(other_form, shape, is_right):
            # The empty text hides the caller's row on a wrong entry or shape, since the numbers are right.
            return {"row.problem": "", CAUSE: message_text(fault_key)}
    array = numbers_in(result)
    if array is None:
        return {"row.hint": message_text("hint.numbers")}
    if shape is not None and array.shape != shape:
        return {"row.problem": message_text("problem.shape", name="result", found=array.shape, wanted=shape)}
    return {}


def _other_forms(result: object, shape: WantedShape) -> Iterator[tuple[str, object]]:
    """Yield guesses at what the student meant to return, each as (the key of a message on the fault, the guess).

    For example, a column of shape (3, 1) gives ("form.spare-axis", its entries as a vector), if `shape` is (3,).
    """
    array = numbers_in(result)
    if array is not None:
        wanted = (array.size,) if shape is None else shape
        if fault_key := axis_fault(array, wanted):  # it is "" unless the shapes differ only in axes of length 1
            yield fault_key, array.reshape(wanted)
    if isinstance(result, tuple) and 0 < len(result) <= MAX_PARTS:
        for item in result:
            yield "form.several", item  # one item of a short tuple, without the others
        pieces = [piece.ravel() for piece in map(numbers_in, result) if piece is not None]
        if len(pieces) == len(result):  # every item holds numbers, so they can be joined into one vector
            yield "form.pieces", np.concatenate(pieces)


def _first_difference(result: object, right: Any, tolerance: float, name: str = "result") -> str:
    """Return a sentence on where the result first differs, such as "result[1] is 3, and should be 4."

    `name` is what the sentence calls this part of the result. Return "" if there is no place to point at, as when the
    whole right result is a single number.
    """
    right_items = items_in(right)  # as a dict, by key or by position
    if right_items is not None:  # a dict, a tuple, or a list that holds more than numbers
        items = _result_items(result, wants_dict=isinstance(right, dict))
        for key, right_item in right_items.items():
            if key in items and not matches(items[key], right_item, tolerance):
                return _first_difference(items[key], right_item, tolerance, f"{name}[{key!r}]")
        return ""

    array = numbers_in(result)
    right_array = numbers_in(right)
    if array is None or right_array is None:
        return ""
    is_whole_result = name == "result"  # as opposed to one of its items, which has a name like `result[0]`
    if is_whole_result and right_array.size <= 1:
        return ""
    if array.shape != right_array.shape:
        return message_text("problem.shape", name=name, found=array.shape, wanted=right_array.shape)
    is_near = abs(array - right_array.astype(float)) <= _allowed_error(right, tolerance)
    if is_near.all():
        return ""
    index = tuple(np.argwhere(~is_near)[0].tolist())  # of the first wrong entry. It is () for a single number
    entry_name = f"{name}{list(index)}" if index else name
    return message_text("problem.entry", name=entry_name, found=shown(array[index]), wanted=shown(right_array[index]))


def _series_as_list(result: Any) -> Any:
    """Return a pandas Series as the list of its values, and anything else as it is."""
    is_series = is_table(result) and result.ndim == 1
    return result.tolist() if is_series else result


def _result_items(result: object, wants_dict: bool) -> dict[Any, Any]:
    """Return the result's items as a dict: by their keys if a dict is wanted, and otherwise by their positions.

    A result of the wrong kind, such as a number, gives `{None: result}`, so that its keys differ from the right ones.
    """
    result = _series_as_list(result)
    if wants_dict:
        return result if isinstance(result, dict) else {None: result}
    is_sequence = isinstance(result, tuple | list) or (isinstance(result, np.ndarray) and result.ndim > 0)
    return dict(enumerate(result)) if is_sequence else {None: result}
