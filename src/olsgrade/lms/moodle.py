"""Moodle's grading worksheet. In every language, its first column has the identifier and its second the name."""

import re
from pathlib import Path

from olsgrade import tables
from olsgrade.decisions.on_roster import Member, Upload
from olsgrade.errors import UserError
from olsgrade.lms import numerals, times
from olsgrade.lms.moodle_words import LANGUAGES, UNKNOWN, Language, Words
from olsgrade.lms.sheet import Filled, GradeSheet, Item
from olsgrade.report.summary import LISTED, listing
from olsgrade.results.folder import Folder
from olsgrade.tables import Table

PARTICIPANT = re.compile(r"(?P<word>[^\W\d][^\d@]*?)\s*(?P<id>\d+)")  # "Participant 7301", in any language
DASH = re.compile(r"\s[-–—]\s")  # between the parts of a status


class Moodle(GradeSheet):
    lms = "Moodle"
    caps = True  # it would skip the grade in silence

    def __init__(self, path: Path, table: Table) -> None:
        super().__init__(path, table)
        self.words = _language(table.header)

    @staticmethod
    def is_header(row: list[str]) -> bool:
        return _language(row) is not UNKNOWN

    def member(self, cells: list[str], item: Item | None) -> Member | None:
        words, cell = self.words, self.table.cell
        participant = PARTICIPANT.fullmatch(cell(cells, *words.identifier) if words.identifier else cells[0].strip())
        if participant is None:
            return None
        status = DASH.split(cell(cells, *words.status))
        is_draft = _part(status, words.draft) is not None
        is_submitted = _part(status, words.submitted) is not None
        is_nothing = _part(status, words.nothing) is not None
        upload = Upload(times.written_out(cell(cells, *words.time)), _part(status, words.late) is not None, is_draft)
        return Member(
            id=participant["id"],
            name=cell(cells, *words.name) if words.name else cells[1].strip(),
            blind_name=participant["word"],
            lasting={
                "number": cell(cells, *words.number),
                "username": cell(cells, *words.username),
                "email": cell(cells, *words.email) or self._address(cells),
            },
            team=None if self.table.column(*words.team) is None else cell(cells, *words.team),
            shares=is_submitted or is_draft,
            handed_in=True if is_submitted else False if is_nothing else None,
            upload=upload if not is_nothing and (is_submitted or upload != Upload()) else None,
            due=times.written_out(_part(status, words.extended) or cell(cells, *words.due)),
        )

    def items(self) -> list[Item]:
        grade = self.table.column(*self.words.grade)
        if grade is not None:
            return [self._item(grade)]
        return [self._item(column) for column in range(1, len(self.table.header))]

    def matching(self, assignment: str, column: str | None) -> list[Item]:
        if column:
            return super().matching(assignment, column)
        return [] if self.words is UNKNOWN else self.items()

    def is_locked(self, cells: list[str]) -> bool:
        return _part([self.table.cell(cells, *self.words.can_change)], self.words.no) is not None

    def usual_mark(self) -> str:
        return super().usual_mark() if self.words is UNKNOWN else self.words.decimal_mark

    def maximum(self, item: Item, given: float | None) -> numerals.Number:
        """In a language that we do not know, the instructor gives it, and the next column shows its decimal mark."""
        found = super().maximum(item, given)
        beside = numerals.read(self._beside(item.column), found.decimal_mark)
        return beside if beside and beside.value == found.value else found

    def upload(self, item: Item, filled: list[Filled], folder: Folder) -> bytes:
        """The worksheet has this assignment's columns alone, so it goes back whole."""
        return self.table.encoded(self.with_grades(item, filled))

    def steps(self, sheet: Path, feedback: Path | None) -> list[str]:
        steps = [f"First choose Upload grading worksheet, and upload {sheet}"]
        if feedback:
            steps.append(f"Then choose Upload multiple feedback files in a zip, and upload {feedback}")
            steps.append("Upload the sheet before the zip. In the other order, Moodle skips the grades.")
        return steps

    def warnings(self) -> list[str]:
        words = self.words
        if words is UNKNOWN:
            return ["The sheet's language is not known, so no times, drafts, teams or locks were read from it."]
        statuses = {DASH.split(self.table.cell(row, *words.status))[0] for row in self.table.rows} - {""}
        known = (*words.submitted, *words.draft, *words.nothing)
        unknown = sorted(status for status in statuses if _part([status], known) is None)
        return listing("Statuses that are not known, and were not taken for drafts", unknown, LISTED)

    def _item(self, column: int) -> Item:
        """A scale's items stand in the column after the grade, one on each line."""
        maxima = {self.table.cell(row, *self.words.maximum) for row in self.table.rows if row != self.table.header}
        values = {numerals.read(each, self.usual_mark()) for each in maxima}
        if len({each.value for each in values if each}) > 1:
            raise UserError(f"{self.path} gives more than one maximum. Download it again.")
        has_scale = self.table.column(*self.words.scale) is not None
        is_scale = has_scale or (not any(maxima) and "\n" in self._beside(column))
        return Item(column, self.table.header[column].strip(), max(maxima, default=""), is_scale)

    def _beside(self, column: int) -> str:
        return "".join(cell for row in self.table.rows[:1] for cell in row[column + 1 : column + 2]).strip()

    def _address(self, cells: list[str]) -> str:
        """In a language that we do not know, an e-mail address can still be told from the other identity fields."""
        found = (cell.strip() for cell in cells[2:6] if re.fullmatch(r"[^\s@]+@[^\s@]+", cell.strip()))
        return next(found, "") if self.words is UNKNOWN else ""


def _language(header: list[str]) -> Language:
    for language in LANGUAGES:
        if None not in (tables.find(header, *language.identifier), tables.find(header, *language.grade)):
            return language
    return UNKNOWN


def _part(status: list[str], phrases: Words) -> str | None:
    """What stands for {} in the part of the status that has one of these forms. None if no part has."""
    for phrase in phrases:
        pattern = re.escape(phrase).replace(r"\{\}", "(.+)")
        for part in status:
            if match := re.fullmatch(pattern, " ".join(part.replace("’", "'").split()), re.IGNORECASE):
                return match[1] if match.groups() else ""
    return None
