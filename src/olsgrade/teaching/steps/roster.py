"""Adds sheets to the roster, excuses students, and gives 0 to those who handed in nothing.

The rules are in `docs/people.md`, under "The roster and teams". The roster is the class as the LMS's sheets list it.
An enrolment is one row of the roster, with the work that it was matched to. A `Student` is whoever handed work in, and
a student's `origin` has the ids and the name that came with the files. A stray is work that matches nobody on the
roster. A parameter `who` is an id or a name, as the instructor typed it. `folder.decide` adds decisions, such as an
excuse or a sheet, to the log from which the folder's `class_list` is worked out.
"""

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
    """A sheet's file, and what the instructor says about it."""

    path: Path
    column: str | None = None  # the title of this assignment's column
    is_trusted: bool = False  # the instructor vouches that its ids fit the work (--trust-ids)
    replaces: bool = False  # it replaces the roster, and does not add to it


@dataclass(frozen=True)
class AbsenceOptions:
    """What the instructor typed. Each sequence holds students' ids or names."""

    zero_absent: bool = False  # give 0 to all who handed in nothing
    zero: Sequence[str] = ()
    no_zero: Sequence[str] = ()  # take their 0 back
    excuse: Sequence[str] = ()
    no_excuse: Sequence[str] = ()  # take their excuse back
    add: Sequence[str] = ()  # put the authors of these strays on the roster


def show(session: ResultsSession) -> list[Message]:
    """Return a line for each student on the roster, and then who is excused, absent or in doubt."""
    with session.reading() as folder:
        lines = [_describe(enrolment) for enrolment in folder.class_list.roster.enrolments] or [Message("roster.none")]
        return [*lines, *_list_excused(folder.class_list), *summary.about_the_roster(folder)]


def change(
    session: ResultsSession, given: GivenSheet | None, typed: AbsenceOptions, assignment: str | None = None
) -> list[Message]:
    """Add any given sheet to the roster, and then enter the zeros, excuses and additions that the instructor typed.

    If one of the typed changes is refused, none of them is entered, but the sheet stays. `assignment` is needed only if
    the results folder does not exist yet, and names the assignment to make it for.
    """
    with session.changing(session.assignment_to_start(assignment)) as folder:
        about_sheet = take_in_sheet(folder, given) if given else []
        class_list = folder.class_list
        try:
            absences, with_time_left = _zeros_for_all_absent(class_list) if typed.zero_absent else ([], [])
            absences += [_absence(class_list, who, is_zero=True) for who in typed.zero]
            absences += [_absence(class_list, who, is_zero=False) for who in typed.no_zero]
            excuses = [_excuse(class_list, who, is_excused=True) for who in typed.excuse]
            excuses += [_excuse(class_list, who, is_excused=False) for who in typed.no_excuse]
            additions = [_sheet_for_stray(class_list, who) for who in typed.add]
        except UserError:
            session.publish()  # the sheet stays taken in, so the reports must show it
            raise
        folder.decide([*absences, *excuses, *additions])
        about_time_left = listing("roster.time-left", with_time_left)
        return [*about_sheet, *about_time_left, *_list_excused(folder.class_list), *session.finish_step()]


def read_sheet(folder: ResultsFolder, path: Path) -> Sheet:
    """Read a grade sheet or a list of students. Raise an error if the file is one that we wrote ourselves."""
    own_output.refuse_sheet(path, folder.log, folder.path / "export")
    return registry.read_sheet(path, lms_names(folder.class_list))


def lms_names(class_list: ClassList) -> set[str]:
    """Return the names of the LMSs from which the class's work was downloaded."""
    return {version.origin.lms for student in class_list.students for version in student.versions} - {""}


