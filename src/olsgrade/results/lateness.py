"""The deadline, extensions, and how many days late a student is. None of it needs a regrade."""

import contextlib
import datetime
import math
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from olsgrade.errors import UserError
from olsgrade.results.decisions.classroom import Deadline, Extension
from olsgrade.results.roll import Roll, Student

DAY = datetime.timedelta(days=1)
MAX_DAYS = 1000


def time_of(student: Student) -> datetime.datetime | None:
    """When the version that counts was handed in. One with no time is no earlier than the one before it."""
    so_far = student.versions[: student.versions.index(student.current) + 1]
    return next((each.origin.submitted for each in reversed(so_far) if each.origin.submitted), None)


def days_late(submitted: datetime.datetime | None, deadline: Deadline, extension: float) -> int | None:
    """Days begun after the deadline, by the wall clock, so that a change to summer time costs nobody a day."""
    if submitted is None or deadline.due is None:
        return None
    zone = ZoneInfo(deadline.zone)
    local = submitted.astimezone(zone) if submitted.tzinfo else submitted.replace(tzinfo=zone)
    overdue = local - deadline.due.astimezone(zone) - extension * DAY
    return max(0, math.ceil(overdue / DAY))


def changes(
    roll: Roll, due: str | None, zone: str | None, penalty: float | None, extensions: list[str]
) -> list[Deadline | Extension]:
    """The decisions that the options of `olsgrade deadline` stand for."""
    old = roll.deadline
    if penalty is not None and not 0 <= penalty <= 100:
        raise UserError("--penalty is a percentage of the maximum for each day, from 0 to 100.")
    place = _zone(zone or old.zone)
    if (zone and not due) or (due and due != "none" and not zone and not old.due):
        raise UserError("Give --due and --zone together, as in --due '2027-01-15 23:59' --zone Europe/Brussels.")
    time = old.due if due is None else None if due == "none" else _time(due, place)
    granted = [_extension(roll, text) for text in extensions]
    if time is None and (penalty or any(each.days for each in granted)):
        raise UserError("There is no due date yet. Give --due and --zone as well.")
    if due is None and penalty is None:
        return [*granted]
    new = Deadline(due=time, zone=place.key, penalty=old.penalty if penalty is None else penalty, via="deadline")
    return [new, *granted]


def in_words(roll: Roll) -> str:
    deadline = roll.deadline
    if not deadline.due:
        return "There is no due date."
    due = deadline.due.astimezone(ZoneInfo(deadline.zone))
    granted = [f"{student} {days:g}" for student, days in sorted(roll.extensions.items()) if days]
    return (
        f"Due {due:%Y-%m-%d %H:%M:%S} {deadline.zone}. Each day begun after that costs "
        f"{deadline.penalty:g}% of the maximum. Extensions in days: {', '.join(granted) or 'none'}."
    )


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UserError(f"{name!r} is not a time zone. Name one like Europe/Brussels.") from None


def _time(text: str, zone: ZoneInfo) -> datetime.datetime:
    """A deadline includes the whole of the minute, or the day, that it names."""
    try:
        time = datetime.datetime.fromisoformat(text)
    except ValueError:
        raise UserError(f"{text!r} is not a time. Write it like '2027-01-15 23:59'.") from None
    if ":" not in text:
        time = time.replace(hour=23, minute=59)
    time = time.replace(second=time.second or 59, microsecond=999_999, tzinfo=time.tzinfo or zone)
    return time.astimezone(datetime.UTC)


def _extension(roll: Roll, text: str) -> Extension:
    student, _, days = text.rpartition("=")
    with contextlib.suppress(ValueError):
        if student and 0 <= float(days) <= MAX_DAYS:
            return Extension(student=roll.find(student).id, days=float(days), via="deadline")
    raise UserError(f"{text!r} is not an extension. Write STUDENT=DAYS, like s001=2.")
