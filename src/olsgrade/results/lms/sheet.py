"""What the grade sheets of all LMSs have in common. Each LMS's module fills in the rest. See docs/lms.md.

A sheet is a CSV file with a row for each student. A grade sheet also has columns of grades, one of which we fill in
and send back as the upload. Throughout, `cells` is one row of the file, and `grades` is the assignment's column of
grades, or None if that column is not known. A `RosterRow` is what we keep of a row: the student's ids, name and team.
"""

import abc
import datetime
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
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

SENT_DECIMALS = 2  # how many decimals a grade is sent with
NUMBER = re.compile(r"\d+")
WORD = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")  # a number such as 1.2, or a run of letters
OTHER_MARKS = {"quiz", "resit"}  # the column "PS 1 quiz" is for another mark than that of the homework "PS 1"


class GradeColumn(NamedTuple):
    """A column of grades."""

    place: int  # its index in a row
    title: str  # its heading, without the id and the maximum that the LMS adds
    maximum: str = ""  # as the sheet writes it
    is_scale: bool = False  # it takes something other than points, such as letters


class GradeCell(NamedTuple):
    """What the LMS has in one row of a column of grades."""

    text: str
    value: float | None  # None if the text is no number that we can read
    is_filled: bool  # with a number, even one that we cannot read, or with an excuse
    decimals: int  # how many decimals the column is shown with
    reopening: str = ""  # when the row's attempt was reopened, if it was

    def shows(self, grade: float | None) -> bool:
        """Tell whether the cell has this grade, once both are rounded to `decimals`. None stands for no grade."""
        if grade is None:
            return not self.is_filled
        return self.value is not None and rounded(grade, self.decimals) == rounded(self.value, self.decimals)


class SheetRow(NamedTuple):
    """One student's row of a sheet."""

    cells: list[str]
    roster_row: RosterRow


class FilledRow(NamedTuple):
    """A row that is to be uploaded, with our grade for it."""

    row: SheetRow
    grade: str  # as it is to be written
    feedback: Callable[[], str]  # returns the student's feedback as one line of text

    def cells(self, grades: GradeColumn) -> list[str]:
        """Return a copy of the row's cells, with our grade in the column of grades."""
        cells = self.row.cells.copy()
        cells[grades.place] = self.grade
        return cells


class UploadDetails(NamedTuple):
    """What an upload may need to know beside its rows."""

    assignment: str
    zone: ZoneInfo | None  # the time zone of the account that downloaded the sheet, if that is known
    saved: datetime.datetime  # when the sheet's file was saved, which is at its download or later


@dataclass(eq=False)  # two sheets are the same only if they are one object, so a sheet can be a dict's key
class Sheet(abc.ABC):
    """A list of the members of a class."""

    lms: ClassVar[str]  # empty for a list that is no LMS's grade sheet
    path: Path
    table: Table

    @staticmethod
    @abc.abstractmethod
    def is_header(row: list[str]) -> bool:
        """Tell whether the row has the headings of this kind of sheet."""

    @abc.abstractmethod
    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        """Return the student in this row, or None for a row that is no student's."""

    def warnings(self) -> list[Message]:
        """Return a warning for whatever the sheet says that we do not understand."""
        return []

    def rows(self, grades: GradeColumn | None) -> list[SheetRow]:
        """Return the students' rows, each with only those ids that tell its student from the others.

        Raise UserError if the sheet has no students, or if the main id of a row is unusable.
        """
        rows = []
        for cells in self.table.rows:
            repeats_the_header = cells == self.table.header
            if not repeats_the_header and (roster_row := self.roster_row(cells, grades)):
                rows.append(SheetRow(cells, roster_row))
        if not rows:
            raise UserError(f"{self.path} lists no students. Download it again.")
        # Count the ids per student, not per row. Otherwise a student listed twice would seem to share every id.
        students = self._distinct_students([row.roster_row for row in rows])
        id_counts = Counter((kind, value.casefold()) for student in students for kind, value in student.ids.items())
        return [SheetRow(cells, _with_unique_ids(roster_row, id_counts)) for cells, roster_row in rows]

    def has_column(self, *titles: str) -> bool:
        """Tell whether the sheet has a column with any of these headings."""
        return self.table.column(*titles) is not None

    def full_name(
        self, cells: list[str], first: tuple[str, ...] = ("First Name",), last: tuple[str, ...] = ("Last Name",)
    ) -> str:
        """Join the row's first and last name. `first` and `last` are the headings that their columns may have.

        Headings are compared without case and punctuation, so "First Name" also finds "first_name".
        """
        return f"{self.table.cell(cells, *first)} {self.table.cell(cells, *last)}".strip()

    def _distinct_students(self, roster_rows: list[RosterRow]) -> list[RosterRow]:
        """Return the rows without repeats. Raise UserError if an id is garbled, or has two rows that differ."""
        if garbled := [row.id for row in roster_rows if is_garbled(row.id)]:
            raise UserError(
                f"A spreadsheet has turned an id in {self.path} into {garbled[0]}, and its digits are lost. "
                "Download the sheet again, and do not save it in between."
            )
        first_rows: dict[str, RosterRow] = {}
        for row in roster_rows:
            first_with_this_id = first_rows.setdefault(row.id, row)
            if row != first_with_this_id:
                raise UserError(f"{self.path} has two different rows for {row.id}. Keep one.")
        return list(first_rows.values())


