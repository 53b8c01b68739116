"""What markers decided for the whole class."""

from collections.abc import Sequence

from olsgrade.grading.findings import ExerciseResult, points_for
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.marking import Share


class Scheme:
    def __init__(self, decisions: Sequence[Decision]) -> None:
        self._shares = {(each.question, each.mistake): each.share for each in decisions if isinstance(each, Share)}

    def share(self, result: ExerciseResult) -> float | None:
        """The share that the instructor set for this answer's mistake, if any."""
        return self._shares.get((result.name, result.mistake))

    def points(self, result: ExerciseResult) -> float | None:
        """Passed checks stay the floor."""
        share = self.share(result)
        if share is None or result.score is None:
            return result.score
        return max(result.floor, points_for(share, result.max_score))
