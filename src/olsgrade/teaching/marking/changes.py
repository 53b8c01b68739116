"""What the marking page sends back: one change for each thing that the marker does. `static/actions.js` makes them."""

import datetime
from typing import Annotated

import msgspec

from olsgrade.results.decisions.on_marks import RubricItem
from olsgrade.results.marks.entering import Id, ManualMark, Points

Text = Annotated[str, msgspec.Meta(max_length=10_000)]


class Target(msgspec.Struct, frozen=True):
    """The answer that a mark or a comment is for, as the marker saw it. It does not name the student."""

    submission: str  # the id of the submission that has the answer
    answer: str  # the digest of the answer; empty if that is not known


class ItemWording(msgspec.Struct, frozen=True):
    """The text and the points of a rubric item. An empty text stands for no such item."""

    text: Text = ""
    points: Points = 0


def wording_of(item: RubricItem) -> ItemWording:
    """Return a stored rubric item's text and points as the page has them. A removed item has neither."""
    return ItemWording(item.text, item.points) if item.text else ItemWording()


class PageChange(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind"):
    """What all changes have. In those below, `before` is what the marker saw, and `after` what they made of it."""

    id: Id  # the page may send a change twice, and by this id it is entered once
    at: Annotated[datetime.datetime, msgspec.Meta(tz=True)]
    undoes: str = ""  # the id of the change that this one reverses


class SetMark(PageChange, frozen=True, kw_only=True, tag="mark"):
    """Gives one mark to an answer, or to several identical ones."""

    question: str
    targets: list[Target]
    before: ManualMark = ManualMark()
    offered: list[ManualMark] = []  # the marks in doubt that were shown beside `before`. The marker saw these too
    after: ManualMark


class SetComment(PageChange, frozen=True, kw_only=True, tag="comment"):
    """Gives one comment to an answer, or to several identical ones."""

    question: str
    targets: list[Target]
    before: Text = ""
    offered: list[Text] = []  # the other markers' comments that were shown beside the answer
    after: Text


class SetItem(PageChange, frozen=True, kw_only=True, tag="item"):
    """Adds, changes or removes an item of a question's rubric."""

    question: str
    item: Id
    before: ItemWording
    after: ItemWording


class SetShare(PageChange, frozen=True, kw_only=True, tag="share"):
    """Sets the share of an exercise's points that every answer with one mistake keeps."""

    question: str
    mistake: Annotated[str, msgspec.Meta(min_length=1)]  # the mistake's key
    after: Annotated[float, msgspec.Meta(ge=0, le=1)] | None  # None lets the grader's own share count again


class Settle(PageChange, frozen=True, kw_only=True, tag="settle"):
    """Settles a student's doubts, by letting their marks stand or by dropping the marks that are in doubt."""

    submission: str
    causes: list[str]  # the ids of the doubts that the instructor saw
    drops_old_marks: bool


class LetStand(PageChange, frozen=True, kw_only=True, tag="stand"):
    """Lets these wrong answers, for which the grader found no explanation, keep their automatic marks."""

    answers: dict[str, list[Target]]  # by question


PacketChange = SetMark | SetComment | SetItem  # what an assistant can do in a packet
AnyChange = PacketChange | SetShare | Settle | LetStand
