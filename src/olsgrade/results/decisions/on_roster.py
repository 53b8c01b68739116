"""Decisions about the roster: the sheets that list the class, who gets 0 for handing in nothing, and who is excused.

`docs/people.md` has the rules, under "The roster and teams".
"""

import datetime
import re

import msgspec

from olsgrade.common.messages import Words
from olsgrade.results.decisions.base import Decision

# The kinds of id that a student can have.
PLAIN = "plain"  # typed, or taken from a file's name, so it may be of any of the other kinds
USER = "user"  # the LMS's own id for the student, the same in every assignment
PARTICIPANT = "participant"  # the LMS's own id for the student, in this assignment alone
FOLDER = "folder"  # like USER, but only in the download, and not in the grade sheet. Brightspace has these
NUMBER = "number"  # the student number
USERNAME = "username"
EMAIL = "email"
TEAM = "team"  # a team's name


class SheetStatus(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a grade sheet says of the work that a student handed in."""

    time: datetime.datetime | None = None  # when it was handed in, without a zone
    is_late: bool = False
    is_draft: bool = False
    unread_time: str = ""  # the sheet's text for the time, if we could not read it
    unknown_status: str = ""  # the sheet's text for the status, if we do not know what it means


class RosterRow(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One student's row in a sheet. A field is None if the sheet does not say."""

    id: str
    name: str = ""
    blind_name: str = ""  # what the download calls them when marking is blind
    ids: dict[str, str] = {}  # all their ids by kind, with `id` among them
    team: str | None = None
    other_teams: tuple[str, ...] = ()  # the teams in which an earlier list has them
    shares: bool = False  # whether they get the mark for what a teammate hands in under the teammate's own id
    exemption: Words | None = None  # why they are to have no mark, such as an excuse in the LMS. Empty if no reason
    handed_in: bool | None = None
    # Why we cannot be sure that they handed in nothing, such as a grade that the row has already. Empty if no reason.
    obstacle: Words | None = None
    status: SheetStatus | None = msgspec.field(default=None, name="upload")
    due: datetime.datetime | None = None  # their own due date in the LMS, without a zone

    @property
    def label(self) -> str:
        """The id and the name, as in `s001 Ann Lee`."""
        return f"{self.id} {self.name}".strip()


class RosterSheet(Decision, frozen=True, kw_only=True, tag="roster"):
    """A sheet that was taken in as the roster."""

    lms: str  # empty for a list that the instructor made
    roster_rows: list[RosterRow] = msgspec.field(name="members")
    replaces: bool = False  # whether it replaces the earlier sheets. Otherwise it adds to them
    is_trusted: bool = False  # the instructor confirmed that it goes with the work that was handed in


class Absence(Decision, frozen=True, kw_only=True, tag="absence"):
    """Whether a student on the roster gets 0, for as long as they have handed in nothing."""

    student: str = msgspec.field(name="member")  # their id on the roster
    is_zero: bool
    despite: Words = ""  # the `RosterRow.obstacle` that the instructor overruled, if there was one


class Excuse(Decision, frozen=True, kw_only=True, tag="excuse"):
    """Whether a student is excused, so that this assignment is left out of their mark for the term."""

    student: str  # their id on the roster or, without a roster, the id of their work
    is_excused: bool


AboutTheRoster = RosterSheet | Absence | Excuse


def is_garbled(student_id: str) -> bool:
    """Tell whether a spreadsheet has turned a long number into one like 2.027E+11, which is nobody's id."""
    # One digit, perhaps decimals after a point or a comma, and then a positive exponent.
    return re.fullmatch(r"\d(?:[.,]\d+)?[eE]\+\d+", student_id) is not None
