"""Sets and shows the due date, the penalty, extensions and days late. The rules are in `docs/people.md`, "Lateness".

Each of these is stored as a decision, whose `via` says by which command or file it came. A parameter `who` is an id or
a name, as the instructor typed it.
"""

import datetime
import re
from collections.abc import Sequence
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
MAX_PENALTY = 100  # percent a day
MAX_GRACE = 7 * 24 * 60  # minutes
# A day such as 2027-01-15, and perhaps a time of day such as 17:00, 17.00, 17h00, 17u00, 1700, 17 or 17:00:30+01:00.
TIME = re.compile(
    r"(?P<day>\d{4}-?\d\d-?\d\d)"
    r"(?:[ T]+(?P<hour>\d\d?)[:.hu]?(?:(?P<minute>\d\d)(?:[:.]?(?P<second>\d\d))?)?(?P<offset>Z|[+-][\d:]+)?)?"
)
NO_DUE_DATE = "none"  # typed in place of a due date, to remove it
WITHDRAW = "auto"  # typed in place of the days late, to go by the LMS's time again
# The headings that these columns of a CSV file may have. Case, spaces and punctuation do not matter.
STUDENT_COLUMN = ("student", "id")
DAYS_COLUMN = ("days_late", "days", "late")


@dataclass(frozen=True)
class DeadlineOptions:
    """What the instructor typed. None leaves a setting as it is."""

    due: str | None = None
    zone: str | None = None
    penalty: float | None = None  # the percentage of the maximum that each day costs
    grace: float | None = None  # minutes
    extend: Sequence[str] = ()  # extensions in days, each like `s001=2`
    late: Sequence[str] = ()  # days late, each like `s001=2`
    late_from: Path | None = None  # a CSV file of days late


def show(session: ResultsSession) -> list[Message]:
    """Return messages with the deadline, the extensions, and any warnings about them."""
    with session.reading() as folder:
        return [*_describe(folder.class_list), *summary.lateness_warnings(folder.class_list, folder.final_marks)]


def change(session: ResultsSession, typed: DeadlineOptions, assignment: str | None = None) -> list[Message]:
    """Enter all that the instructor typed, or none of it if any is refused, and describe the deadline that results.

    A folder without a deadline first takes over the zone, the penalty and the grace of an earlier assignment.
    `assignment` names the assignment of a results folder that does not exist yet.
    """
    with session.changing(session.assignment_to_start(assignment)) as folder:
        class_list = folder.class_list
        inherited = inherited_deadline.policy(folder)  # a list of one deadline, or an empty list
        old_deadline = inherited[0] if inherited else class_list.deadline
        decisions: list[AnyDecision] = [*inherited, *_changed_deadline(old_deadline, typed)]
        for who, days in map(_student_and_days, typed.extend):
            decisions.append(_extension(class_list, who, days))
        if typed.late_from:
            decisions += _days_late_from_csv(class_list, typed.late_from)
        for who, days in map(_student_and_days, typed.late):
            decisions.append(_days_late(class_list, who, days, via="deadline"))
        folder.decide(decisions)  # this leaves `class_list` out of date, so the next line asks the folder again
        return [*inherited_deadline.describe(inherited), *_describe(folder.class_list), *session.finish_step()]


def extensions(class_list: ClassList) -> list[tuple[str, float]]:
    """Return the id and the days of every extension above 0.

    First come the students with work, then the students on the roster without work, and then the ids that so far fit
    no work and nobody on the roster.
    """
    granted = [(student.id, student.extension) for student in class_list.students]
    for enrolment in class_list.roster.enrolments:
        if enrolment.marked_work_id is None:  # no work is matched to them
            granted.append((enrolment.roster_row.id, enrolment.extension))
    granted += class_list.unclaimed_extensions.items()
    return [(student_id, days) for student_id, days in granted if days]


def _describe(class_list: ClassList) -> list[Message]:
    """Return messages with the due date, the penalty, the grace and the extensions."""
    deadline = class_list.deadline
    if deadline.due:
        due = deadline.due.astimezone(ZoneInfo(deadline.zone))
        lines = [message("deadline.due", time=f"{due:%Y-%m-%d %H:%M:%S}", zone=deadline.zone, penalty=deadline.penalty)]
        if deadline.grace:
            lines.append(message("deadline.grace", minutes=deadline.grace))
    else:
        lines = [Message("deadline.none")]
    granted = (f"{student_id} {days:g}" for student_id, days in extensions(class_list))
    return lines + listing("deadline.extensions", granted)


def _changed_deadline(old: Deadline, typed: DeadlineOptions) -> list[Deadline]:
    """Return the old deadline with the typed date, penalty and grace put in, as a list of one decision.

    The list is empty if none of those three was typed. A penalty or a grace above 0 is refused without a due date.
    """
    if typed.penalty is not None and not 0 <= typed.penalty <= MAX_PENALTY:
        raise UserError("The penalty is a percentage of the maximum for each day, from 0 to 100.")
    if typed.grace is not None and not 0 <= typed.grace <= MAX_GRACE:
        raise UserError(f"The grace is a number of minutes, from 0 to {MAX_GRACE}. For longer, move the due date.")
    zone = _read_zone(typed.zone or old.zone)
    due = _due_date(old, typed, zone)
    if due is None and (typed.penalty or typed.grace):
        raise UserError("There is no due date yet. Give that and the zone as well (--due and --zone).")
    if typed.due is None and typed.penalty is None and typed.grace is None:
        return []
    penalty = old.penalty if typed.penalty is None else typed.penalty
    grace = old.grace if typed.grace is None else typed.grace
    return [Deadline(due=due, zone=zone.key, penalty=penalty, grace=grace, via="deadline")]


