"""Sets and shows the due date, the penalty, extensions and days late."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from olsgrade.common import tables
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, listing, message
from olsgrade.results.decisions.log import AnyDecision
from olsgrade.results.decisions.on_class import DaysLate, Deadline, Extension
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.student import Student
from olsgrade.teaching.reports import summary
from olsgrade.teaching.steps import inherited_deadline
from olsgrade.teaching.steps.session import ResultsSession

MAX_DAYS = 1000
MAX_GRACE = 7 * 24 * 60
# A day, and perhaps a time of day such as 17:00, 17.00, 17h00, 1700 or 17.
TIME = re.compile(
    r"(?P<day>\d{4}-?\d\d-?\d\d)"
    r"(?:[ T]+(?P<hour>\d\d?)[:.hu]?(?:(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d))?)?(?P<offset>Z|[+-][\d:]+)?)?"
)
WITHDRAW = "auto"
STUDENT_COLUMN = ("student", "id")
DAYS_COLUMN = ("days late", "days", "late")


@dataclass(frozen=True)
class DeadlineOptions:
    """What the instructor typed. An extension, and days late, are each like `s001=2`."""

    due: str | None = None
    zone: str | None = None
    penalty: float | None = None
    grace: float | None = None
    extend: Sequence[str] = ()
    late: Sequence[str] = ()
    late_from: Path | None = None


def show(session: ResultsSession) -> list[Message]:
    with session.reading() as folder:
        return [*_described(folder.class_list), *summary.about_time(folder.class_list, folder.finals)]


def change(session: ResultsSession, typed: DeadlineOptions, assignment: str | None = None) -> list[Message]:
    with session.changing(session.starting(assignment)) as folder:
        class_list = folder.class_list
        inherited = inherited_deadline.policy(folder)
        decisions: list[AnyDecision] = [*inherited, *_policy(inherited[0] if inherited else class_list.deadline, typed)]
        decisions += [_extension(class_list, *_pair(each)) for each in typed.extend]
        decisions += _late_from(class_list, typed.late_from) if typed.late_from else []
        decisions += [_days_late(class_list, *_pair(each), "deadline") for each in typed.late]
        folder.decide(decisions)
        return [*inherited_deadline.described(inherited), *_described(folder.class_list), *session.close()]


def _policy(old: Deadline, typed: DeadlineOptions) -> list[Deadline]:
    due, zone, penalty, grace = typed.due, typed.zone, typed.penalty, typed.grace
    if penalty is not None and not 0 <= penalty <= 100:
        raise UserError("The penalty is a percentage of the maximum for each day, from 0 to 100.")
    if grace is not None and not 0 <= grace <= MAX_GRACE:
        raise UserError(f"The grace is a number of minutes, from 0 to {MAX_GRACE}. For longer, move the due date.")
    place, has_zone = _zone(zone or old.zone), bool(zone or old.due or inherited_deadline.is_inherited(old))
    if (zone and not due) or (due and due != "none" and not has_zone):
        raise UserError("Give the due date and the zone together (--due '2027-01-15 23:59' --zone Europe/Brussels).")
    time = old.due if due is None else None if due == "none" else _time(due, place)
    if time is None and (penalty or grace):
        raise UserError("There is no due date yet. Give that and the zone as well (--due and --zone).")
    if (due, penalty, grace) == (None, None, None):
        return []
    penalty, grace = old.penalty if penalty is None else penalty, old.grace if grace is None else grace
    return [Deadline(due=time, zone=place.key, penalty=penalty, grace=grace, via="deadline")]


def _extension(class_list: ClassList, who: str, days: str) -> Extension:
    """Without a roster, there is no telling a mistyped id from one that is still to come."""
    holder = class_list.find(who)
    if holder is None and class_list.roster.enrolments:
        raise UserError(f"There is no student {who!r} on the roster. Use an id that it lists.")
    return Extension(student=holder.id if isinstance(holder, Student) else who, days=_days(days), via="deadline")


def _late_from(class_list: ClassList, path: Path) -> list[DaysLate]:
    """All the rows, or none. One with no days is passed over."""
    table = tables.read(
        path, lambda row: None not in (tables.find(row, *STUDENT_COLUMN), tables.find(row, *DAYS_COLUMN))
    )
    if table is None:
        raise UserError(f"{path} needs a header row with the columns student and days_late.")
    found: dict[str, DaysLate] = {}

    def read_row(row: list[str]) -> None:
        who, days = table.cell(row, *STUDENT_COLUMN), table.cell(row, *DAYS_COLUMN)
        if days:
            decision = _days_late(class_list, who, days, path.name)
            if found.setdefault(decision.submission, decision).days != decision.days:
                raise UserError(f"An earlier row gives the work of {who} other days.")

    tables.read_rows(path, table, read_row)
    return list(found.values())


def _described(class_list: ClassList) -> Iterator[Message]:
    deadline = class_list.deadline
    if deadline.due:
        due = deadline.due.astimezone(ZoneInfo(deadline.zone))
        yield message("deadline.due", time=f"{due:%Y-%m-%d %H:%M:%S}", zone=deadline.zone, penalty=deadline.penalty)
        yield from [message("deadline.grace", minutes=deadline.grace)] if deadline.grace else []
    else:
        yield Message("deadline.none")
    yield from listing("deadline.extensions", (f"{who} {days:g}" for who, days in extensions(class_list)))


def extensions(class_list: ClassList) -> list[tuple[str, float]]:
    granted = [(student.id, student.extension) for student in class_list.students]
    granted += [
        (enrolment.roster_row.id, enrolment.extension)
        for enrolment in class_list.roster.enrolments
        if enrolment.student_id is None
    ]
    granted += class_list.unclaimed.items()
    return [(who, days) for who, days in granted if days]


def _days_late(class_list: ClassList, who: str, days: str, via: str) -> DaysLate:
    submission = class_list.student(who).current.id
    return DaysLate(submission=submission, days=None if days.casefold() == WITHDRAW else _days(days), via=via)


def _pair(text: str) -> tuple[str, str]:
    who, _, days = text.rpartition("=")
    if not who.strip() or not who.isprintable():
        raise UserError(f"{text!r} cannot be read. Write STUDENT=DAYS, like s001=2.")
    return who.strip(), days.strip()


def _days(text: str) -> float:
    days = tables.typed_number(text)
    if days is None or not 0 <= days <= MAX_DAYS:
        raise UserError(f"{text!r} is not a number of days from 0 to {MAX_DAYS}.")
    return days


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UserError(f"{name!r} is not a time zone. Name one like Europe/Brussels.") from None


def _time(text: str, zone: ZoneInfo) -> datetime.datetime:
    """A deadline includes the whole of the minute, or the day, that it names."""
    refusal = UserError(f"{text!r} is not a time. Write it like '2027-01-15 23:59'.")
    parts = TIME.fullmatch(text.strip())
    if parts is None:
        raise refusal
    clock = f"{parts['hour']:0>2}:{parts['minute'] or '00'}:{parts['second'] or '00'}" if parts["hour"] else "23:59"
    try:
        time = datetime.datetime.fromisoformat(f"{parts['day']} {clock}{parts['offset'] or ''}")
    except ValueError:
        raise refusal from None
    time = time.replace(second=time.second or 59, microsecond=999_999, tzinfo=time.tzinfo or zone)
    return time.astimezone(datetime.UTC)
