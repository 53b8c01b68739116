"""Writes the term's table, and exports the term's mark to a grade sheet of the LMS. The rules are in `docs/term.md`.

This module chooses the results folders that count, and checks the settings. `reports/term_table.py` works out the
marks. An assignment's own folder is the one under `results/` that is named after it, or after its resit. A resit is an
assignment's second exam period.
"""

import contextlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from olsgrade.common import files
from olsgrade.common.errors import ChoiceError, UserError
from olsgrade.common.messages import Message, listing, message
from olsgrade.results.decisions.on_exports import ExportFiles
from olsgrade.results.decisions.on_roster import RosterRow
from olsgrade.results.lms import numerals, registry
from olsgrade.results.lms.sheet import GradeSheet
from olsgrade.results.marks.export_history import ExportHistory
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.marks.outgoing_marks import OutgoingMark
from olsgrade.results.marks.term_mark import TermSettings
from olsgrade.results.people.id_lookup import IdLookup
from olsgrade.results.storage import opening
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import term_table
from olsgrade.teaching.reports.term_entries import TermEntry
from olsgrade.teaching.reports.term_table import Term, TermRow
from olsgrade.teaching.steps import own_output, regrade, sheet_filler, stored_sheets
from olsgrade.teaching.steps.course_results import CourseResults
from olsgrade.teaching.steps.export import ExportOptions
from olsgrade.teaching.steps.sheet_filler import MarksToSend, RowMark, SheetFiller

NO_MARK = OutgoingMark(None, Message("outcome.no-term-mark"))
TITLE_WORDS = {"term", "mark", "grade", "final", "resit"}  # all that the title of the term's column may say


@dataclass(frozen=True)
class TermOptions:
    """The settings that the instructor typed. Whatever is left out stays as it is stored."""

    weights: Sequence[str] = ()  # each like `closed-form=2`
    drop_lowest: int | None = None  # how many assignments are dropped for each student
    out_of: float | None = None  # the scale of the term's mark
    is_last_counted: bool | None = None  # after a resit, the last mark counts in place of the higher one
    count: Sequence[str] = ()  # the names of folders that are to count, though they are not an assignment's own
    leave_out: Sequence[str] = ()  # the names of folders that are not to count

    def over(self, stored: TermSettings) -> TermSettings:
        """Return the stored settings, with each one that was typed in the place of the stored one."""
        if self.out_of is not None and not 0 < self.out_of < math.inf:
            raise UserError("The scale of the mark (--out-of) must be a number above 0.")
        folder_choices = dict.fromkeys(self.count, True) | dict.fromkeys(self.leave_out, False)  # whether each counts
        return replace(
            stored,
            weights=stored.weights | self.typed_weights(),
            drop_lowest=stored.drop_lowest if self.drop_lowest is None else self.drop_lowest,
            out_of=self.out_of or stored.out_of,
            is_last_counted=stored.is_last_counted if self.is_last_counted is None else self.is_last_counted,
            folders=stored.folders | folder_choices,
        )

    def typed_weights(self) -> dict[str, float]:
        """Return the typed weights by assignment. A percent sign is ignored, so `hw1=20%` gives `{"hw1": 20}`."""
        weights: dict[str, float] = {}
        for pair in self.weights:
            name, _, text = pair.rpartition("=")
            weight = numerals.read(text.removesuffix("%"), ".")  # None if it is no number. "." is the decimal mark
            if not name or weight is None:
                raise UserError(f"The weight {text!r} of {name!r} cannot be read. Give a number (--weight hw1=2).")
            first_weight = weights.setdefault(name.strip(), weight.value)
            if first_weight != weight.value:
                raise UserError(f"{name} is given two weights. Keep one.")
        return weights


@dataclass(frozen=True)
class TermExport:
    """The grade sheet that the term's mark is to go in."""

    sheet: Path
    choices: ExportOptions
    is_of_resit: bool = False  # the sheet takes the mark after the resits, and only for those who resat

    @property
    def name(self) -> str:
        """The name by which the sheet's column is found."""
        return "term-resit" if self.is_of_resit else "term"

    def target(self, folder: Path) -> Path:
        """Return the path that the filled sheet gets in this folder, such as `term-grades.csv` for `grades.csv`."""
        return folder / f"{self.name}-{self.sheet.name}"