class GradeSheet(Sheet):
    """A sheet that takes grades back to an LMS."""

    source: ClassVar[str]  # tells the instructor where in the LMS to download it
    sheet_step: ClassVar[str]  # the key of the message that says how to upload it
    feedback_step: ClassVar[str] = ""  # likewise for the zip of feedback, if the LMS takes one
    has_participants: ClassVar[bool] = False  # it has ids that the LMS makes up anew for each assignment
    caps: ClassVar[bool] = False  # a grade above the maximum must be cut to the maximum
    holds_feedback: ClassVar[bool] = False  # the feedback goes in the sheet itself
    has_late_policy: ClassVar[bool] = False  # the LMS can take a penalty of its own off what we upload

    @classmethod
    def in_any_language(cls, path: Path) -> "GradeSheet | None":
        """Read a file whose headings we do not know, if its rows show it to be this kind of sheet. Else None."""
        return None

    @abc.abstractmethod
    def columns(self) -> list[GradeColumn]:
        """Return the columns that may take a grade."""

    @abc.abstractmethod
    def upload(self, grades: GradeColumn, filled: list[FilledRow], details: UploadDetails) -> bytes:
        """Return the CSV file that takes the filled rows back to the LMS.

        It leaves out all other rows and grades, because an LMS would take each of those for a change.
        """

    def steps(self, sheet: Path, feedback: Path | None) -> list[Message]:
        """Tell the instructor how to upload the sheet, and then the zip of feedback if there is one."""
        steps = [message(self.sheet_step, path=str(sheet))]
        if feedback and self.feedback_step:
            steps.append(message(self.feedback_step, path=str(feedback)))
        return steps

    def grade_cells(self, grades: GradeColumn, rows: list[SheetRow], decimal_mark: str) -> dict[str, GradeCell]:
        """Return what each row has in the column of grades, by the row's id.

        All cells get the same `decimals`: the most that any number in the column has, but no more than we send.
        """
        texts = {row.roster_row.id: row.cells[grades.place].strip() for row in rows}
        numbers = {row_id: numerals.read(text, decimal_mark) for row_id, text in texts.items()}
        most_decimals = max((number.decimals for number in numbers.values() if number), default=0)
        grade_cells = {}
        for cells, student in rows:
            text = texts[student.id]
            number = numbers[student.id]
            starts_with_digit = text[:1].isdigit()  # so it is a number, even if we cannot read it
            is_excused = bool(student.exemption)  # as by Canvas's "EX" in this cell
            grade_cells[student.id] = GradeCell(
                text,
                value=number.value if number else None,
                is_filled=starts_with_digit or is_excused,
                decimals=min(most_decimals, SENT_DECIMALS),
                reopening=self.reopening(cells),
            )
        return grade_cells

    def reopening(self, cells: list[str]) -> str:
        """Return when the teacher reopened the row's work for a new attempt, as any text, or "" if they did not."""
        return ""

    def feedback_name(self, roster_row: RosterRow) -> str:
        """Return the name under which a feedback file reaches a student who uploaded nothing, or "" if none does."""
        return ""

    def obstacle(self, cells: list[str], grades: GradeColumn | None) -> Words | None:
        """Return why this row's student cannot safely be given 0 for handing in nothing. There are three results:

        - None means that we cannot tell, because the column of grades is not known.
        - "" means that there is no obstacle, because the grade's cell is empty or has a 0.
        - A message quotes the cell, which has something else that a 0 would overwrite.
        """
        if grades is None:
            return None
        cell = cells[grades.place].strip()
        number = numerals.read(cell, self.usual_decimal_mark())
        is_zero = number is not None and rounded(number.value) == 0
        return "" if not cell or is_zero else message("seat.unclear", cell=cell)

    def is_locked(self, cells: list[str]) -> bool:
        """Tell whether the LMS lets nobody change this row's grade."""
        return False

    def usual_decimal_mark(self) -> str:
        """Return the decimal mark to assume where a number shows none. Semicolons between cells go with a comma."""
        return "," if self.table.separator == ";" else "."

    def matching(self, name: str, column: str | None) -> list[GradeColumn]:
        """Return the columns that may be the one for the assignment called `name`.

        A column's heading is like "PS 1 (4711)". Its title is the heading without the LMS's additions: "PS 1".

        - If the instructor gave a `column` (--column), look for it among the headings, and then among the titles.
        - Otherwise look for a title that equals `name`, and then for a title that contains `name` as whole words.
        """
        candidates = self.columns()
        if column:
            by_heading = [grades for grades in candidates if plain(self.table.header[grades.place]) == plain(column)]
            return by_heading or [grades for grades in candidates if _is_same_title(column, grades.title)]
        by_title = [grades for grades in candidates if _is_same_title(name, grades.title)]
        return by_title or [grades for grades in candidates if _is_title_for(name, grades.title)]

    def named(self, assignment: str, column: str | None) -> GradeColumn:
        """Return the one column that takes the assignment's grade. `column` is the instructor's choice, if any.

        Among the matching columns, a column of points is preferred to a column with a scale, such as letters. Unless
        exactly one column is left, raise ChoiceError, which asks the instructor to choose among all columns of grades.
        """
        matching = self.matching(assignment, column)
        taking_points = [grades for grades in matching if not grades.is_scale]
        best = taking_points or matching
        if len(best) == 1:
            return best[0]
        headings = [self.table.header[grades.place] for grades in self.columns()]
        if not headings:
            raise UserError(f"{self.path} has no column of grades. Download it again with the assignment's column.")
        raise ChoiceError(f"Which column of {self.path} takes the grade?", "column", headings)

    def maximum(self, grades: GradeColumn, typed: float | None) -> Numeral:
        """Return what the column's grades are out of: the sheet's maximum, or else the one that was `typed` as --max.

        Raise UserError if the column does not take points, if there is no maximum, or if `typed` is not the sheet's.
        """
        if grades.is_scale:
            raise UserError(
                f"{self.table.header[grades.place]!r} in {self.path} takes a scale or a percentage, and not points. "
                f"Set it to points in {self.lms}, and download the sheet again."
            )
        in_sheet = numerals.read(grades.maximum, self.usual_decimal_mark())
        if in_sheet and in_sheet.value:  # a maximum of 0 counts as none
            if typed is not None and typed != in_sheet.value:
                raise UserError(f"{self.path} gives {grades.maximum} as the maximum. Leave yours out (--max).")
            return in_sheet
        if typed is None:
            problem = f"gives {grades.maximum!r} as the maximum" if grades.maximum else "gives no maximum"
            raise UserError(f"{self.path} {problem} of {grades.title!r}. Say what it is out of (--max).")
        return Numeral(typed, self.usual_decimal_mark())

    def with_team(self, roster_row: RosterRow, cells: list[str]) -> RosterRow:
        """Add the team to a roster row, if the sheet has a column "Team" or "Group".

        The row's `shares` says whether work that one member hands in counts for the others. That is so only in a
        "Team", since a "Group" may be a tutorial group.
        """
        if not self.has_column("Team", "Group"):
            return roster_row
        return replace(roster_row, team=self.table.cell(cells, "Team", "Group"), shares=self.has_column("Team"))


