"""Notes the numbers that code works out. This file's text runs in the sandbox, in one namespace with that code."""

import numbers
from typing import Any

import numpy

_noted_values: list[Any] = []


def _note_value(value: Any) -> Any:
    """Note the value of an expression if it is a number or an array, and pass it on."""
    if isinstance(value, numpy.ndarray | numbers.Number):
        _noted_values.append(numpy.array(value, "float64").ravel())
    return value


def _values_of_call(name: str, *arguments: Any) -> Any:
    """Call the function with this name, and return all that was noted meanwhile."""
    _noted_values.clear()
    globals()[name](*arguments)
    return tuple(_noted_values)
