"""What has gone to the LMS, and which of it no longer holds."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_exports import ExportFiles, SentMark, SheetExport, StoredSheet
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
        return round(min(value, self.out_of) if self.is_capped else value, 2)


class Outdated(NamedTuple):
    enrolment: Enrolment
    then: float | None
    now: float | None


class ExportHistory:
    def __init__(self, decisions: Sequence[Decision]) -> None:
        exports = [each for each in decisions if isinstance(each, SheetExport)]
        self.last = {roster_row: export for export in exports for roster_row in export.rows}  # the last word on each
        self.scale = LmsScale(exports[-1].lms, exports[-1].out_of, exports[-1].is_capped) if exports else None
        last_of = {each.is_of_quiz: each for each in decisions if isinstance(each, ExportFiles)}
        self.handback, self.of_quiz = last_of.get(False), last_of.get(True)

    def sent(self, roster_row: str) -> SentMark | None:
        return self.last[roster_row].rows[roster_row] if roster_row in self.last else None

    def is_shown_by(self, sheet: StoredSheet, roster_row: str) -> bool:
        """Only a sheet that came after an export shows what became of it."""
        export = self.last[roster_row]
        return export.sheet != sheet.copy or sheet.saved > export.at

    def outdated(self, class_list: ClassList, finals: Mapping[str, FinalMark]) -> Iterator[Outdated]:
        """`finals` is by id."""
        for enrolment in (each for each in class_list.roster.enrolments if each.roster_row.id in self.last):
            sent, now = self.sent(enrolment.roster_row.id), outgoing_marks.for_enrolment(enrolment, finals).points
            then = sent.points if sent else None
            if then != (now if now is None else round(now, 2)):
                yield Outdated(enrolment, then, now)
