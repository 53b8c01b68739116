"""What markers decided for the whole class: each question's rubric, and the share of the points that a mistake keeps.

A *rubric* is a list of items, each with a text and points, which a marker ticks. A `RubricItem` decision is one
*wording* of an item: it adds the item, changes it, or removes it by leaving the text empty. If two markers change the
same item without seeing each other's change, both wordings *stand*, and the first *counts*. A wording stops standing
when someone who has seen it changes the item again.
"""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from olsgrade.common.messages import Message
from olsgrade.grading.findings import AnyResult
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_marks import Mark, MistakeShare, RubricItem, standing
from olsgrade.results.marks.held_marks import lower_points

SUM_DECIMALS = 6  # a sum of items is rounded to these, so that 0.1 + 0.2 gives 0.3


class MarkingScheme:
    def __init__(self, decisions: Sequence[Decision]) -> None:
        """Gather the rubrics and the shares from a folder's decisions, oldest first. The last share set counts."""
        last_shares: dict[tuple[str, str], float | None] = {}  # None where the instructor took their share back
        # Every wording that an item has had, oldest first. By question, and then by the item's id.
        self.wordings: dict[str, dict[str, list[RubricItem]]] = defaultdict(dict)
        for decision in decisions:
            if isinstance(decision, MistakeShare):
                last_shares[decision.question, decision.mistake] = decision.share
            elif isinstance(decision, RubricItem):
                self.wordings[decision.question].setdefault(decision.item_id, []).append(decision)
        # The shares that the instructor set, from 0 to 1. By question and the mistake's key.
        self.shares = {key: share for key, share in last_shares.items() if share is not None}
        # By question, one list for each item: the wording that counts, and then any others that stand.
        self._standing: dict[str, list[list[RubricItem]]] = {}
        for question, items in self.wordings.items():
            self._standing[question] = [standing(wordings) for wordings in items.values()]

    def items_with_removed(self, question: str) -> dict[str, RubricItem]:
        """Return the wording that counts for each item of a question's rubric, by id. Removed items are included.

        The result is empty until the question's rubric is first used.
        """
        return {counting.item_id: counting for counting, *_ in self._standing.get(question, ())}

    def rubric(self, question: str) -> list[RubricItem]:
        """Return the items of a question's rubric, without those that were removed."""
        return [counting for counting, *_ in self._standing.get(question, ()) if counting.text]

    def overtaken_changes(self, question: str) -> list[RubricItem]:
        """Return the changes to a question's rubric that do not count, since someone else changed that item first."""
        overtaken = []
        for counting, *others in self._standing.get(question, ()):
            # A wording that `agrees` made the same change as the one that counts, so nothing of it is lost.
            overtaken += [wording for wording in others if not wording.agrees(counting)]
        return overtaken

    def with_present_points(self, mark: Mark) -> Mark:
        """Return the mark with the points that its ticks are worth in the rubric as it is now.

        `mark.ticks` has the ids of the ticked items, and `mark.adjustment` is what the marker added by hand. Ticks
        worth 1 and 2 with an adjustment of -0.5 give 2.5. The points are kept between 0 and the question's maximum,
        `mark.out_of`. A mark that was given without the rubric is returned as it is.
        """
        if mark.ticks is None:
            return mark
        ticked_points = sum(wording.points for wording in self.rubric(mark.question) if wording.item_id in mark.ticks)
        points = max(0.0, round(ticked_points + mark.adjustment, SUM_DECIMALS))
        return replace(mark, points=min(points, mark.out_of))

    def share(self, result: AnyResult) -> float | None:
        """Return the share of the points that the instructor set for this result's mistake. None if there is none.

        A result is *held* if it keeps the points that were handed back, although a regrade gave it less. A held result
        gets None too, so that no share replaces the points that it keeps.
        """
        is_held = lower_points(result) is not None  # `lower_points` gives None for a result that is not held
        if is_held or result.mistake is None:
            return None
        return self.shares.get((result.name, result.mistake.key))

    def with_instructors_share(self, result: AnyResult) -> AnyResult:
        """Return the result, scored anew with the share of the points that the instructor set for its mistake.

        The result is returned unchanged if the instructor set no such share, or if the result has no score.
        """
        share = self.share(result)
        if share is None or result.score is None:
            return result
        return result.with_share(share, Message("reason.instructor"))
