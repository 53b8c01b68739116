"""Decisions about answers and their points: marks, comments, the rubric and the shares that mistakes keep.

Several markers can each give an *opinion* on one matter, such as the points for one answer. An opinion names the
earlier ones that it overrules, and `marks/entering.py` decides which those are. An opinion *stands* until it is
overruled, so two can stand side by side if neither marker saw the other's.
"""

from collections.abc import Iterable
from typing import Self, TypeVar

from msgspec import field

from olsgrade.common.flags import FlagIdentity
from olsgrade.results.decisions.base import Decision

SPREADSHEET = "spreadsheet"  # the `marker_id` of every opinion from a CSV file, so all such files count as one marker


class MarkerDecision(Decision, frozen=True, kw_only=True):
    """One marker's opinion: a mark, a comment or a rubric item."""

    # Tells apart the markers who send in files. Empty for one who works in the results folder itself.
    marker_id: str = field(default="", name="marker")
    overrules: tuple[str, ...] = ()  # the ids of the earlier opinions that this one replaces

    @property
    def withdraws(self) -> bool:
        """Whether this only takes back the opinions that it overrules, and puts nothing in their place."""
        return False

    def agrees(self, other: Self) -> bool:
        """Tell whether another opinion on the same matter says the same."""
        raise NotImplementedError


class AnswerDecision(MarkerDecision, frozen=True, kw_only=True):
    """An opinion on one student's answer to one question."""

    submission: str  # its id
    question: str
    # Identifies the answer that the marker saw. Empty if that answer could not be read.
    answer_digest: str = field(name="answer")


class Mark(AnswerDecision, frozen=True, kw_only=True, tag="mark"):
    """A marker's points for one answer. They are given outright, or by ticking items of the question's rubric."""

    # If the rubric was used, these are the points that it gave at the time. None lets the automatic points count.
    points: float | None
    ticks: tuple[str, ...] | None = None  # the ids of the ticked items; None if the rubric was not used
    adjustment: float = 0  # points that are added to those of the ticked items
    lost_ticks: tuple[str, ...] = ()  # the texts of ticked items that had been removed by the time the mark came in
    extra: float | None = None  # extra credit, from nbgrader's formgrader
    automatic: float | None  # the automatic points at the time
    out_of: float  # the question's maximum at the time

    @property
    def withdraws(self) -> bool:
        """Whether this gives neither points nor extra credit, and so only takes back the marks that it overrules."""
        return self.points is None and self.extra is None

    def agrees(self, other: "Mark") -> bool:
        """Tell whether two marks give the same points and extra credit, and the same ticks if both used the rubric."""
        ticks_agree = self.ticks is None or other.ticks is None or self.ticks == other.ticks
        return self.points == other.points and self.extra == other.extra and ticks_agree


class Comment(AnswerDecision, frozen=True, kw_only=True, tag="comment"):
    """A marker's comment on one answer, for the student to read."""

    text: str

    @property
    def withdraws(self) -> bool:
        """Whether this is empty, and so only takes back the comments that it overrules."""
        return not self.text

    def agrees(self, other: "Comment") -> bool:
        return self.text == other.text


class RubricItem(MarkerDecision, frozen=True, kw_only=True, tag="item"):
    """Adds an item to a question's rubric, changes it, or removes it.

    A removal stands like any other opinion, and is no withdrawal, because marks may still tick the removed item.
    """

    question: str
    item_id: str = field(name="item")  # the item's id, which stays the same when the item is changed
    text: str  # empty to remove the item
    points: float

    def agrees(self, other: "RubricItem") -> bool:
        """Tell whether both give the item the same text and points, or both remove it."""
        is_removal = not self.text
        return self.text == other.text and (is_removal or self.points == other.points)


class Resolution(Decision, frozen=True, kw_only=True, tag="settlement"):
    """Settles flags: the instructor has looked at these doubts about a submission, and lets its marks stand."""

    submission: str
    flags: list[FlagIdentity] = field(name="matters")


class MistakeShare(Decision, frozen=True, kw_only=True, tag="share"):
    """Sets the share of a question's points that every answer with this mistake keeps."""

    question: str
    mistake: str  # its key
    share: float | None  # from 0 to 1. None lets the grader's own share count again


AboutMarks = Mark | Comment | RubricItem | Resolution | MistakeShare
Opinion = TypeVar("Opinion", bound=MarkerDecision)


def standing(opinions: Iterable[Opinion]) -> list[Opinion]:
    """Return the opinions on one matter that nobody has overruled. The first in the list is the one that counts.

    `opinions` are in the order of the log. An opinion takes the position of the first one that it overrules, or goes
    last if it overrules none. So if A and B stand and C overrules A, then C and B stand, and C counts. Withdrawals are
    left out of the result.
    """
    stands: list[Opinion] = []
    for opinion in opinions:
        overruled_positions = (index for index, earlier in enumerate(stands) if earlier.id in opinion.overrules)
        position = next(overruled_positions, len(stands))
        # Nothing before `position` is removed here, so that index still marks the same place.
        stands = [earlier for earlier in stands if earlier.id not in opinion.overrules]
        stands.insert(position, opinion)
    return [opinion for opinion in stands if not opinion.withdraws]
