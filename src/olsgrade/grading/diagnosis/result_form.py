"""Separates a fault in the form of a result from the method that computed it."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from olsgrade.common.messages import Message, message
from olsgrade.common.notebook_rules.comparing import axis_fault, is_misspelt
from olsgrade.grading.expected import Expected, Labelled, Numeric, Raises, Several, Truth, Word
from olsgrade.grading.student import Verdict
from olsgrade.sandbox import wire

MAX_RIVALS = 2  # more items with the shape of the result are a pile of candidates
ALSO_MISSHAPEN = "form.item-axes-too"  # it is the same mistake as the fault before it
Mended = tuple[wire.Reply, list[Message]] | None  # the reply in the right form, and what was wrong with it


@dataclass(frozen=True)
class Leniency:
    """A lenient way to read an answer's replies. `part` says which item of a tuple is the result."""

    part: int | None = None
    joins: bool = False  # the items together are the result
    reshapes: bool = True
    rekeys: bool = False  # the task fixes the keys of a dict, so they are not part of the answer

    def mend(self, verdict: Verdict) -> tuple[Verdict, list[Message]]:
        """The verdict with the form put right, and a message for each thing that had to be."""
        if verdict.fault is None or verdict.fault.kind == "stopped":
            return verdict, []
        reply, faults = self._put_right(verdict.reply, verdict.expected)
        changes = zip(verdict.case.args, verdict.call.args, reply.args, strict=False)
        for name, before, after in changes:
            if before != after:
                key = "form.changed" if isinstance(before, wire.Array) else "form.changed-list"
                faults.append(message(key, name=name))
        faults += [Message("form.lost-model")] if reply.lost_model else []
        fault_left = verdict.expected.fault(reply) if faults else verdict.fault
        return replace(verdict, reply=reply, fault=fault_left), faults

    def is_right(self, reply: wire.Reply, expected: Expected) -> bool:
        if expected.fault(reply) is None:
            return True
        reply, faults = self._put_right(reply, expected)
        return bool(faults) and expected.fault(reply) is None

    def _put_right(self, reply: wire.Reply, expected: Expected) -> tuple[wire.Reply, list[Message]]:
        faults = []
        for step in (self._unpacked, self._joined, _drawn, self._rekeyed, self._reshaped, _spelt, _refused):
            if mended := step(reply, expected):
                reply, found = mended
                faults += found
        return reply, faults

    def _unpacked(self, reply: wire.Reply, _: Expected) -> Mended:
        if self.part is None or self.part >= len(reply.parts):
            return None
        return replace(reply, value=reply.parts[self.part]), [Message("form.several")]

    def _joined(self, reply: wire.Reply, _: Expected) -> Mended:
        pieces = [array.ravel() for array in map(wire.numbers, reply.parts) if array is not None]
        if not self.joins or not pieces or len(pieces) < len(reply.parts):
            return None
        return replace(reply, value=wire.pack(np.concatenate(pieces))), [Message("form.pieces")]

    def _rekeyed(self, reply: wire.Reply, expected: Expected) -> Mended:
        items = reply.items
        if not (self.rekeys and isinstance(expected, Several) and expected.is_dict and items and items.kind == "dict"):
            return None
        given = dict(zip(items.keys, items.values, strict=True))
        lacking = [key for key in expected.items if key not in given]
        spare = [key for key in given if key not in expected.items]
        if not spare or (lacking and len(lacking) != len(spare)):
            return None
        given |= {key: given[other] for key, other in zip(lacking, spare, strict=False)}
        mended = wire.Items("dict", tuple(given[key] for key in expected.items), tuple(expected.items))
        keys = ", ".join(map(repr, expected.items))
        return replace(reply, items=mended), [message("form.keys", keys=keys)]

    def _reshaped(self, reply: wire.Reply, expected: Expected) -> Mended:
        return (_reshaped(reply, expected) or _items_reshaped(reply, expected)) if self.reshapes else None


def leniency_for(verdicts: list[Verdict]) -> Leniency:
    """The one under which most results are right or, failing that, have the right shape."""

    def merit(leniency: Leniency) -> tuple[int, int]:
        faults = [leniency.mend(verdict)[0].fault for verdict in verdicts]
        return faults.count(None), sum(fault is not None and fault.kind in ("value", "property") for fault in faults)

    parts = max(len(verdict.reply.parts) for verdict in verdicts)
    keys = {frozenset(verdict.expected.items) for verdict in verdicts if isinstance(verdict.expected, Several)}
    plain = Leniency(rekeys=len(keys) == 1)
    best = max([plain, *map(Leniency, range(parts)), Leniency(joins=True)], key=merit) if parts else plain
    if best.part is not None and _rivals(verdicts, best.part) > MAX_RIVALS:
        best = plain
    # A wrong shape can look like a spare axis where there is only one row or column.
    faults = (best.mend(verdict)[0].fault for verdict in verdicts)
    return dataclasses.replace(best, reshapes=not any(fault and fault.kind == "shape" for fault in faults))


def _rivals(verdicts: list[Verdict], part: int) -> int:
    """How many of the items always have the type and shape of this one."""
    outlines = [[(type(item), getattr(item, "shape", ())) for item in each.reply.parts] for each in verdicts]
    return min(each.count(each[part]) for each in outlines if part < len(each))


def is_plot(expected: Expected) -> bool:
    return not isinstance(expected, Labelled | Numeric | Raises | Several | Truth | Word)


def _drawn(reply: wire.Reply, expected: Expected) -> Mended:
    if reply.left_open is None or not is_plot(expected):
        return None
    return replace(reply, value=reply.left_open), [Message("form.axes-not-returned")]


def _reshaped(reply: wire.Reply, expected: Expected) -> Mended:
    array = wire.numbers(reply.value)
    if array is None or not isinstance(expected, Numeric):
        return None
    wanted = (array.size,) if expected.shape is None else expected.shape
    if not (key := axis_fault(array, wanted)):
        return None
    fault = Message("form.nesting" if expected.is_plain else key)
    return replace(reply, value=wire.pack(array.reshape(wanted))), [fault]


def _items_reshaped(reply: wire.Reply, expected: Expected) -> Mended:
    items = reply.items
    if not (isinstance(expected, Several) and items):
        return None
    wanted: dict[Any, Expected] = expected.items
    values, misshapen = list(items.values), []
    for index, key in enumerate(items.keys or range(len(values))):
        if key in wanted and (mended := _reshaped(wire.Reply(values[index]), wanted[key])):
            values[index] = mended[0].value
            misshapen.append(repr(key))
    if not misshapen:
        return None
    mended_reply = replace(reply, items=replace(items, values=tuple(values)))
    others = [message(ALSO_MISSHAPEN, item=item) for item in misshapen[:-1]]
    return mended_reply, [message("form.item-axes", item=misshapen[-1]), *others]


def _spelt(reply: wire.Reply, expected: Expected) -> Mended:
    if not (isinstance(expected, Word) and is_misspelt(reply.value, expected.word)):
        return None
    return replace(reply, value=expected.word), [Message("form.spelling")]


def _refused(reply: wire.Reply, expected: Expected) -> Mended:
    if not isinstance(expected, Raises):
        return None
    name = expected.exception.__name__
    is_placeholder = reply.raised is not None and "NotImplementedError" in reply.raised.types
    if reply.raised and name not in reply.raised.types and reply.raised.is_deliberate and not is_placeholder:
        fault = message("form.other-exception", kind=name)
    elif not reply.raised and wire.numbers(reply.value) is None:
        fault = message("form.no-exception", kind=name)
    else:
        return None
    return replace(reply, raised=wire.Raised([name], "")), [fault]
