"""Takes a sheet in as the roster, and gives 0 to those who handed in nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, listing, message
from olsgrade.results.decisions.base import now
from olsgrade.results.decisions.on_roster import FOLDER, PARTICIPANT, Absence, Excuse, RosterRow, RosterSheet
from olsgrade.results.lms import registry
from olsgrade.results.lms.sheet import GradeSheet, Sheet, SheetRow
from olsgrade.results.people import names, roster
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.lateness import DAY
from olsgrade.results.people.roster import Enrolment
from olsgrade.results.people.student import Student
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import summary
from olsgrade.teaching.steps import stored_sheets
from olsgrade.teaching.steps.session import ResultsSession


@dataclass(frozen=True)
class GivenSheet:
    """A sheet, and what the instructor says of it."""

    path: Path
    column: str | None = None
    is_trusted: bool = False
    replaces: bool = False


@dataclass(frozen=True)
class AbsenceOptions:
    """What the instructor typed."""

    zero_absent: bool = False
    zero: Sequence[str] = ()
    no_zero: Sequence[str] = ()
    excuse: Sequence[str] = ()
    no_excuse: Sequence[str] = ()
    add: Sequence[str] = ()


def show(desk: ResultsSession) -> list[Message]:
    with desk.reading() as folder:
        members = list(map(_described, folder.roll.seating.seats)) or [Message("roster.none")]
        return [*members, *_excused(folder.roll), *summary.about_the_roster(folder.roll)]


def change(
    desk: ResultsSession, given: GivenSheet | None, typed: AbsenceOptions, assignment: str | None = None
) -> list[Message]:
    with desk.changing(desk.starting(assignment)) as folder:
        said = take_file(folder, given) if given else []
        try:
            absences, waiting = _all_absences(folder.roll) if typed.zero_absent else ([], [])
            absences += [_absence(folder.roll, each, is_zero=True) for each in typed.zero]
            absences += [_absence(folder.roll, each, is_zero=False) for each in typed.no_zero]
            excuses = [_excuse(folder.roll, each, is_excused=True) for each in typed.excuse]
            excuses += [_excuse(folder.roll, each, is_excused=False) for each in typed.no_excuse]
            added = [_listing(folder.roll, each) for each in typed.add]
        except UserError:
            desk.publish()  # the sheet is in
            raise
        folder.decide([*absences, *excuses, *added])
        return [*said, *waiting, *_excused(folder.roll), *desk.close()]


def read(folder: ResultsFolder, path: Path) -> Sheet:
    if path.resolve().parent == folder.path / "export":
        raise UserError(f"{path} is our own export. Name the sheet that you downloaded from the LMS.")
    return registry.read_sheet(path, sources(folder.roll))


def sources(roll: ClassList) -> set[str]:
    return {version.origin.lms for student in roll.students for version in student.versions} - {""}


def take(
    folder: ResultsFolder, sheet: Sheet, rows: list[SheetRow], given: GivenSheet, must_overlap: bool = False
) -> list[Message]:
    """Nothing is kept of a sheet that is refused."""
    before, members = folder.roll, list({row.member.id: row.member for row in rows}.values())
    roster = RosterSheet(
        lms=sheet.lms, members=members, replaces=given.replaces, is_trusted=given.is_trusted, via=sheet.path.name
    )
    last = before.rosters[-1] if before.rosters else None
    is_news = not (last and (last.lms, last.members) == (roster.lms, members) and last.is_trusted >= roster.is_trusted)
    after = ClassList(folder.register.submissions, [*folder.decisions, roster]) if is_news or given.replaces else before
    listed = {after.seating.seat_of(member) for member in members} if sheet.lms else set(after.seating.seats)
    if sheet.lms and not given.is_trusted:
        _check_names(sheet, after, listed)
    if must_overlap or _has_this_assignments_ids(after, members):
        _check_overlap(sheet, after, listed)
    if after is not before:
        folder.decide([roster])
    return [
        *sheet.warnings(),
        *listing("roster.other-name", _renamed(after), most=LISTED),
        *listing("roster.other-team", _moved(before, after)),
        *listing(
            "roster.not-in-sheet",
            (each.member.label for each in after.seating.seats if each not in listed),
            most=LISTED,
        ),
    ]


def take_file(folder: ResultsFolder, given: GivenSheet) -> list[Message]:
    """The assignment's column, if there is one, says who is excused."""
    sheet, name = read(folder, given.path), folder.register.assignment
    grades = None
    if isinstance(sheet, GradeSheet) and (given.column or len(sheet.matching(name, None)) == 1):
        grades = sheet.named(name, given.column)
    rows = sheet.rows(grades)
    said, seating = take(folder, sheet, rows, given), folder.roll.seating
    if isinstance(sheet, GradeSheet):
        kept = stored_sheets.store(folder, given.path, given.column, None)
        said += stored_sheets.compare(folder, kept, sheet, grades, rows) if grades else []
    return [*said, message("roster.size", members=len(seating.seats), teams=len(seating.teams.holders))]


def _described(seat: Enrolment) -> Message:
    member = seat.member
    other_ids = [each for each in member.ids.values() if each != member.id]
    teams = [message("roster.in-team", team=team) for team in (*member.other_teams, member.team) if team]
    work = message("roster.work", works=seat.candidates) if seat.candidates else Message("roster.no-work")
    return message("list.because", who=[member.label, *other_ids, *teams], reason=seat.exemption or work)


