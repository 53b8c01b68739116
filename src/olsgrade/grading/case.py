"""One input to an exercise, with what its maker knows about it."""

from typing import Any

import msgspec

from olsgrade.sandbox import wire

BY_HAND = 160  # characters of numbers that a reader will still work through


class UnfairError(Exception):
    """The case lies outside what the notebook promises, so it is drawn again."""


def require(condition: object) -> None:
    if not condition:
        raise UnfairError


class Case(msgspec.Struct, frozen=True, eq=False):
    """Arguments and facts are also attributes: `case.X`, `case.rank`.

    A trait completes "when ...", as in "X has more columns than rows". `remark` goes with the case in feedback.
    """

    args: dict[str, wire.Array | int | float]
    facts: dict[str, int | float] = {}
    traits: tuple[str, ...] = ()
    remark: str = ""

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
    def size(self) -> tuple[bool, bool, bool, int]:
        """Orders cases from the best example to the worst: short, proper, in whole numbers, and few of them."""
        arrays = [wire.unpack(value) for value in self.args.values() if isinstance(value, wire.Array)]
        digits = sum(len(repr(array.tolist())) if array.size < BY_HAND / 4 else BY_HAND for array in arrays)
        fractional = any((array % 1).any() for array in arrays)
        return digits >= BY_HAND, self.degenerate, fractional, sum(array.size for array in arrays)
