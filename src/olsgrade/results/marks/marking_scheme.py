"""What markers decided for the whole class: each question's rubric, and the share that a mistake keeps."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from olsgrade.common.messages import Message
from olsgrade.grading.findings import AnyResult
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_marks import Mark, MistakeShare, RubricItem, standing
from olsgrade.results.marks.held_marks import lower_points


class MarkingScheme:
    def __init__(self, decisions: Sequence[Decision]) -> None:
        latest = {(each.question, each.mistake): each.share for each in decisions if isinstance(each, MistakeShare)}
        self.shares = {identity: share for identity, share in latest.items() if share is not None}
        self.said: dict[str, dict[str, list[RubricItem]]] = defaultdict(
            lambda: defaultdict(list)
        )  # by question and item
        for each in decisions:
            if isinstance(each, RubricItem):
                self.said[each.question][each.item].append(each)
        self._standing = {name: list(map(standing, items.values())) for name, items in self.said.items()}

    def items(self, question: str) -> dict[str, RubricItem]:
        """What counts of each item, removed ones too. It is empty until the question's rubric is first used."""
        return {first.item: first for first, *_ in self._standing.get(question, ())}

    def rubric(self, question: str) -> list[RubricItem]:
        return [first for first, *_ in self._standing.get(question, ()) if first.text]

    def objections(self, question: str) -> list[RubricItem]:
        """Changes that do not count, since someone else had changed the same item."""
        return [each for first, *rest in self._standing.get(question, ()) for each in rest if not each.agrees(first)]

    def worth(self, question: str, ticks: Collection[str], adjustment: float, out_of: float) -> float:
        total = sum(each.points for each in self.rubric(question) if each.item in ticks) + adjustment
        return min(max(0.0, round(total, 6)), out_of)

    def reweighed(self, mark: Mark) -> Mark:
        """With the points that its ticks are worth now."""
        if mark.ticks is None:
            return mark
        return replace(mark, points=self.worth(mark.question, mark.ticks, mark.adjustment, mark.out_of))

    def share(self, result: AnyResult) -> float | None:
        """The share that the instructor set for this answer's mistake, if any and if it applies."""
        if lower_points(result) is not None:
            return None
        return self.shares.get((result.name, result.mistake.key)) if result.mistake else None

    def applied(self, result: AnyResult) -> AnyResult:
        """With the instructor's share in place of the engine's."""
        share = self.share(result)
        return (
            result if share is None or result.score is None else result.with_share(share, Message("reason.instructor"))
        )
