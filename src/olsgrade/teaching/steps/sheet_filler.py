"""Works out the grade of each row of a sheet, and notes what the instructor should know."""

import functools
from collections import defaultdict

from olsgrade.common.messages import Message, Words, message
from olsgrade.results.decisions.on_exports import SentMark, StoredSheet
from olsgrade.results.lms import numerals
from olsgrade.results.lms.numerals import Numeral
from olsgrade.results.lms.sheet import FilledRow, GradeColumn, GradeSheet, SheetRow
from olsgrade.results.marks import outgoing_marks
from olsgrade.results.marks.export_history import LmsScale
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.people.roster import Enrolment
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import lms_feedback


class SheetFiller:
    def __init__(
        self,
        folder: ResultsFolder,
        sheet: GradeSheet,
        grades: GradeColumn,
        out_of: Numeral,
        rows: list[SheetRow],
        file: StoredSheet,
    ) -> None:
        self.folder, self.sheet, self.grades, self.out_of, self.rows = folder, sheet, grades, out_of, rows
        self.file = file
        self.scale = LmsScale(sheet.lms, out_of.value, sheet.caps)
        self.filled: list[FilledRow] = []
        self.sent: dict[str, SentMark | None] = {}  # as a `SheetExport` has it
        self.marked: list[tuple[SheetRow, Enrolment, FinalMark]] = []  # those who get feedback
        self.placed: set[str] = set()  # the work that has a row
        self._finals = {final.student.id: final for final in folder.finals}
        self._our_maximum = sum(folder.lesson.points.values())
        self._remarks: dict[str, list[Words]] = defaultdict(list)  # by the key of their heading
        self._zeros: list[str] = []
        self._changed: list[str] = []
        for row in rows:
            self._add(row)

    def report(self) -> list[Message]:
        said = [message("export.filled", filled=len(self.filled), rows=len(self.rows), title=self.grades.title)]
        if self.out_of.value != self._our_maximum:
            said.append(message("export.scaled", ours=self._our_maximum, theirs=self.out_of.value))
        return said + [message(key, items=lines) for key, lines in self._remarks.items()]

    def cautions(self) -> list[Message]:
        return self.sheet.cautions(self._zeros, self._changed)

    def _add(self, row: SheetRow) -> None:
        enrolment = self.folder.class_list.roster.enrolment_of(row.roster_row)
        outcome, label = outgoing_marks.for_enrolment(enrolment, self._finals), enrolment.roster_row.label
        self.placed.update(enrolment.candidates)
        if self.sheet.is_locked(row.cells):
            self._remarks["export.locked"].append(label)
        elif outcome.points is None:
            self._leave_out(row, enrolment, outcome.reason)
        else:
            feedback = functools.partial(lms_feedback.in_brief, self.folder, outcome.final)
            self.filled.append(FilledRow(row, self._grade(row, outcome.points), feedback))
            if outcome.final:
                self.marked.append((row, enrolment, outcome.final))
            else:
                self._remarks["export.zero"].append(label)

    def _leave_out(self, row: SheetRow, enrolment: Enrolment, reason: Words) -> None:
        """A grade of ours that may still be in the LMS stays listed as out of date."""
        if reason == outgoing_marks.NOTHING:
            self._remarks["export.absent"].append(enrolment.roster_row.label)
        else:
            self._remarks["export.held"].append(message("list.because", who=enrolment.roster_row.label, reason=reason))
        exported, roster_row = self.folder.exported, row.roster_row.id
        earlier = exported.sent(roster_row)
        if earlier is None or (
            self._in_the_sheet(row) != earlier.grade and exported.is_shown_by(self.file, roster_row)
        ):
            self.sent[row.roster_row.id] = None

    def _grade(self, row: SheetRow, points: float) -> str:
        roster_row, value = row.roster_row, self.scale.grade(points, self._our_maximum)
        grade, before = numerals.written(value, self.out_of.decimal_mark), self._in_the_sheet(row)
        earlier = self.folder.exported.sent(roster_row.id)
        self.sent[roster_row.id] = SentMark(round(points, 2), value)
        if self.sheet.caps and points > self._our_maximum:
            self._remarks["export.capped"].append(roster_row.label)
        if before not in (None, value):
            self._remarks["export.replaced"].append(
                f"{roster_row.label}: {row.cells[self.grades.place].strip()} -> {grade}"
            )
        if value == 0 and before != 0:
            self._zeros.append(roster_row.label)
        elif before not in (None, value) or (earlier and earlier.grade != value):
            self._changed.append(roster_row.label)
        return grade

    def _in_the_sheet(self, row: SheetRow) -> float | None:
        found = numerals.read(row.cells[self.grades.place].strip(), self.out_of.decimal_mark)
        return found.value if found else None
