"""What a right answer is for one case, and the first thing that is wrong with a given one."""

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

SHARP = 1e-3  # a case whose tolerance is a larger share of its answer proves too little


@dataclass(frozen=True)
class Fault:
    """`kind` is one of raised, stopped, type, shape, value, property, changed and lost-model.

    A slip leaves the numbers right, and so costs one check and not every check in which it shows.
    """

    kind: str
    text: Words
    slip: bool = False


class Expected(ABC):
    sharp = True

    @property
    @abstractmethod
    def shown(self) -> Words:
        """The right answer, for a student to read."""

    @abstractmethod
    def judge(self, value: wire.Value) -> Fault | None: ...

    def fault(self, reply: wire.Reply) -> Fault | None:
        if reply.raised:
            return Fault("raised", message("fault.raised", error=described(reply.raised)))
        if reply.value is None:
            return Fault("type", Message("fault.none"))
        return self.judge(reply.value)

    def margin(self, value: wire.Value) -> str:
        """The error beside the tolerance, for an appeal."""
        return ""


class Numeric(Expected):
    """Numbers of one shape. `shape` None stands for a vector of any length."""

    shape: tuple[int, ...] | None
    is_plain = False  # a list or a number of Python's own, which students do not know as an array

    @abstractmethod
    def judge_numbers(self, array: NDArray[Any]) -> Fault | None: ...

    def judge(self, value: wire.Value) -> Fault | None:
        array = wire.numbers(value)
        if array is None or array.dtype == bool:
            found = show(value) if array is None else Message("noun.truths")
            return Fault("type", instead(found, self._noun(self.shape)))
        if array.shape == self.shape or (self.shape is None and array.ndim == 1):
            return self.judge_numbers(array)
        text = instead((self._noun if self.is_plain else _shape)(array.shape), self._noun(self.shape))
        wanted = (array.size,) if self.shape is None else self.shape
        fits = bool(axis_fault(array, wanted))
        return Fault("shape", text, slip=fits and not self.judge_numbers(array.reshape(wanted)))

    def _noun(self, shape: tuple[int, ...] | None) -> Message:
        if shape is None:
            return Message("noun.numbers")
        if not shape:
            return Message("noun.number")
        if self.is_plain:
            return message("noun.list" if len(shape) == 1 else "noun.lists", count=shape[0], length=shape[-1])
        return message("noun.array", shape=str(shape))


class Close(Numeric):
    """`value`, up to `tolerance`: one number for the norm of the error, or an array for each entry."""

    is_count = False  # whole numbers, which are right or wrong

    def __init__(self, value: ArrayLike, tolerance: ArrayLike) -> None:
        self.value = np.asarray(value, dtype=float)
        self.tolerance = np.asarray(tolerance, dtype=float)
        self.shape = self.value.shape
        size = float(np.linalg.norm(self.value))
        self.sharp = size == 0 or float(np.linalg.norm(self.tolerance)) <= SHARP * size

    @property
    def shown(self) -> Words:
        is_noise = np.abs(self.value) < 1e-13 * np.abs(self.value).max(initial=0)
        return show_numbers(np.where(is_noise & (np.abs(self.value) <= self.tolerance), 0, self.value))

    def accepts(self, array: NDArray[Any]) -> bool:
        return is_close(array, self.value, self.tolerance)

    def judge_numbers(self, array: NDArray[Any]) -> Fault | None:
        if self.accepts(array):
            return None
        if not np.isfinite(array).all():
            return Fault("property", Message("fault.not-finite"))
        return Fault("value", Message("fault.differs") if self.is_count else Message("fault.beyond-rounding"))

    def margin(self, value: wire.Value) -> str:
        array = wire.numbers(value)
        if array is None or array.shape != self.shape:
            return ""
        error, tolerance = np.broadcast_arrays(error_of(array, self.value, self.tolerance), self.tolerance)
        worst = np.argmax(error - tolerance)
        return f"error {error.flat[worst]:.3g}, tolerance {tolerance.flat[worst]:.3g}"


class Satisfies(Numeric):
    """Any numbers that `objection` finds nothing against, for exercises with many right answers."""

    def __init__(
        self, description: str, shape: tuple[int, ...] | None, objection: Callable[[NDArray[Any]], str | None]
    ) -> None:
        self.description, self.shape, self._objection = description, shape, objection

    @property
    def shown(self) -> Words:
        return self.description

    def judge_numbers(self, array: NDArray[Any]) -> Fault | None:
        with np.errstate(all="ignore"):
            text = self._objection(array)
        return Fault("property", text) if text else None


@dataclass(frozen=True)
class Word(Expected):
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
    exception: type[Exception]

    @property
    def shown(self) -> Words:
        return message("shown.raises", kind=self.exception.__name__)

    def judge(self, value: wire.Value) -> Fault:
        return Fault("property", message("fault.no-exception", kind=self.exception.__name__))

    def fault(self, reply: wire.Reply) -> Fault | None:
        if not reply.raised:
            return self.judge(reply.value)
        return None if self.exception.__name__ in reply.raised.types else super().fault(reply)


