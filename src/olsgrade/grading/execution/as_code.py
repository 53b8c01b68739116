"""Writes the arguments of a test case as code that a student can paste into their notebook.

The arguments are in the packed form in which they travel to the student's process: a `wire.Array` for an array of
numbers, a `wire.DataTable` for a pandas table, and `wire.Items` for any other container.
"""

import functools
import math
from collections.abc import Mapping

from olsgrade.grading.case import Case
from olsgrade.grading.notebook.statements import Statement
from olsgrade.sandbox import wire


def variables(case: Case, program: list[Statement]) -> dict[str, wire.Value]:
    """Return the case's arguments, by the names of the variables that will hold them.

    If a function in the student's `program` reads a global `X`, then setting `X` would change what it does. So that
    argument's variable is called `my_X`.
    """
    globals_read = {name for statement in program if statement.makes_function for name in statement.reads}
    return {f"my_{name}" if name in globals_read else name: value for name, value in case.args.items()}


def assignments(values: Mapping[str, wire.Value]) -> str:
    """Return code that gives each name exactly its value."""
    needs_pandas = any(isinstance(value, wire.DataTable) for value in values.values())
    lines = ["import pandas as pd"] if needs_pandas else []
    for name, value in values.items():
        if isinstance(value, wire.Array) and value.shape:  # one without a shape is a single number
            lines.append(_array_assignment(name, value))
        else:
            lines.append(f"{name} = {_literal(value)}")
    return "\n".join(lines)


@functools.lru_cache(maxsize=256)  # all students get the same cases, and writing out floats is slow
def _array_assignment(name: str, array: wire.Array) -> str:
    """Return code like `X = np.array([...])`. The rows of a matrix are lined up under each other."""
    is_matrix = len(array.shape) > 1
    if is_matrix and array.shape[0] == 0:  # a list without rows cannot say how many columns there are
        return f"{name} = np.zeros({array.shape}, dtype={array.dtype!r})"
    opening = f"{name} = np.array(["
    separator = ",\n" + " " * len(opening) if is_matrix else ", "
    rows = separator.join(map(_plain_literal, wire.unpack(array).tolist()))
    order = ', order="F"' if array.column_major else ""
    return f"{opening}{rows}]{order})"


def _literal(value: wire.Value) -> str:
    """Return an expression on one line that has this value."""
    if isinstance(value, wire.DataTable):
        return _table_literal(value)
    if isinstance(value, wire.Items):
        return _container_literal(value)
    if not isinstance(value, wire.Array):
        return repr(value)
    numbers = _plain_literal(wire.unpack(value).tolist())
    return f"np.array({numbers})" if value.shape else numbers  # a lone nan or inf is packed as an array without a shape


def _table_literal(table: wire.DataTable) -> str:
    """Return the expression for a pandas Series or DataFrame. A nameless index of 0, 1, 2, ... is left out."""
    index = list(table.index)
    if table.index_name is not None:
        index_argument = f", index=pd.Index({index}, name={table.index_name!r})"
    else:
        index_argument = "" if index == list(range(len(index))) else f", index={index}"
    if table.is_series:
        return f"pd.Series({_plain_literal(table.columns[0])}, name={table.labels[0]!r}{index_argument})"
    labelled_columns = zip(table.labels, table.columns, strict=True)
    columns = ", ".join(f"{label!r}: {_plain_literal(column)}" for label, column in labelled_columns)
    return f"pd.DataFrame({{{columns}}}{index_argument})"


def _plain_literal(value: object) -> str:
    """Return the expression for a number, a string, None, or nested lists of those. A tuple is written as a list."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_plain_literal, value))}]"
    if isinstance(value, float) and not math.isfinite(value):  # `repr` gives `nan` or `inf`, which Python does not know
        return f'float("{value}")'
    return repr(value)


def _container_literal(container: wire.Items) -> str:
    """Return the expression for a dict, an array of strings, a list or a tuple."""
    items = list(map(_literal, container.values))
    if container.kind == "dict":
        pairs = (f"{key!r}: {item}" for key, item in zip(container.keys, items, strict=True))
        return "{" + ", ".join(pairs) + "}"
    listed = ", ".join(items)
    if container.kind == "array":
        return f"np.array([{listed}])"
    if container.kind == "list":
        return f"[{listed}]"
    return f"({listed},)" if len(items) == 1 else f"({listed})"