@dataclass(frozen=True)
class TermFolders:
    """The results folders, by whether they count for the term."""

    counted: list[ResultsFolder]
    left_out: list[str]  # the names of those that the instructor chose to leave out
    undecided: list[str]  # the names of those that do not count until the instructor says so


class _TermMarks:
    """The term's marks that one export is about: everyone's, or those after the resits of the people who resat."""

    def __init__(self, rows: list[TermRow], is_of_resit: bool) -> None:
        if is_of_resit:
            self.by_person = {row.person: row.mark_resit for row in rows if row.has_resat}
        else:
            self.by_person = {row.person: row.mark for row in rows}
        self._lookup: IdLookup[TermEntry] = IdLookup()
        for person in self.by_person:
            self._lookup.add(person, person.ids)

    def person_in(self, roster_row: RosterRow) -> TermEntry | None:
        """Return the person whom a row of the grade sheet is about, or None if its ids fit nobody or several."""
        return self._lookup.across_assignments(roster_row.ids)

    def for_row(self, roster_row: RosterRow) -> RowMark | None:
        """Return the term's mark for a row of the grade sheet, or None if this export is not about that row."""
        person = self.person_in(roster_row)
        if person is None:
            return None
        mark = self.by_person[person]
        # Without `is_earned`, the export's report would list a term's mark of 0 as a 0 for handing in nothing.
        outgoing = NO_MARK if mark is None else OutgoingMark(mark, is_earned=True)
        return RowMark(person.label, outgoing)


def write(
    course_results: CourseResults,
    named: Sequence[Path],
    out: Path,
    typed: TermOptions,
    export: TermExport | None = None,
) -> list[Message]:
    """Write the term's table to `out`, fill in any grade sheet, and return what to tell the instructor.

    `named` has the results folders that the instructor named. If it is empty, those under `results/` are used. The
    typed options replace the stored settings for this run only.
    """
    _check_out_path(out)
    stored = course_results.notes.term_settings
    settings = typed.over(stored)
    with contextlib.ExitStack() as reading:
        folders = folders_of(course_results, settings, reading, named)
        _check_folders(folders, are_named=bool(named), typed=typed)
        term = Term(folders.counted)
        _check_weights(term, stored, typed)
        if term.lacks_resit_rule(settings):  # the instructor must first choose between the last and the higher mark
            old_resit = min(term.under_old_rule)  # the name of one of the quiz resits that an older olsgrade made
            raise UserError(
                f"Until this release, {old_resit} replaced the first sitting. It now counts only in "
                "mark_resit. Choose whether that takes the last mark, as before (--last), or the higher (--higher)."
            )
        settings.check(term.assignments)  # raises an error if no assignment would be left to count
        rows = term.rows(settings)
        about_export = _export(course_results, term, rows, settings, export, out) if export else []
    files.write(out, term.as_csv(rows))
    return [
        *term.summary(settings),
        *listing("term.left-out", folders.left_out),
        *listing("term.undecided", folders.undecided),
        message("term.file", path=str(out)),
        *about_export,
    ]


def folders_of(
    course_results: CourseResults, settings: TermSettings, reading: contextlib.ExitStack, named: Sequence[Path] = ()
) -> TermFolders:
    """Open the named folders, or else all under `results/`, and sort them by whether they count for the term.

    The first of these rules that applies to a folder decides:

    1. A folder outside `results/` counts.
    2. The instructor's choice holds (--count or --leave-out), if there is one.
    3. A folder that is named after its assignment, such as `hw` or `hw-resit`, counts. Last year's resit does not.
    4. The folders in `named` count, unless one of them fits rule 3. So `results/*` does not bring in `results/hw-old`.
    5. Any other folder may be last year's, and stays undecided.

    The folders stay open until the caller closes the exit stack `reading`.
    """
    results = course_results.course.results.resolve()
    # A session is the handle through which one folder is opened. The dict drops a folder that is named twice.
    named_sessions = dict.fromkeys(map(course_results.session_at, named))
    sessions = named_sessions or course_results.term_sessions
    folders = [reading.enter_context(session.reading()) for session in sessions]
    with_own_name = [folder for folder in folders if folder.path == results / folder.standard_name]
    own_folders = [folder for folder in with_own_name if not _is_last_years_resit(folder, folders)]
    all_named_folders_count = named and not own_folders  # rule 4

    term_folders = TermFolders(counted=[], left_out=[], undecided=[])
    for folder in folders:
        name = folder.path.name
        chosen_to_count = settings.folders.get(name)  # None if the instructor has not chosen
        if folder.path.parent != results or chosen_to_count:  # rules 1 and 2
            term_folders.counted.append(folder)
        elif chosen_to_count is False:  # rule 2
            term_folders.left_out.append(name)
        elif folder in own_folders or all_named_folders_count:  # rules 3 and 4
            term_folders.counted.append(folder)
        else:
            term_folders.undecided.append(name)
    return term_folders


