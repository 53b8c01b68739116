"""A student's mark for the term: the weighted mean of their shares of each assignment's maximum."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from olsgrade.common.errors import UserError


class TermMark(NamedTuple):
    mark: float | None
    dropped: list[str]


@dataclass(frozen=True)
class TermWeights:
    weights: dict[str, float] = field(default_factory=dict)  # by assignment, where it is not 1
    drop_lowest: int = 0
    out_of: float = 100

    def weight(self, assignment: str) -> float:
        return self.weights.get(assignment, 1)

    def check(self, assignments: list[str]) -> None:
        if unknown := [name for name in self.weights if name not in assignments]:
            raise UserError(
                f"There is no assignment {unknown[0]!r} in these folders. Choose from: {', '.join(assignments)}."
            )
        if self.drop_lowest >= sum(self.weight(name) > 0 for name in assignments):
            raise UserError("No assignment is left to count. Drop fewer, or give more of them a weight above 0.")

    def mark(self, shares: Mapping[str, float | None]) -> TermMark:
        """`shares` leaves out what is excused. The best always counts, and of two equal ones the heavier is dropped."""
        counted = {name: share for name, share in shares.items() if self.weight(name)}
        known = {name: share for name, share in counted.items() if share is not None}
        if not known or known != counted:
            return TermMark(None, [])
        ranked = sorted(known, key=lambda name: (round(known[name], 9), -self.weight(name)))
        count = min(self.drop_lowest, len(ranked) - 1)
        dropped, kept = ranked[:count], ranked[count:]
        mean = sum(self.weight(name) * known[name] for name in kept) / sum(map(self.weight, kept))
        return TermMark(mean * self.out_of, dropped)
