"""Fills in one grade sheet, for homework, a quiz, a resit or the term. It decides which rows go to the LMS.

A row is sent unless the sheet shows that the LMS has our grade already, or that someone has acted on it there since.
"""

import datetime
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, Words, message
from olsgrade.common.rounding import rounded
from olsgrade.results.decisions.on_exports import SentMark, SheetExport, StoredSheet
from olsgrade.results.decisions.on_roster import PARTICIPANT, RosterRow
from olsgrade.results.lms import numerals
from olsgrade.results.lms.sheet import FilledRow, GradeCell, GradeSheet, SheetRow, UploadDetails
from olsgrade.results.marks import outgoing_marks
from olsgrade.results.marks.export_history import ExportHistory, Fate, LmsScale, Sending, fate_of
from olsgrade.results.marks.outgoing_marks import OutgoingMark
from olsgrade.teaching.steps import stored_sheets

LEFT_ALONE = (Fate.CHANGED, Fate.REOPENED)


class RowMark(NamedTuple):
    """Our mark for one row of a sheet."""

    label: str
    mark: OutgoingMark
    feedback: Callable[[], str] = str  # as one line of text


@dataclass(frozen=True)
class MarksToSend:
    name: str  # by which their column is found
    maximum: float
    for_row: Callable[[RosterRow], RowMark | None]  # None for a row that these marks are not about
    history: ExportHistory
    subject: str = ""  # as a `SheetExport` has it


