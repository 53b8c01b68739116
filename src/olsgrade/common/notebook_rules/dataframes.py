"""Reads a DataFrame or a Series as plain data, and compares two. It never imports pandas."""

import sys
from types import SimpleNamespace
from typing import Any

import numpy as np

from olsgrade.common.notebook_rules.comparing import is_close

ENTRY = (str, int, float, type(None))  # None stands for any missing value
DTYPES = ("float64", "int64", "bool")  # pandas works out the others again


def is_table(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, (pandas.DataFrame, pandas.Series))


def table_in(value: Any) -> SimpleNamespace | None:
    """With the fields of the sandbox's `DataTable`. None if it holds anything but text and numbers, such as dates."""
    if not is_table(value):
        return None
    frame = value.to_frame(0 if value.name is None else value.name) if value.ndim == 1 else value
    columns = [_entries(column) for _, column in frame.items()]
    index, labels = (
        _entries(frame.index.to_flat_index().to_series()),
        _entries(frame.columns.to_flat_index().to_series()),
    )
    if not all(isinstance(entry, ENTRY) for each in (index, labels, *columns) for entry in each):
        return None
    dtypes = [str(each) if str(each) in DTYPES else None for each in frame.dtypes]
    return SimpleNamespace(is_series=value.ndim == 1, index=index, labels=labels, columns=columns, dtypes=dtypes)


def table_flaw(given: Any, right: Any, tolerance: float) -> tuple[str, dict[str, str]] | None:
    """A message's key and fields. Columns may come in any order, and whole numbers that label rows do not count."""
    if given is None or given.is_series != right.is_series:
        return "table.type", {"kind": "Series" if right.is_series else "DataFrame"}
    labels = right.labels if right.is_series else given.labels
    if len(labels) != len(right.labels) or set(labels) != set(right.labels):
        return "table.columns", {"names": ", ".join(map(repr, right.labels))}
    if len(given.index) != len(right.index):
        return "table.rows", {"found": str(len(given.index)), "wanted": str(len(right.index))}
    if tuple(given.index) != tuple(right.index) and not all(isinstance(each, int) for each in right.index):
        return "table.index", {}
    by_label = dict(zip(labels, given.columns, strict=True))
    for label, column in zip(right.labels, right.columns, strict=True):
        if not _is_same_column(by_label[label], column, tolerance):
            return ("fault.differs", {}) if right.is_series else ("table.values", {"name": repr(label)})
    return None


def _entries(column: Any) -> list[Any]:
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [
        None if is_missing else entry.item() if isinstance(entry, np.generic) else entry for entry, is_missing in pairs
    ]


def _is_same_column(given: Any, right: Any, tolerance: float) -> bool:
    """Floats may be off by the tolerance times the largest. All else is exact."""
    pairs = [pair for pair in zip(given, right, strict=True) if pair[0] != pair[1]]
    if not all(isinstance(one, (int, float)) and isinstance(other, float) for one, other in pairs):
        return False
    largest = max((abs(each) for each in right if isinstance(each, float) and np.isfinite(each)), default=0)
    ours, theirs = np.reshape(np.array(pairs, dtype=float), (-1, 2)).T
    return is_close(ours, theirs, np.full(len(pairs), tolerance * (largest or 1)))