class Truth(Expected):
    """True or False, or an array of them. 1 and 0 will do."""

    def __init__(self, truth: ArrayLike) -> None:
        self.truth = np.asarray(truth, dtype=bool)

    @property
    def shown(self) -> Words:
        return show_numbers(self.truth)

    def judge(self, value: wire.Value) -> Fault | None:
        array = wire.numbers(value)
        if array is None:
            return Fault("type", instead(show(value), Message("noun.truths")))
        if array.shape != self.truth.shape:
            return Fault("shape", instead(_shape(array.shape), _shape(self.truth.shape)))
        return None if (array == self.truth).all() else Fault("value", Message("fault.differs"))


class Several(Expected):
    """A tuple or a dict, each item with an expectation of its own. Any sequence will do for a tuple."""

    def __init__(self, items: Iterable[Expected] | dict[Any, Expected]) -> None:
        self.is_dict = isinstance(items, dict)
        self.items = items if isinstance(items, dict) else dict(enumerate(items))
        self.sharp = all(each.sharp for each in self.items.values())

    @property
    def shown(self) -> Words:
        if self.is_dict:
            return "{" + ", ".join(f"{key!r}: {each.shown}" for key, each in self.items.items()) + "}"
        return f"({', '.join(str(each.shown) for each in self.items.values())})"

    def fault(self, reply: wire.Reply) -> Fault | None:
        return self.judge(reply.items) if reply.items else super().fault(reply)

    def judge(self, value: wire.Value) -> Fault | None:
        given = self._given(value)
        if given is None:
            return Fault("type", instead(show(value), self._noun(self.items)))
        if given.keys() != self.items.keys():
            return Fault("shape", instead(self._noun(given), self._noun(self.items)))
        faults = [(key, fault) for key, each in self.items.items() if (fault := each.judge(given[key]))]
        if not faults:
            return None
        key, fault = min(faults, key=lambda each: each[1].slip)
        item, text = repr(key), fault.text
        if isinstance(text, Message) and text.key == "fault.in-item":
            return Fault(
                fault.kind, Message(text.key, text.fields | {"item": f"{item}][{text.fields['item']}"}), fault.slip
            )
        return Fault(fault.kind, message("fault.in-item", item=item, fault=text), fault.slip)

    def _noun(self, items: dict[Any, Any]) -> Message:
        if self.is_dict:
            return message("noun.dict", keys=", ".join(map(repr, items))[:200])
        return message("noun.sequence", length=len(items))

    def _given(self, value: wire.Value) -> dict[Any, wire.Value] | None:
        if isinstance(value, wire.Array) and value.shape and not self.is_dict:
            return dict(enumerate(map(wire.pack, wire.unpack(value))))
        if isinstance(value, wire.DataTable) and value.is_series and not self.is_dict:
            return dict(enumerate(value.columns[0]))
        if not isinstance(value, wire.Items) or (value.kind == "dict") != self.is_dict:
            return None
        return dict(zip(value.keys, value.values, strict=True) if self.is_dict else enumerate(value.values))


@dataclass(frozen=True)
class Labelled(Expected):
    """A DataFrame or a Series."""

    table: wire.DataTable
    tolerance: float

    @property
    def shown(self) -> Words:
        return show(self.table)

    def judge(self, value: wire.Value) -> Fault | None:
        flaw = table_flaw(value if isinstance(value, wire.DataTable) else None, self.table, self.tolerance)
        return Fault("property", message(flaw[0], **flaw[1])) if flaw else None


def like(value: Any, tolerance: float = TOLERANCE) -> Expected:
    """Expect this value. Each number may be off by `tolerance` times the largest in its array, or times 1."""
    if isinstance(value, Expected):
        return value
    if is_table(value) and isinstance(table := wire.pack(value), wire.DataTable):
        return Labelled(table, tolerance)
    if isinstance(value, str):
        return Word(wire.clip(value))
    if (items := items_in(value)) is not None and len(items) <= wire.MAX_ITEMS:
        parts = {wire.pack_argument(key): like(each, tolerance) for key, each in items.items()}
        return Several(parts if isinstance(value, dict) else parts.values())
    array = None if isinstance(value, tuple | set | frozenset) else wire.numbers(wire.pack(value))
    if array is None or array.dtype.kind == "c":
        raise UnusableError(
            f"the right result, of type {type(value).__name__}, cannot be compared. Return up to {wire.MAX_ENTRIES:,} "
            "real numbers, a string, a table, or a tuple or dict of those, or write an @exercise.reference."
        )
    if array.dtype == bool:
        return Truth(array)
    require(np.isfinite(array).all())
    is_count = isinstance(value, int) or array.dtype.kind == "i"
    close = Close(array, allowance(array.astype(int) if is_count else array, tolerance))
    close.is_count, close.is_plain = is_count, type(value) in (list, int)
    return close


def instead(found: Words, wanted: Words) -> Message:
    return message("fault.instead", found=found, wanted=wanted)


def _shape(shape: tuple[int, ...]) -> Message:
    return message("noun.shape", shape=str(shape))
