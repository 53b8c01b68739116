"""What the grade sheets of all LMSs have in common. Each LMS's module fills in the rest."""

import abc
import datetime
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, NamedTuple
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from olsgrade.common.errors import ChoiceError, UserError
from olsgrade.common.messages import Message, Words, message
from olsgrade.common.rounding import rounded
from olsgrade.common.tables import Table, plain
from olsgrade.results.decisions.on_roster import PLAIN, RosterRow, is_garbled
from olsgrade.results.lms import numerals
from olsgrade.results.lms.numerals import Numeral

OUR_DECIMALS = 2  # that a grade is sent with
NUMBER = re.compile(r"\d+")
WORD = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
OTHER_MARKS = {"quiz", "resit"}  # a title with such a word is not that of the assignment itself


class GradeColumn(NamedTuple):
    """A column of grades."""

    place: int
    title: str  # without the id and the maximum that the LMS adds
    maximum: str = ""
    is_scale: bool = False  # it takes something other than points


class GradeCell(NamedTuple):
    """What the LMS has in one row of a column of grades."""

    text: str
    value: float | None
    is_filled: bool  # with a number, even one that we cannot read, or with an excuse
    decimals: int  # that the column is shown with
    reopening: str = ""  # when the row's attempt was reopened, if it was

    def shows(self, grade: float | None) -> bool:
        """Tell whether the cell has this grade, as far as its decimals go. None stands for no grade."""
        if grade is None or self.value is None:
            return grade is None and not self.is_filled
        return rounded(grade, self.decimals) == rounded(self.value, self.decimals)


class SheetRow(NamedTuple):
    cells: list[str]
    roster_row: RosterRow


class FilledRow(NamedTuple):
    row: SheetRow
    grade: str
    feedback: Callable[[], str]  # as one line of text

    def cells(self, grades: GradeColumn) -> list[str]:
        return [self.grade if place == grades.place else cell for place, cell in enumerate(self.row.cells)]


class UploadDetails(NamedTuple):
    """What an upload may need to know beside its rows."""

    assignment: str
    zone: ZoneInfo | None  # of the account that downloaded the sheet, if that is known
    saved: datetime.datetime  # when the file was, which is its download or later


class Sheet(abc.ABC):
    """A list of the members of a class."""

    lms: ClassVar[str]

    def __init__(self, path: Path, table: Table) -> None:
        self.path, self.table = path, table

    @staticmethod
    @abc.abstractmethod
    def is_header(row: list[str]) -> bool: ...

    @abc.abstractmethod
    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        """None for a row that is no student's."""

    def warnings(self) -> list[Message]:
        """What the sheet may say that was not understood."""
        return []

    def rows(self, grades: GradeColumn | None) -> list[SheetRow]:
        """An id that several rows share is nobody's."""
        found = ((cells, self.roster_row(cells, grades)) for cells in self.table.rows if cells != self.table.header)
        rows = [SheetRow(cells, roster_row) for cells, roster_row in found if roster_row]
        if not rows:
            raise UserError(f"{self.path} lists no students. Download it again.")
        if garbled := [row.roster_row.id for row in rows if is_garbled(row.roster_row.id)]:
            raise UserError(
                f"A spreadsheet has turned an id in {self.path} into {garbled[0]}, and its digits are lost. "
                "Download the sheet again, and do not save it in between."
            )
        first: dict[str, RosterRow] = {}
        for _, roster_row in rows:
            if first.setdefault(roster_row.id, roster_row) != roster_row:
                raise UserError(f"{self.path} has two different rows for {roster_row.id}. Keep one.")
        uses = Counter((kind, value.casefold()) for each in first.values() for kind, value in each.ids.items())
        for place, (cells, roster_row) in enumerate(rows):
            own = {
                kind: value
                for kind, value in roster_row.ids.items()
                if value and uses[kind, value.casefold()] == 1 and not is_garbled(value)
            }
            rows[place] = SheetRow(cells, replace(roster_row, ids=own or {PLAIN: roster_row.id}))
        return rows