def _is_last_years_resit(folder: ResultsFolder, all_folders: list[ResultsFolder]) -> bool:
    """Tell whether this folder is a resit that seems to be left over from last year.

    This year's resit would follow this year's first exam period. So a resit with submissions is taken for last year's
    if no submission of the first period came in before the resit began, or if `all_folders` lacks the first period.
    """
    if not folder.is_resit or not folder.submissions:
        return False
    resit_began = min(submission.arrived for submission in folder.submissions.values())
    first_period_path = folder.path.with_name(folder.register.assignment)  # `results/hw` for `results/hw-resit`
    for first_period in all_folders:
        if first_period.path == first_period_path:
            return all(submission.arrived > resit_began for submission in first_period.submissions.values())
    return True


def _check_out_path(out: Path) -> None:
    """Raise an error if writing the table to this path would replace anything but an earlier table of the term."""
    is_part_of_results = opening.holds_results(out.parent) and out.name in opening.OURS  # such as grades.csv
    if out.is_dir() or is_part_of_results:
        raise UserError(f"{out} is a folder, or a part of the results. Choose another --out.")
    has_content = out.is_file() and out.stat().st_size > 0
    if has_content and not term_table.HEADER.match(out.read_bytes()):
        raise UserError(f"{out} exists, and is not a term's table as we wrote it. Choose another --out.")


def _check_folders(folders: TermFolders, are_named: bool, typed: TermOptions) -> None:
    """Raise an error if `--count` names no folder, if a named folder is undecided, or if no folder counts."""
    counted = [folder.path.name for folder in folders.counted]
    for name in typed.count:
        if name not in counted:
            raise UserError(f"There is no folder {name!r} to count. Check its name.")
    if folders.undecided and (are_named or not counted):  # otherwise the undecided ones are only listed
        name = folders.undecided[0]
        raise UserError(f"Does {name} belong to this term? Say so (--count {name}), or name the folders that do.")
    if folders.left_out and not counted:
        name = folders.left_out[0]
        raise UserError(f"You chose to leave {name} out, and no other folder counts. Let it count (--count {name}).")
    if not counted:
        raise UserError("No work has been taken in yet. Name the folders that `grade` wrote.")


def _check_weights(term: Term, stored: TermSettings, typed: TermOptions) -> None:
    """Raise an error if a typed weight is for no assignment, or if an assignment needs a weight and has none.

    An assignment without a weight gets 1, but only while all the stored weights are 1. So with `hw1=2` stored, a new
    `hw2` needs a weight. This check ignores any stored weight that a typed weight replaces.
    """
    typed_weights = typed.typed_weights()
    for name in typed_weights:
        if name not in term.assignments:
            raise UserError(f"There is no assignment {name!r} here. Choose from: {', '.join(term.assignments)}.")
    remaining_weights = {name: weight for name, weight in stored.weights.items() if name not in typed_weights}
    not_typed = [name for name in term.assignments if name not in typed_weights]
    remaining_settings = TermSettings(weights=remaining_weights)
    if needing_weight := remaining_settings.without_weight(not_typed):  # empty if all the remaining weights are 1
        name = needing_weight[0]
        raise UserError(f"{name} has no weight yet, and the others have theirs. Give it one (--weight {name}=W).")


