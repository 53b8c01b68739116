"""A student's mark for the term. `docs/term.md` has the rules, under "The term's mark".

Each final mark is turned into a *share* of its assignment's maximum, so 16 of 32 is 0.5. The term's mark is the
weighted mean of those shares. A quiz counts as an assignment here.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from olsgrade.common.errors import UserError
from olsgrade.common.rounding import NOISE_DIGITS


class TermMark(NamedTuple):
    mark: float | None  # on the scale of `TermSettings.out_of`. None if the student has no mark for the term
    dropped: list[str]  # the assignments that were left out by "drop the lowest"


@dataclass(frozen=True)
class TermSettings:
    """How the term's mark is worked out. The web page stores these settings, and `olsgrade term` uses them too."""

    weights: dict[str, float] = field(default_factory=dict)  # by assignment
    drop_lowest: int = 0  # how many assignments are dropped for each student
    out_of: float = 100
    # Whether a resit's mark counts even when it is lower. Otherwise the higher mark counts. None until one is chosen.
    is_last_counted: bool | None = None
    # By a results folder's name, whether it counts. Only the folders for which the instructor has chosen are here.
    folders: dict[str, bool] = field(default_factory=dict)

    def weight(self, assignment: str) -> float:
        """Return an assignment's weight, which is 1 unless another was set."""
        return self.weights.get(assignment, 1)

    def without_weight(self, assignments: Collection[str]) -> list[str]:
        """Return the assignments whose weight must be asked for, which are those that have none set.

        Nothing is asked while all the weights that are set are 1, since a new assignment then simply gets 1 too.
        """
        if all(weight == 1 for weight in self.weights.values()):
            return []
        return [name for name in assignments if name not in self.weights]

    def check(self, assignments: Collection[str]) -> None:
        """Raise UserError if dropping the lowest would leave none of the assignments that have a weight above 0."""
        with_weight = [name for name in assignments if self.weight(name) > 0]
        if self.drop_lowest >= len(with_weight):
            raise UserError("No assignment is left to count. Drop fewer, or give more of them a weight above 0.")

    def mark(self, shares: Mapping[str, float | None]) -> TermMark:
        """Return one student's mark for the term, from their share of each assignment's maximum.

        Shares of 0.5, 0.9 and 0.4 with the weights 3, 1 and 1 give (3 × 0.5 + 0.9 + 0.4) / 5 = 0.56. If `out_of` is 20,
        the mark is 0.56 × 20 = 11.2.

        `shares` leaves out the assignments from which the student is excused, so those do not use up a drop. It has
        None for an assignment that has no mark yet. A missing mark is not a 0: unless that assignment's weight is 0,
        the student has no mark for the term. At least one assignment always stays, however many are to be dropped.
        """
        counted = {}
        for name, share in shares.items():
            if not self.weight(name):
                continue
            if share is None:
                return TermMark(None, [])
            counted[name] = share
        if not counted:
            return TermMark(None, [])
        number_to_keep = max(len(counted) - self.drop_lowest, 1)
        kept = self._best_to_keep(counted, number_to_keep)
        dropped = [name for name in counted if name not in kept]
        return TermMark(self._mean(counted, kept) * self.out_of, dropped)

    def _best_to_keep(self, shares: Mapping[str, float], count: int) -> list[str]:
        """Return the `count` assignments that give the highest weighted mean.

        With unequal weights, those are not always the highest shares. Of 0.5, 0.9 and 0.4 with the weights 3, 1 and 1,
        it is best to drop the 0.5: the mean is 0.65 without it, and 0.6 without the 0.4.

        The search is Dinkelbach's method:

        1. Keep the `count` highest shares. In a tie, the assignment with the smaller weight goes first.
        2. Work out each assignment's *pull*: its weight times how far its share lies above the mean of the kept shares.
        3. If the `count` assignments with the strongest pull have a higher mean, keep them instead, and go back to 2.
        """
        highest_first = sorted(shares, key=lambda name: (-round(shares[name], NOISE_DIGITS), self.weight(name)))
        kept = highest_first[:count]
        while True:
            mean = self._mean(shares, kept)
            pull = {name: self.weight(name) * (share - mean) for name, share in shares.items()}
            strongest = sorted(pull, key=pull.__getitem__, reverse=True)[:count]
            gain = round(self._mean(shares, strongest) - mean, NOISE_DIGITS)  # so that noise is no gain
            if gain <= 0:
                return kept
            kept = strongest

    def _mean(self, shares: Mapping[str, float], assignments: list[str]) -> float:
        """Return the weighted mean of the shares of these assignments."""
        weighted_sum = sum(self.weight(name) * shares[name] for name in assignments)
        return weighted_sum / sum(map(self.weight, assignments))