def take_in_sheet(folder: ResultsFolder, given: GivenSheet) -> list[Message]:
    """Read a sheet, add it to the roster, and return what to tell the instructor.

    An LMS's grade sheet is also stored for the export. It need not have a column for this assignment. If it has one,
    that column says who is excused, and shows whether the grades that we sent before have arrived in the LMS.
    """
    sheet = read_sheet(folder, given.path)
    column = None
    if isinstance(sheet, GradeSheet):
        columns_with_our_title = sheet.matching(folder.standard_name, column=None)  # found by the assignment's name
        is_column_known = given.column or len(columns_with_our_title) == 1
        if is_column_known:  # otherwise `named` could raise an error that asks the instructor for the column
            column = sheet.named(folder.standard_name, given.column)
    rows = sheet.rows(column)
    remarks = add_rows(folder, sheet, rows, given.is_trusted, replaces=given.replaces)
    if isinstance(sheet, GradeSheet):
        stored = stored_sheets.store(folder, given.path, given.column, maximum=None)
        if column:
            cells = sheet.grade_cells(column, rows, sheet.usual_decimal_mark())
            remarks += stored_sheets.report_fates(folder.export_history, stored, column.title, rows, cells)
    roster = folder.class_list.roster
    all_teams = roster.teams.holders
    return [*remarks, message("roster.size", members=len(roster.enrolments), teams=len(all_teams))]


def add_rows(
    folder: ResultsFolder,
    sheet: Sheet,
    rows: list[SheetRow],
    is_trusted: bool,
    replaces: bool = False,
    must_overlap: bool = False,
) -> list[Message]:
    """Add the rows of a sheet to the roster, and return warnings about differing names, teams and missing students.

    Two checks raise an error, before anything is stored, if the sheet seems to be for another class or assignment:

    - The sheet's ids match submitted work, but the names all differ. `is_trusted` turns this check off.
    - Nobody in the sheet has submitted work. This check runs if `must_overlap` is set. It also runs if both the sheet
      and the work carry participant numbers, which the LMS makes up anew for each assignment.

    With `replaces`, the sheet takes the place of the roster instead of adding to it.
    """
    roster_rows = list({row.roster_row.id: row.roster_row for row in rows}.values())  # a repeated row only once
    new_sheet = RosterSheet(
        lms=sheet.lms, roster_rows=roster_rows, replaces=replaces, is_trusted=is_trusted, via=sheet.path.name
    )
    before = folder.class_list
    is_repeat = not replaces and _repeats_last_sheet(before, new_sheet)  # a repeat is checked, but not stored
    after = before if is_repeat else ClassList(list(folder.submissions.values()), [*folder.decisions, new_sheet])

    if sheet.lms:  # it is an LMS's grade sheet
        in_the_sheet = {after.roster.enrolment_of(roster_row) for roster_row in roster_rows}
        if not is_trusted:
            _check_names(sheet, after, in_the_sheet)
    else:  # the instructor's own list need not name everyone, so nobody counts as missing from it
        in_the_sheet = set(after.roster.enrolments)
    if must_overlap or _both_have_participant_numbers(after, roster_rows):
        _check_overlap(sheet, after, in_the_sheet)
    if not is_repeat:
        folder.decide([new_sheet])

    missing = (enrolment.roster_row.label for enrolment in after.roster.enrolments if enrolment not in in_the_sheet)
    return [
        *sheet.warnings(),
        *listing("roster.other-name", _differing_names(after), most=LISTED),
        *listing("roster.other-team", _changes_of_team(before, after)),
        *listing("roster.not-in-sheet", missing, most=LISTED),
    ]


def _repeats_last_sheet(class_list: ClassList, new: RosterSheet) -> bool:
    """Tell whether a sheet has the same LMS and rows as the last one, and has not newly been given --trust-ids."""
    if not class_list.sheets:
        return False
    last = class_list.sheets[-1]
    is_newly_trusted = new.is_trusted and not last.is_trusted
    return last.lms == new.lms and last.roster_rows == new.roster_rows and not is_newly_trusted


def _both_have_participant_numbers(class_list: ClassList, roster_rows: list[RosterRow]) -> bool:
    """Tell whether both the sheet's rows and the work have participant numbers.

    Those are ids that the LMS makes up anew for each assignment, so the sheet of another assignment would match nobody.
    The sheet's first row stands for all of its rows.
    """
    work_has_numbers = any(PARTICIPANT in student.origin.ids for student in class_list.students)
    return PARTICIPANT in roster_rows[0].ids and work_has_numbers


