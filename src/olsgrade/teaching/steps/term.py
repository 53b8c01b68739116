"""Writes the term's table, and takes the term's mark to the LMS."""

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
from olsgrade.results.decisions.on_roster import PARTICIPANT, RosterRow
from olsgrade.results.lms import numerals, registry
from olsgrade.results.lms.sheet import GradeSheet
from olsgrade.results.marks.export_history import ExportHistory
from olsgrade.results.marks.outgoing_marks import OutgoingMark
from olsgrade.results.marks.term_mark import TermSettings
from olsgrade.results.people.id_lookup import IdLookup
from olsgrade.results.storage import opening
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import term_table
from olsgrade.teaching.reports.term_table import Term, TermRow
from olsgrade.teaching.steps import own_output, sheet_filler, stored_sheets
from olsgrade.teaching.steps.course_results import CourseResults
from olsgrade.teaching.steps.export import ExportOptions
from olsgrade.teaching.steps.sheet_filler import MarksToSend, RowMark, SheetFiller

NO_MARK = OutgoingMark(None, Message("outcome.no-term-mark"))
TITLE_WORDS = {"term", "mark", "grade", "final", "resit"}  # all that the title of the term's column may say


@dataclass(frozen=True)
class TermOptions:
    """What the instructor typed. Whatever is left out stays as it is stored."""

    weights: Sequence[str] = ()  # each like `closed-form=2`
    drop_lowest: int | None = None
    out_of: float | None = None
    is_last_counted: bool | None = None
    count: Sequence[str] = ()  # the names of folders that are not an assignment's own, and that are to count
    leave_out: Sequence[str] = ()

    def over(self, stored: TermSettings) -> TermSettings:
        """Return the stored settings with these in their place."""
        if self.out_of is not None and not 0 < self.out_of < math.inf:
            raise UserError("The scale of the mark (--out-of) must be a number above 0.")
        return replace(
            stored,
            weights=stored.weights | self.typed_weights(),
            drop_lowest=stored.drop_lowest if self.drop_lowest is None else self.drop_lowest,
            out_of=self.out_of or stored.out_of,
            is_last_counted=stored.is_last_counted if self.is_last_counted is None else self.is_last_counted,
            folders=stored.folders | dict.fromkeys(self.count, True) | dict.fromkeys(self.leave_out, False),
        )

    def typed_weights(self) -> dict[str, float]:
        weights: dict[str, float] = {}
        for name, _, text in (pair.rpartition("=") for pair in self.weights):
            weight = numerals.read(text.removesuffix("%"), ".")
            if not name or weight is None:
                raise UserError(f"The weight {text!r} of {name!r} cannot be read. Give a number (--weight hw1=2).")
            if weights.setdefault(name.strip(), weight.value) != weight.value:
                raise UserError(f"{name} is given two weights. Keep one.")
        return weights


@dataclass(frozen=True)
class TermExport:
    """The grade sheet that the term's mark is to go in."""

    sheet: Path
    choices: ExportOptions
    is_of_resit: bool = False  # it takes the mark after the second period, of those who resat

    @property
    def name(self) -> str:
        """The name by which the column is found."""
        return "term-resit" if self.is_of_resit else "term"

    def target(self, folder: Path) -> Path:
        return folder / f"{self.name}-{self.sheet.name}"


@dataclass(frozen=True)
class TermFolders:
    counted: list[ResultsFolder]
    left_out: list[str]
    undecided: list[str]  # they do not count until the instructor says so


def folders_of(
    course_results: CourseResults, settings: TermSettings, reading: contextlib.ExitStack, named: Sequence[Path] = ()
) -> TermFolders:
    """Open the folders that are named, or else all under `results/`, and sort them by whether they count.

    An assignment's own folder and its resit count, as does one that lies elsewhere. Any other under `results/` may be
    last year's, and is asked about. Only where none of the named folders is an assignment's own is naming it enough.
    """
    results = course_results.course.results.resolve()
    sessions = dict.fromkeys(map(course_results.session_at, named)) or course_results.term_sessions
    folders = [reading.enter_context(session.reading()) for session in sessions]
    own = [folder for folder in folders if folder.path == results / folder.title and not _is_left_over(folder, folders)]
    sorted_out = TermFolders([], [], [])
    for folder in folders:
        name = folder.path.name
        if folder.path.parent != results or settings.folders.get(name):
            sorted_out.counted.append(folder)
        elif name in settings.folders:
            sorted_out.left_out.append(name)
        elif folder in own or (named and not own):
            sorted_out.counted.append(folder)
        else:
            sorted_out.undecided.append(name)
    return sorted_out


def _is_left_over(folder: ResultsFolder, folders: list[ResultsFolder]) -> bool:
    """Tell whether this is a resit that came in before any work in the assignment's own folder, as last year's did."""
    first_period = folder.path.with_name(folder.register.assignment)
    if not folder.is_resit or not folder.submissions:
        return False
    began = min(work.arrived for work in folder.submissions.values())
    earlier_work = (work for other in folders if other.path == first_period for work in other.submissions.values())
    return not any(work.arrived <= began for work in earlier_work)


