"""What a right result is for one case, and the first thing that is wrong with the student's.

Each kind of `Expected` judges one kind of result. The student's result comes from another process, and so is packed as
a `wire.Value`: a plain number or string, a `wire.Array`, or `wire.Items` for a tuple, a list or a dict. A `wire.Reply`
holds that value, or the exception that the call raised. "What counts as right" in docs/exercises.md has the rules.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from olsgrade.common.messages import Message, Words, message
from olsgrade.common.notebook_rules.comparing import TOLERANCE, allowance, axis_fault, error_of, is_close, items_in
from olsgrade.common.notebook_rules.dataframes import is_table, table_flaw
from olsgrade.grading.author_errors import UnusableError
from olsgrade.grading.case import require
from olsgrade.grading.display import described, show, show_numbers
from olsgrade.sandbox import wire

MAX_RELATIVE_TOLERANCE = 1e-3  # a case whose tolerance is a larger share of its answer proves too little
ROUNDING_NOISE = 1e-13  # an entry under this share of the largest is a zero that rounding has spoilt
MAX_KEYS_TEXT = 200  # characters of a dict's keys that a message shows


@dataclass(frozen=True)
class Fault:
    """What is wrong with one result. `kind` is raised, stopped, type, shape, value, property, changed or lost-model.

    A fault `is_only_form` if it leaves the numbers right, such as a column where a vector is wanted. It costs the
    student one hidden test, and not every test in which it shows.
    """

    kind: str
    text: Words  # what the student reads
    is_only_form: bool = False


class Expected(ABC):
    """What is right for one case. It can show that to a student, and judge the student's result."""

    sharp = True  # whether the tolerance is tight enough for a pass to prove something

    @property
    @abstractmethod
    def shown(self) -> Words:
        """The right result, for a student to read."""

    @abstractmethod
    def judge(self, value: wire.Value) -> Fault | None:
        """Return what is wrong with a returned value, or None if it is right."""

    def fault(self, reply: wire.Reply) -> Fault | None:
        """Return what is wrong with a call, or None if it is right. An exception is a fault, and so is no result."""
        if reply.raised:
            return Fault("raised", message("fault.raised", error=described(reply.raised)))
        if reply.value is None:
            return Fault("type", Message("fault.none"))
        return self.judge(reply.value)

    def margin(self, value: wire.Value) -> str:
        """Return the value's error beside the tolerance, for an appeal. It is "" where no error is measured."""
        return ""


class Numeric(Expected):
    """Expects numbers of one shape. This class checks the type and the shape, and a subclass the numbers."""

    shape: tuple[int, ...] | None  # None stands for a vector of any length
    is_plain = False  # the right result is a Python list or integer, so messages do not speak of arrays

    @abstractmethod
    def judge_numbers(self, array: NDArray[Any]) -> Fault | None:
        """Return what is wrong with numbers that have the wanted shape, or None if they are right."""

    def judge(self, value: wire.Value) -> Fault | None:
        """Return the first fault in the value's type, its shape or its numbers, or None if it is right.

        A fault of shape `is_only_form` if the numbers are right and only axes of length 1 differ, as (3, 1) for (3,).
        """
        array = wire.numbers(value)
        if array is None or array.dtype == bool:  # it holds no numbers, or only True and False
            found = show(value) if array is None else Message("noun.truths")
            return Fault("type", instead(found, self._noun(self.shape)))
        wanted_shape = (array.size,) if self.shape is None else self.shape
        if array.shape == wanted_shape:
            return self.judge_numbers(array)
        # What was found reads as "a list of 3 numbers" where a plain list is wanted, and otherwise as "shape (3,)".
        found = self._noun(array.shape) if self.is_plain else _shape_noun(array.shape)
        differs_only_in_axes_of_1 = bool(axis_fault(array, wanted_shape))
        is_only_form = differs_only_in_axes_of_1 and self.judge_numbers(array.reshape(wanted_shape)) is None
        return Fault("shape", instead(found, self._noun(self.shape)), is_only_form=is_only_form)

    def _noun(self, shape: tuple[int, ...] | None) -> Message:
        """Return the words for a result of this shape: a number, a list of numbers, an array, and so on."""
        if shape is None:
            return Message("noun.numbers")
        if not shape:  # the shape (), without any axis
            return Message("noun.number")
        if self.is_plain:  # a list of `count` numbers, or `count` lists that each have `length` numbers
            return message("noun.list" if len(shape) == 1 else "noun.lists", count=shape[0], length=shape[-1])
        return message("noun.array", shape=str(shape))


