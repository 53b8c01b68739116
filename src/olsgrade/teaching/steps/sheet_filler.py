"""Fills in one grade sheet, for homework, a quiz, a resit or the term. It decides which rows go to the LMS.

A row is sent unless the sheet shows that the LMS has our grade already, or that someone has acted on it there since.
The rules are in `docs/lms.md`, under "Sending marks" and "Exporting again".

Points are on our own scale, and a grade is those points on the scale of the LMS's column. A sending is one grade that
an earlier export sent for one row. Its fate is what this sheet shows of it: it arrived, it did not arrive, someone
changed it in the LMS, or the LMS reopened the attempt.
"""

import datetime
from collections import defaultdict
from collections.abc import Callable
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
from olsgrade.results.lms.sheet import FilledRow, GradeSheet, SheetRow, UploadDetails
from olsgrade.results.marks import outgoing_marks
from olsgrade.results.marks.export_history import ExportHistory, Fate, LmsScale, Sending, fate_of
from olsgrade.results.marks.outgoing_marks import OutgoingMark
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.steps import stored_sheets

LEFT_ALONE = (Fate.CHANGED, Fate.REOPENED)  # a row with such a fate is never overwritten


class RowMark(NamedTuple):
    """Our mark for one row of a sheet."""

    label: str  # the student's id and name
    mark: OutgoingMark
    feedback: Callable[[], str] = str  # returns the feedback as one line of text, which is empty by default


@dataclass(frozen=True)
class MarksToSend:
    """The marks of one assignment, quiz or term, with what was sent of them before."""

    name: str  # the sheet's column is found by this name
    maximum: float  # on our own scale
    for_row: Callable[[RosterRow], RowMark | None]  # returns None for a row that these marks are not about
    history: ExportHistory
    subject: str = ""  # the name of the quiz or the term. It is empty for a folder's own assignment