def _due_date(old: Deadline, typed: DeadlineOptions, zone: ZoneInfo) -> datetime.datetime | None:
    """Return the typed due date, or else the old one. None means that there is no due date.

    Raise an error if a zone was typed without a date, or if a date was typed while nobody has ever chosen a zone.
    """
    # `old.zone` is UTC by default. Someone chose it only if `old` has a due date, or came from another assignment.
    is_zone_chosen = typed.zone or old.due or inherited_deadline.is_inherited(old)
    zone_without_date = typed.zone and not typed.due
    date_without_zone = typed.due and typed.due != NO_DUE_DATE and not is_zone_chosen
    if zone_without_date or date_without_zone:
        raise UserError("Give the due date and the zone together (--due '2027-01-15 23:59' --zone Europe/Brussels).")
    if typed.due is None:
        return old.due
    return None if typed.due == NO_DUE_DATE else _read_time(typed.due, zone)


def _extension(class_list: ClassList, who: str, days: str) -> Extension:
    """Return the decision that gives a student an extension of so many days.

    An unknown id is refused only if there is a roster. Without one, it may be that of work which is still to come.
    """
    found = class_list.find(who)  # a `Student` with work, a row of the roster without work of its own, or None
    if found is None and class_list.roster.enrolments:
        raise UserError(f"There is no student {who!r} on the roster. Use an id that it lists.")
    # For someone without work, `who` is stored as it was typed. The class list looks it up when it reads the decision.
    student_id = found.id if isinstance(found, Student) else who
    return Extension(student=student_id, days=_read_days(days), via="deadline")


def _days_late(class_list: ClassList, who: str, days: str, via: str) -> DaysLate:
    """Return the decision that sets how many days late the student's counting upload is.

    If `days` is "auto", the decision withdraws any days that were entered before, and the LMS's time counts again.
    """
    submission_id = class_list.student(who).counting_version.id
    number = None if days.casefold() == WITHDRAW else _read_days(days)
    return DaysLate(submission=submission_id, days=number, via=via)


def _days_late_from_csv(class_list: ClassList, path: Path) -> list[DaysLate]:
    """Return a decision for each student to whom a CSV file gives days late. A row without days is passed over.

    Raise an error if any row is wrong, so that either all the rows are entered or none.
    """

    def is_header(row: list[str]) -> bool:
        return tables.find(row, *STUDENT_COLUMN) is not None and tables.find(row, *DAYS_COLUMN) is not None

    table = tables.read(path, is_header)
    if table is None:
        raise UserError(f"{path} needs a header row with the columns student and days_late.")
    by_submission: dict[str, DaysLate] = {}

    def read_row(row: list[str]) -> None:
        """Add the row's decision to `by_submission`. Raise an error if an earlier row disagrees with it."""
        who = table.cell(row, *STUDENT_COLUMN)
        days = table.cell(row, *DAYS_COLUMN)
        if not days:
            return
        decision = _days_late(class_list, who, days, via=path.name)
        first_decision = by_submission.setdefault(decision.submission, decision)
        if first_decision.days != decision.days:
            raise UserError(f"An earlier row gives the work of {who} other days.")

    tables.read_rows(path, table, read_row)  # it gathers the errors of all rows into one
    return list(by_submission.values())


def _student_and_days(text: str) -> tuple[str, str]:
    """Split a text like `s001=2` into the student and the days."""
    who, _, days = text.rpartition("=")
    if not who.strip() or not who.isprintable():
        raise UserError(f"{text!r} cannot be read. Write STUDENT=DAYS, like s001=2.")
    return who.strip(), days.strip()


def _read_days(text: str) -> float:
    days = tables.typed_number(text)
    if days is None or not 0 <= days <= MAX_DAYS:
        raise UserError(f"{text!r} is not a number of days from 0 to {MAX_DAYS}.")
    return days


def _read_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UserError(f"{name!r} is not a time zone. Name one like Europe/Brussels.") from None


def _read_time(text: str, zone: ZoneInfo) -> datetime.datetime:
    """Return the last moment that is on time for a typed due date, in UTC.

    A deadline includes the whole of the minute, or the day, that it names. So "2027-01-15" lasts until 23:59:59.999999
    in `zone`. An offset in the text, such as +01:00, takes the place of that zone.
    """
    refusal = UserError(f"{text!r} is not a time. Write it like '2027-01-15 23:59'.")
    match = TIME.fullmatch(text.strip())
    if match is None:
        raise refusal
    day, hour, minute, second, offset = match.groups(default="")
    clock = f"{hour:0>2}:{minute:0>2}:{second:0>2}" if hour else "23:59"  # a missing part is padded to 00
    try:
        time = datetime.datetime.fromisoformat(f"{day} {clock}{offset}")
        # 17:00 and 17:00:00 both last until 17:00:59.999999, and 17:00:30 until 17:00:30.999999.
        last_moment = time.replace(second=time.second or 59, microsecond=999_999, tzinfo=time.tzinfo or zone)
        return last_moment.astimezone(datetime.UTC)
    except (ValueError, OverflowError):
        raise refusal from None
