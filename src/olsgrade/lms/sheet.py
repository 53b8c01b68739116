"""What the grade sheets of all LMSs have in common. Each LMS's module fills in the rest."""

import abc
from collections import Counter
from pathlib import Path
from typing import ClassVar, NamedTuple

from msgspec.structs import replace

from olsgrade.decisions.on_roster import Member
from olsgrade.errors import UserError
from olsgrade.lms import numerals
from olsgrade.lms.numerals import Number
from olsgrade.marks.final import Final
from olsgrade.people import ids
from olsgrade.results.folder import Folder
from olsgrade.tables import Table, plain


class Item(NamedTuple):
    """A column of grades."""

    column: int
    title: str  # without the id and the maximum that the LMS adds
    maximum: str = ""
    is_scale: bool = False  # it takes something other than points


class Row(NamedTuple):
    cells: list[str]
    member: Member


class Filled(NamedTuple):
    row: Row
    grade: str
    final: Final | None  # None for a 0 that was chosen


class Sheet(abc.ABC):
    """A list of the members of a class."""

    lms: ClassVar[str]

    def __init__(self, path: Path, table: Table) -> None:
        self.path, self.table = path, table

    @staticmethod
    @abc.abstractmethod
    def is_header(row: list[str]) -> bool: ...

    @abc.abstractmethod
    def member(self, cells: list[str], item: Item | None) -> Member | None:
        """None for a row that is no student's."""

    def warnings(self) -> list[str]:
        """What the sheet may say that was not understood."""
        return []

    def rows(self, item: Item | None) -> list[Row]:
        """A lasting id that several rows share is nobody's."""
        found = ((cells, self.member(cells, item)) for cells in self.table.rows if cells != self.table.header)
        rows = [Row(cells, member) for cells, member in found if member]
        if not rows:
            raise UserError(f"{self.path} lists no students. Download it again.")
        first: dict[str, Member] = {}
        for _, member in rows:
            if first.setdefault(member.id, member) != member:
                raise UserError(f"{self.path} has two different rows for {member.id}. Keep one.")
        uses = Counter((kind, ids.folded(value)) for each in first.values() for kind, value in each.lasting.items())
        for place, (cells, member) in enumerate(rows):
            own = {
                kind: value for kind, value in member.lasting.items() if value and uses[kind, ids.folded(value)] == 1
            }
            rows[place] = Row(cells, replace(member, lasting=own))
        return rows


class GradeSheet(Sheet):
    """A sheet that takes grades back to an LMS."""

    caps: ClassVar[bool] = False  # whether a grade above the maximum must be cut to it

    @abc.abstractmethod
    def items(self) -> list[Item]: ...

    @abc.abstractmethod
    def upload(self, item: Item, filled: list[Filled], folder: Folder) -> bytes:
        """The file that takes these grades back."""

    @abc.abstractmethod
    def steps(self, sheet: Path, feedback: Path | None) -> list[str]:
        """What to do with the files."""

    def is_locked(self, cells: list[str]) -> bool:
        return False

    def usual_mark(self) -> str:
        """The decimal mark, where the maximum shows none."""
        return "," if self.table.separator == ";" else "."

    def matching(self, assignment: str, column: str | None) -> list[Item]:
        """The columns that the instructor named, or else those that have the assignment's name in their title."""
        items, wanted = self.items(), plain(column or assignment)
        if column:
            whole = [item for item in items if plain(self.table.header[item.column]) == wanted]
            return whole or [item for item in items if plain(item.title) == wanted]
        exact = [item for item in items if plain(item.title) == wanted]
        return exact or [item for item in items if wanted in plain(item.title)]

    def named(self, assignment: str, column: str | None) -> Item:
        found = self.matching(assignment, column)
        found = [item for item in found if not item.is_scale] or found
        if len(found) != 1:
            titles = ", ".join(repr(self.table.header[item.column]) for item in self.items())
            if not titles:
                raise UserError(f"{self.path} has no column of grades. Download it again with the assignment's column.")
            raise UserError(
                f"Which column of {self.path} takes the grade? Pass --column with one of {titles}. "
                "If the sheet gives no maximum that we can read, pass --max too."
            )
        return found[0]

    def maximum(self, item: Item, given: float | None) -> Number:
        if item.is_scale:
            raise UserError(
                f"{self.table.header[item.column]!r} in {self.path} takes a scale or a percentage, and not points. "
                f"Set it to points in {self.lms}, and download the sheet again."
            )
        found = numerals.read(item.maximum, self.usual_mark())
        if found and found.value:
            if given not in (None, found.value):
                raise UserError(f"{self.path} gives {item.maximum} as the maximum. Leave out --max.")
            return found
        if given is None:
            what = f"gives {item.maximum!r} as the maximum" if item.maximum else "gives no maximum"
            raise UserError(f"{self.path} {what} of {item.title!r}. Say what it is out of, with --max.")
        return Number(given, self.usual_mark())

    def full_name(self, cells: list[str], first: tuple[str, ...], last: tuple[str, ...]) -> str:
        return f"{self.table.cell(cells, *first)} {self.table.cell(cells, *last)}".strip()

    def in_team(self, member: Member, cells: list[str]) -> Member:
        """A "Group" may be a tutorial's, so only in a "Team" does one member's own work count for the others."""
        if self.table.column("Team", "Group") is None:
            return member
        return replace(
            member, team=self.table.cell(cells, "Team", "Group"), shares=self.table.column("Team") is not None
        )

    def with_grades(self, item: Item, filled: list[Filled]) -> list[list[str]]:
        """The whole table. Every other cell stays as it was."""
        grades = {tuple(each.row.cells): each.grade for each in filled}
        rows = [list(cells) for cells in [self.table.header, *self.table.rows]]
        for cells in rows:
            cells[item.column] = grades.get(tuple(cells), cells[item.column])
        return rows
