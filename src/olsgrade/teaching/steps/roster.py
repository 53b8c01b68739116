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
from olsgrade.results.people import names
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.lateness import DAY
from olsgrade.results.people.roster import Enrolment, has_name
from olsgrade.results.people.student import Student
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import summary
from olsgrade.teaching.steps import own_output, stored_sheets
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


def show(session: ResultsSession) -> list[Message]:
    with session.reading() as folder:
        roster_rows = list(map(_described, folder.class_list.roster.enrolments)) or [Message("roster.none")]
        return [*roster_rows, *_excused(folder.class_list), *summary.about_the_roster(folder)]


def change(
    session: ResultsSession, given: GivenSheet | None, typed: AbsenceOptions, assignment: str | None = None
) -> list[Message]:
    with session.changing(session.starting(assignment)) as folder:
        said = take_file(folder, given) if given else []
        try:
            absences, waiting = _all_absences(folder.class_list) if typed.zero_absent else ([], [])
            absences += [_absence(folder.class_list, each, is_zero=True) for each in typed.zero]
            absences += [_absence(folder.class_list, each, is_zero=False) for each in typed.no_zero]
            excuses = [_excuse(folder.class_list, each, is_excused=True) for each in typed.excuse]
            excuses += [_excuse(folder.class_list, each, is_excused=False) for each in typed.no_excuse]
            added = [_listing(folder.class_list, each) for each in typed.add]
        except UserError:
            session.publish()  # the sheet is in
            raise
        folder.decide([*absences, *excuses, *added])
        return [*said, *waiting, *_excused(folder.class_list), *session.close()]


def read(folder: ResultsFolder, path: Path) -> Sheet:
    """Read a sheet that the instructor gives."""
    own_output.refuse_sheet(path, folder.log, folder.path / "export")
    return registry.read_sheet(path, sources(folder.class_list))


def sources(class_list: ClassList) -> set[str]:
    return {version.origin.lms for student in class_list.students for version in student.versions} - {""}


def take(
    folder: ResultsFolder, sheet: Sheet, rows: list[SheetRow], given: GivenSheet, must_overlap: bool = False
) -> list[Message]:
    """Nothing is kept of a sheet that is refused."""
    before, roster_rows = folder.class_list, list({row.roster_row.id: row.roster_row for row in rows}.values())
    new_sheet = RosterSheet(
        lms=sheet.lms,
        roster_rows=roster_rows,
        replaces=given.replaces,
        is_trusted=given.is_trusted,
        via=sheet.path.name,
    )
    last = before.sheets[-1] if before.sheets else None
    is_news = not (
        last
        and (last.lms, last.roster_rows) == (new_sheet.lms, roster_rows)
        and last.is_trusted >= new_sheet.is_trusted
    )
    after = (
        ClassList(list(folder.submissions.values()), [*folder.decisions, new_sheet])
        if is_news or given.replaces
        else before
    )
    listed = (
        {after.roster.enrolment_of(roster_row) for roster_row in roster_rows}
        if sheet.lms
        else set(after.roster.enrolments)
    )
    if sheet.lms and not given.is_trusted:
        _check_names(sheet, after, listed)
    if must_overlap or _has_this_assignments_ids(after, roster_rows):
        _check_overlap(sheet, after, listed)
    if after is not before:
        folder.decide([new_sheet])
    return [
        *sheet.warnings(),
        *listing("roster.other-name", _renamed(after), most=LISTED),
        *listing("roster.other-team", _moved(before, after)),
        *listing(
            "roster.not-in-sheet",
            (each.roster_row.label for each in after.roster.enrolments if each not in listed),
            most=LISTED,
        ),
    ]


def take_file(folder: ResultsFolder, given: GivenSheet) -> list[Message]:
    """The assignment's column, if there is one, says who is excused."""
    sheet, name = read(folder, given.path), folder.title
    grades = None
    if isinstance(sheet, GradeSheet) and (given.column or len(sheet.matching(name, None)) == 1):
        grades = sheet.named(name, given.column)
    rows = sheet.rows(grades)
    said, roster = take(folder, sheet, rows, given), folder.class_list.roster
    if isinstance(sheet, GradeSheet):
        kept = stored_sheets.store(folder, given.path, given.column, None)
        if grades:
            cells = sheet.grade_cells(grades, rows, sheet.usual_mark())
            said += stored_sheets.fates(folder.exported, kept, grades.title, rows, cells)
    return [*said, message("roster.size", members=len(roster.enrolments), teams=len(roster.teams.items))]


def _described(enrolment: Enrolment) -> Message:
    roster_row = enrolment.roster_row
    other_ids = [each for each in roster_row.ids.values() if each != roster_row.id]
    teams = [message("roster.in-team", team=team) for team in (*roster_row.other_teams, roster_row.team) if team]
    work = message("roster.work", works=enrolment.candidates) if enrolment.candidates else Message("roster.no-work")
    return message("list.because", who=[roster_row.label, *other_ids, *teams], reason=enrolment.exemption or work)


def _listing(class_list: ClassList, text: str) -> RosterSheet:
    """A list with one member: the author of work that matches nobody."""
    student = class_list.student(text)
    if student.id not in class_list.roster.strays:
        raise UserError(f"The work of {student.id} is not among those that match nobody on the roster.")
    return RosterSheet(
        lms="",
        roster_rows=[RosterRow(id=student.id, name=student.name_in_files, ids=dict(student.origin.ids))],
        via="roster",
    )