def _check_overlap(sheet: Sheet, class_list: ClassList, in_the_sheet: set[Enrolment]) -> None:
    """Raise an error if nobody in the sheet has any work here."""
    someone_has_work = any(enrolment.likely_work_ids for enrolment in in_the_sheet)
    if someone_has_work:
        return
    # Choose the advice. Work from Brightspace carries a `FOLDER` id, which Brightspace's sheets lack. Such work may
    # have to be matched by name, so the cause may be that the sheet has no names.
    is_matched_by_name = any(FOLDER in student.origin.ids for student in class_list.students)
    has_names = any(enrolment.roster_row.name for enrolment in in_the_sheet)
    if is_matched_by_name and not has_names:
        advice = "Export it with first and last names."
    else:
        advice = "Is it the sheet of another assignment?"
    raise UserError(f"No student in {sheet.path} has a submission here. {advice}")


def _check_names(sheet: Sheet, class_list: ClassList, in_the_sheet: set[Enrolment]) -> None:
    """Raise an error if the sheet's ids match work, but the name differs in every such match.

    The sheet may then be that of another class. Work without a name, or with a team's name, is not compared.
    """
    roster = class_list.roster
    matches = []
    for student in class_list.students:
        origin = student.origin
        if not origin.name or roster.teams_named(origin.name):
            continue
        for enrolment in roster.people.with_ids(origin.ids):
            if enrolment in in_the_sheet and enrolment.roster_row.name:
                matches.append((origin, enrolment.roster_row))
    if matches and not any(has_name(roster_row, origin.name) for origin, roster_row in matches):
        origin, roster_row = matches[0]  # as an example
        raise UserError(
            f"The ids in {sheet.path} match, but the names all differ: {origin.student} is {roster_row.name!r} there "
            f"and {origin.name!r} here. Is it the sheet of another class? If these are teams, first give the roster "
            "a list of their members. If the ids are right, say so (--trust-ids)."
        )


def _differing_names(class_list: ClassList) -> Iterator[Message]:
    """Yield a line for each student whose work carries another name than their row of the roster."""
    for enrolment in class_list.roster.enrolments:
        roster_row = enrolment.roster_row
        for student_id in enrolment.own_work_ids:  # one person may hand in under several ids
            origin = class_list.students_by_id[student_id].origin
            if origin.name and roster_row.name and not has_name(roster_row, origin.name):
                yield message("roster.names", student=origin.student, here=origin.name, there=roster_row.name)


def _changes_of_team(before: ClassList, after: ClassList) -> Iterator[Message]:
    """Yield a line for each student who was in one team before, and is in another after."""
    old_teams = {enrolment.roster_row.id: enrolment.roster_row.team for enrolment in before.roster.enrolments}
    for enrolment in after.roster.enrolments:
        old_team = old_teams.get(enrolment.roster_row.id)
        new_team = enrolment.roster_row.team
        # `squeezed` makes the comparison ignore case, spaces and punctuation.
        if old_team and new_team and names.squeezed(old_team) != names.squeezed(new_team):
            yield message("roster.teams", who=enrolment.roster_row.label, old=old_team, new=new_team)


def _describe(enrolment: Enrolment) -> Message:
    """Return a line with a student's ids and teams, and with their work or the reason why they get no mark."""
    roster_row = enrolment.roster_row
    other_ids = [value for value in roster_row.ids.values() if value != roster_row.id]  # the label has the main id
    team_names = (*roster_row.other_teams, roster_row.team)  # `other_teams` are from earlier sheets
    teams = [message("roster.in-team", team=team) for team in team_names if team]
    work_ids = enrolment.likely_work_ids  # the ids on the work that is most likely theirs
    work = message("roster.work", works=work_ids) if work_ids else Message("roster.no-work")
    reason = enrolment.exemption or work  # an exemption says why they are to have no mark, such as an excuse
    return message("list.because", who=[roster_row.label, *other_ids, *teams], reason=reason)


def _list_excused(class_list: ClassList) -> list[Message]:
    """List the students whom the instructor has excused."""
    on_roster = [enrolment.roster_row.label for enrolment in class_list.roster.enrolments if enrolment.is_excused]
    off_roster = [student_id for student_id, is_excused in class_list.excused_off_roster.items() if is_excused]
    return listing("roster.excused", on_roster + off_roster)


