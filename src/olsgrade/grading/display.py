"""Values and calls as a student would type them."""

import numpy as np

from olsgrade.grading.case import Case
from olsgrade.sandbox import wire

MAX_SHOWN = 80


def show(value: wire.Value, digits: int = 8) -> str:
    if isinstance(value, wire.Other):
        return value.description
    if isinstance(value, wire.Drawing):
        return f"an Axes with {len(value.markers)} points and {len(value.strokes)} lines"
    if (array := wire.numbers(value)) is None:
        return repr(value)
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
            lines.append(f"{name} = np.array([{gap.join(map(repr, rows))}])")
        else:
            lines.append(f"{name} = {value!r}")
    return "\n".join([*lines, f"{function}({', '.join(case.args)})"])
