"""Tells a fault in the *form* of a result from a fault in the *method* that computed it.

A fault of form is in how the result is handed back: a spare axis, a tuple with more than was asked for, other keys in a
dict, or a changed argument. It costs a quarter, under line 6 of the rule in docs/grading.md. To *mend* a reply is to
put its form right, so that the method can be judged by itself.

A *verdict* is the outcome of one call on one test case: `reply` is what the answer gave, `expected` judges a reply, and
`fault` is None if it was right. `reply.parts` are the items of a short tuple, list or dict that was returned.
`expected` is a `Numeric` where numbers are wanted, and a `Several` where a tuple or a dict is.
"""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from olsgrade.common.messages import Message, message
from olsgrade.common.notebook_rules.comparing import axis_fault, is_misspelt
from olsgrade.grading.expected import Expected, Labelled, Numeric, Raises, Several, Truth, Word
from olsgrade.grading.student import Verdict
from olsgrade.sandbox import wire

MAX_LOOKALIKE_PARTS = 2  # more items with the shape of the result are a pile of guesses, among which we do not choose
ALSO_MISSHAPEN = "form.item-axes-too"  # the key of "So has item [1].", which is no mistake of its own
# The reply in the right form, with a message for each thing that was wrong. None if there was nothing to mend.
Mended = tuple[wire.Reply, list[Message]] | None


@dataclass(frozen=True)
class Leniency:
    """A lenient way to read all the replies of one answer, which overlooks their faults of form."""

    part: int | None = None  # the index of the returned item that is the result, as 0 is in `return b, residuals`
    joins: bool = False  # the returned items together are the result, as in `return intercept, slopes`
    reshapes: bool = True  # a spare or missing axis of length 1 is overlooked
    rekeys: bool = False  # other keys in a dict are overlooked, since the task fixes them and nothing computes them

    def mend(self, verdict: Verdict) -> tuple[Verdict, list[Message]]:
        """Return the verdict that the call would get with its form put right, and a message for each fault of form.

        If there is no fault of form, the verdict stays as it was.
        """
        if verdict.fault is None or verdict.fault.kind == "stopped":  # a call that hung or crashed has no result
            return verdict, []
        reply, form_faults = self._mend_reply(verdict.reply, verdict.expected)
        for name, before, _ in changed_arguments(verdict):
            key = "form.changed" if isinstance(before, wire.Array) else "form.changed-list"
            form_faults.append(message(key, name=name))
        if reply.lost_model:  # a class's `fit` did not return `self`
            form_faults.append(Message("form.lost-model"))
        # A changed argument and a lost model need no mending, since `expected.fault` judges only the result.
        fault_left = verdict.expected.fault(reply) if form_faults else verdict.fault
        return replace(verdict, reply=reply, fault=fault_left), form_faults

    def mended(self, verdict: Verdict) -> Verdict:
        """Return the verdict that the call would get with its form put right."""
        mended_verdict, _ = self.mend(verdict)
        return mended_verdict

    def is_right(self, reply: wire.Reply, expected: Expected) -> bool:
        """Tell whether a reply is right as it is, or once its form is put right."""
        if expected.fault(reply) is None:
            return True
        mended_reply, form_faults = self._mend_reply(reply, expected)
        return bool(form_faults) and expected.fault(mended_reply) is None  # an unchanged reply is not judged twice

    def _mend_reply(self, reply: wire.Reply, expected: Expected) -> tuple[wire.Reply, list[Message]]:
        """Take a reply through each way of mending its form. Return the outcome, and the faults that were mended."""
        form_faults = []
        for step in (
            self._take_part,
            self._join_parts,
            _take_plot,
            self._rekey,
            self._reshape,
            _respell,
            _accept_refusal,
        ):
            if mended := step(reply, expected):
                reply, new_faults = mended
                form_faults += new_faults
        return reply, form_faults

    def _take_part(self, reply: wire.Reply, _: Expected) -> Mended:
        """Take the item at index `part` as the result, where the answer returns several things."""
        if self.part is None or self.part >= len(reply.parts):
            return None
        return replace(reply, value=reply.parts[self.part]), [Message("form.several")]

    def _join_parts(self, reply: wire.Reply, _: Expected) -> Mended:
        """Join the returned items into one vector, if this leniency `joins` and all of them are numbers."""
        if not self.joins or not reply.parts:
            return None
        pieces = [array.ravel() for array in map(wire.numbers, reply.parts) if array is not None]
        if len(pieces) < len(reply.parts):  # `wire.numbers` gave None for an item that is not numbers
            return None
        return replace(reply, value=wire.pack(np.concatenate(pieces))), [Message("form.pieces")]

    def _rekey(self, reply: wire.Reply, expected: Expected) -> Mended:
        """Give a returned dict exactly the keys that the task asks for, if this leniency `rekeys`.

        Say that the task asks for "b" and "sse". A dict with "b", "sse" and "n" loses its spare key "n". A dict with
        "coef" and "error" has as many spare keys as missing ones, so they are renamed in order. Return None if
        no key is spare, or if keys are missing and the two counts differ.
        """
        if not self.rekeys:
            return None
        if not isinstance(expected, Several) or not expected.is_dict:  # the task asks for no dict
            return None
        if reply.items is None or reply.items.kind != "dict":  # the answer returned no dict
            return None
        returned = dict(zip(reply.items.keys, reply.items.values, strict=True))
        # `expected.items` is a dict too, with what is right for each key.
        missing_keys = [key for key in expected.items if key not in returned]
        spare_keys = [key for key in returned if key not in expected.items]
        can_be_mended = spare_keys and (not missing_keys or len(missing_keys) == len(spare_keys))
        if not can_be_mended:
            return None
        for missing_key, spare_key in zip(missing_keys, spare_keys, strict=False):
            returned[missing_key] = returned[spare_key]
        keys = tuple(expected.items)
        items = wire.Items("dict", tuple(returned[key] for key in keys), keys)
        return replace(reply, items=items), [message("form.keys", keys=", ".join(map(repr, keys)))]

    def _reshape(self, reply: wire.Reply, expected: Expected) -> Mended:
        """Add or drop axes of length 1 in the result, or else in its items, if this leniency `reshapes`."""
        if not self.reshapes:
            return None
        return _reshape_array(reply, expected) or _reshape_items(reply, expected)


