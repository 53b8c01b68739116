"""One input to an exercise, with what its maker knows about it."""

from typing import Any

import msgspec
import numpy as np

from olsgrade.common.files import Stored
from olsgrade.common.messages import Message, Words
from olsgrade.grading.author_errors import UnusableError
from olsgrade.sandbox import wire

BY_HAND = 160  # characters of numbers that a reader will still work through


class UnfairError(Exception):
    """The case lies outside what the notebook promises, so it is drawn again."""

    def __init__(self, reason: Message | None = None) -> None:
        self.reason = reason or Message("unfit.refused")
        super().__init__(self.reason)


def require(condition: object) -> None:
    if not condition:
        raise UnfairError


class Case(msgspec.Struct, frozen=True, eq=False):
    """Arguments and facts are also attributes: `case.X`, `case.rank`.

    A trait completes "when ...", as in "X has more columns than rows". `remark` goes with the case in feedback.
    """

    args: dict[str, wire.Value]
    facts: dict[str, int | float] = {}
    traits: tuple[Words, ...] = ()
    remark: Words = ""

    @staticmethod
    def of(**args: object) -> "Case":
        """A case with these arguments, in the order in which the function takes them."""
        return Case({name: packed(name, value) for name, value in args.items()})

    def __getattr__(self, name: str) -> Any:
        if name in self.facts:
            return self.facts[name]
        if name not in self.args:
            raise AttributeError(name)
        return wire.unpack(self.args[name])

    @property
    def degenerate(self) -> bool:
        """With a single row or column, different mistakes look alike, and the example teaches little."""
        return any(isinstance(value, wire.Array) and 1 in value.shape for value in self.args.values())

    @property
    def has_empty(self) -> bool:
        """Its only list or array is empty."""
        several = [wire.unpack(each) for each in self.args.values() if isinstance(each, wire.Items | wire.Array)]
        return bool(several) and all(
            np.size(each) == 0 if isinstance(each, np.ndarray) else not each for each in several
        )

    @property
    def by_hand(self) -> bool:
        arrays = self._arrays
        return all(a.size < BY_HAND / 4 for a in arrays) and sum(len(repr(a.tolist())) for a in arrays) < BY_HAND

    @property
    def is_whole(self) -> bool:
        """Its arrays hold small whole numbers."""
        return all(((array % 1 == 0) & (abs(array) < 100)).all() for array in self._arrays)

    @property
    def size(self) -> tuple[bool, bool, bool, int]:
        """Orders cases from the best example to the worst: short, proper, in whole numbers, and few of them."""
        numbers = sum(len(wire.leaves(each)) for each in self.args.values()) + sum(array.size for array in self._arrays)
        return not self.by_hand, self.degenerate, not self.is_whole, numbers

    @property
    def _arrays(self) -> list[Any]:
        lists = [wire.pack(wire.unpack(value)) for value in self.args.values() if isinstance(value, wire.Items)]
        lists += [wire.pack(column) for value in self.args.values() for column in getattr(value, "columns", ())]
        return [wire.unpack(value) for value in (*self.args.values(), *lists) if isinstance(value, wire.Array)]


class DerivedCase(Case, frozen=True, eq=False, kw_only=True):
    """The arguments of a call that a check worked out from `origin`. Feedback must show the call as it was made."""

    origin: Case


def packed(name: str, value: object) -> wire.Value:
    result = wire.pack_argument(value)
    for leaf in wire.leaves(result):
        if isinstance(leaf, wire.Other):
            raise UnusableError(
                f"the argument `{name}` holds a {leaf.kind}, which cannot be saved with a case. Use numbers, strings, "
                f"tables or arrays of up to {wire.MAX_ENTRIES:,} numbers, arrays of up to {wire.MAX_ITEMS:,} strings, "
                "or tuples, lists and dicts of those."
            )
    return result


class SuiteCases(msgspec.Struct, frozen=True):
    version: str  # of the exercise's test file and catalogue entry
    cases: list[Case]
    checks: dict[str, list[int]]  # positions in `cases`
    redrawn: list[Words]  # why cases were thrown away that a sound method failed


class CaseSet(Stored, frozen=True, kw_only=True):
    seed: str
    exercises: dict[str, SuiteCases]
