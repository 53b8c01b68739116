"""Sets the due date, the penalty and extensions. None of them needs a regrade."""

import contextlib
import datetime
import math
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec.structs import replace

from olsgrade.results.folder import Folder
from olsgrade.results.gradebook import opened
from olsgrade.intake.origin import Origin
from olsgrade.errors import UserError


def change(folder: Folder, due: str | None, zone: str | None, penalty: float | None, extensions: list[str]) -> str:
    """Apply whatever is given, or nothing if any of it is wrong. Returns the policy in words."""
    settings = folder.settings
    if penalty is not None and not 0 <= penalty <= 100:
        raise UserError("--penalty is a percentage of the maximum for each day, from 0 to 100.")
    settings = replace(settings, zone=zone or settings.zone, penalty=settings.penalty if penalty is None else penalty)
    try:
        place = ZoneInfo(settings.zone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UserError(f"{settings.zone!r} is not a time zone. Name one like Europe/Brussels.") from None
    with opened(folder.books, folder.lesson()) as gradebook:
        if bool(zone) != bool(due) and due != "none" and not (due and gradebook.due):
            raise UserError("Give --due and --zone together, as in --due '2027-01-15 23:59' --zone Europe/Brussels.")
        time = _time(due, place) if due and due != "none" else None
        students = gradebook.entries()
        days = dict(_extension(text, set(students)) for text in extensions)
        if not (time if due else gradebook.due) and (penalty or any(days.values())):
            raise UserError("There is no due date yet. Give --due and --zone as well.")
        if due:
            gradebook.set_due(time)
        for student, count in days.items():
            gradebook.extend(student, count)
        folder.configure(settings)
        if not gradebook.due:
            return "There is no due date."
        granted = [
            f"{key} {entry.extension / datetime.timedelta(days=1):g}"
            for key, entry in gradebook.entries().items()
            if entry.extension
        ]
        return (
            f"Due {gradebook.due.astimezone(place):%Y-%m-%d %H:%M:%S} {settings.zone}. Each day begun after that costs "
            f"{settings.penalty:g}% of the maximum. Extensions in days: {', '.join(granted) or 'none'}."
        )


def _time(text: str, zone: ZoneInfo) -> datetime.datetime:
    """A deadline includes the whole of the minute, or the day, that it names."""
    try:
        time = datetime.datetime.fromisoformat(text)
    except ValueError:
        raise UserError(f"{text!r} is not a time. Write it like '2027-01-15 23:59'.") from None
    if ":" not in text:
        time = time.replace(hour=23, minute=59)
    return time.replace(second=time.second or 59, microsecond=999_999, tzinfo=time.tzinfo or zone)


def _extension(text: str, students: set[str]) -> tuple[str, float]:
    student, _, days = text.rpartition("=")
    with contextlib.suppress(ValueError):
        if student and math.isfinite(float(days)) and 0 <= float(days) <= 1000:
            if (key := Origin(student).key) not in students:
                raise UserError(f"{student} has no graded submission here. Grade it first; the extension can follow.")
            return key, float(days)
    raise UserError(f"{text!r} is not an extension. Write STUDENT=DAYS, like s001=2.")
