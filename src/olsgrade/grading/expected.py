"""What a right answer is for one case, and the first thing that is wrong with a given one."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from olsgrade.grading.display import show, show_numbers
from olsgrade.sandbox import wire

SHARP = 1e-3  # a case whose tolerance is a larger share of its answer proves too little


@dataclass(frozen=True)
class Fault:
    """`kind` is one of raised, stopped, type, shape, value, property and changed.

    A slip leaves the numbers right, and so costs one check and not every check in which it shows.
    """

    kind: str
    text: str
    slip: bool = False


class Expected(ABC):
    sharp = True

    @abstractmethod
    def __str__(self) -> str: ...

    @abstractmethod
    def judge(self, value: wire.Value) -> Fault | None: ...

    def fault(self, reply: wire.Reply) -> Fault | None:
        if reply.raised:
            return Fault("raised", f"It raises {reply.raised.types[0]}: {reply.raised.message}".rstrip(": "))
        if reply.value is None:
            return Fault("type", "It returns None. Does every path through the function end in `return`?")
        return self.judge(reply.value)

    def margin(self, value: wire.Value) -> str:
        """The error beside the tolerance, for an appeal."""
        return ""


class Numeric(Expected):
    """Numbers of one shape. `shape` None stands for a vector of any length."""

    shape: tuple[int, ...] | None

    @abstractmethod
    def judge_numbers(self, array: NDArray[Any]) -> Fault | None: ...

    def judge(self, value: wire.Value) -> Fault | None:
        array = wire.numbers(value)
        if array is None or array.dtype == bool:
            found = show(value) if array is None else "True or False values"
            return Fault("type", f"It returns {found}, where {_noun(self.shape)} is asked for.")
        if array.shape == self.shape or (self.shape is None and array.ndim == 1):
            return self.judge_numbers(array)
        text = f"It returns shape {array.shape}, where {_noun(self.shape)} is asked for."
        wanted = (array.size,) if self.shape is None else self.shape
        fits = array.squeeze().shape == tuple(n for n in wanted if n != 1)
        return Fault("shape", text, slip=fits and not self.judge_numbers(array.reshape(wanted)))


class Close(Numeric):
    """`value`, up to `tolerance`: one number for the norm of the error, or an array for each entry."""

    def __init__(self, value: ArrayLike, tolerance: ArrayLike) -> None:
        self.value = np.asarray(value, dtype=float)
        self.tolerance = np.asarray(tolerance, dtype=float)
        self.shape = self.value.shape
        size = float(np.linalg.norm(self.value))
        self.sharp = size == 0 or float(np.linalg.norm(self.tolerance)) <= SHARP * size

    def __str__(self) -> str:
        return show_numbers(self.value)

    def accepts(self, array: NDArray[Any]) -> bool:
        return array.shape == self.shape and bool((self._error(array) <= self.tolerance).all())

    def judge_numbers(self, array: NDArray[Any]) -> Fault | None:
        if self.accepts(array):
            return None
        if not np.isfinite(array).all():
            return Fault("property", "The result holds nan or inf. Is something divided by zero?")
        return Fault("value", "The result differs from the right one by more than rounding explains.")

    def margin(self, value: wire.Value) -> str:
        array = wire.numbers(value)
        if array is None or array.shape != self.shape:
            return ""
        error, tolerance = np.broadcast_arrays(self._error(array), self.tolerance)
        worst = np.argmax(error - tolerance)
        return f"error {error.flat[worst]:.3g}, tolerance {tolerance.flat[worst]:.3g}"

    def _error(self, array: NDArray[Any]) -> NDArray[Any]:
        with np.errstate(all="ignore"):
            difference = np.abs(array - self.value)
            return np.asarray(difference if self.tolerance.ndim else np.sqrt(np.vdot(difference, difference)))


class Satisfies(Numeric):
    """Any numbers that `objection` finds nothing against, for exercises with many right answers."""

    def __init__(
        self, description: str, shape: tuple[int, ...] | None, objection: Callable[[NDArray[Any]], str | None]
    ) -> None:
        self.description, self.shape, self._objection = description, shape, objection

    def __str__(self) -> str:
        return self.description

    def judge_numbers(self, array: NDArray[Any]) -> Fault | None:
        with np.errstate(all="ignore"):
            text = self._objection(array)
        return Fault("property", text) if text else None


@dataclass(frozen=True)
class Word(Expected):
    word: str

    def __str__(self) -> str:
        return repr(self.word)

    def judge(self, value: wire.Value) -> Fault | None:
        if value == self.word:
            return None
        return Fault("property", f"It answers {show(value)} where {self} is right.")


@dataclass(frozen=True)
class Raises(Expected):
    exception: type[Exception]

    def __str__(self) -> str:
        return f"raises {self.exception.__name__}"

    def judge(self, value: wire.Value) -> Fault:
        return Fault("property", f"It returns normally where it should raise {self.exception.__name__}.")

    def fault(self, reply: wire.Reply) -> Fault | None:
        if not reply.raised:
            return self.judge(reply.value)
        return None if self.exception.__name__ in reply.raised.types else super().fault(reply)


def _noun(shape: tuple[int, ...] | None) -> str:
    if shape is None:
        return "a sequence of numbers"
    return f"an array of shape {shape}" if shape else "a single number"
