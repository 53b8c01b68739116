"""Takes a sheet in as the roster, and gives 0 to those who handed in nothing."""

from collections.abc import Iterator
from pathlib import Path

from olsgrade.decisions.base import now
from olsgrade.decisions.on_roster import Absence, Member, Roster
from olsgrade.errors import UserError
from olsgrade.lms import known
from olsgrade.lms.sheet import GradeSheet, Row, Sheet
from olsgrade.people import seats
from olsgrade.people.lateness import DAY
from olsgrade.people.roll import Roll
from olsgrade.people.seats import Seat
from olsgrade.report.summary import LISTED, listing
from olsgrade.results.folder import Folder


def read(folder: Folder, path: Path) -> Sheet:
    if path.resolve().parent == folder.path / "export":
        raise UserError(f"{path} is our own export. Name the sheet that you downloaded from the LMS.")
    return known.read(path, sources(folder.roll))


def sources(roll: Roll) -> set[str]:
    return {version.origin.lms for student in roll.students for version in student.versions} & known.LMS_NAMES


def take_file(folder: Folder, path: Path, column: str | None, replaces: bool, trust_ids: bool) -> list[str]:
    """The assignment's column, if there is one, says who is excused."""
    sheet, name = read(folder, path), folder.register.assignment
    item = None
    if isinstance(sheet, GradeSheet) and (column or len(sheet.matching(name, None)) == 1):
        item = sheet.named(name, column)
    return take(folder, sheet, sheet.rows(item), trust_ids=trust_ids, replaces=replaces)


def take(
    folder: Folder,
    sheet: Sheet,
    rows: list[Row],
    *,
    trust_ids: bool,
    replaces: bool = False,
    must_overlap: bool = False,
) -> list[str]:
    """Nothing is kept of a sheet that is refused. Returns what to tell the instructor."""
    members = list({row.member.id: row.member for row in rows}.values())
    roster = Roster(lms=sheet.lms, members=members, replaces=replaces, via=sheet.path.name)
    trial = Roll(folder.register.submissions, [*folder.decisions, roster])
    if sheet.lms and not trust_ids:
        _check_names(sheet, trial, members)
    if must_overlap or (sheet.lms == "Moodle" and "Moodle" in sources(trial)):  # its ids are the assignment's own
        _check_overlap(sheet, trial, members)
    last = folder.roll.rosters[-1:]
    if replaces or not last or (last[0].lms, last[0].members) != (roster.lms, members):
        folder.decide([roster])
    here = {member.id for member in members}
    others = (seat.label for seat in trial.seating.seats if sheet.lms and seat.member.id not in here)
    return [
        *sheet.warnings(),
        *listing("Matched by id, but under another name", _renamed(trial), LISTED),
        *listing("On the roster, but not in this sheet; `olsgrade roster --replace` drops them", others, LISTED),
    ]


def lines(roll: Roll) -> Iterator[str]:
    if not roll.seating.seats:
        yield "There is no roster yet. Give `olsgrade roster` the LMS's grade sheet."
    for seat in roll.seating.seats:
        member = seat.member
        lasting = [each for each in member.lasting.values() if each != member.id]
        team = [f"in {member.team}"] if member.team else []
        state = member.exemption or (f"work {', '.join(seat.candidates)}" if seat.candidates else "no work")
        yield f"{', '.join([seat.label, *lasting, *team])}: {state}"


def absence(roll: Roll, text: str, is_zero: bool) -> Absence:
    seat = roll.seating.find(text)
    if seat is None:
        raise UserError(f"There is no student {text!r} on the roster. Use an id that `olsgrade roster` lists.")
    if is_zero and not seat.is_absent:
        raise UserError(f"{seat.label} is excused or has handed something in, and so cannot be given 0 as absent.")
    return Absence(member=seat.member.id, is_zero=is_zero, via="roster")


def all_absences(roll: Roll) -> tuple[list[Absence], list[str]]:
    """A 0 for everyone who is absent beyond doubt, and what to tell the instructor."""
    if not roll.seating.seats or not roll.students:
        raise UserError("Take in the roster and grade the class before you give 0 to those who handed in nothing.")
    if roll.seating.strays:
        raise UserError(
            f"The work of {', '.join(roll.seating.strays[:LISTED])} matches nobody on the roster, and may be an "
            "absent student's. Rename or remove it with `olsgrade student`, or name each student with --zero."
        )
    absent = [seat for seat in roll.seating.seats if seat.is_absent and not seat.is_zero]
    waiting = [seat for seat in absent if _has_time_left(roll, seat)]
    decisions = [Absence(member=seat.member.id, is_zero=True, via="roster") for seat in absent if seat not in waiting]
    return decisions, listing("Not given 0, since their extension is still running", (seat.label for seat in waiting))


def _has_time_left(roll: Roll, seat: Seat) -> bool:
    """A team has its members' longest extension. The LMS's dates have no zone, so they get a day to spare."""
    due, team = roll.deadline.due, roll.seating.team(seat.member.team or "")
    days = max(each.extension for each in [seat, *team])
    if days and (due is None or due + days * DAY > now()):
        return True
    return seat.member.due is not None and seat.member.due + DAY > now().replace(tzinfo=None)


def _check_overlap(sheet: Sheet, roll: Roll, members: list[Member]) -> None:
    if not any(roll.seating.by_id[member.id].candidates for member in members):
        lacks_names = sheet.lms == "Brightspace" and not any(member.name for member in members)
        advice = "Export it with first and last names." if lacks_names else "Is it the sheet of another assignment?"
        raise UserError(f"No student in {sheet.path} has a submission here. {advice}")


def _check_names(sheet: Sheet, roll: Roll, members: list[Member]) -> None:
    by_id = {member.id: member for member in members if member.name}
    works = [student.work for student in roll.students if student.work.name and student.work.lms != "Brightspace"]
    pairs = [(work, by_id[work.id]) for work in works if work.id in by_id and not roll.seating.team(work.name)]
    if pairs and not any(seats.has_name(member, work.name) for work, member in pairs):
        work, member = pairs[0]
        raise UserError(
            f"The ids in {sheet.path} match, but the names all differ: {work.id} is {member.name!r} there and "
            f"{work.name!r} here. Is it the sheet of another class? If these are teams, first give `olsgrade roster` "
            "a list of their members. If the ids are right, pass --trust-ids."
        )


def _renamed(roll: Roll) -> Iterator[str]:
    for seat in roll.seating.seats:
        for work in (roll.everyone[each].work for each in seat.own):
            if work.name and seat.member.name and not seats.has_name(seat.member, work.name):
                yield f"{work.id}: {work.name!r} here, {seat.member.name!r} on the roster"