class SheetFiller:
    """Decides on every row of a sheet when it is made. Nothing is written until `write` is called."""

    def __init__(self, sheet: GradeSheet, stored: StoredSheet, marks: MarksToSend) -> None:
        self.sheet = sheet
        self.stored = stored  # about the sheet's file: its name, its time, and any column or maximum given for it
        self._marks = marks
        self._column = sheet.named(marks.name, stored.column)  # the column that takes our grades
        self._out_of = sheet.maximum(self._column, stored.maximum)  # has the column's maximum as its `value`
        self._scale = LmsScale(sheet.lms, self._out_of.value, is_capped=sheet.caps)
        self.rows = sheet.rows(self._column)
        self._cells = sheet.grade_cells(self._column, self.rows, self._out_of.decimal_mark)  # by the row's id

        self.filled: list[FilledRow] = []  # the rows to upload
        # The rows whose students get our feedback, including rows that need no new upload.
        self.rows_with_mark: list[tuple[SheetRow, RowMark]] = []
        self._sent: dict[str, SentMark | None] = {}  # by the row's id. None if the LMS has no grade of ours
        self._left_alone: dict[str, float | None] = {}  # our points, by the id of a row that is not overwritten
        self._remarks: dict[str, list[Words]] = defaultdict(list)  # lines of the report, by the key of their heading
        for row in self.rows:
            if row_mark := marks.for_row(row.roster_row):
                self._decide_on(row, row_mark)

    def decision(self) -> SheetExport:
        """Return the note of what this export sends, with which later exports compare their sheets."""
        return SheetExport(
            lms=self._scale.lms,
            sheet=self.stored.copy_name,
            out_of=self._scale.out_of,
            is_capped=self._scale.is_capped,
            rows=self._sent,
            left_alone=self._left_alone,
            subject=self._marks.subject,
            column=self._column.title,
            via=self.stored.via,
        )

    def write(self, target: Path, zone: ZoneInfo | None, feedback: Path | None = None) -> list[Message]:
        """Write the sheet to upload to `target`, and return the steps to take in the LMS.

        If no row is to be sent, any file at `target` is removed instead. `zone` is the time zone of the sheet's dates,
        and `feedback` is the zip that the steps are to mention.
        """
        sheet_step, *feedback_steps = self.sheet.steps(target, feedback)
        if not self.filled:
            target.unlink(missing_ok=True)
            return [message("export.no-rows", name=self.stored.via), *feedback_steps]
        details = UploadDetails(self._marks.name, zone, self.stored.saved.astimezone(datetime.UTC))
        files.write(target, self.sheet.upload(self._column, self.filled, details))
        return [sheet_step, *feedback_steps]

    def report(self) -> list[Message]:
        """Return messages that say what was filled in, what became of earlier exports, and who was left out."""
        title = self._column.title
        lines = [message("export.filled", filled=len(self.filled), rows=len(self.rows), title=title)]
        if self._out_of.value != self._marks.maximum:
            lines.append(message("export.scaled", ours=self._marks.maximum, theirs=self._out_of.value))
        filled_row_ids = [filled.row.roster_row.id for filled in self.filled]
        earlier = (sending for row_id in filled_row_ids for sending in self._sendings(row_id))
        # Warn if an earlier export of these rows used the same sheet, which then may not show what the LMS has now.
        sheet_digest = self.stored.copy_name  # our copy of a sheet is named by a digest of its content
        was_filled_in_before = any(sending.export.sheet == sheet_digest for sending in earlier)
        if was_filled_in_before:
            lines.append(Message("export.same-sheet"))
        lines += stored_sheets.report_fates(self._marks.history, self.stored, title, self.rows, self._cells)
        return lines + [message(key, items=remarks) for key, remarks in self._remarks.items()]

    def _decide_on(self, row: SheetRow, row_mark: RowMark) -> None:
        """Decide whether one row is locked, has no mark to send, is left as the LMS has it, or is sent."""
        row_id = row.roster_row.id
        points = row_mark.mark.points
        # `earlier` has the grades sent before this sheet's download. `fate` says what became of the last one.
        earlier = self._marks.history.sendings_shown_by(self.stored, row_id, self._column.title)
        fate = fate_of(earlier, self._cells[row_id]) if earlier else None
        if self.sheet.is_locked(row.cells):  # the LMS lets nobody change this grade
            self._remarks["export.locked"].append(row_mark.label)
        elif points is None or row.roster_row.exemption:  # we have no mark yet, or the LMS has excused them
            self._hold_back(row_id, row_mark.label, row.roster_row.exemption or row_mark.mark.reason, fate)
        elif fate in LEFT_ALONE:  # someone has changed the grade or reopened the attempt in the LMS
            self._left_alone[row_id] = rounded(points)
            if fate is Fate.CHANGED:  # our feedback goes out despite a changed grade, but not after a reopening
                self.rows_with_mark.append((row, row_mark))
            has_our_grade_changed = self._grade(points) != earlier[-1].mark.grade
            if has_our_grade_changed:  # we do not send the new grade, so the instructor must be told of it
                self._remarks["export.not-corrected"].append(f"{row_mark.label}: {self._grade_text(points)}")
        else:
            self.rows_with_mark.append((row, row_mark))
            arrived = earlier[-1] if fate is Fate.ARRIVED else None
            self._send(row, row_mark, points, arrived)

    def _hold_back(self, row_id: str, label: str, reason: Words, fate: Fate | None) -> None:
        """List a row for which no mark is sent, with the reason, and note whether the LMS has a grade of ours.

        1. If someone has acted on the row in the LMS, the row is noted as left alone.
        2. If no grade of ours ever got to the LMS, the row is noted as having none.
        3. Otherwise the LMS may still have an earlier grade of ours. Nothing is noted, so that the instructor goes on
           being told that this grade is out of date.
        """
        if reason == outgoing_marks.NOTHING:  # they handed in nothing
            self._remarks["export.absent"].append(label)
        else:
            self._remarks["export.held"].append(message("list.because", who=label, reason=reason))
        never_sent = not self._sendings(row_id)
        # If our last grade did not arrive and the cell has no number, then no earlier grade of ours is there either.
        never_arrived = fate is Fate.NOT_ARRIVED and self._cells[row_id].value is None
        if fate in LEFT_ALONE:  # case 1
            self._left_alone[row_id] = None  # None, since we have no points for it
        elif never_sent or never_arrived:  # case 2
            self._sent[row_id] = None

    def _send(self, row: SheetRow, row_mark: RowMark, points: float, arrived: Sending | None) -> None:
        """Note the row's grade as sent, and fill in the row unless the LMS has this grade and feedback already.

        `arrived` is the earlier sending that the sheet shows to be in the LMS, or None if there is none.
        """
        row_id = row.roster_row.id
        cell = self._cells[row_id]
        grade = self._grade(points)
        feedback_digest = files.digest(row_mark.feedback())[:16] if self.sheet.holds_feedback else ""
        # The cell's present grade and reopening are noted too, so that a later sheet can show what has changed since.
        self._sent[row_id] = SentMark(
            rounded(points), grade, before=cell.value, reopening=cell.reopening, feedback=feedback_digest
        )
        if arrived:
            sendings = self._sendings(row_id)
            # A later export may have been uploaded since this sheet's download, and replaced the grade that arrived.
            since_arrival = sendings[sendings.index(arrived) :]
            maybe_in_lms = [sending.mark for sending in since_arrival]
            if all(sent.grade == grade and sent.feedback == feedback_digest for sent in maybe_in_lms):
                return  # the LMS has this grade and feedback, whichever export was uploaded last

        grade_text = self._grade_text(points)
        self.filled.append(FilledRow(row, grade_text, row_mark.feedback))
        if self.sheet.caps and points > self._marks.maximum:  # this LMS takes no grade above the maximum
            self._remarks["export.capped"].append(row_mark.label)
        if cell.is_filled and not cell.shows(grade):  # our grade overwrites a different one
            self._remarks["export.replaced"].append(f"{row_mark.label}: {cell.text} -> {grade_text}")
        if row_mark.mark == outgoing_marks.ZERO_FOR_NOTHING:
            self._remarks["export.zero"].append(row_mark.label)

    def _grade(self, points: float) -> float:
        """Scale our points to the maximum of the LMS's column, rounded to two decimals."""
        return self._scale.grade(points, self._marks.maximum)

    def _grade_text(self, points: float) -> str:
        """Return the grade for these points as it is written in the sheet, with the sheet's decimal point or comma."""
        return numerals.written(self._grade(points), self._out_of.decimal_mark)

    def _sendings(self, row_id: str) -> list[Sending]:
        """Return all that earlier exports sent for this row to this column, oldest first."""
        return self._marks.history.sendings(row_id, self._column.title)