class Close(Numeric):
    """Expects numbers that lie within a tolerance of the right ones. Return it from an `@exercise.reference`.

    Args:
        value: The right number, or the right array. The student's result must have the same shape.
        tolerance: How far off the result may be, as an absolute amount. One number bounds the Euclidean norm of the
            whole error. An array bounds the error of each entry by itself.

    A random case is drawn again if its tolerance is more than a thousandth of `value`, both taken by their norms, since
    a pass would prove too little. That does not apply where `value` is zero.

    >>> Close([3, 4], tolerance=0.001).accepts(np.array([3.0008, 4.0008]))  # the norm of the error is 0.0011
    False
    >>> Close([3, 4], tolerance=[0.001, 0.001]).accepts(np.array([3.0008, 4.0008]))
    True
    """

    is_count = False  # the right numbers are integers, so messages do not speak of rounding

    def __init__(self, value: ArrayLike, tolerance: ArrayLike) -> None:
        self.value = np.asarray(value, dtype=float)
        self.tolerance = np.asarray(tolerance, dtype=float)
        self.shape = self.value.shape
        size = float(np.linalg.norm(self.value))
        self.sharp = size == 0 or float(np.linalg.norm(self.tolerance)) <= MAX_RELATIVE_TOLERANCE * size

    @property
    def shown(self) -> Words:
        """The right numbers. One that is mere rounding noise is shown as 0, provided that a 0 would be accepted."""
        sizes = np.abs(self.value)
        is_noise = sizes < ROUNDING_NOISE * sizes.max(initial=0)
        accepts_zero = sizes <= self.tolerance
        return show_numbers(np.where(is_noise & accepts_zero, 0, self.value))

    def accepts(self, array: NDArray[Any]) -> bool:
        """Tell whether the array has the right shape, and lies within the tolerance."""
        return is_close(array, self.value, self.tolerance)

    def judge_numbers(self, array: NDArray[Any]) -> Fault | None:
        """Return None for numbers within the tolerance. Otherwise the fault says that they differ or are not finite."""
        if self.accepts(array):
            return None
        if not np.isfinite(array).all():
            return Fault("property", Message("fault.not-finite"))
        return Fault("value", Message("fault.differs") if self.is_count else Message("fault.beyond-rounding"))

    def margin(self, value: wire.Value) -> str:
        """Return a text such as "error 0.02, tolerance 1e-08", or "" if the value has another type or shape.

        If each entry has its own tolerance, the text is about the entry that exceeds it most, or else comes nearest.
        """
        array = wire.numbers(value)
        if array is None or array.shape != self.shape:
            return ""
        # With one tolerance, `error_of` gives the norm of the whole error. With an array, it gives each entry's error.
        error = error_of(array, self.value, self.tolerance)
        error, tolerance = np.broadcast_arrays(error, self.tolerance)  # so that one index serves for both
        worst = np.argmax(error - tolerance)
        return f"error {error.flat[worst]:.3g}, tolerance {tolerance.flat[worst]:.3g}"


class Satisfies(Numeric):
    """Expects any numbers with some property, for an exercise with many right results. Return it from a reference.

    Args:
        description: What a right result is. The student reads it in place of the expected value.
        shape: The shape that the result must have: `()` for one number, or None for a vector of any length.
        objection: A function that gets the student's numbers, as an array of that shape. It returns None if they are
            right, or else the sentence that the student reads. The numbers may include nan, so write the condition
            such that nan fails it.

    >>> def objection(v):
    ...     return None if np.isclose(np.linalg.norm(v), 1) else "Its length is not 1."
    >>> unit_vector = Satisfies("any vector of length 1", (2,), objection)
    >>> unit_vector.judge_numbers(np.array([0.6, -0.8])) is None
    True
    >>> unit_vector.judge_numbers(np.array([3.0, 4.0])).text
    'Its length is not 1.'
    """

    def __init__(
        self, description: str, shape: tuple[int, ...] | None, objection: Callable[[NDArray[Any]], str | None]
    ) -> None:
        self.description = description
        self.shape = shape
        self._objection = objection

    @property
    def shown(self) -> Words:
        return self.description

    def judge_numbers(self, array: NDArray[Any]) -> Fault | None:
        """Return the author's objection to the numbers as a fault, or None if there is no objection."""
        with np.errstate(all="ignore"):
            objection = self._objection(array)
        return Fault("property", objection) if objection else None


