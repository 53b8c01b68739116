"""Decisions about deadlines and lateness, and about whose submissions are whose and which of them count.

A field called `submission` holds a submission's id. `docs/people.md` has the rules.
"""

import datetime
from zoneinfo import ZoneInfo

from olsgrade.results.decisions.base import Decision


class Deadline(Decision, frozen=True, kw_only=True, tag="deadline"):
    """The class's due date, and what lateness costs."""

    due: datetime.datetime | None = None  # None if there is no due date
    zone: str = "UTC"  # the time zone of the due date, and of the times that the LMS writes without one
    penalty: float = 0  # in percent of the assignment's maximum, for each day begun
    grace: float = 0  # the minutes that are taken off everyone's lateness

    @property
    def known_zone(self) -> ZoneInfo | None:
        """The time zone of the LMS. None if the instructor has set neither a zone nor a due date."""
        was_set = self.due or self.zone != "UTC"  # UTC without a due date is only the default
        return ZoneInfo(self.zone) if was_set else None

    @property
    def daily_cost(self) -> float:
        """The fraction of the maximum that a day late costs: 0.1 for a penalty of 10%, and 0 without a due date."""
        return self.penalty / 100 if self.due else 0


class Extension(Decision, frozen=True, kw_only=True, tag="extension"):
    """Moves one student's deadline by a number of days. It replaces that student's earlier extension."""

    student: str  # any id or name of a student or a team. It may fit nobody until their work or a roster comes in
    days: float


class DaysLate(Decision, frozen=True, kw_only=True, tag="dayslate"):
    """The days late that the instructor entered for a submission, in place of the LMS's time."""

    submission: str
    days: float | None  # counted from the class's deadline. None lets the LMS's time count again


class VersionChoice(Decision, frozen=True, kw_only=True, tag="choice"):
    """Lets this submission count, in place of the student's latest."""

    submission: str
    among: list[str]  # the submissions that it was chosen from. The choice undoes an earlier `Removal` of any of them


class Reassignment(Decision, frozen=True, kw_only=True, tag="move"):
    """Gives submissions to the student with this id, as when a student is renamed or two are merged."""

    submissions: list[str]
    student: str


class Removal(Decision, frozen=True, kw_only=True, tag="removal"):
    """Stops submissions from counting. Their files and marks stay stored."""

    submissions: list[str]


AboutTheClass = Deadline | Extension | DaysLate | VersionChoice | Reassignment | Removal
