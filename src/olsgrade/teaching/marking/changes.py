"""What the marking page sends back. Each change has an id of its own, so that it is entered once."""

import datetime
from typing import Annotated

import msgspec

from olsgrade.results.marks.entering import Id, ManualMark, Points

Text = Annotated[str, msgspec.Meta(max_length=10_000)]


class Target(msgspec.Struct, frozen=True):
    """One student's answer, without saying whose."""

    submission: str
    answer: str


class ItemWording(msgspec.Struct, frozen=True):
    """A rubric item. With no text, there is no such item."""

    text: Text = ""
    points: Points = 0


class PageChange(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind"):
    id: Id
    at: Annotated[datetime.datetime, msgspec.Meta(tz=True)]
    undoes: str = ""  # the id of the change that this one reverses


class SetMark(PageChange, frozen=True, kw_only=True, tag="mark"):
    question: str
    targets: list[Target]
    before: ManualMark = ManualMark()  # as the marker saw it
    offered: list[ManualMark] = []  # the marks in doubt that were shown beside it
    after: ManualMark


class SetComment(PageChange, frozen=True, kw_only=True, tag="comment"):
    question: str
    targets: list[Target]
    before: Text = ""
    offered: list[Text] = []
    after: Text


class SetItem(PageChange, frozen=True, kw_only=True, tag="item"):
    question: str
    item: Id
    before: ItemWording
    after: ItemWording


class SetShare(PageChange, frozen=True, kw_only=True, tag="share"):
    question: str
    mistake: Annotated[str, msgspec.Meta(min_length=1)]
    after: Annotated[float, msgspec.Meta(ge=0, le=1)] | None


class Settle(PageChange, frozen=True, kw_only=True, tag="settle"):
    submission: str
    causes: list[str]  # the ids of the flags that the instructor saw
    drops_old_marks: bool


class LetStand(PageChange, frozen=True, kw_only=True, tag="stand"):
    """These wrong answers, for which nothing was found, keep their automatic marks."""

    answers: dict[str, list[Target]]  # by question


InPacket = SetMark | SetComment | SetItem
AnyChange = InPacket | SetShare | Settle | LetStand
