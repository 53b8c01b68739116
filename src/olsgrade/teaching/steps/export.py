"""Takes marks and feedback back to the LMS. Only final marks go out."""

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
from olsgrade.teaching.steps import export_files, roster, stored_sheets
from olsgrade.teaching.steps.session import ResultsSession
from olsgrade.teaching.steps.sheet_filler import MarksToSend, RowMark, SheetFiller


@dataclass(frozen=True)
class ExportOptions:
    """What the instructor says of the sheet."""

    column: str | None = None
    maximum: float | None = None
    is_trusted: bool = False

    def __post_init__(self) -> None:
        if self.maximum is not None and not 0 < self.maximum < math.inf:
            raise UserError("The maximum (--max) must be a number above 0.")


def export(session: ResultsSession, path: Path | None, choices: ExportOptions) -> list[Message]:
    """Fill in the grade sheet, and pack the feedback. The stored sheets of any other sections are filled in too."""
    with session.changing() as folder:
        sheet = grade_sheet(folder, path) if path else None
        if sheet and _is_anonymous(folder, sheet):
            return [Message("export.anonymous"), *export_files.write_feedback_alone(session, folder)]
        said = _take_in(folder, sheet, choices) if sheet else []
        stored = _kept_sheets(folder)
        if stored and not sheet:
            stored = [(old, _with_choices(folder, old, file, choices)) for old, file in stored]
            said += [message("export.reused", name=file.via, time=local_time(file.saved)) for _, file in stored]
        if not stored:
            return export_files.write_feedback_alone(session, folder)
        if _is_anonymous(folder, stored[0][0]):
            return [Message("export.anonymous"), *export_files.write_feedback_alone(session, folder)]
        fillers = [SheetFiller(old, file, _marks_of(folder)) for old, file in stored]
        reports = [line for filler in fillers for line in filler.report()]
        folder.decide(filler.decision() for filler in fillers)
        said += session.publish()
        return [*reports, *said, *export_files.write_with_sheets(folder, fillers)]


def _is_anonymous(folder: ResultsFolder, sheet: GradeSheet) -> bool:
    """Tell whether the work has only made-up ids, which this sheet lacks."""
    students = folder.class_list.students
    return bool(students) and all(PARTICIPANT in one.origin.ids for one in students) and not sheet.has_participants


def _marks_of(folder: ResultsFolder) -> MarksToSend:
    """Return the folder's final marks. A resit's are only about those who resat."""
    finals = {final.student.id: final for final in folder.finals}

    def for_row(row: RosterRow) -> RowMark | None:
        enrolment = folder.class_list.roster.enrolment_of(row)
        if folder.is_resit and not enrolment.has_handed_in:
            return None
        mark = outgoing_marks.for_enrolment(enrolment, finals)
        return RowMark(enrolment.roster_row.label, mark, functools.partial(lms_feedback.in_brief, folder, mark.final))

    return MarksToSend(folder.title, sum(folder.lesson.points.values()), for_row, folder.exported)


def grade_sheet(folder: ResultsFolder, path: Path) -> GradeSheet:
    sheet = roster.read(folder, path)
    if not isinstance(sheet, GradeSheet):
        raise UserError(f"{path} is a list of students, and no LMS's grade sheet. Give it as the roster.")
    return sheet


def _kept_sheets(folder: ResultsFolder) -> list[tuple[GradeSheet, StoredSheet]]:
    """The last one, and any earlier one that is about other students only, as that of another section is."""
    found, roster_rows = [], set[str]()
    on_the_roster = {enrolment.roster_row.id for enrolment in folder.class_list.roster.enrolments}
    for file in stored_sheets.all_stored(folder):
        folder.read_copy(file.copy)  # which refuses a damaged one
        sheet = registry.read_sheet(folder.parts / "copies" / file.copy, roster.sources(folder.class_list))
        listed = {row.roster_row.id for row in sheet.rows(None)} & on_the_roster
        if isinstance(sheet, GradeSheet) and listed and roster_rows.isdisjoint(listed):
            sheet.path = Path(file.via)
            found.append((sheet, file))
        roster_rows |= listed
        if roster_rows == on_the_roster:
            break
    return found


def _take_in(folder: ResultsFolder, sheet: GradeSheet, choices: ExportOptions) -> list[Message]:
    """Add a new sheet to the roster, and store it. Nothing is kept of one that is refused."""
    if sheet.has_participants and not choices.is_trusted:
        _refuse_other_worksheet(folder, sheet)
    said = _take_as_roster(folder, sheet, choices)
    stored_sheets.store(folder, sheet.path, choices.column, choices.maximum)
    return said


def _refuse_other_worksheet(folder: ResultsFolder, sheet: GradeSheet) -> None:
    """Raise an error if the sheet's numbers show whose it is. Moodle numbers the people of each assignment anew."""
    given = [row.roster_row for row in sheet.rows(None)]
    of_quizzes = (sent for sent in folder.decisions if isinstance(sent, SheetExport) and sent.subject)
    for sent in of_quizzes:
        if sent.lms == sheet.lms and any(row.id in sent.rows for row in given):
            raise UserError(f"{sheet.path} is the grade sheet of {sent.subject}. Download that of {folder.title}.")
    on_the_roster = (enrolment.roster_row for enrolment in folder.class_list.roster.enrolments)
    numbers = {row.name: row.ids[PARTICIPANT] for row in on_the_roster if row.name and PARTICIPANT in row.ids}
    renumbered = [row for row in given if numbers.get(row.name, row.id) != row.id]
    if len(renumbered) > len(given) / 2:
        raise UserError(
            f"The students have other numbers in {sheet.path} than on the roster, so it is the sheet of another "
            "assignment. If it is the right one after all, say so (--trust-ids)."
        )


def _with_choices(folder: ResultsFolder, sheet: GradeSheet, file: StoredSheet, choices: ExportOptions) -> StoredSheet:
    """Return a stored sheet with any column or maximum that the instructor gives for it now."""
    column, maximum = choices.column or file.column, choices.maximum or file.maximum
    if (column, maximum) == (file.column, file.maximum) and not choices.is_trusted:
        return file
    _take_as_roster(folder, sheet, ExportOptions(column, maximum, choices.is_trusted))
    amended = StoredSheet(copy=file.copy, saved=file.saved, column=column, maximum=maximum, via=file.via)
    folder.decide([amended])
    return amended


def _take_as_roster(folder: ResultsFolder, sheet: GradeSheet, choices: ExportOptions) -> list[Message]:
    if sheet.path.name == export_files.ARCHIVE:
        raise UserError(f"{export_files.ARCHIVE} is the name of the feedback. Rename the sheet.")
    if not folder.class_list.students:
        raise UserError(f"Nothing has been graded in {folder.path}. Until then, give the sheet as the roster.")
    grades = sheet.named(folder.title, choices.column)
    sheet.maximum(grades, choices.maximum)  # which refuses a column without a usable one
    given = roster.GivenSheet(sheet.path, choices.column, choices.is_trusted)
    return roster.take(folder, sheet, sheet.rows(grades), given, must_overlap=True)
