"""Shows the values that come from the student's process as plain text, for feedback.

Those values are packed, as `sandbox/wire.py` describes. `digits` is how many significant digits a float gets. With
None, it gets as many as it takes to tell it from every other float.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from olsgrade.common.messages import Words, message
from olsgrade.sandbox import wire

MAX_SHOWN = 80  # entries of an array, or items of a container
DIGITS = 8


def show(value: wire.Value, digits: int | None = DIGITS) -> Words:
    """Return a packed value as text. A plot, or a value that could not be packed, is described in words instead."""
    if isinstance(value, wire.Other):  # it could not be packed: `flaw` says why, and `kind` names its type
        return message(f"other.{value.flaw}", kind=value.kind)
    if isinstance(value, wire.Drawing):
        return message("shown.axes", points=len(value.markers), lines=len(value.strokes))
    if isinstance(value, wire.DataTable):
        return str(wire.unpack(value).to_string(max_rows=20))
    if isinstance(value, wire.Items):
        return _show_container(value, digits)
    array = wire.numbers(value)  # None for a string, and for None
    if array is None or isinstance(value, bool):  # `wire.numbers` would make 1.0 of True
        return repr(value)
    return show_numbers(array, digits)


def _show_container(container: wire.Items, digits: int | None) -> str:
    """Return a dict, a tuple or a list much as Python writes it, with "..." for the items beyond `MAX_SHOWN`."""
    texts = [str(show(item, digits)) for item in container.values[:MAX_SHOWN]]
    if len(container.values) > MAX_SHOWN:
        texts.append("...")
    if container.kind == "dict":  # if it is cut short, the "..." is shown as the value of the next key
        return "{" + ", ".join(f"{key!r}: {text}" for key, text in zip(container.keys, texts, strict=False)) + "}"
    joined = ", ".join(texts)
    return f"({joined})" if container.kind == "tuple" else f"[{joined}]"


def show_numbers(array: NDArray[Any], digits: int | None = DIGITS) -> str:
    """Return an array as text, such as `[1.5, 2]`. The middle of a large one is left out."""

    def float_text(number: Any) -> str:
        return f"{number + 0:.{digits}g}" if digits else repr(float(number))  # adding 0 turns -0.0 into 0.0

    return np.array2string(
        array, max_line_width=100, separator=", ", threshold=MAX_SHOWN, formatter={"float_kind": float_text}
    )


def described(error: wire.Raised) -> str:
    """Return an exception as the last line of a traceback has it, such as "ValueError: too many values"."""
    class_name = error.types[0]  # the others are its bases
    return f"{class_name}: {error.message}".rstrip(": ")


def show_reply(reply: wire.Reply, digits: int | None = DIGITS) -> Words:
    """Return what a call gave, as text: its result, or else the kind of exception that it raised."""
    if reply.raised:
        return message("shown.raises", kind=reply.raised.types[0])  # its own class comes before its bases
    # A result that is a tuple, a dict or a list of unlike things comes as `items`. For any other, `items` is None.
    return show(reply.items or reply.value, digits)
