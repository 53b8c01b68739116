"""Canvas's gradebook export."""

import re
from pathlib import Path

from olsgrade import tables
from olsgrade.decisions.on_roster import Member
from olsgrade.lms.sheet import Filled, GradeSheet, Item
from olsgrade.results.folder import Folder

IDENTITY = ("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account")
WITH_ID = re.compile(r"(?P<title>.*) \(\d+\)")
USER_ID = re.compile(r"(\d+)(?:[.,]0+)?")  # a spreadsheet may have added the decimals
TEST_STUDENT = "Student, Test"  # whom Canvas adds for its student view
EXEMPTIONS = {"EX": "excused", "N/A": "not assigned, or hidden by anonymous grading"}
PASS_OR_LETTER = re.compile(r"(?i:(in)?complete|pass|fail)|[A-F][+-]?|.*%")


class Canvas(GradeSheet):
    lms = "Canvas"

    @staticmethod
    def is_header(row: list[str]) -> bool:
        return None not in (tables.find(row, "ID"), tables.find(row, "Student", "LastName"))

    def member(self, cells: list[str], item: Item | None) -> Member | None:
        user = USER_ID.fullmatch(self.table.cell(cells, "ID"))
        if user is None or self.table.cell(cells, "Student") == TEST_STUDENT:
            return None
        member = Member(
            id=user[1],
            name=self.table.cell(cells, "Student") or self.full_name(cells, ("FirstName",), ("LastName",)),
            lasting={
                "number": self.table.cell(cells, "SIS User ID"),
                "username": self.table.cell(cells, "SIS Login ID"),
            },
            exemption=EXEMPTIONS.get(cells[item.column].strip().upper(), "") if item else None,
        )
        return self.in_team(member, cells)

    def items(self) -> list[Item]:
        """Totals, which Canvas works out itself, are marked as read only."""
        header, identity = self.table.header, self._identity()
        points = next((row for row in self.table.rows if tables.find(row, "Points Possible") is not None), None)
        found = []
        for column, heading in enumerate(map(str.strip, header)):
            maximum = points[column].strip() if points else ""
            if heading and column not in identity and tables.plain(maximum) != "readonly":
                title = match["title"] if (match := WITH_ID.fullmatch(heading)) else heading
                is_scale = any(PASS_OR_LETTER.fullmatch(row[column].strip()) for row in self.table.rows)
                found.append(Item(column, title, maximum, is_scale))
        return found

    def upload(self, item: Item, filled: list[Filled], folder: Folder) -> bytes:
        columns = [*self._identity(), item.column]
        return self.table.encoded([[row[each] for each in columns] for row in self.with_grades(item, filled)])

    def steps(self, sheet: Path, feedback: Path | None) -> list[str]:
        steps = [f"In Grades, choose Import, and upload {sheet}"]
        if feedback:
            steps.append(f"On the assignment, choose Re-Upload Submissions, and upload {feedback}")
        return steps

    def _identity(self) -> list[int]:
        columns = (self.table.column(title) for title in (*IDENTITY, "Section"))
        return [column for column in columns if column is not None]