def leniency_for(verdicts: list[Verdict]) -> Leniency:
    """Return the lenient reading under which the most results of an answer are right.

    For `return b, residuals` where only `b` is wanted, that is the one which takes item 0. A tie goes to the reading
    under which more wrong results have the right shape, and then to the reading that takes the returned value whole.
    """

    def merit(leniency: Leniency) -> tuple[int, int]:
        """Return how many results are right under this reading, and how many more are wrong only in their values."""
        faults = [leniency.mended(verdict).fault for verdict in verdicts]
        kinds = [fault.kind for fault in faults if fault]
        right_count = faults.count(None)
        # A "property" fault is about the values too: they break a condition, such as that they must be finite.
        wrong_values_count = kinds.count("value") + kinds.count("property")
        return right_count, wrong_values_count

    # Wrong keys in a dict are a fault of form only if all cases expect the same keys. If the keys differ from case to
    # case, then finding them is part of the method.
    key_sets = {frozenset(verdict.expected.items) for verdict in verdicts if isinstance(verdict.expected, Several)}
    plain = Leniency(rekeys=len(key_sets) == 1)

    # If the answer returns several things, the result may be all of them as they are, one of them, or all joined.
    best = plain
    part_count = max(len(verdict.reply.parts) for verdict in verdicts)
    if part_count > 0:
        one_part_each = [Leniency(part=index) for index in range(part_count)]
        best = max([plain, *one_part_each, Leniency(joins=True)], key=merit)
    if best.part is not None and _count_lookalikes(verdicts, best.part) > MAX_LOOKALIKE_PARTS:
        best = plain  # to take that one item would be to choose among the student's guesses

    # Last, decide whether to overlook axes of length 1. A result that is always transposed seems to have only a
    # misplaced axis on a case with one row. So if any shape is still wrong after reshaping, no case is reshaped.
    faults_left = (best.mended(verdict).fault for verdict in verdicts)
    has_wrong_shape = any(fault and fault.kind == "shape" for fault in faults_left)
    return dataclasses.replace(best, reshapes=not has_wrong_shape)


def _count_lookalikes(verdicts: list[Verdict], index: int) -> int:
    """Return how many returned items have the type and shape of the item at this index, counting that one.

    For `return b1, b2, b3, sse` and index 0, that is 3. If the count differs between calls, return the lowest. At least
    one call must return an item at this index.
    """
    counts = []
    for verdict in verdicts:
        outlines = [(type(item), getattr(item, "shape", ())) for item in verdict.reply.parts]
        if index < len(outlines):
            counts.append(outlines.count(outlines[index]))
    return min(counts)


