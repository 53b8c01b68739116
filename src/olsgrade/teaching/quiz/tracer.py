"""Notes the value of each expression of an excerpt. This file's text runs in the sandbox, before the excerpt."""

import contextlib
import numbers
import types
from typing import Any

import numpy as np

MOST_STEPS, MOST_ENTRIES = 200, 16
# A row has the place of the expression, its kind, the number of axes and their lengths, and then the entries.
HEAD = 5
ARRAY, NUMBERS, PLAIN, FOREIGN = 0, 1, 2, 3
_PLAIN = (range, zip, enumerate, str, type, types.NoneType, types.ModuleType, np.dtype)
_rows: list[Any] = []


def _olsgrade_see(place: int, value: Any) -> Any:
    if len(_rows) < MOST_STEPS:
        row = np.zeros(HEAD + MOST_ENTRIES)
        row[:2] = place, PLAIN if isinstance(value, _PLAIN) else FOREIGN
        if isinstance(value, np.ndarray | np.generic | numbers.Real | list | tuple):
            with contextlib.suppress(ValueError, TypeError, OverflowError):
                _note(row, value)
        _rows.append(row)
    return value


def _note(row: Any, value: Any) -> None:
    array = np.asarray(value)
    if array.dtype.kind in "biuf" and array.ndim <= 2 and array.size <= MOST_ENTRIES:
        is_array = array.dtype.kind != "b" and not isinstance(value, list | tuple | np.matrix)
        row[1 : 3 + array.ndim] = ARRAY if is_array else NUMBERS, array.ndim, *array.shape
        row[HEAD : HEAD + array.size] = array.ravel()


def _olsgrade_trace(name: str, *arguments: Any) -> Any:
    """What came before an error is as good as any."""
    _rows.clear()
    with contextlib.suppress(Exception):
        globals()[name](*arguments)
    return np.array(_rows).reshape(-1, HEAD + MOST_ENTRIES)