def _export(
    course_results: CourseResults,
    term: Term,
    rows: list[TermRow],
    settings: TermSettings,
    export: TermExport,
    out: Path,
) -> list[Message]:
    """Fill in the grade sheet with the term's marks, and write it beside the table at `out`.

    The export is noted for the course, so that the next one can tell what has changed in the LMS. The homework marks
    behind the exported marks count as handed back from now on, so that no regrade lowers them unasked.
    """
    earlier_exports = course_results.notes.term_exports
    own_output.refuse_sheet(export.sheet, earlier_exports)  # raises an error if we wrote this file ourselves
    sheet = _read_sheet(export, term)
    term_marks = _TermMarks(rows, export.is_of_resit)
    history = ExportHistory(earlier_exports, export.name)
    marks = MarksToSend(export.name, settings.out_of, term_marks.for_row, history, subject=export.name)
    sheet_note = stored_sheets.describe(export.sheet, export.choices.column, export.choices.maximum)
    filler = SheetFiller(sheet, sheet_note, marks)  # decides which rows to send, and writes nothing yet
    in_the_sheet = {term_marks.person_in(row.roster_row) for row in filler.rows}
    if in_the_sheet.isdisjoint(term_marks.by_person):
        raise UserError(f"No student in {export.sheet} has this mark. Check the sheet, and that it has their ids.")

    target = export.target(out.parent)
    if target.exists() and own_output.sheet_digest(target) not in own_output.filled_sheet_digests(earlier_exports):
        raise UserError(f"{target} exists, and is not a sheet that we filled in. Move it away.")

    # Note the homework marks as handed back before writing the sheet. If someone else has a results folder locked,
    # noting them raises an error, and no sheet goes out.
    homework_marks: set[FinalMark] = set()
    for row, _ in filler.rows_with_mark:
        if person := term_marks.person_in(row.roster_row):
            homework_marks.update(term.finals_behind_mark(person, settings, after_resits=export.is_of_resit))
    about_publishing = _note_handed_back(course_results, term, homework_marks)

    # The time zone of the first folder stands for that of the course.
    steps = filler.write(target, term.folders[0].class_list.deadline.known_zone)
    grades_sent = filler.decision()
    digests = (own_output.sheet_digest(target),) if filler.filled else ()  # no sheet is written if no row is sent
    # This note serves only to recognise the filled sheet later, so its other fields are empty.
    files_written = ExportFiles(marks_digest="", files=[], upload_instructions=[], sheets=digests)
    course_results.note_term_export([grades_sent, files_written])
    not_in_the_sheet = (person.label for person in term_marks.by_person if person not in in_the_sheet)
    return [*filler.report(), *listing("term.not-in-sheet", not_in_the_sheet), *about_publishing, *steps]


def _note_handed_back(course_results: CourseResults, term: Term, finals: set[FinalMark]) -> list[Message]:
    """Note each of these final marks as handed back in its own results folder, so that no regrade lowers it unasked.

    Return any warnings from bringing the reports of those folders up to date.
    """
    warnings = []
    for folder in term.folders:
        if in_this_folder := [final for final in folder.final_marks if final in finals]:
            session = course_results.session_at(folder.path)
            with session.changing() as locked_folder:
                regrade.note_handed_back(locked_folder, in_this_folder)
                warnings += session.publish()
    return warnings


def _read_sheet(export: TermExport, term: Term) -> GradeSheet:
    """Read the grade sheet for the term's mark. Raise an error if it is no grade sheet, or that of an assignment."""
    sheet = registry.read_sheet(export.sheet, sources=())  # the sheet of any LMS will do
    if not isinstance(sheet, GradeSheet):
        raise UserError(f"{export.sheet} is a list of students, and no LMS's grade sheet.")
    if not export.choices.column:
        _check_column_title(sheet, export.name)
    for folder in term.folders:
        sheet_filler.refuse_worksheet_of(folder, sheet)  # Moodle has a separate sheet for each assignment
    return sheet


def _check_column_title(sheet: GradeSheet, name: str) -> None:
    """Raise an error that asks the instructor for the column, if `name` finds a column that may be for other marks.

    For example, the name "term" finds both "Term mark" and "Term paper". A title with the word "term" is accepted only
    if all its words are in `TITLE_WORDS`.
    """
    title = sheet.named(name, column=None).title
    words = set(re.findall(r"\w+", title.casefold()))
    other_words = words - TITLE_WORDS
    if "term" in words and other_words:
        headings = [sheet.table.header[column.place] for column in sheet.columns()]
        raise ChoiceError(f"Which column of {sheet.path} takes the term's mark?", "column", headings)
