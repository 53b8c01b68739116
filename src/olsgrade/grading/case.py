"""One input to an exercise, with what its maker knows about it."""

from typing import Any

import msgspec

from olsgrade.sandbox import wire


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
    def size(self) -> tuple[int, float]:
        """Orders cases from easy to hard for a reader: fewer numbers first, then shorter ones."""
        arrays = [array for value in self.args.values() if (array := wire.numbers(value)) is not None]
        return sum(a.size for a in arrays), sum(
            len(repr(a.tolist())) + min(abs(a).sum(), 99) / 100 for a in arrays
        )
