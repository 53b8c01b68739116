"""Decisions about answers and their points."""

from collections.abc import Iterable
from typing import Self, TypeVar

from msgspec import field

from olsgrade.common.flags import FlagIdentity
from olsgrade.results.decisions.base import Decision

SPREADSHEET = "spreadsheet"  # all CSV files count as one marker, whatever they are called


class MarkerDecision(Decision, frozen=True, kw_only=True):
    """What several people can say of one matter. It overrules only what its author knew of."""

    marker: str = ""  # tells apart the authors who work away from the folder
    overrules: tuple[str, ...] = ()  # the ids of earlier opinions

    @property
    def withdraws(self) -> bool:
        raise NotImplementedError

    def agrees(self, other: Self) -> bool:
        raise NotImplementedError


class AnswerDecision(MarkerDecision, frozen=True, kw_only=True):
    submission: str
    question: str
    answer: str  # `Result.digest`


class Mark(AnswerDecision, frozen=True, kw_only=True, tag="mark"):
    """Points for one question."""

    points: float | None  # with ticks, what they were worth at the time
    ticks: tuple[str, ...] | None = None  # the rubric's items that the answer has; None if no rubric was used
    adjustment: float = 0  # added to the ticks
    lost_ticks: tuple[str, ...] = ()  # the words of ticked items that were removed before the mark came in
    extra: float | None = None
    automatic: float | None  # what the engine gave at the time
    out_of: float

    @property
    def withdraws(self) -> bool:
        return self.points is None and self.extra is None

    def agrees(self, other: "Mark") -> bool:
        ticks_agree = self.ticks is None or other.ticks is None or self.ticks == other.ticks
        return (self.points, self.extra) == (other.points, other.extra) and ticks_agree


class Comment(AnswerDecision, frozen=True, kw_only=True, tag="comment"):
    text: str

    @property
    def withdraws(self) -> bool:
        return not self.text

    def agrees(self, other: "Comment") -> bool:
        return self.text == other.text


class RubricItem(MarkerDecision, frozen=True, kw_only=True, tag="item"):
    """Adds an item to a question's rubric, or changes it. With no text, it removes it."""

    question: str
    item: str
    text: str
    points: float

    @property
    def withdraws(self) -> bool:
        return False  # marks may still tick a removed item, so it is always kept

    def agrees(self, other: "RubricItem") -> bool:
        return self.text == other.text and (self.points == other.points or not self.text)


class Resolution(Decision, frozen=True, kw_only=True, tag="settlement"):
    """These flags were looked at, and the marks can stand."""

    submission: str
    flags: list[FlagIdentity] = field(name="matters")


class MistakeShare(Decision, frozen=True, kw_only=True, tag="share"):
    """Every answer with this mistake keeps this share of the points. None restores the engine's."""

    question: str
    mistake: str  # its key
    share: float | None


AboutMarks = Mark | Comment | RubricItem | Resolution | MistakeShare
Said = TypeVar("Said", bound=MarkerDecision)


def standing(opinions: Iterable[Said]) -> list[Said]:
    """Those that nobody has overruled. The first counts, and each takes the place of the first that it overrules."""
    found: list[Said] = []
    for each in opinions:
        place = next((place for place, old in enumerate(found) if old.id in each.overrules), len(found))
        found = [old for old in found if old.id not in each.overrules]
        found.insert(place, each)
    return [each for each in found if not each.withdraws]