class SheetFiller:
    def __init__(self, sheet: GradeSheet, file: StoredSheet, marks: MarksToSend) -> None:
        self.sheet, self.file, self._marks = sheet, file, marks
        self._grades = sheet.named(marks.name, file.column)
        self._out_of = sheet.maximum(self._grades, file.maximum)
        self._scale = LmsScale(sheet.lms, self._out_of.value, sheet.caps)
        self.rows = sheet.rows(self._grades)
        self.filled: list[FilledRow] = []
        self.with_mark: list[tuple[SheetRow, RowMark]] = []  # whether or not their grade is sent again
        self._sent: dict[str, SentMark | None] = {}
        self._left_alone: dict[str, float | None] = {}
        self._remarks: dict[str, list[Words]] = defaultdict(list)  # by the key of their heading
        self._cells = sheet.grade_cells(self._grades, self.rows, self._out_of.decimal_mark)
        for row in self.rows:
            if ours := marks.for_row(row.roster_row):
                self._add(row, ours, self._cells[row.roster_row.id])

    def decision(self) -> SheetExport:
        return SheetExport(
            lms=self._scale.lms,
            sheet=self.file.copy,
            out_of=self._scale.out_of,
            is_capped=self._scale.is_capped,
            rows=self._sent,
            left_alone=self._left_alone,
            subject=self._marks.subject,
            column=self._grades.title,
            via=self.file.via,
        )

    def write(self, target: Path, zone: ZoneInfo | None, feedback: Path | None = None) -> list[Message]:
        """Write the sheet to upload, unless no row is to be sent. Returns the steps to take in the LMS."""
        about_the_sheet, *about_the_feedback = self.sheet.steps(target, feedback)
        if not self.filled:
            target.unlink(missing_ok=True)
            return [message("export.no-rows", name=self.file.via), *about_the_feedback]
        details = UploadDetails(self._marks.name, zone, self.file.saved.astimezone(datetime.UTC))
        files.write(target, self.sheet.upload(self._grades, self.filled, details))
        return [about_the_sheet, *about_the_feedback]

    def report(self) -> list[Message]:
        """Say what was filled in, what became of earlier exports, and who was left out."""
        said = [message("export.filled", filled=len(self.filled), rows=len(self.rows), title=self._grades.title)]
        if self._out_of.value != self._marks.maximum:
            said.append(message("export.scaled", ours=self._marks.maximum, theirs=self._out_of.value))
        earlier = (sending for filled in self.filled for sending in self._sendings(filled.row.roster_row.id))
        if any(sending.export.sheet == self.file.copy for sending in earlier):
            said.append(Message("export.same-sheet"))
        said += stored_sheets.fates(self._marks.history, self.file, self._grades.title, self.rows, self._cells)
        return said + [message(key, items=lines) for key, lines in self._remarks.items()]

    def _add(self, row: SheetRow, ours: RowMark, cell: GradeCell) -> None:
        row_id, points = row.roster_row.id, ours.mark.points
        earlier = self._marks.history.shown_by(self.file, row_id, self._grades.title)
        fate = fate_of(earlier, cell) if earlier else None
        if self.sheet.is_locked(row.cells):
            self._remarks["export.locked"].append(ours.label)
        elif points is None or row.roster_row.exemption:
            self._hold_back(row_id, ours.label, row.roster_row.exemption or ours.mark.reason, fate, cell)
        elif fate in LEFT_ALONE:
            self._left_alone[row_id] = rounded(points)
            self.with_mark += [(row, ours)] if fate is Fate.CHANGED else []
            if self._grade(points) != earlier[-1].mark.grade:
                self._remarks["export.not-corrected"].append(f"{ours.label}: {self._written(points)}")
        else:
            self.with_mark.append((row, ours))
            self._send(row, ours, points, cell, earlier[-1] if fate is Fate.ARRIVED else None)

    def _hold_back(self, row_id: str, label: str, reason: Words, fate: Fate | None, cell: GradeCell) -> None:
        """A grade of ours that may still be in the LMS stays listed as out of date."""
        if reason == outgoing_marks.NOTHING:
            self._remarks["export.absent"].append(label)
        else:
            self._remarks["export.held"].append(message("list.because", who=label, reason=reason))
        never_arrived = fate is Fate.NOT_ARRIVED and cell.value is None
        if fate in LEFT_ALONE:
            self._left_alone[row_id] = None  # and so it stays, once we have a mark again
        elif not self._sendings(row_id) or never_arrived:
            self._sent[row_id] = None

    def _send(self, row: SheetRow, ours: RowMark, points: float, cell: GradeCell, arrived: Sending | None) -> None:
        """Fill in the row, unless the LMS has this very grade. `arrived` is the last sending, if the sheet shows it."""
        row_id = row.roster_row.id
        feedback = files.digest(ours.feedback())[:16] if self.sheet.holds_feedback else ""
        grade = self._grade(points)
        self._sent[row_id] = SentMark(rounded(points), grade, cell.value, cell.reopening, feedback)
        if arrived:
            sendings = self._sendings(row_id)
            since = sendings[sendings.index(arrived) :]  # any of these may have been uploaded
            if all((one.mark.grade, one.mark.feedback) == (grade, feedback) for one in since):
                return
        self.filled.append(FilledRow(row, self._written(points), ours.feedback))
        if self.sheet.caps and points > self._marks.maximum:
            self._remarks["export.capped"].append(ours.label)
        if cell.is_filled and not cell.shows(grade):
            self._remarks["export.replaced"].append(f"{ours.label}: {cell.text} -> {self._written(points)}")
        if ours.mark == outgoing_marks.ZERO_FOR_NOTHING:
            self._remarks["export.zero"].append(ours.label)

    def _written(self, points: float) -> str:
        return numerals.written(self._grade(points), self._out_of.decimal_mark)

    def _grade(self, points: float) -> float:
        return self._scale.grade(points, self._marks.maximum)

    def _sendings(self, row_id: str) -> list[Sending]:
        return self._marks.history.sendings(row_id, self._grades.title)


def refuse_worksheet_of(name: str, its_rows: Collection[RosterRow], sheet: GradeSheet) -> None:
    """Raise an error if this is the sheet of the assignment with these rows. Moodle numbers each one's people anew."""
    theirs = {(row.ids[PARTICIPANT], row.name) for row in its_rows if PARTICIPANT in row.ids}
    given = [(row.roster_row.ids.get(PARTICIPANT), row.roster_row.name) for row in sheet.rows(None)]
    if sum(participant in theirs for participant in given) > min(len(given), len(theirs)) / 2:
        raise UserError(f"{sheet.path} is the grade sheet of {name}. Download that of the assignment for these marks.")