@dataclass(frozen=True)
class Word(Expected):
    """Expects exactly one string. Return it from an `@exercise.reference`, where a plain string means the same.

    Args:
        word: The right string. Capitals and spaces count.

    >>> Word("singular").judge("singular") is None
    True
    >>> Word("singular").judge("Singular") is None
    False
    """

    word: str

    @property
    def shown(self) -> Words:
        return repr(self.word)

    def judge(self, value: wire.Value) -> Fault | None:
        if value == self.word:
            return None
        return Fault("property", message("fault.other-word", found=show(value), wanted=self.shown))


@dataclass(frozen=True)
class Raises(Expected):
    """Expects the call to raise an exception. Return it from an `@exercise.reference`.

    Args:
        exception: The class of the exception. A subclass will do too, and the exception's message does not matter.

    >>> exercise = Exercise()
    >>> @exercise.reference
    ... def right_inverse(x):
    ...     return Raises(ZeroDivisionError) if x == 0 else 1 / x
    >>> exercise.expected(0)
    Raises(exception=<class 'ZeroDivisionError'>)
    """

    exception: type[Exception]

    @property
    def shown(self) -> Words:
        return message("shown.raises", kind=self.exception.__name__)

    def judge(self, value: wire.Value) -> Fault:
        """Return the fault that no exception was raised, since any returned value is wrong."""
        return Fault("property", message("fault.no-exception", kind=self.exception.__name__))

    def fault(self, reply: wire.Reply) -> Fault | None:
        """Return None if the call raised the exception or a subclass of it, and otherwise the fault."""
        if not reply.raised:
            return self.judge(reply.value)
        is_right_exception = self.exception.__name__ in reply.raised.types  # the names of its class and of the bases
        return None if is_right_exception else super().fault(reply)  # which reports the exception that it did raise


class Truth(Expected):
    """Expects True or False, or an array of them. 1 and 0 will do as well."""

    def __init__(self, truth: ArrayLike) -> None:
        self.truth = np.asarray(truth, dtype=bool)

    @property
    def shown(self) -> Words:
        return show_numbers(self.truth)

    def judge(self, value: wire.Value) -> Fault | None:
        """Return the first fault in the value's type, its shape or its entries, or None if it is right."""
        array = wire.numbers(value)
        if array is None:
            return Fault("type", instead(show(value), Message("noun.truths")))
        if array.shape != self.truth.shape:
            return Fault("shape", instead(_shape_noun(array.shape), _shape_noun(self.truth.shape)))
        return None if (array == self.truth).all() else Fault("value", Message("fault.differs"))


class Several(Expected):
    """Expects a tuple or a dict, with an `Expected` for each item. Any sequence will do for a tuple."""

    def __init__(self, items: Iterable[Expected] | dict[Any, Expected]) -> None:
        self.is_dict = isinstance(items, dict)
        self.items = items if isinstance(items, dict) else dict(enumerate(items))  # by key, or by position
        self.sharp = all(item.sharp for item in self.items.values())

    @property
    def shown(self) -> Words:
        if self.is_dict:
            return "{" + ", ".join(f"{key!r}: {item.shown}" for key, item in self.items.items()) + "}"
        return "(" + ", ".join(str(item.shown) for item in self.items.values()) + ")"

    def fault(self, reply: wire.Reply) -> Fault | None:
        """Return what is wrong with a call, or None if it is right."""
        if reply.items:  # a returned tuple or dict arrives in `reply.items`, with each item packed by itself
            return self.judge(reply.items)
        return super().fault(reply)

    def judge(self, value: wire.Value) -> Fault | None:
        """Return the fault in the value's type, in its keys or length, or in one of its items. None if it is right.

        The first wrong item is reported, but an item whose fault `is_only_form` comes after all other wrong items.
        """
        result_items = self._items_of(value)
        if result_items is None:
            return Fault("type", instead(show(value), self._noun(self.items)))
        if result_items.keys() != self.items.keys():
            return Fault("shape", instead(self._noun(result_items), self._noun(self.items)))
        faults = {}
        for key, item in self.items.items():
            if fault := item.judge(result_items[key]):
                faults[key] = fault
        if not faults:
            return None
        serious_keys = [key for key in faults if not faults[key].is_only_form]
        reported_key = serious_keys[0] if serious_keys else next(iter(faults))
        return _placed_in_item(faults[reported_key], reported_key)

    def _noun(self, items: dict[Any, Any]) -> Message:
        """Return the words for a result with these items: a dict with its keys, or a sequence with its length."""
        if self.is_dict:
            return message("noun.dict", keys=", ".join(map(repr, items))[:MAX_KEYS_TEXT])
        return message("noun.sequence", length=len(items))

    def _items_of(self, value: wire.Value) -> dict[Any, wire.Value] | None:
        """Return the items of the student's value by key or position, or None if it is the wrong kind of container."""
        if isinstance(value, wire.Items) and value.kind == "dict":
            return dict(zip(value.keys, value.values, strict=True)) if self.is_dict else None
        if self.is_dict:  # a dict is wanted, and the value is something else
            return None
        # A sequence is wanted. That may be a tuple or a list, an array with at least one axis, or a pandas Series.
        if isinstance(value, wire.Items):
            return dict(enumerate(value.values))
        if isinstance(value, wire.Array) and value.shape:
            packed_rows = [wire.pack(row) for row in wire.unpack(value)]  # for a vector, these are its entries
            return dict(enumerate(packed_rows))
        if isinstance(value, wire.DataTable) and value.is_series:
            return dict(enumerate(value.columns[0]))
        return None


