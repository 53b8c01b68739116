"""Values as plain text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from olsgrade.common.messages import Words, message
from olsgrade.sandbox import wire

MAX_SHOWN = 80
DIGITS = 8  # None shows as many as it takes to tell a number from every other


def show(value: wire.Value, digits: int | None = DIGITS) -> Words:
    if isinstance(value, wire.Other):
        return message(f"other.{value.flaw}", kind=value.kind)
    if isinstance(value, wire.Drawing):
        return message("shown.axes", points=len(value.markers), lines=len(value.strokes))
    if isinstance(value, wire.DataTable):
        return str(wire.unpack(value).to_string(max_rows=20))
    if isinstance(value, wire.Items):
        shown = [str(show(each, digits)) for each in value.values[:MAX_SHOWN]]
        shown += ["..."] * (len(value.values) > MAX_SHOWN)
        if value.kind == "dict":
            return "{" + ", ".join(f"{key!r}: {each}" for key, each in zip(value.keys, shown, strict=False)) + "}"
        return f"({', '.join(shown)})" if value.kind == "tuple" else f"[{', '.join(shown)}]"
    if (array := wire.numbers(value)) is None or isinstance(value, bool):
        return repr(value)
    return show_numbers(array, digits)


def show_numbers(array: NDArray[Any], digits: int | None = DIGITS) -> str:
    return np.array2string(
        array,
        max_line_width=100,
        separator=", ",
        threshold=MAX_SHOWN,
        formatter={"float_kind": lambda number: f"{number + 0:.{digits}g}" if digits else repr(float(number))},
    )


def described(error: wire.Raised) -> str:
    """As Python ends a traceback."""
    return f"{error.types[0]}: {error.message}".rstrip(": ")


def show_reply(reply: wire.Reply, digits: int | None = DIGITS) -> Words:
    if reply.raised:
        return message("shown.raises", kind=reply.raised.types[0])
    return show(reply.items or reply.value, digits)
