"""Notes the numbers that a student's code works out on the way to its result.

`running.py` wraps the expressions in that code in `_note_value(...)`, and runs it in the sandbox with this file's text
in front of it. Both then share one namespace, which is why the names here start with an underscore.
"""

import numbers
from typing import Any

import numpy

_noted_values: list[Any] = []


def _note_value(value: Any) -> Any:
    """Note the value of an expression, as a flat array, if it is a number or an array. Return the value unchanged."""
    if isinstance(value, numpy.ndarray | numbers.Number):
        _noted_values.append(numpy.array(value, "float64").ravel())
    return value


def _values_of_call(name: str, *arguments: Any) -> Any:
    """Call the student's function with this name, and return all the values that were noted during the call."""
    _noted_values.clear()
    globals()[name](*arguments)
    return tuple(_noted_values)
