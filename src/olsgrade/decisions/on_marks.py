"""Decisions about answers and their points."""

from collections.abc import Sequence

from olsgrade.decisions.base import Decision


class ByMarker(Decision, frozen=True, kw_only=True):
    """What can also come from a packet, whose marker does not see what the others say."""

    marker: str = ""  # tells the users of packets apart; empty for whoever works on the results folder itself
    aside: bool = False  # someone else had spoken already, so this is kept but overrules nothing


class OnAnswer(ByMarker, frozen=True, kw_only=True):
    submission: str
    question: str
    answer: str  # from `Record.answers`; empty if the answer could not be read


class Mark(OnAnswer, frozen=True, kw_only=True):
    """Points for one question. With neither points nor extra credit, it withdraws the mark before it."""

    points: float | None  # with ticks, what they were worth at the time
    ticks: tuple[str, ...] | None = None  # the rubric's items that the answer has; None if no rubric was used
    adjustment: float = 0  # added to the ticks
    extra: float | None = None
    automatic: float | None  # what the engine gave at the time
    out_of: float

    @property
    def withdraws(self) -> bool:
        return self.points is None and self.extra is None


class Comment(OnAnswer, frozen=True, kw_only=True):
    text: str


class Item(ByMarker, frozen=True, kw_only=True):
    """Adds an item to a question's rubric, or changes the one with this id. With no text, it removes it."""

    question: str
    id: str
    text: str
    points: float


class Settlement(Decision, frozen=True, kw_only=True):
    """These doubts were looked at, and the marks can stand."""

    submission: str
    causes: list[str]


class Share(Decision, frozen=True, kw_only=True):
    """Every answer with this mistake keeps this share of the points. None restores the engine's."""

    question: str
    mistake: str
    share: float | None


class Undo(Decision, frozen=True, kw_only=True):
    """Takes back one change on the marking page: every decision whose token is `CHANGE/...`."""

    change: str


AboutMarks = Mark | Comment | Item | Settlement | Share | Undo


def in_force(decisions: Sequence[Decision]) -> list[Decision]:
    undone = {each.change for each in decisions if isinstance(each, Undo)}
    return [each for each in decisions if each.token.partition("/")[0] not in undone]
