"""Decisions about who is who, and about time."""

import datetime
from zoneinfo import ZoneInfo

from olsgrade.results.decisions.base import Decision


class Deadline(Decision, frozen=True, kw_only=True, tag="deadline"):
    due: datetime.datetime | None = None
    zone: str = "UTC"
    penalty: float = 0  # percent of the maximum, for each day begun
    grace: float = 0  # minutes that are taken off any lateness

    @property
    def known_zone(self) -> ZoneInfo | None:
        """The zone of the LMS. None if the instructor has never set it."""
        return ZoneInfo(self.zone) if self.due or self.zone != "UTC" else None

    @property
    def daily_cost(self) -> float:
        """The share of the maximum that a day costs."""
        return self.penalty / 100 if self.due else 0


class Extension(Decision, frozen=True, kw_only=True, tag="extension"):
    student: str  # or a member or a team, as `ClassList.find` finds them, now or once they turn up
    days: float


class DaysLate(Decision, frozen=True, kw_only=True, tag="dayslate"):
    """This version came so many days after the deadline. None withdraws that."""

    submission: str
    days: float | None


class VersionChoice(Decision, frozen=True, kw_only=True, tag="choice"):
    """This version counts. It also brings back any of `among` that had been removed."""

    submission: str
    among: list[str]


class Reassignment(Decision, frozen=True, kw_only=True, tag="move"):
    """These submissions are this student's."""

    submissions: list[str]
    student: str


class Removal(Decision, frozen=True, kw_only=True, tag="removal"):
    """These submissions do not count. Their copies and marks stay."""

    submissions: list[str]


AboutTheClass = Deadline | Extension | DaysLate | VersionChoice | Reassignment | Removal
