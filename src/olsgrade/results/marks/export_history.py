"""What has gone to the LMS, what became of it there, and which of it no longer holds.

An *export* fills in a grade sheet that was downloaded from the LMS. Our marks are called points, and the LMS's are
called grades. A *sending* is one row of one export. `docs/lms.md` has the rules, under "Exporting again".
"""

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
    """The scale of a column of grades in an LMS."""

    lms: str
    out_of: float
    is_capped: bool  # whether a grade above `out_of` must be cut to it

    def grade(self, points: float, our_maximum: float) -> float:
        """Return our points as a grade on this scale, rounded to two decimals: 22.6 of 32 gives 14.13 out of 20."""
        grade = points * self.out_of / (our_maximum or 1)
        if self.is_capped:
            grade = min(grade, self.out_of)
        return rounded(grade)


class Fate(enum.Enum):
    """What a later sheet shows of a grade that we sent."""

    ARRIVED = enum.auto()
    NOT_ARRIVED = enum.auto()  # the LMS has what it had before
    CHANGED = enum.auto()  # by someone in the LMS
    REOPENED = enum.auto()  # the LMS has started a new attempt since, which has no grade


class Sending(NamedTuple):
    """One row's mark in one export."""

    export: SheetExport
    mark: SentMark


class Outdated(NamedTuple):
    """A person whose mark has changed since the last export. None stands for no mark."""

    enrolment: Enrolment
    then: float | None
    now: float | None


class ExportHistory:
    """All the exports of one subject, such as an assignment, a quiz or the term."""

    def __init__(self, decisions: Sequence[Decision], subject: str = "") -> None:
        """Gather the exports of `subject` from a results folder's decisions. The folder's homework has subject ""."""
        self.scale: LmsScale | None = None  # that of the last export
        # The files that the last export of the folder's homework wrote. This does not depend on `subject`.
        self.last_homework_files: ExportFiles | None = None
        self._sendings: dict[str, list[Sending]] = defaultdict(list)  # by the roster row's id, oldest first
        self._points: dict[str, float | None] = {}  # by the roster row's id, our points at the last export
        for decision in decisions:
            match decision:
                case SheetExport() if decision.subject == subject:
                    self._add(decision)
                case ExportFiles(is_of_quiz=False):
                    self.last_homework_files = decision

    def sendings(self, row_id: str, column: str) -> list[Sending]:
        """Return what was sent for this roster row to the LMS's column with this title, oldest first.

        An export by an earlier release of olsgrade has "" as its column, and counts for every column.
        """
        return [sending for sending in self._sendings.get(row_id, ()) if sending.export.column in ("", column)]

    def sendings_shown_by(self, sheet: StoredSheet, row_id: str, column: str) -> list[Sending]:
        """Return the row's sendings, oldest first, whose arrival in the LMS can be checked in this downloaded sheet.

        A sending is left out if it was made by filling in this very download, which is then too old to show it.
        Sheets are identified by their content, so a fresh download in which nothing has changed counts as the same
        sheet. That is why the time of the download is checked too.
        """
        shown = []
        for sending in self.sendings(row_id, column):
            is_from_another_sheet = sending.export.sheet != sheet.copy_name  # each identifies a sheet by its content
            if is_from_another_sheet or sheet.saved > sending.export.at:  # `saved` is the time of the download
                shown.append(sending)
        return shown

    def outdated(self, class_list: ClassList, finals: Mapping[str, FinalMark]) -> Iterator[Outdated]:
        """Yield each person whose mark has changed since their row was last exported.

        `finals` has the present final marks, by the id of the work that was handed in.
        """
        for enrolment in class_list.roster.enrolments:  # one for each person on the roster
            row_id = enrolment.roster_row.id
            if row_id not in self._points:  # this row was in no export
                continue
            points_then = self._points[row_id]  # an export stores them rounded
            points_now = outgoing_marks.for_enrolment(enrolment, finals).points  # what an export would send now
            rounded_now = None if points_now is None else rounded(points_now)
            if points_then != rounded_now:
                yield Outdated(enrolment, points_then, points_now)

    def _add(self, export: SheetExport) -> None:
        """Note the next export: its scale, our points for each row, and what was sent."""
        self.scale = LmsScale(export.lms, export.out_of, export.is_capped)
        self._points |= export.left_alone  # our points for the rows that were not sent
        for row_id, mark in export.rows.items():
            if mark is None:  # we sent nothing, and the LMS had no grade of ours
                self._points[row_id] = None
                self._sendings[row_id].clear()  # so a later sheet need not be checked for earlier sendings
            else:
                self._points[row_id] = mark.points
                self._sendings[row_id].append(Sending(export, mark))


def fate_of(sendings: list[Sending], cell: GradeCell) -> Fate:
    """Tell what became of the last of a row's sendings, from that row's cell in a later sheet.

    `sendings` are oldest first, and there is at least one. Say that the LMS had 10, and that we exported first 13 and
    then 14, both from the same downloaded sheet. What the cell now holds decides:

    - 14 is `ARRIVED`.
    - No grade, in an attempt that was reopened after the export, is `REOPENED`.
    - 10 is `NOT_ARRIVED`. So is 13, since the instructor then uploaded only the earlier file.
    - Anything else, such as 15, is `CHANGED` by someone in the LMS.
    """
    last = sendings[-1]
    if cell.shows(last.mark.grade):
        return Fate.ARRIVED
    # A `reopening` is a text that says when the LMS began a new attempt. It is empty if there was none.
    was_reopened_since = cell.reopening and cell.reopening != last.mark.reopening
    if cell.value is None and was_reopened_since:  # the new attempt has no grade
        return Fate.REOPENED
    from_same_download = [sending.mark.grade for sending in sendings if sending.export.sheet == last.export.sheet]
    grade_before_export = last.mark.before
    if cell.shows(grade_before_export) or any(map(cell.shows, from_same_download)):
        return Fate.NOT_ARRIVED
    return Fate.CHANGED