def write(
    course_results: CourseResults,
    named: Sequence[Path],
    out: Path,
    typed: TermOptions,
    export: TermExport | None = None,
) -> list[Message]:
    """Write the table with the stored settings, and what was typed in their place. Nothing of that is stored."""
    _check_out(out)
    stored = course_results.notes.term_settings
    settings = typed.over(stored)
    with contextlib.ExitStack() as reading:
        folders = folders_of(course_results, settings, reading, named)
        _check_folders(folders, bool(named), typed)
        term = Term(folders.counted)
        _check_weights(term, stored, typed)
        if term.lacks_resit_rule(settings):
            raise UserError(
                f"Until this release, {min(term.under_old_rule)} replaced the first sitting. It now counts only in "
                "mark_resit. Choose whether that takes the last mark, as before (--last), or the higher (--higher)."
            )
        settings.check(term.assignments)
        rows = term.rows(settings)
        about_export = _export(course_results, folders, rows, settings, export, out) if export else []
    files.write(out, term.as_csv(rows))
    return [
        *term.summary(settings),
        *listing("term.left-out", folders.left_out),
        *listing("term.undecided", folders.undecided),
        message("term.file", path=str(out)),
        *about_export,
    ]


def _check_out(out: Path) -> None:
    if out.is_dir() or (opening.holds_results(out.parent) and out.name in opening.OURS):
        raise UserError(f"{out} is a folder, or a part of the results. Choose another --out.")
    if out.is_file() and out.stat().st_size and not term_table.HEADER.match(out.read_bytes()):
        raise UserError(f"{out} exists, and is not a term's table as we wrote it. Choose another --out.")


def _check_folders(folders: TermFolders, are_named: bool, typed: TermOptions) -> None:
    """Raise an error if no folder counts, or if it is not clear whether one that was named does."""
    counted = [folder.path.name for folder in folders.counted]
    if unknown := [name for name in typed.count if name not in counted]:
        raise UserError(f"There is no folder {unknown[0]!r} to count. Check its name.")
    if folders.undecided and (are_named or not counted):
        name = folders.undecided[0]
        raise UserError(f"Does {name} belong to this term? Say so (--count {name}), or name the folders that do.")
    if folders.left_out and not counted:
        name = folders.left_out[0]
        raise UserError(f"You chose to leave {name} out, and no other folder counts. Let it count (--count {name}).")
    if not counted:
        raise UserError("No work has been taken in yet. Name the folders that `grade` wrote.")


def _check_weights(term: Term, stored: TermSettings, typed: TermOptions) -> None:
    """Raise an error if a weight is for no assignment, or if the stored weights that still hold lack a new one."""
    given = typed.typed_weights()
    if unknown := [name for name in given if name not in term.assignments]:
        raise UserError(f"There is no assignment {unknown[0]!r} here. Choose from: {', '.join(term.assignments)}.")
    still_holding = TermSettings({name: weight for name, weight in stored.weights.items() if name not in given})
    if new := still_holding.without_weight([name for name in term.assignments if name not in given]):
        raise UserError(f"{new[0]} has no weight yet, and the others have theirs. Give it one (--weight {new[0]}=W).")


def _check_title(sheet: GradeSheet, name: str) -> None:
    """Ask for the column, if the one that has the term in its title may be a "Term paper" or a "Mid-term"."""
    words = set(re.findall(r"\w+", sheet.named(name, None).title.casefold()))
    if "term" in words and not words <= TITLE_WORDS:
        headings = [sheet.table.header[column.place] for column in sheet.columns()]
        raise ChoiceError(f"Which column of {sheet.path} takes the term's mark?", "column", headings)


def _export(
    course_results: CourseResults,
    folders: TermFolders,
    rows: list[TermRow],
    settings: TermSettings,
    export: TermExport,
    out: Path,
) -> list[Message]:
    """Fill in the sheet, and write it beside the table."""
    earlier = course_results.notes.term_exports
    own_output.refuse_sheet(export.sheet, earlier)
    sheet = registry.read_sheet(export.sheet, ())
    if not isinstance(sheet, GradeSheet):
        raise UserError(f"{export.sheet} is a list of students, and no LMS's grade sheet.")
    if not export.choices.column:
        _check_title(sheet, export.name)
    for folder in folders.counted:
        roster_rows = [enrolment.roster_row for enrolment in folder.class_list.roster.enrolments]
        sheet_filler.refuse_worksheet_of(folder.title, roster_rows, sheet)
    lookup: IdLookup[int] = IdLookup()
    to_send = [row for row in rows if row.has_resat or not export.is_of_resit]
    for place, row in enumerate(to_send):
        lookup.add(place, row.person.ids)
    in_the_sheet = set()

    def for_row(roster_row: RosterRow) -> RowMark | None:
        places = lookup.with_ids({kind: value for kind, value in roster_row.ids.items() if kind != PARTICIPANT})
        if len(places) != 1:
            return None
        in_the_sheet.add(places[0])
        row = to_send[places[0]]
        mark = row.mark_resit if export.is_of_resit else row.mark
        return RowMark(row.person.label, NO_MARK if mark is None else OutgoingMark(mark, is_earned=True))

    marks = MarksToSend(export.name, settings.out_of, for_row, ExportHistory(earlier, export.name), export.name)
    file = stored_sheets.described(export.sheet, export.choices.column, export.choices.maximum)
    filler = SheetFiller(sheet, file, marks)
    if not in_the_sheet:
        raise UserError(f"No student in {export.sheet} has this mark. Check the sheet, and that it has their ids.")
    target = export.target(out.parent)
    written = {digest for note in earlier if isinstance(note, ExportFiles) for digest in note.sheets}
    if target.exists() and own_output.sheet_digest(target) not in written:
        raise UserError(f"{target} exists, and is not a sheet that we filled in. Move it away.")
    steps = filler.write(target, folders.counted[0].class_list.deadline.known_zone)
    sheets = (own_output.sheet_digest(target),) if filler.filled else ()
    course_results.note_term_export([filler.decision(), ExportFiles(marks="", files=[], steps=[], sheets=sheets)])
    missing = (row.person.label for place, row in enumerate(to_send) if place not in in_the_sheet)
    return [*filler.report(), *listing("term.not-in-sheet", missing), *steps]
