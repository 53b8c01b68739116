"""What people said. Decisions are only ever added: a later one on the same matter overrules an earlier one."""

import datetime
import getpass

import msgspec

from olsgrade.files import Stored


def now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


class Decision(msgspec.Struct, frozen=True, kw_only=True, tag=str.lower, omit_defaults=True):
    by: str = msgspec.field(default_factory=user)
    at: datetime.datetime = msgspec.field(default_factory=now)
    via: str = ""  # the command, file or page that it came through
    token: str = ""  # set where the same decision may be offered again, so that it is entered once


class OnAnswer(Decision, frozen=True, kw_only=True):
    submission: str
    question: str
    answer: str  # from `Record.answers`; empty if the answer could not be read


class Mark(OnAnswer, frozen=True, kw_only=True):
    """Points for one question. With neither points nor extra credit, it withdraws the mark before it."""

    points: float | None
    extra: float | None = None
    automatic: float | None  # what the engine gave at the time
    out_of: float

    @property
    def withdraws(self) -> bool:
        return self.points is None and self.extra is None


class Comment(OnAnswer, frozen=True, kw_only=True):
    text: str


class Settlement(Decision, frozen=True, kw_only=True):
    """These doubts were looked at, and the marks can stand."""

    submission: str
    causes: list[str]


class Deadline(Decision, frozen=True, kw_only=True):
    due: datetime.datetime | None = None
    zone: str = "UTC"
    penalty: float = 0  # percent of the maximum, for each day begun


class Extension(Decision, frozen=True, kw_only=True):
    student: str
    days: float


class Choice(Decision, frozen=True, kw_only=True):
    """This version counts. It also brings back any of `among` that had been removed."""

    submission: str
    among: list[str]


class Move(Decision, frozen=True, kw_only=True):
    """These submissions are this student's."""

    submissions: list[str]
    student: str


class Removal(Decision, frozen=True, kw_only=True):
    """These submissions do not count. Their copies and marks stay."""

    submissions: list[str]


AnyDecision = Mark | Comment | Settlement | Deadline | Extension | Choice | Move | Removal


class Decisions(Stored, frozen=True, kw_only=True):
    decisions: list[AnyDecision]


def subjects(decision: Decision) -> list[str]:
    """The submissions that a decision is about."""
    if isinstance(decision, OnAnswer | Settlement | Choice):
        return [decision.submission]
    return decision.submissions if isinstance(decision, Move | Removal) else []