def changed_arguments(verdict: Verdict) -> Iterator[tuple[str, wire.Value, wire.Value]]:
    """Yield the name, the old value and the new value of each argument that the call changed."""
    names = verdict.case.args.keys()
    values_before = verdict.call.args
    values_after = verdict.reply.changed_args  # of all the arguments, but empty if the call changed nothing
    for name, before, after in zip(names, values_before, values_after, strict=False):
        if before != after:
            yield name, before, after


def is_plot(expected: Expected) -> bool:
    """Tell whether the case expects a plot, by ruling out everything else that a case can expect.

    The classes below stand for a pandas table, numbers, an exception, a tuple or a dict, True or False, and a string.
    """
    return not isinstance(expected, Labelled | Numeric | Raises | Several | Truth | Word)


def _take_plot(reply: wire.Reply, expected: Expected) -> Mended:
    """Take the plot that the answer drew as its result, where it did not return the Axes."""
    # `left_open` is a plot that the call drew and did not return.
    if reply.left_open is None or not is_plot(expected):
        return None
    return replace(reply, value=reply.left_open), [Message("form.axes-not-returned")]


def _reshape_array(reply: wire.Reply, expected: Expected) -> Mended:
    """Give an array the expected shape, if it differs from that only in axes of length 1, as (n, 1) does from (n,)."""
    array = wire.numbers(reply.value)
    if array is None or not isinstance(expected, Numeric):
        return None
    wanted_shape = (array.size,) if expected.shape is None else expected.shape  # None is a vector of any length
    fault_key = axis_fault(array, wanted_shape)  # the key of the message that names the spare or missing axis
    if not fault_key:  # the shape is right, or it is wrong in another way
        return None
    if expected.is_plain:  # the task is about lists, so the message speaks of brackets and not of axes
        fault_key = "form.nesting"
    return replace(reply, value=wire.pack(array.reshape(wanted_shape))), [Message(fault_key)]


def _reshape_items(reply: wire.Reply, expected: Expected) -> Mended:
    """Give each array in a returned tuple or dict its expected shape, where only axes of length 1 are wrong."""
    if not isinstance(expected, Several) or reply.items is None:
        return None
    expected_items: dict[Any, Expected] = expected.items
    values = list(reply.items.values)
    keys = reply.items.keys or range(len(values))  # a tuple's items go by their position
    misshapen_keys = []
    for index, key in enumerate(keys):
        if key not in expected_items:
            continue
        item_as_reply = wire.Reply(values[index])  # so that it can be mended as a whole result is
        if mended := _reshape_array(item_as_reply, expected_items[key]):
            mended_item, _ = mended
            values[index] = mended_item.value
            misshapen_keys.append(repr(key))
    if not misshapen_keys:
        return None
    # The feedback describes the fault for one item, and adds a short "So has item [1]." for each of the others.
    *other_keys, main_key = misshapen_keys
    form_faults = [message("form.item-axes", item=main_key)]
    form_faults += [message(ALSO_MISSHAPEN, item=key) for key in other_keys]
    return replace(reply, items=replace(reply.items, values=tuple(values))), form_faults


def _respell(reply: wire.Reply, expected: Expected) -> Mended:
    """Replace the returned word with the expected word, if the two differ only in capitals or punctuation."""
    if isinstance(expected, Word) and is_misspelt(reply.value, expected.word):
        return replace(reply, value=expected.word), [Message("form.spelling")]
    return None


def _accept_refusal(reply: wire.Reply, expected: Expected) -> Mended:
    """Where the task asks for an exception, count the answer as raising it if it refused the input in another way.

    It refuses if it raises another exception deliberately, with a `raise` or an `assert` of its own, or if it returns
    something other than numbers. A crash is no refusal, and nor is the hand-out's `raise NotImplementedError`.
    """
    if not isinstance(expected, Raises):
        return None
    wanted = expected.exception.__name__
    if reply.raised:
        is_refusal = reply.raised.is_deliberate and "NotImplementedError" not in reply.raised.types
        is_right_already = wanted in reply.raised.types
        if is_right_already or not is_refusal:
            return None
        form_fault = message("form.other-exception", kind=wanted)
    elif wire.numbers(reply.value) is None:  # it returned something like None or "singular"
        form_fault = message("form.no-exception", kind=wanted)
    else:
        return None
    return replace(reply, raised=wire.Raised([wanted], message="")), [form_fault]
