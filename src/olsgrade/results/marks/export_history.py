"""What has gone to the LMS, what became of it there, and which of it no longer holds."""

import enum
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from olsgrade.common.rounding import rounded
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_exports import ExportFiles, SentMark, SheetExport, StoredSheet
from olsgrade.results.lms.sheet import GradeCell
from olsgrade.results.marks import outgoing_marks
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.roster import Enrolment


class LmsScale(NamedTuple):
    lms: str
    out_of: float
    is_capped: bool

    def grade(self, points: float, our_maximum: float) -> float:
        value = points * self.out_of / (our_maximum or 1)
        return rounded(min(value, self.out_of) if self.is_capped else value)


class Fate(enum.Enum):
    """What a later sheet shows of a grade that we sent."""

    ARRIVED = enum.auto()
    NOT_ARRIVED = enum.auto()  # the LMS has what it had before
    CHANGED = enum.auto()  # by someone in the LMS
    REOPENED = enum.auto()  # the LMS has started a new attempt since, which has no grade


class Sending(NamedTuple):
    export: SheetExport
    mark: SentMark


class Outdated(NamedTuple):
    enrolment: Enrolment
    then: float | None
    now: float | None


class ExportHistory:
    """The exports of one subject: the folder's own assignment, or else a quiz or the term."""

    def __init__(self, decisions: Sequence[Decision], subject: str = "") -> None:
        exports = [export for export in decisions if isinstance(export, SheetExport) and export.subject == subject]
        self.scale = LmsScale(exports[-1].lms, exports[-1].out_of, exports[-1].is_capped) if exports else None
        last_files = {files.is_of_quiz: files for files in decisions if isinstance(files, ExportFiles)}
        self.files, self.quiz_files = last_files.get(False), last_files.get(True)
        self._sendings: dict[str, list[Sending]] = defaultdict(list)  # by roster row, the oldest first
        self._points: dict[str, float | None] = {}  # by roster row, ours at the last export
        for export in exports:
            self._add(export)

    def _add(self, export: SheetExport) -> None:
        self._points |= export.left_alone
        for row_id, mark in export.rows.items():
            self._points[row_id] = mark.points if mark else None
            self._sendings[row_id] = [*self._sendings[row_id], Sending(export, mark)] if mark else []

    def sendings(self, row_id: str, column: str) -> list[Sending]:
        """Return what was sent for this row to this column. An earlier release noted no column."""
        return [sending for sending in self._sendings.get(row_id, ()) if sending.export.column in ("", column)]

    def shown_by(self, sheet: StoredSheet, row_id: str, column: str) -> list[Sending]:
        """Return the sendings that came before this sheet, and of which it can show the fate."""
        sendings = self.sendings(row_id, column)
        return [one for one in sendings if one.export.sheet != sheet.copy or sheet.saved > one.export.at]

    def outdated(self, class_list: ClassList, finals: Mapping[str, FinalMark]) -> Iterator[Outdated]:
        """Yield those whose mark has changed since the last export. `finals` is by id."""
        for enrolment in class_list.roster.enrolments:
            if enrolment.roster_row.id in self._points:
                then, now = (
                    self._points[enrolment.roster_row.id],
                    outgoing_marks.for_enrolment(enrolment, finals).points,
                )
                if then != (now if now is None else rounded(now)):
                    yield Outdated(enrolment, then, now)


def fate_of(sendings: list[Sending], cell: GradeCell) -> Fate:
    """Tell what became of the last of these sendings, from the row's cell in a later sheet."""
    last = sendings[-1]
    if cell.shows(last.mark.grade):
        return Fate.ARRIVED
    if cell.value is None and cell.reopening and cell.reopening != last.mark.reopening:
        return Fate.REOPENED
    from_the_same_sheet = [one.mark.grade for one in sendings if one.export.sheet == last.export.sheet]
    if any(map(cell.shows, [last.mark.before, *from_the_same_sheet])):
        return Fate.NOT_ARRIVED
    return Fate.CHANGED
