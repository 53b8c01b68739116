"""When the version that counts was handed in, and how many days late that is. None of it needs a regrade."""

import datetime
import math
from collections.abc import Iterator
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from olsgrade.common.flags import Flag
from olsgrade.results.decisions.on_class import DaysLate, Deadline
from olsgrade.results.people import sheet_times
from olsgrade.results.people.sheet_times import SheetTime
from olsgrade.results.people.student import Student
from olsgrade.results.people.submissions import Submission

DAY, MINUTE = datetime.timedelta(days=1), datetime.timedelta(minutes=1)
REST_OF_MINUTE = datetime.timedelta(seconds=59, microseconds=999_999)


@dataclass(frozen=True)
class Timing:
    """All that is known of when a version came."""

    version: Submission
    submitted: datetime.datetime | None = None
    by_hand: float | None = None  # days after the deadline
    is_marked_late: bool | None = None  # None if the LMS marks nothing
    unread: str = ""  # a time that was given, and could not be read

    @property
    def is_known(self) -> bool:
        return (self.submitted, self.by_hand, self.is_marked_late) != (None, None, None)


def timing(student: Student) -> Timing:
    """That of the version that counts. One of which nothing is known is no earlier than the one before it."""
    timings = (_own_timing(student, version) for version in reversed(student.so_far))
    return next((each for each in timings if each.is_known or each.unread), Timing(student.current))


def days_of(student: Student, deadline: Deadline) -> int | None:
    """Days entered by hand come before a time. A due date of their own in the LMS counts where it is kinder."""
    known = timing(student)
    if known.by_hand is not None:
        allowed = max(student.extension, _given_in_the_lms(student, deadline)) + deadline.grace * MINUTE / DAY
        return max(0, math.ceil(known.by_hand - allowed))
    return _days_at(known.submitted, student, deadline)


def _days_at(time: datetime.datetime | None, student: Student, deadline: Deadline) -> int | None:
    days = days_late(time, deadline, student.extension)
    if days and student.due and time:
        return min(days, _days_begun(time, student.due + REST_OF_MINUTE, deadline))
    return days


def days_late(submitted: datetime.datetime | None, deadline: Deadline, extension: float) -> int | None:
    if submitted is None or deadline.due is None:
        return None
    return _days_begun(submitted, _on_the_wall(deadline.due, ZoneInfo(deadline.zone)) + extension * DAY, deadline)


def flags(student: Student, deadline: Deadline) -> Iterator[Flag]:
    """Those that the instructor may let stand."""
    current, known = student.current, timing(student)
    listed = [student.uploads[each.id] for each in student.so_far if each.id in student.uploads]
    if listed and (current.origin.lms or current.id in student.uploads):
        if listed[-1].upload.is_draft:
            yield Flag.with_key("doubt.draft")
        if listed[-1].upload.unknown_status:
            yield Flag.with_key("doubt.unknown-status", listed[-1].upload.unknown_status)
        if listed[-1].is_newer or _may_be_for_other_files(listed[-1], student, deadline):
            yield Flag.with_key("doubt.newer-upload", f"{listed[-1].upload.time:%Y-%m-%d %H:%M}")
    if deadline.daily_cost and known.by_hand is None:
        yield from _about_the_time(known, ZoneInfo(deadline.zone))
    if deadline.daily_cost and current.origin.lms:
        is_unlisted = any(roster_row.handed_in is False or roster_row.obstacle for roster_row in student.roster_rows)
        if known.version is not current:
            yield Flag.with_key("doubt.maybe-later")
        elif not known.is_known and not known.unread and is_unlisted:
            yield Flag.with_key("doubt.not-listed")


def _about_the_time(known: Timing, zone: ZoneInfo) -> Iterator[Flag]:
    """A zone's letters are understood if they are those of the deadline's zone."""
    if known.unread and not known.is_marked_late:
        yield Flag.with_key("doubt.unread-time", known.unread)
    letters = known.version.origin.zone_letters
    if (
        letters
        and known.submitted
        and letters.upper() not in (zone.tzname(known.submitted.replace(fold=each)) for each in (0, 1))
    ):
        yield Flag.with_key("doubt.other-zone", letters, zone=zone.key)


def _may_be_for_other_files(listed: SheetTime, student: Student, deadline: Deadline) -> bool:
    """The sheet's time is late, and the files that were graded are older."""
    if not sheet_times.is_after_its_files(listed, student.current):
        return False
    by_files, by_sheet = (
        _days_at(each, student, deadline) for each in (student.current.origin.changed, listed.upload.time)
    )
    return (listed.upload.is_late or by_files != by_sheet) and timing(student).by_hand is None


def _given_in_the_lms(student: Student, deadline: Deadline) -> float:
    """The days between the class's deadline and the student's own."""
    if student.due is None or deadline.due is None:
        return 0
    return round((student.due + REST_OF_MINUTE - _on_the_wall(deadline.due, ZoneInfo(deadline.zone))) / DAY, 2)


def _own_timing(student: Student, version: Submission) -> Timing:
    entered = [each.days for each in student.decisions if isinstance(each, DaysLate) and each.submission == version.id]
    by_hand = entered[-1] if entered else None
    if listed := student.uploads.get(version.id):
        return Timing(version, listed.upload.time, by_hand, listed.upload.is_late or None, listed.upload.unread_time)
    return Timing(version, version.origin.submitted, by_hand, version.origin.late, version.origin.unread_time)


def _days_begun(submitted: datetime.datetime, due: datetime.datetime, deadline: Deadline) -> int:
    """By the wall clock, so that a change to summer time costs nobody a day."""
    late = _on_the_wall(submitted, ZoneInfo(deadline.zone)) - due - deadline.grace * MINUTE
    return max(0, math.ceil(late / DAY))


def _on_the_wall(time: datetime.datetime, zone: ZoneInfo) -> datetime.datetime:
    return time.astimezone(zone).replace(tzinfo=None) if time.tzinfo else time