def refuse_worksheet_of(folder: ResultsFolder, sheet: GradeSheet) -> None:
    """Raise an error if the sheet is Moodle's worksheet for the folder's own assignment.

    The marks of a quiz or of the term must not go there. Moodle numbers the participants anew in each assignment. So
    a sheet is for the folder's assignment if most students have the same number in the sheet as on the folder's roster.
    """
    on_the_roster = set(participants_in(folder))
    in_the_sheet = [(row.roster_row.ids.get(PARTICIPANT), row.roster_row.name) for row in sheet.rows(grades=None)]
    in_both = [participant for participant in in_the_sheet if participant in on_the_roster]
    smaller_size = min(len(in_the_sheet), len(on_the_roster))  # either list may cover just one section of the class
    if len(in_both) > smaller_size / 2:
        raise UserError(
            f"{sheet.path} is the grade sheet of {folder.standard_name}. "
            "Download that of the assignment for these marks."
        )


def participants_in(folder: ResultsFolder) -> list[tuple[str, str]]:
    """Return the participant number and the name of everyone on the roster who has such a number."""
    rows = (enrolment.roster_row for enrolment in folder.class_list.roster.enrolments)
    return [(row.ids[PARTICIPANT], row.name) for row in rows if PARTICIPANT in row.ids]
