"""A student's mark for the term: the weighted mean of their shares of each assignment's maximum."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from olsgrade.common.errors import UserError
from olsgrade.common.rounding import NOISE_DIGITS


class TermMark(NamedTuple):
    mark: float | None
    dropped: list[str]


@dataclass(frozen=True)
class TermSettings:
    """How the term's mark is worked out. The page stores these, and the command uses them too."""

    weights: dict[str, float] = field(default_factory=dict)  # by assignment
    drop_lowest: int = 0
    out_of: float = 100
    is_last_counted: bool | None = None  # after a resit. Otherwise the higher mark counts. None until one is chosen
    folders: dict[str, bool] = field(default_factory=dict)  # whether each counts, if it is not an assignment's own

    def weight(self, assignment: str) -> float:
        return self.weights.get(assignment, 1)

    def without_weight(self, assignments: Collection[str]) -> list[str]:
        """Return the assignments whose weight must be asked for. While all weights are 1, a new one gets 1 too."""
        is_uniform = all(weight == 1 for weight in self.weights.values())
        return [] if is_uniform else [name for name in assignments if name not in self.weights]

    def check(self, assignments: Collection[str]) -> None:
        if self.drop_lowest >= sum(self.weight(name) > 0 for name in assignments):
            raise UserError("No assignment is left to count. Drop fewer, or give more of them a weight above 0.")

    def mark(self, shares: Mapping[str, float | None]) -> TermMark:
        """Work out the mark. `shares` leaves out what is excused, and has None for what has no mark yet."""
        counted = {name: share for name, share in shares.items() if self.weight(name)}
        known = {name: share for name, share in counted.items() if share is not None}
        if not known or known != counted:
            return TermMark(None, [])
        kept = self._best_to_keep(known, max(len(known) - self.drop_lowest, 1))
        return TermMark(self._mean(known, kept) * self.out_of, [name for name in known if name not in kept])

    def _best_to_keep(self, shares: Mapping[str, float], count: int) -> list[str]:
        """Return the assignments, so many of them, that give the highest mean.

        With unequal weights, those are not always the highest shares. So it keeps the ones that pull the mean up most,
        and repeats that with the new mean until it no longer rises.
        """
        kept = sorted(shares, key=lambda name: (-round(shares[name], NOISE_DIGITS), self.weight(name)))[:count]
        while True:
            mean = self._mean(shares, kept)
            pull = {name: self.weight(name) * (share - mean) for name, share in shares.items()}
            better = sorted(pull, key=pull.__getitem__, reverse=True)[:count]
            if round(self._mean(shares, better) - mean, NOISE_DIGITS) <= 0:
                return kept
            kept = better

    def _mean(self, shares: Mapping[str, float], names: list[str]) -> float:
        return sum(self.weight(name) * shares[name] for name in names) / sum(map(self.weight, names))
