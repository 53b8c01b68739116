"""When the version that counts was handed in, and how many days late that is. None of it needs a regrade."""

import datetime
import math
from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from olsgrade.decisions.on_class import DaysLate, Deadline
from olsgrade.people.submissions import Submission
from olsgrade.people.versions import Student
from olsgrade.words.doubts import Doubt

DAY = datetime.timedelta(days=1)
REST_OF_MINUTE = datetime.timedelta(seconds=59, microseconds=999_999)


@dataclass(frozen=True)
class Timing:
    """All that is known of when a version came."""

    version: Submission
    submitted: datetime.datetime | None = None
    by_hand: float | None = None  # days after the deadline
    is_marked_late: bool | None = None  # None if the LMS marks nothing

    @property
    def is_known(self) -> bool:
        return (self.submitted, self.by_hand, self.is_marked_late) != (None, None, None)


def timing(student: Student) -> Timing:
    """That of the version that counts. One of which nothing is known is no earlier than the one before it."""
    timings = (_own_timing(student, version) for version in reversed(student.so_far))
    return next((each for each in timings if each.is_known), Timing(student.current))


def days_of(student: Student, deadline: Deadline) -> int | None:
    """Days entered by hand come before a time. A due date of their own in the LMS counts where it is kinder."""
    known = timing(student)
    if known.by_hand is not None:
        return max(0, math.ceil(known.by_hand - max(student.extension, _given_in_the_lms(student, deadline))))
    days = days_late(known.submitted, deadline, student.extension)
    if days and student.due and known.submitted:
        return min(days, _days_begun(known.submitted, student.due + REST_OF_MINUTE, ZoneInfo(deadline.zone)))
    return days


def days_late(submitted: datetime.datetime | None, deadline: Deadline, extension: float) -> int | None:
    if submitted is None or deadline.due is None:
        return None
    zone = ZoneInfo(deadline.zone)
    return _days_begun(submitted, _on_the_wall(deadline.due, zone) + extension * DAY, zone)


def doubts(student: Student, deadline: Deadline) -> Iterator[Doubt]:
    """Those that the instructor may let stand."""
    current, known = student.current, timing(student)
    listed = [student.uploads[each.id] for each in student.so_far if each.id in student.uploads]
    if listed and (current.origin.lms or current.id in student.uploads):
        if listed[-1].upload.is_draft:
            yield Doubt.of("doubt.draft")
        if listed[-1].is_newer:
            yield Doubt.of("doubt.newer-upload", f"{listed[-1].upload.time:%Y-%m-%d %H:%M}")
    if deadline.daily_cost and current.origin.lms:
        if known.version is not current:
            yield Doubt.of("doubt.maybe-later")
        elif not known.is_known and any(member.handed_in is False for member in student.members):
            yield Doubt.of("doubt.not-listed")


def _given_in_the_lms(student: Student, deadline: Deadline) -> float:
    """The days between the class's deadline and the student's own."""
    if student.due is None or deadline.due is None:
        return 0
    return round((student.due + REST_OF_MINUTE - _on_the_wall(deadline.due, ZoneInfo(deadline.zone))) / DAY, 2)


def _own_timing(student: Student, version: Submission) -> Timing:
    entered = [each.days for each in student.decisions if isinstance(each, DaysLate) and each.submission == version.id]
    by_hand = entered[-1] if entered else None
    if listed := student.uploads.get(version.id):
        return Timing(version, listed.upload.time, by_hand, listed.upload.is_late or None)
    return Timing(version, version.origin.submitted, by_hand, version.origin.late)


def _days_begun(submitted: datetime.datetime, due: datetime.datetime, zone: ZoneInfo) -> int:
    """By the wall clock, so that a change to summer time costs nobody a day."""
    return max(0, math.ceil((_on_the_wall(submitted, zone) - _on_the_wall(due, zone)) / DAY))


def _on_the_wall(time: datetime.datetime, zone: ZoneInfo) -> datetime.datetime:
    return time.astimezone(zone).replace(tzinfo=None) if time.tzinfo else time