def _absence(class_list: ClassList, text: str, is_zero: bool) -> Absence:
    enrolment = class_list.enrolment(text)
    if is_zero and not enrolment.may_be_absent:
        raise UserError(
            f"{enrolment.roster_row.label} is excused or has handed something in, and so cannot be given 0 as absent."
        )
    return Absence(
        student=enrolment.roster_row.id,
        is_zero=is_zero,
        despite=enrolment.roster_row.obstacle or "" if is_zero else "",
        via="roster",
    )


def _excuse(class_list: ClassList, text: str, is_excused: bool) -> Excuse:
    """Without a roster, there is no telling a mistyped id from that of a student who has handed in nothing."""
    holder = class_list.find(text)
    student = holder.id if isinstance(holder, Student) else text
    if class_list.roster.enrolments and not (isinstance(holder, Student) and not holder.roster_rows):
        student = class_list.enrolment(text).roster_row.id
    return Excuse(student=student, is_excused=is_excused, via="roster")


def _excused(class_list: ClassList) -> list[Message]:
    roster_rows = (enrolment.roster_row.label for enrolment in class_list.roster.enrolments if enrolment.is_excused)
    return listing(
        "roster.excused", [*roster_rows, *(who for who, is_excused in class_list.excused.items() if is_excused)]
    )


def _all_absences(class_list: ClassList) -> tuple[list[Absence], list[Message]]:
    """A 0 for everyone who is absent beyond doubt, and who is passed over."""
    if not class_list.roster.enrolments or not class_list.students:
        raise UserError("Take in the roster and grade the class before you give 0 to those who handed in nothing.")
    if class_list.roster.strays:
        raise UserError(
            f"The work of {', '.join(class_list.roster.strays[:LISTED])} matches nobody on the roster, and may be an "
            "absent student's. Rename or remove that work, or give 0 to one student at a time (--zero)."
        )
    absent = [enrolment for enrolment in class_list.roster.enrolments if enrolment.is_absent and not enrolment.is_zero]
    waiting = [enrolment for enrolment in absent if _has_time_left(class_list, enrolment)]
    decisions = [
        Absence(student=enrolment.roster_row.id, is_zero=True, via="roster")
        for enrolment in absent
        if enrolment not in waiting
    ]
    return decisions, listing("roster.time-left", (enrolment.roster_row.label for enrolment in waiting))


def _has_time_left(class_list: ClassList, enrolment: Enrolment) -> bool:
    """A team has its members' longest extension. The LMS's dates have no zone, so they get a day to spare."""
    due, teams = class_list.deadline.due, class_list.roster.teams_named(enrolment.roster_row.team or "")
    days = max([enrolment.extension, *(each.extension for team in teams for each in team.enrolments)])
    if days and (due is None or due + days * DAY > now()):
        return True
    return enrolment.roster_row.due is not None and enrolment.roster_row.due + DAY > now().replace(tzinfo=None)


def _has_this_assignments_ids(class_list: ClassList, roster_rows: list[RosterRow]) -> bool:
    """Then the sheet of another assignment would match nobody."""
    return PARTICIPANT in roster_rows[0].ids and any(
        PARTICIPANT in student.origin.ids for student in class_list.students
    )


def _check_overlap(sheet: Sheet, class_list: ClassList, listed: set[Enrolment]) -> None:
    if not any(enrolment.candidates for enrolment in listed):
        goes_by_name = any(FOLDER in student.origin.ids for student in class_list.students)
        lacks_names = goes_by_name and not any(enrolment.roster_row.name for enrolment in listed)
        advice = "Export it with first and last names." if lacks_names else "Is it the sheet of another assignment?"
        raise UserError(f"No student in {sheet.path} has a submission here. {advice}")


def _check_names(sheet: Sheet, class_list: ClassList, listed: set[Enrolment]) -> None:
    roster = class_list.roster
    works = [
        work
        for work in (each.origin for each in class_list.students)
        if work.name and not roster.teams_named(work.name)
    ]
    by_id = ((work, enrolment) for work in works for enrolment in roster.people.with_ids(work.ids))
    pairs = [
        (work, enrolment.roster_row) for work, enrolment in by_id if enrolment in listed and enrolment.roster_row.name
    ]
    if pairs and not any(has_name(roster_row, work.name) for work, roster_row in pairs):
        work, roster_row = pairs[0]
        raise UserError(
            f"The ids in {sheet.path} match, but the names all differ: {work.student} is {roster_row.name!r} there and "
            f"{work.name!r} here. Is it the sheet of another class? If these are teams, first give the roster "
            "a list of their members. If the ids are right, say so (--trust-ids)."
        )


def _renamed(class_list: ClassList) -> Iterator[Message]:
    for enrolment in class_list.roster.enrolments:
        for work in (class_list.everyone[each].origin for each in enrolment.own):
            if work.name and enrolment.roster_row.name and not has_name(enrolment.roster_row, work.name):
                yield message("roster.names", student=work.student, here=work.name, there=enrolment.roster_row.name)


def _moved(before: ClassList, after: ClassList) -> Iterator[Message]:
    teams = {enrolment.roster_row.id: enrolment.roster_row.team for enrolment in before.roster.enrolments}
    for roster_row in (enrolment.roster_row for enrolment in after.roster.enrolments):
        old, new = teams.get(roster_row.id), roster_row.team
        if old and new and names.squeezed(old) != names.squeezed(new):
            yield message("roster.teams", who=roster_row.label, old=old, new=new)
