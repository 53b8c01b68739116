"""A call, as code that a student can paste."""

from olsgrade.common.notebook_rules.model_classes import written_call
from olsgrade.grading.case import Case
from olsgrade.grading.suites.suite import Suite
from olsgrade.sandbox import wire


def paste(suite: Suite, function: str, case: Case, around: str = "{call}") -> str:
    """Code that makes exactly this call, in the place that `around` has for it."""
    lines = ["import pandas as pd"] if any(isinstance(each, wire.DataTable) for each in case.args.values()) else []
    for name, value in case.args.items():
        if isinstance(value, wire.Array) and value.shape:
            rows = wire.unpack(value).tolist()
            gap = ",\n" + " " * len(f"{name} = np.array([") if len(value.shape) > 1 else ", "
            order = ', order="F"' if value.column_major else ""
            lines.append(f"{name} = np.array([{gap.join(map(repr, rows))}]{order})")
        else:
            lines.append(f"{name} = {_literal(value)}")
    return "\n".join([*lines, around.format(call=written_call(function, list(case.args), suite.exercise.is_model))])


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
    return f"[{', '.join(items)}]" if value.kind == "list" else f"({', '.join(items)}{',' * (len(items) == 1)})"
