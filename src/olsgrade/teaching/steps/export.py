"""Exports an assignment's final marks and feedback, for the instructor to upload to the LMS.

The rules are in `docs/lms.md`. A grade sheet is the file that the LMS gives, with a row for each student. Each sheet
that the instructor gives is added to the roster and stored, so that a later export can use it again. This module
chooses the sheets, `sheet_filler.py` decides on their rows, and `export_files.py` writes the files.

A participant number is an id that the LMS makes up for one assignment. Moodle's worksheets have them.
"""

import functools
import math
from dataclasses import dataclass
from pathlib import Path

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.results.decisions.on_exports import SheetExport, StoredSheet
from olsgrade.results.decisions.on_roster import PARTICIPANT, RosterRow
from olsgrade.results.lms import registry
from olsgrade.results.lms.sheet import GradeSheet
from olsgrade.results.marks import outgoing_marks
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import lms_feedback
from olsgrade.teaching.reports.grades_csv import local_time
from olsgrade.teaching.steps import export_files, roster, sheet_filler, stored_sheets
from olsgrade.teaching.steps.session import ResultsSession
from olsgrade.teaching.steps.sheet_filler import MarksToSend, RowMark, SheetFiller


@dataclass(frozen=True)
class ExportOptions:
    """What the instructor says about a grade sheet. None leaves it to the sheet."""

    column: str | None = None  # the title of the column that takes the grades
    maximum: float | None = None  # what that column is out of
    is_trusted: bool = False  # the instructor vouches that the sheet is this assignment's (--trust-ids)

    def __post_init__(self) -> None:
        if self.maximum is not None and not 0 < self.maximum < math.inf:
            raise UserError("The maximum (--max) must be a number above 0.")


def export(session: ResultsSession, path: Path | None, choices: ExportOptions) -> list[Message]:
    """Fill in the grade sheet at `path`, pack the feedback, and return what to tell the instructor.

    The stored sheets of the class's other sections are filled in too. Without a path, only stored sheets are used.
    Only the feedback is exported if there is no sheet, or if the newest one lacks the ids to match anonymous work.
    """
    with session.changing() as folder:
        about_sheets = []
        if path:
            new_sheet = grade_sheet(folder, path)
            if _cannot_match_anonymous_work(folder, new_sheet):
                return [Message("export.anonymous"), *export_files.write_feedback_alone(session, folder)]
            about_sheets = _take_in(folder, new_sheet, choices)

        sheets = _sheets_to_fill(folder)  # any new sheet is stored by now, so it comes first
        if not sheets:
            return export_files.write_feedback_alone(session, folder)
        if not path:  # the choices are then about the stored sheets
            for sheet, stored in sheets.items():
                sheets[sheet] = _apply_choices(folder, sheet, stored, choices)
                about_sheets.append(message("export.reused", name=stored.via, time=local_time(stored.saved)))
        newest_sheet = next(iter(sheets))
        if _cannot_match_anonymous_work(folder, newest_sheet):  # as above, but for a sheet that was stored earlier
            return [Message("export.anonymous"), *export_files.write_feedback_alone(session, folder)]

        fillers = [SheetFiller(sheet, stored, _marks_to_send(folder)) for sheet, stored in sheets.items()]
        about_rows = [line for filler in fillers for line in filler.report()]
        folder.decide(filler.decision() for filler in fillers)  # logs what is sent
        # `publish` writes grades.csv and the students' pages, and returns its warnings.
        return [*about_rows, *about_sheets, *session.publish(), *export_files.write_with_sheets(folder, fillers)]


def grade_sheet(folder: ResultsFolder, path: Path) -> GradeSheet:
    """Read an LMS's grade sheet. Raise an error if the file is only a list of students."""
    sheet = roster.read_sheet(folder, path)
    if not isinstance(sheet, GradeSheet):
        raise UserError(f"{path} is a list of students, and no LMS's grade sheet. Give it as the roster.")
    return sheet


def _cannot_match_anonymous_work(folder: ResultsFolder, sheet: GradeSheet) -> bool:
    """Tell whether all the work is known by participant numbers, while the sheet has no such numbers to match."""
    students = folder.class_list.students
    all_have_numbers = all(PARTICIPANT in student.origin.ids for student in students)
    return bool(students) and all_have_numbers and not sheet.has_participants


def _marks_to_send(folder: ResultsFolder) -> MarksToSend:
    """Return the folder's final marks, in the form that `SheetFiller` takes."""
    finals = {final.student.id: final for final in folder.final_marks}

    def mark_for_row(roster_row: RosterRow) -> RowMark | None:
        """Return the mark for one row of a sheet, or None if this is a resit and the student took no part in it."""
        enrolment = folder.class_list.roster.enrolment_of(roster_row)
        if folder.is_resit and not enrolment.has_handed_in:
            return None
        mark = outgoing_marks.for_enrolment(enrolment, finals)
        # The last field is a function, so that the feedback's text is made only if the sheet takes it.
        return RowMark(enrolment.roster_row.label, mark, functools.partial(lms_feedback.in_brief, folder, mark.final))

    return MarksToSend(
        name=folder.standard_name,
        maximum=sum(folder.lesson.points.values()),
        for_row=mark_for_row,
        history=folder.export_history,
    )