def _placed_in_item(fault: Fault, key: object) -> Fault:
    """Return an item's fault as a fault of the whole result, with a text that says in which item it lies.

    The text names the place as in `['b']`, or as in `['b'][0]` for an item within an item.
    """
    text = fault.text
    # The message "fault.in-item" reads "Item [{item}] of the result is wrong.", and goes on with the `fault`.
    if isinstance(text, Message) and text.key == "fault.in-item":  # the fault lies in an item within this item
        inner_place = text.fields["item"]
        place = f"{key!r}][{inner_place}"  # such as `'b'][0`, to which the message adds the outer brackets
        text = Message(text.key, text.fields | {"item": place})
    else:
        text = message("fault.in-item", item=repr(key), fault=text)
    return Fault(fault.kind, text, fault.is_only_form)


@dataclass(frozen=True)
class Labelled(Expected):
    """Expects a pandas DataFrame or Series, whose floats may be off by `tolerance` times the largest in the column."""

    table: wire.DataTable
    tolerance: float

    @property
    def shown(self) -> Words:
        return show(self.table)

    def judge(self, value: wire.Value) -> Fault | None:
        """Return the first way in which the value differs from the right table, or None if it does not."""
        result_table = value if isinstance(value, wire.DataTable) else None
        flaw = table_flaw(result_table, self.table, self.tolerance)
        if not flaw:
            return None
        key, fields = flaw
        return Fault("property", message(key, **fields))


def like(value: Any, tolerance: float = TOLERANCE) -> Expected:
    """Return the `Expected` for a right result that is given as a plain value. An `Expected` is returned as it is.

    Each number may be off by `tolerance * max(1, largest)`, where `largest` is the largest absolute value in its array.
    Raise `UnusableError`, which is the author's fault, for a value that cannot be compared.
    """
    if isinstance(value, Expected):
        return value
    if is_table(value) and isinstance(table := wire.pack(value), wire.DataTable):
        return Labelled(table, tolerance)
    if isinstance(value, str):
        return Word(wire.clip(value))  # cut to the length at which the student's string is cut
    items = items_in(value)  # by key or position. None for a number, and for a list or an array of numbers
    if items is not None and len(items) <= wire.MAX_ITEMS:
        expected_items = {wire.pack_argument(key): like(item, tolerance) for key, item in items.items()}
        return Several(expected_items if isinstance(value, dict) else expected_items.values())

    # What is left must be a number or an array. A set is refused for having no order, and a tuple here is too long.
    array = None if isinstance(value, tuple | set | frozenset) else wire.numbers(wire.pack(value))
    if array is None or np.iscomplexobj(array):
        raise UnusableError(
            f"the right result, of type {type(value).__name__}, cannot be compared. Return up to {wire.MAX_ENTRIES:,} "
            "real numbers, a string, a table, or a tuple or dict of those, or write an @exercise.reference."
        )
    if array.dtype == bool:
        return Truth(array)
    require(np.isfinite(array).all())  # otherwise this test case is thrown out, and another is drawn
    is_count = isinstance(value, int) or array.dtype.kind == "i"
    # For an array of integers, `allowance` stays well under 1, so that no other integer passes. `wire.numbers` has
    # made a float of a lone `int`, so the type is put back first.
    right_array = array.astype(int) if is_count else array
    allowed_error = allowance(right_array, tolerance)
    close = Close(array, allowed_error)
    # These two only choose the words of the messages.
    close.is_count = is_count
    close.is_plain = type(value) in (list, int)
    return close


def instead(found: Words, wanted: Words) -> Message:
    """Return the message that says that the function returned `found` where `wanted` was asked for."""
    return message("fault.instead", found=found, wanted=wanted)


def _shape_noun(shape: tuple[int, ...]) -> Message:
    """Return the words that name a result by its shape alone."""
    return message("noun.shape", shape=str(shape))
