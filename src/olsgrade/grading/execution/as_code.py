"""The arguments of a call, as code that a student can paste."""

import functools
from collections.abc import Mapping

from olsgrade.grading.case import Case
from olsgrade.grading.notebook.statements import Statement
from olsgrade.sandbox import wire


def variables(case: Case, program: list[Statement]) -> dict[str, wire.Value]:
    """Name the case's arguments. A name that the student's functions read as a global would change what they do."""
    taken = {name for statement in program if statement.makes_function for name in statement.reads}
    return {f"my_{name}" if name in taken else name: value for name, value in case.args.items()}


def assignments(values: Mapping[str, wire.Value]) -> str:
    """Return code that gives each name exactly its value."""
    lines = ["import pandas as pd"] if any(isinstance(value, wire.DataTable) for value in values.values()) else []
    for name, value in values.items():
        if isinstance(value, wire.Array) and value.shape:
            lines.append(_array_assignment(name, value))
        else:
            lines.append(f"{name} = {_literal(value)}")
    return "\n".join(lines)


@functools.lru_cache(maxsize=256)  # a class shares its cases, and writing out floats is slow
def _array_assignment(name: str, array: wire.Array) -> str:
    rows = wire.unpack(array).tolist()
    gap = ",\n" + " " * len(f"{name} = np.array([") if len(array.shape) > 1 else ", "
    order = ', order="F"' if array.column_major else ""
    return f"{name} = np.array([{gap.join(map(repr, rows))}]{order})"


def _literal(value: wire.Value) -> str:
    if isinstance(value, wire.DataTable):
        columns, index = dict(zip(value.labels, map(list, value.columns), strict=True)), list(value.index)
        rows = "" if index == list(range(len(index))) else f", index={index}"
        if value.is_series:
            return f"pd.Series({list(value.columns[0])}, name={value.labels[0]!r}{rows})"
        return f"pd.DataFrame({columns}{rows})"
    if isinstance(value, wire.Array):
        return f"np.array({wire.unpack(value).tolist()})" if value.shape else f'float("{wire.unpack(value)}")'
    if not isinstance(value, wire.Items):
        return repr(value)
    items = list(map(_literal, value.values))
    if value.kind == "dict":
        return "{" + ", ".join(f"{key!r}: {item}" for key, item in zip(value.keys, items, strict=True)) + "}"
    if value.kind == "array":
        return f"np.array([{', '.join(items)}])"
    return f"[{', '.join(items)}]" if value.kind == "list" else f"({', '.join(items)}{',' * (len(items) == 1)})"