def _with_unique_ids(roster_row: RosterRow, id_counts: Counter[tuple[str, str]]) -> RosterRow:
    """Return the row without the ids that are empty, garbled or shared with another student.

    `id_counts` says how many students have each id, by its kind and its value in lower case. If no id is left, the row
    keeps its main one, as an id of no particular kind (`PLAIN`).
    """
    unique_ids = {
        kind: value
        for kind, value in roster_row.ids.items()
        if value and id_counts[kind, value.casefold()] == 1 and not is_garbled(value)
    }
    return replace(roster_row, ids=unique_ids or {PLAIN: roster_row.id})


def _is_same_title(name: str, title: str) -> bool:
    """Tell whether the two are the same but for case and punctuation, and have the same numbers.

    So `ps1` is "PS 1", but `ps12` is not "PS 1.2".
    """
    return plain(title) == plain(name) and NUMBER.findall(title) == NUMBER.findall(name)


def _is_title_for(name: str, title: str) -> bool:
    """Tell whether a column's title holds the assignment's name in whole words, and is not for its quiz or resit.

    "Homework: PS 1" is for `ps1`, but "PS10", "PS 1.2" and "PS1 quiz" are not.
    """
    name_words = WORD.findall(name.casefold())
    title_words = WORD.findall(title.casefold())
    has_name = any(title_words[start : start + len(name_words)] == name_words for start in range(len(title_words)))
    is_for_other_marks = any(word in title_words and word not in name_words for word in OTHER_MARKS)
    return has_name and not is_for_other_marks
