"""Reads a table, which is a pandas DataFrame or Series, as plain data, and compares two. It never imports pandas."""

import sys
from types import SimpleNamespace
from typing import Any

import numpy as np

from olsgrade.common.notebook_rules.comparing import is_close

ENTRY_TYPES = (str, int, float, type(None))  # None stands for any missing value
# Any other dtype is noted as None. When the table is rebuilt, pandas then infers it from the column's entries.
KEPT_DTYPES = ("float64", "int64", "bool")


def is_table(value: object) -> bool:
    """Tell whether the value is a DataFrame or a Series. It cannot be one unless someone has imported pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, (pandas.DataFrame, pandas.Series))


def table_in(value: Any) -> SimpleNamespace | None:
    """Return a table as plain lists, under the same field names as the sandbox's `DataTable`.

    `index` labels the rows, and `labels` the columns. A Series has one column. Return None if the value is no table,
    or holds anything but text and numbers, such as dates.
    """
    if not is_table(value):
        return None
    is_series = value.ndim == 1
    frame = value
    if is_series:
        frame = value.to_frame(name=0 if value.name is None else value.name)  # 0 is pandas' label for a nameless column
    columns = [_entries(column) for _, column in frame.items()]
    # `to_flat_index` makes a tuple of each label that has several levels, and such a table is refused below.
    index = _entries(frame.index.to_flat_index().to_series())
    labels = _entries(frame.columns.to_flat_index().to_series())
    index_name = frame.index.name if isinstance(frame.index.name, str) else None
    for entries in (index, labels, *columns):
        if not all(isinstance(entry, ENTRY_TYPES) for entry in entries):
            return None
    dtypes = [dtype if dtype in KEPT_DTYPES else None for dtype in map(str, frame.dtypes)]
    return SimpleNamespace(
        is_series=is_series, index=index, labels=labels, columns=columns, dtypes=dtypes, index_name=index_name
    )


def table_flaw(result: Any, right: Any, tolerance: float) -> tuple[str, dict[str, str]] | None:
    """Return the key and fields of a message on the first way in which `result` differs from `right`, or None.

    Both come from `table_in`, so `result` is None if the student returned no table. The columns may come in any order.

    The labels of the rows are compared if `right` has a label that is no integer, or if its index has a name, as after
    `groupby("year")`. Other labels only number the rows, and a right answer may number them anew.
    """
    if result is None or result.is_series != right.is_series:
        return "table.type", {"kind": "Series" if right.is_series else "DataFrame"}
    result_labels = right.labels if right.is_series else result.labels  # so the name of a Series is ignored
    if len(result_labels) != len(right.labels) or set(result_labels) != set(right.labels):
        return "table.columns", {"names": ", ".join(map(repr, right.labels))}
    if len(result.index) != len(right.index):
        return "table.rows", {"found": str(len(result.index)), "wanted": str(len(right.index))}
    do_row_labels_count = right.index_name is not None or any(not isinstance(label, int) for label in right.index)
    if do_row_labels_count and tuple(result.index) != tuple(right.index):
        return "table.index", {}
    result_columns = dict(zip(result_labels, result.columns, strict=True))
    for label, right_column in zip(right.labels, right.columns, strict=True):
        if not _is_same_column(result_columns[label], right_column, tolerance):
            return ("fault.differs", {}) if right.is_series else ("table.values", {"name": repr(label)})
    return None


def _entries(column: Any) -> list[Any]:
    """Return the entries of a Series as Python's own values, with None for each that is missing."""
    entries: list[Any] = []
    for entry, is_missing in zip(column.tolist(), column.isna().tolist(), strict=True):
        if is_missing:
            entries.append(None)
        else:
            entries.append(entry.item() if isinstance(entry, np.generic) else entry)
    return entries


def _is_same_column(column: Any, right_column: Any, tolerance: float) -> bool:
    """Tell whether a column agrees with the right one.

    Where the right entry is a float, the entry may be off by `tolerance` times the largest float of the right column.
    Every other entry must be equal.
    """
    unequal = [(entry, right) for entry, right in zip(column, right_column, strict=True) if entry != right]
    tolerance_applies = all(isinstance(entry, (int, float)) and isinstance(right, float) for entry, right in unequal)
    if not tolerance_applies:  # some unequal entry is text or missing, or its right entry is no float
        return False
    sizes = [abs(right) for right in right_column if isinstance(right, float) and np.isfinite(right)]
    slack = tolerance * (max(sizes, default=0) or 1)  # a column of zeros counts as having the size 1
    entries = np.array([entry for entry, _ in unequal], dtype=float)
    right_entries = np.array([right for _, right in unequal], dtype=float)
    return is_close(entries, right_entries, np.full(len(unequal), slack))
