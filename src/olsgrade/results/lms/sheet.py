"""What the grade sheets of all LMSs have in common. Each LMS's module fills in the rest."""

import abc
import datetime
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, NamedTuple

from msgspec.structs import replace

from olsgrade.common.errors import ChoiceError, UserError
from olsgrade.common.messages import Message, Words, message
from olsgrade.common.tables import Table, plain
from olsgrade.results.decisions.on_roster import PLAIN, RosterRow
from olsgrade.results.lms import numerals
from olsgrade.results.lms.numerals import Numeral


class GradeColumn(NamedTuple):
    """A column of grades."""

    place: int
    title: str  # without the id and the maximum that the LMS adds
    maximum: str = ""
    is_scale: bool = False  # it takes something other than points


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
    downloaded: datetime.datetime  # the sheet, in the zone of the account that did so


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
        first: dict[str, RosterRow] = {}
        for _, roster_row in rows:
            if first.setdefault(roster_row.id, roster_row) != roster_row:
                raise UserError(f"{self.path} has two different rows for {roster_row.id}. Keep one.")
        uses = Counter((kind, value.casefold()) for each in first.values() for kind, value in each.ids.items())
        for place, (cells, roster_row) in enumerate(rows):
            own = {kind: value for kind, value in roster_row.ids.items() if value and uses[kind, value.casefold()] == 1}
            rows[place] = SheetRow(cells, replace(roster_row, ids=own or {PLAIN: roster_row.id}))
        return rows


class GradeSheet(Sheet):
    """A sheet that takes grades back to an LMS."""

    source: ClassVar[str]  # where in the LMS it is downloaded
    has_participants: ClassVar[bool] = False  # it has the ids that the LMS makes up for one assignment
    caps: ClassVar[bool] = False  # whether a grade above the maximum must be cut to it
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

    @abc.abstractmethod
    def steps(self, sheet: Path, feedback: Path | None) -> list[Message]:
        """What to do with the files."""

    def cautions(self, zeros: list[str], changed: list[str]) -> list[Message]:
        """For those who get 0, and those whose grade changes, if the LMS may pass them over."""
        return []

    def feedback_name(self, roster_row: RosterRow) -> str:
        """Under which a file reaches a member who has no upload of their own. Empty if none does."""
        return ""

    def obstacle(self, cells: list[str], grades: GradeColumn | None) -> Words | None:
        """Only an empty cell or a 0 is known to go with having handed in nothing."""
        if grades is None:
            return None
        cell = cells[grades.place].strip()
        number = numerals.read(cell, self.usual_mark())
        return "" if not cell or (number and not round(number.value, 2)) else message("seat.unclear", cell=cell)

    def is_locked(self, cells: list[str]) -> bool:
        return False

    def usual_mark(self) -> str:
        """The decimal mark, where the maximum shows none."""
        return "," if self.table.separator == ";" else "."

    def matching(self, assignment: str, column: str | None) -> list[GradeColumn]:
        """The columns that the instructor named, or else those that have the assignment's name in their title."""
        columns, wanted = self.columns(), plain(column or assignment)
        if column:
            whole = [each for each in columns if plain(self.table.header[each.place]) == wanted]
            return whole or [each for each in columns if plain(each.title) == wanted]
        exact = [each for each in columns if plain(each.title) == wanted]
        named = (each for each in columns if wanted in plain(each.title))
        return exact or [each for each in named if f"{wanted}quiz" not in plain(each.title)]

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