def _listing(roll: ClassList, text: str) -> RosterSheet:
    """A list with one member: the author of work that matches nobody."""
    student = roll.student(text)
    if student.id not in roll.seating.strays:
        raise UserError(f"The work of {student.id} is not among those that match nobody on the roster.")
    return RosterSheet(
        lms="", members=[RosterRow(id=student.id, name=student.name, ids=dict(student.work.ids))], via="roster"
    )


def _absence(roll: ClassList, text: str, is_zero: bool) -> Absence:
    seat = roll.seat(text)
    if is_zero and not seat.may_be_absent:
        raise UserError(
            f"{seat.member.label} is excused or has handed something in, and so cannot be given 0 as absent."
        )
    return Absence(
        member=seat.member.id, is_zero=is_zero, despite=seat.member.obstacle or "" if is_zero else "", via="roster"
    )


def _excuse(roll: ClassList, text: str, is_excused: bool) -> Excuse:
    """Without a roster, there is no telling a mistyped id from that of a student who has handed in nothing."""
    holder = roll.find(text)
    if roll.seating.seats and not (isinstance(holder, Student) and not holder.members):
        return Excuse(student=roll.seat(text).member.id, is_excused=is_excused, via="roster")
    return Excuse(student=holder.id if isinstance(holder, Student) else text, is_excused=is_excused, via="roster")


def _excused(roll: ClassList) -> list[Message]:
    members = (seat.member.label for seat in roll.seating.seats if seat.is_excused)
    return listing("roster.excused", [*members, *(who for who, is_excused in roll.excused.items() if is_excused)])


def _all_absences(roll: ClassList) -> tuple[list[Absence], list[Message]]:
    """A 0 for everyone who is absent beyond doubt, and who is passed over."""
    if not roll.seating.seats or not roll.students:
        raise UserError("Take in the roster and grade the class before you give 0 to those who handed in nothing.")
    if roll.seating.strays:
        raise UserError(
            f"The work of {', '.join(roll.seating.strays[:LISTED])} matches nobody on the roster, and may be an "
            "absent student's. Rename or remove that work, or give 0 to one student at a time (--zero)."
        )
    absent = [seat for seat in roll.seating.seats if seat.is_absent and not seat.is_zero]
    waiting = [seat for seat in absent if _has_time_left(roll, seat)]
    decisions = [Absence(member=seat.member.id, is_zero=True, via="roster") for seat in absent if seat not in waiting]
    return decisions, listing("roster.time-left", (seat.member.label for seat in waiting))


def _has_time_left(roll: ClassList, seat: Enrolment) -> bool:
    """A team has its members' longest extension. The LMS's dates have no zone, so they get a day to spare."""
    due, teams = roll.deadline.due, roll.seating.teams_named(seat.member.team or "")
    days = max([seat.extension, *(each.extension for team in teams for each in team.seats)])
    if days and (due is None or due + days * DAY > now()):
        return True
    return seat.member.due is not None and seat.member.due + DAY > now().replace(tzinfo=None)


def _has_this_assignments_ids(roll: ClassList, members: list[RosterRow]) -> bool:
    """Then the sheet of another assignment would match nobody."""
    return PARTICIPANT in members[0].ids and any(PARTICIPANT in student.work.ids for student in roll.students)


def _check_overlap(sheet: Sheet, roll: ClassList, listed: set[Enrolment]) -> None:
    if not any(seat.candidates for seat in listed):
        goes_by_name = any(FOLDER in student.work.ids for student in roll.students)
        lacks_names = goes_by_name and not any(seat.member.name for seat in listed)
        advice = "Export it with first and last names." if lacks_names else "Is it the sheet of another assignment?"
        raise UserError(f"No student in {sheet.path} has a submission here. {advice}")


def _check_names(sheet: Sheet, roll: ClassList, listed: set[Enrolment]) -> None:
    seating = roll.seating
    works = [work for work in (each.work for each in roll.students) if work.name and not seating.teams_named(work.name)]
    by_id = ((work, seat) for work in works for seat in seating.people.with_ids(work.ids))
    pairs = [(work, seat.member) for work, seat in by_id if seat in listed and seat.member.name]
    if pairs and not any(roster.has_name(member, work.name) for work, member in pairs):
        work, member = pairs[0]
        raise UserError(
            f"The ids in {sheet.path} match, but the names all differ: {work.id} is {member.name!r} there and "
            f"{work.name!r} here. Is it the sheet of another class? If these are teams, first give the roster "
            "a list of their members. If the ids are right, say so (--trust-ids)."
        )


def _renamed(roll: ClassList) -> Iterator[Message]:
    for seat in roll.seating.seats:
        for work in (roll.everyone[each].work for each in seat.own):
            if work.name and seat.member.name and not roster.has_name(seat.member, work.name):
                yield message("roster.names", student=work.id, here=work.name, there=seat.member.name)


def _moved(before: ClassList, after: ClassList) -> Iterator[Message]:
    teams = {seat.member.id: seat.member.team for seat in before.seating.seats}
    for member in (seat.member for seat in after.seating.seats):
        old, new = teams.get(member.id), member.team
        if old and new and names.squeezed(old) != names.squeezed(new):
            yield message("roster.teams", who=member.label, old=old, new=new)