class GradeSheet(Sheet):
    """A sheet that takes grades back to an LMS."""

    source: ClassVar[str]  # where in the LMS it is downloaded
    sheet_step: ClassVar[str]
    feedback_step: ClassVar[str] = ""
    has_participants: ClassVar[bool] = False  # it has the ids that the LMS makes up for one assignment
    caps: ClassVar[bool] = False  # whether a grade above the maximum must be cut to it
    holds_feedback: ClassVar[bool] = False  # the feedback goes in the sheet itself
    has_late_policy: ClassVar[bool] = False  # it can take a penalty of its own off what we upload

    @classmethod
    def in_any_language(cls, path: Path) -> "GradeSheet | None":
        """For a file that has no headings that we know."""
        return None

    @abc.abstractmethod
    def columns(self) -> list[GradeColumn]: ...

    @abc.abstractmethod
    def upload(self, grades: GradeColumn, filled: list[FilledRow], sending: UploadDetails) -> bytes:
        """The file that takes these grades back. An LMS takes any other cell for a change, so it has none."""

    def steps(self, sheet: Path, feedback: Path | None) -> list[Message]:
        """What to do with the files."""
        steps = [message(self.sheet_step, path=str(sheet))]
        if feedback and self.feedback_step:
            steps.append(message(self.feedback_step, path=str(feedback)))
        return steps

    def grade_cells(self, grades: GradeColumn, rows: list[SheetRow], decimal_mark: str) -> dict[str, GradeCell]:
        """Return what each row has in this column, by the row's id."""
        texts = {row.roster_row.id: row.cells[grades.place].strip() for row in rows}
        numbers = {row_id: numerals.read(text, decimal_mark) for row_id, text in texts.items()}
        decimals = min(max((number.decimals for number in numbers.values() if number), default=0), OUR_DECIMALS)
        cells = {}
        for row in rows:
            row_id, number = row.roster_row.id, numbers[row.roster_row.id]
            value = number.value if number else None
            is_filled = texts[row_id][:1].isdigit() or bool(row.roster_row.exemption)
            cells[row_id] = GradeCell(texts[row_id], value, is_filled, decimals, self.reopening(row.cells))
        return cells

    def reopening(self, cells: list[str]) -> str:
        """Return a text that tells one reopening of the row's attempt from another, or nothing if there is none."""
        return ""

    def feedback_name(self, roster_row: RosterRow) -> str:
        """Under which a file reaches a member who has no upload of their own. Empty if none does."""
        return ""

    def obstacle(self, cells: list[str], grades: GradeColumn | None) -> Words | None:
        """Only an empty cell or a 0 is known to go with having handed in nothing."""
        if grades is None:
            return None
        cell = cells[grades.place].strip()
        number = numerals.read(cell, self.usual_mark())
        return "" if not cell or (number and not rounded(number.value)) else message("seat.unclear", cell=cell)

    def is_locked(self, cells: list[str]) -> bool:
        return False

    def usual_mark(self) -> str:
        """The decimal mark, where the maximum shows none."""
        return "," if self.table.separator == ";" else "."

    def matching(self, name: str, column: str | None) -> list[GradeColumn]:
        """Return the columns that the instructor named, or else those whose title has this name in whole words."""
        columns, wanted = self.columns(), plain(column or name)
        if column and (by_heading := [one for one in columns if plain(self.table.header[one.place]) == wanted]):
            return by_heading
        numbers = NUMBER.findall(column or name)  # `ps12` is not "PS 1.2"
        exact = [one for one in columns if plain(one.title) == wanted and NUMBER.findall(one.title) == numbers]
        return exact if exact or column else [one for one in columns if _is_title_for(name, one.title)]

    def named(self, assignment: str, column: str | None) -> GradeColumn:
        found = self.matching(assignment, column)
        found = [each for each in found if not each.is_scale] or found
        if len(found) != 1:
            titles = [self.table.header[column.place] for column in self.columns()]
            if not titles:
                raise UserError(f"{self.path} has no column of grades. Download it again with the assignment's column.")
            raise ChoiceError(f"Which column of {self.path} takes the grade?", "column", titles)
        return found[0]

    def maximum(self, grades: GradeColumn, given: float | None) -> Numeral:
        if grades.is_scale:
            raise UserError(
                f"{self.table.header[grades.place]!r} in {self.path} takes a scale or a percentage, and not points. "
                f"Set it to points in {self.lms}, and download the sheet again."
            )
        found = numerals.read(grades.maximum, self.usual_mark())
        if found and found.value:
            if given not in (None, found.value):
                raise UserError(f"{self.path} gives {grades.maximum} as the maximum. Leave yours out (--max).")
            return found
        if given is None:
            what = f"gives {grades.maximum!r} as the maximum" if grades.maximum else "gives no maximum"
            raise UserError(f"{self.path} {what} of {grades.title!r}. Say what it is out of (--max).")
        return Numeral(given, self.usual_mark())

    def full_name(self, cells: list[str], first: tuple[str, ...], last: tuple[str, ...]) -> str:
        return f"{self.table.cell(cells, *first)} {self.table.cell(cells, *last)}".strip()

    def in_team(self, roster_row: RosterRow, cells: list[str]) -> RosterRow:
        """A "Group" may be a tutorial's, so only in a "Team" does one member's own work count for the others."""
        if self.table.column("Team", "Group") is None:
            return roster_row
        return replace(
            roster_row, team=self.table.cell(cells, "Team", "Group"), shares=self.table.column("Team") is not None
        )


def _is_title_for(name: str, title: str) -> bool:
    """Tell whether "Homework: PS 1" is for `ps1`. "PS10", "PS 1.2" and "PS1 quiz" are not."""
    wanted, words = WORD.findall(name.casefold()), WORD.findall(title.casefold())
    has_name = any(words[start : start + len(wanted)] == wanted for start in range(len(words)))
    return has_name and OTHER_MARKS.intersection(words) <= set(wanted)