def _sheets_to_fill(folder: ResultsFolder) -> dict[GradeSheet, StoredSheet]:
    """Read the stored sheets that are still in use, newest first. Map each one to its `StoredSheet` log entry.

    A sheet is in use if it lists students on the roster, and no newer sheet lists any of the same students. So a
    class with several sections has one sheet for each section.
    """
    on_the_roster = {enrolment.roster_row.id for enrolment in folder.class_list.roster.enrolments}
    in_newer_sheets: set[str] = set()
    sheets = {}
    for stored in stored_sheets.all_stored(folder):
        folder.read_copy(stored.copy_name)  # raises an error if the copy is damaged
        path_of_copy = folder.storage_path / "copies" / stored.copy_name
        expected_lms_names = roster.lms_names(folder.class_list)  # the LMSs that the work came from
        sheet = registry.read_sheet(path_of_copy, expected_lms_names)
        rows = sheet.rows(grades=None)  # only the ids are needed, so no column of grades is read
        in_this_sheet = {row.roster_row.id for row in rows} & on_the_roster
        if isinstance(sheet, GradeSheet) and in_this_sheet and in_this_sheet.isdisjoint(in_newer_sheets):
            sheet.path = Path(stored.via)  # so that messages name the instructor's file, and not our copy
            sheets[sheet] = stored
        in_newer_sheets |= in_this_sheet
        if in_newer_sheets == on_the_roster:  # everyone is covered, so no older sheet can be in use
            break
    return sheets


def _take_in(folder: ResultsFolder, sheet: GradeSheet, choices: ExportOptions) -> list[Message]:
    """Add a new sheet to the roster, and store it. Nothing is kept of a sheet that is refused."""
    if sheet.has_participants and not choices.is_trusted:
        _refuse_other_worksheet(folder, sheet)
    about_roster = _add_to_roster(folder, sheet, choices)
    stored_sheets.store(folder, sheet.path, choices.column, choices.maximum)
    return about_roster


def _refuse_other_worksheet(folder: ResultsFolder, sheet: GradeSheet) -> None:
    """Raise an error if the sheet's participant numbers show that the sheet belongs to another Moodle assignment.

    Moodle gives a student a different number in each assignment. So the sheet is refused if we have sent a quiz's marks
    to any of its numbers, or if most of its students have another number on the roster.
    """
    rows = [row.roster_row for row in sheet.rows(grades=None)]
    # An export's `subject` is the name of its quiz, and is empty for the homework. Its `rows` are by the row's id.
    quiz_exports = [sent for sent in folder.decisions if isinstance(sent, SheetExport) and sent.subject]
    for sent in quiz_exports:
        if sent.lms == sheet.lms and any(row.id in sent.rows for row in rows):
            raise UserError(
                f"{sheet.path} is the grade sheet of {sent.subject}. Download that of {folder.standard_name}."
            )
    # In a worksheet, a row's id is its participant number.
    number_by_name = {name: number for number, name in sheet_filler.participants_in(folder) if name}
    renumbered = [row for row in rows if row.name in number_by_name and number_by_name[row.name] != row.id]
    if len(renumbered) > len(rows) / 2:
        raise UserError(
            f"The students have other numbers in {sheet.path} than on the roster, so it is the sheet of another "
            "assignment. If it is the right one after all, say so (--trust-ids)."
        )


def _apply_choices(
    folder: ResultsFolder, sheet: GradeSheet, stored: StoredSheet, choices: ExportOptions
) -> StoredSheet:
    """Apply the instructor's choices to a sheet that was stored earlier, and return the sheet's current log entry.

    With another column or maximum, or with --trust-ids, a new entry is logged. Otherwise `stored` is returned.
    """
    column = choices.column or stored.column
    maximum = choices.maximum or stored.maximum
    if (column, maximum) == (stored.column, stored.maximum) and not choices.is_trusted:
        return stored
    # Adding the sheet again checks the new choices. It also updates the roster, whose rows depend on the column.
    _add_to_roster(folder, sheet, ExportOptions(column, maximum, choices.is_trusted))
    amended = StoredSheet(
        copy_name=stored.copy_name, saved=stored.saved, column=column, maximum=maximum, via=stored.via
    )
    folder.decide([amended])
    return amended


def _add_to_roster(folder: ResultsFolder, sheet: GradeSheet, choices: ExportOptions) -> list[Message]:
    """Check that the sheet can take this folder's marks, add its rows to the roster, and return any warnings."""
    if sheet.path.name == export_files.ARCHIVE:
        raise UserError(f"{export_files.ARCHIVE} is the name of the feedback. Rename the sheet.")
    if not folder.class_list.students:
        raise UserError(f"Nothing has been graded in {folder.path}. Until then, give the sheet as the roster.")
    # This is the column that the instructor chose, or else the one that is named after the assignment.
    column = sheet.named(folder.standard_name, choices.column)
    sheet.maximum(column, choices.maximum)  # raises an error if the column has no usable maximum
    # With `must_overlap`, a sheet is refused if none of its students has work in this folder.
    return roster.add_rows(folder, sheet, sheet.rows(column), choices.is_trusted, must_overlap=True)
