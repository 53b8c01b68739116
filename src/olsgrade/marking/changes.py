"""What the marking page sends back. Each change has an id of its own, so that it is entered once."""

import datetime
from typing import Annotated

import msgspec

Id = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{1,32}$")]
Points = Annotated[float, msgspec.Meta(ge=-1000, le=1000)]
Text = Annotated[str, msgspec.Meta(max_length=10_000)]


class Target(msgspec.Struct, frozen=True):
    """One student's answer, without saying whose."""

    submission: str
    answer: str


class Given(msgspec.Struct, frozen=True, omit_defaults=True):
    """A mark by hand: ticks and an adjustment, or points outright. With neither, there is no such mark."""

    ticks: tuple[Id, ...] | None = None
    adjustment: Points = 0
    points: Points | None = None


class Wording(msgspec.Struct, frozen=True):
    """A rubric item. With no text, there is no such item."""

    text: Text = ""
    points: Points = 0


class Change(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind"):
    id: Id
    at: Annotated[datetime.datetime, msgspec.Meta(tz=True)]
    undoes: str = ""  # the id of the change that this one reverses


class SetMark(Change, frozen=True, kw_only=True, tag="mark"):
    question: str
    targets: list[Target]
    before: Given = Given()  # as the marker saw it
    after: Given


class SetComment(Change, frozen=True, kw_only=True, tag="comment"):
    question: str
    targets: list[Target]
    before: Text = ""
    after: Text


class SetItem(Change, frozen=True, kw_only=True, tag="item"):
    question: str
    item: Id
    before: Wording
    after: Wording


class SetShare(Change, frozen=True, kw_only=True, tag="share"):
    question: str
    mistake: Annotated[str, msgspec.Meta(min_length=1)]
    after: Annotated[float, msgspec.Meta(ge=0, le=1)] | None


class Settle(Change, frozen=True, kw_only=True, tag="settle"):
    submission: str
    causes: list[str]  # those that the instructor saw
    drops_old_marks: bool


InPacket = SetMark | SetComment | SetItem
AnyChange = InPacket | SetShare | Settle
