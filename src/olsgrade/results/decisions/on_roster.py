"""Decisions about who is in the class: the sheets that were taken in, and who gets 0 for handing in nothing."""

import datetime
import re

import msgspec

from olsgrade.common.messages import Words
from olsgrade.results.decisions.base import Decision

# The kinds of id.
PLAIN = "plain"  # typed, or taken from a file's name, so it may be of any kind
USER = "user"  # the LMS's own, for good
PARTICIPANT = "participant"  # the LMS's own, for this assignment alone
FOLDER = "folder"  # the LMS's own, for good, but its sheet lacks it
NUMBER, USERNAME, EMAIL = "number", "username", "email"
TEAM = "team"  # a team's name


class SheetStatus(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a sheet says of the work that someone handed in."""

    time: datetime.datetime | None = None  # without a zone
    is_late: bool = False
    is_draft: bool = False
    unread_time: str = ""  # what it gives as the time, if that could not be read
    unknown_status: str = ""


class RosterRow(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One row of a sheet. None stands for what the sheet does not say."""

    id: str
    name: str = ""
    blind_name: str = ""  # what the download calls them when marking is blind
    ids: dict[str, str] = {}  # by kind, `id` among them
    team: str | None = None
    other_teams: tuple[str, ...] = ()  # in which an earlier list has them
    shares: bool = False  # what a teammate hands in under their own name is the team's
    exemption: Words | None = None  # why they are to have no mark; empty if they are to have one
    handed_in: bool | None = None
    obstacle: Words | None = None  # why it is not known that they handed in nothing; empty if nothing speaks against it
    upload: SheetStatus | None = None
    due: datetime.datetime | None = None  # their own due date in the LMS, without a zone

    @property
    def label(self) -> str:
        return f"{self.id} {self.name}".strip()


class RosterSheet(Decision, frozen=True, kw_only=True, tag="roster"):
    """A sheet adds to the ones before it, unless it replaces them."""

    lms: str  # empty for a list that the instructor made
    roster_rows: list[RosterRow] = msgspec.field(name="members")
    replaces: bool = False
    is_trusted: bool = False  # the instructor vouched that it fits the work


class Absence(Decision, frozen=True, kw_only=True, tag="absence"):
    """Whether a member gets 0 for as long as they have handed in nothing."""

    student: str = msgspec.field(name="member")  # their id on the roster
    is_zero: bool
    despite: Words = ""  # the member's obstacle at the time


class Excuse(Decision, frozen=True, kw_only=True, tag="excuse"):
    """Whether this assignment is left out of a student's term."""

    student: str  # a member's id or, without a roster, that of their work
    is_excused: bool


AboutTheRoster = RosterSheet | Absence | Excuse


def is_garbled(student_id: str) -> bool:
    """Tell whether a spreadsheet has turned a long number into one like 2.027E+11, which is nobody's id."""
    return re.fullmatch(r"\d(?:[.,]\d+)?[eE]\+\d+", student_id) is not None