def _sheet_for_stray(class_list: ClassList, who: str) -> RosterSheet:
    """Return a one-row sheet that adds the student `who` to the roster, with the ids and the name on their files.

    Raise an error unless the student's work is a stray, which is work that matches nobody on the roster.
    """
    student = class_list.student(who)
    if student.id not in class_list.roster.unmatched_work_ids:
        raise UserError(f"The work of {student.id} is not among those that match nobody on the roster.")
    roster_row = RosterRow(id=student.id, name=student.name_in_files, ids=dict(student.origin.ids))
    return RosterSheet(lms="", roster_rows=[roster_row], via="roster")  # the sheet comes from no LMS


def _absence(class_list: ClassList, who: str, is_zero: bool) -> Absence:
    """Return the decision that gives a student 0 for handing in nothing, or that takes that 0 back.

    The LMS's sheet may hint that the student did hand in work, for example by showing a grade. Such a hint is called
    an obstacle. The 0 overrules the present obstacle, which is noted in `despite`. If a later sheet shows a different
    obstacle, the 0 is not sent.
    """
    enrolment = class_list.enrolment(who)
    roster_row = enrolment.roster_row
    if is_zero and not enrolment.may_be_absent:
        raise UserError(
            f"{roster_row.label} is excused or has handed something in, and so cannot be given 0 as absent."
        )
    overruled_obstacle = roster_row.obstacle if is_zero else None
    return Absence(student=roster_row.id, is_zero=is_zero, despite=overruled_obstacle or "", via="roster")


def _excuse(class_list: ClassList, who: str, is_excused: bool) -> Excuse:
    """Return the decision that excuses a student from this assignment, or that takes the excuse back.

    With a roster, the student must be on it or have work here. Without a roster any id is accepted, since a mistyped
    id cannot be told from that of a student who has handed in nothing.
    """
    found = class_list.find(who)
    if isinstance(found, Student) and not found.roster_rows:  # they have work, which no row of a roster is matched to
        student_id = found.id
    elif class_list.roster.enrolments:  # there is a roster
        student_id = class_list.enrolment(who).roster_row.id  # raises an error if they are not on it
    else:
        student_id = who
    return Excuse(student=student_id, is_excused=is_excused, via="roster")


def _zeros_for_all_absent(class_list: ClassList) -> tuple[list[Absence], list[str]]:
    """Return a 0 for each student who has surely handed in nothing, and the labels of those who still have time.

    Those who still have time, as by an extension, get no 0. Raise an error while any work matches nobody on the roster,
    since it may be an absent student's.
    """
    roster = class_list.roster
    if not roster.enrolments or not class_list.students:
        raise UserError("Take in the roster and grade the class before you give 0 to those who handed in nothing.")
    if roster.unmatched_work_ids:
        raise UserError(
            f"The work of {', '.join(roster.unmatched_work_ids[:LISTED])} matches nobody on the roster, and may be an "
            "absent student's. Rename or remove that work, or give 0 to one student at a time (--zero)."
        )
    zeros = []
    passed_over = []
    for enrolment in roster.absent:
        if enrolment.is_zero:  # they have their 0 already
            continue
        if _has_time_left(class_list, enrolment):
            passed_over.append(enrolment.roster_row.label)
        else:
            zeros.append(Absence(student=enrolment.roster_row.id, is_zero=True, via="roster"))
    return zeros, passed_over


def _has_time_left(class_list: ClassList, enrolment: Enrolment) -> bool:
    """Tell whether a student's extension is still running, or their own due date in the LMS has not yet passed.

    A team has the longest extension of its members. Without a due date for the class, an extension never runs out. A
    due date in the LMS has no time zone, so it counts as passed only a full day later.
    """
    teams = class_list.roster.teams_named(enrolment.roster_row.team or "")
    teammates = [teammate for team in teams for teammate in team.enrolments]
    extension_days = max(member.extension for member in [enrolment, *teammates])
    class_due = class_list.deadline.due
    if extension_days:
        is_extension_running = class_due is None or class_due + extension_days * DAY > now()
        if is_extension_running:
            return True
    own_due = enrolment.roster_row.due
    return own_due is not None and own_due + DAY > now().replace(tzinfo=None)
