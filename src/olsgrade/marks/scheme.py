"""What markers decided for the whole class: each question's rubric, and the share that a mistake keeps."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from olsgrade.decisions.base import Decision
from olsgrade.decisions.on_marks import Item, Mark, Share, in_force
from olsgrade.grading.findings import ExerciseResult, points_for

REASON = "the instructor set that share for this mistake"


class Scheme:
    def __init__(self, decisions: Sequence[Decision]) -> None:
        standing = in_force(decisions)
        self._shares = {(each.question, each.mistake): each.share for each in standing if isinstance(each, Share)}
        self._items: dict[str, dict[str, Item]] = defaultdict(dict)
        self._objections: dict[tuple[str, str], dict[str, Item]] = defaultdict(dict)
        for item in (each for each in standing if isinstance(each, Item)):
            self._add(item)

    def items(self, question: str) -> dict[str, Item]:
        """The last word on each item, removed ones too. It is empty until the question's rubric is first used."""
        return self._items.get(question, {})

    def rubric(self, question: str) -> list[Item]:
        return [item for item in self.items(question).values() if item.text]

    def objections(self, question: str) -> list[Item]:
        """Changes from packets that were not taken, since someone else had changed the same item."""
        return [each for key in self.items(question) for each in self._objections.get((question, key), {}).values()]

    def worth(self, question: str, ticks: Collection[str], adjustment: float, out_of: float) -> float:
        total = sum(item.points for item in self.rubric(question) if item.id in ticks) + adjustment
        return min(max(round(total, 6), 0.0), out_of)

    def reweighed(self, mark: Mark) -> Mark:
        """With the points that its ticks are worth now."""
        if mark.ticks is None:
            return mark
        return replace(mark, points=self.worth(mark.question, mark.ticks, mark.adjustment, mark.out_of))

    def share(self, result: ExerciseResult) -> float | None:
        """The share that the instructor set for this answer's mistake, if any."""
        return self._shares.get((result.name, result.mistake)) if result.mistake else None

    def applied(self, result: ExerciseResult) -> ExerciseResult:
        """With the instructor's share in place of the engine's. Passed checks stay the floor."""
        share = self.share(result)
        if share is None or result.score is None:
            return result
        score = max(result.floor, points_for(share, result.max_score))
        shared = replace(result, score=score, share=share, reason=REASON)
        return shared if result.status == "barred" else replace(shared, status="partly right" if score else "wrong")

    def _add(self, item: Item) -> None:
        objections = self._objections[item.question, item.id]
        if item.aside:
            objections[item.marker] = item
            return
        self._items[item.question][item.id] = item
        if not item.marker:
            objections.clear()
