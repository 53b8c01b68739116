"""Values, calls and feedback as plain text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from olsgrade.grading.case import Case
from olsgrade.grading.results import ExerciseResult
from olsgrade.sandbox import wire

MAX_SHOWN = 80


def show(value: wire.Value, digits: int = 8) -> str:
    if isinstance(value, wire.Other):
        return value.description
    if isinstance(value, wire.Drawing):
        return f"an Axes with {len(value.markers)} points and {len(value.strokes)} lines"
    if (array := wire.numbers(value)) is None:
        return repr(value)
    return show_numbers(array, digits)


def show_numbers(array: NDArray[Any], digits: int = 8) -> str:
    return np.array2string(
        array,
        max_line_width=100,
        separator=", ",
        threshold=MAX_SHOWN,
        formatter={"float_kind": lambda number: f"{number + 0:.{digits}g}"},
    )


def show_reply(reply: wire.Reply, digits: int = 8) -> str:
    return f"raises {reply.raised.types[0]}" if reply.raised else show(reply.value, digits)


def paste(function: str, case: Case) -> str:
    """Code that makes exactly this call."""
    lines = []
    for name, value in case.args.items():
        if isinstance(value, wire.Array):
            rows = wire.unpack(value).tolist()
            gap = ",\n" + " " * len(f"{name} = np.array([") if len(value.shape) > 1 else ", "
            order = ', order="F"' if value.column_major else ""
            lines.append(f"{name} = np.array([{gap.join(map(repr, rows))}]{order})")
        else:
            lines.append(f"{name} = {value!r}")
    return "\n".join([*lines, f"{function}({', '.join(case.args)})"])


def feedback(result: ExerciseResult) -> str:
    points = "" if result.score is None else f", {result.score:g} of {result.max_score:g} points"
    lines = [f"{result.name}: {result.status}{points}", result.attention, *result.explanation]
    lines += [f"  {'passed' if check.passed else 'FAILED'}  {check.title}" for check in result.checks]
    if example := result.example:
        lines += ["Try this call:", example.call, example.remark]
        lines += ["Your result:", example.got, "Expected:", example.expected]
    return "\n".join(filter(None, lines))
