"""Brightspace's export of grades."""

import re
from pathlib import Path

from olsgrade import tables
from olsgrade.decisions.on_roster import Member
from olsgrade.lms.sheet import Filled, GradeSheet, Item
from olsgrade.results.folder import Folder

KEYS = ("OrgDefinedId", "Username")
END = "End-of-Line Indicator"
# OLS 1 Points Grade <Numeric MaxPoints:32 Weight:10>
HEADING = re.compile(
    r"(?P<title>.+?) (?P<kind>Points Grade|Weighted Grade|Grade Symbol|Scheme Symbol|Text Grade)"
    r"(?: ?<(?P<type>\w*)(?: MaxPoints: ?(?P<maximum>[\d.,]+))?.*>)?",
    re.IGNORECASE,
)


class Brightspace(GradeSheet):
    lms = "Brightspace"

    @staticmethod
    def is_header(row: list[str]) -> bool:
        is_its_own = tables.find(row, END) is not None or any(HEADING.fullmatch(cell.strip()) for cell in row)
        return is_its_own and tables.find(row, *KEYS) is not None

    def member(self, cells: list[str], item: Item | None) -> Member | None:
        number, username = (self.table.cell(cells, key).removeprefix("#") for key in KEYS)
        member = Member(
            id=number or username,
            name=self.full_name(cells, ("First Name",), ("Last Name",)),
            lasting={"number": number, "username": username, "email": self.table.cell(cells, "Email")},
        )
        return self.in_team(member, cells) if member.id else None

    def items(self) -> list[Item]:
        found = []
        for column, heading in enumerate(self.table.header):
            if match := HEADING.fullmatch(heading.strip()):
                is_points = (
                    match["kind"].lower() == "points grade" and (match["type"] or "numeric").lower() == "numeric"
                )
                found.append(Item(column, match["title"], match["maximum"] or "", is_scale=not is_points))
        return found

    def upload(self, item: Item, filled: list[Filled], folder: Folder) -> bytes:
        keys = [column for column in map(self.table.column, KEYS) if column is not None]
        header = [*(self.table.header[key] for key in keys), self.table.header[item.column], END]
        rows = [[*(each.row.cells[key] for key in keys), each.grade, "#"] for each in filled]
        return self.table.encoded([header, *rows])

    def steps(self, sheet: Path, feedback: Path | None) -> list[str]:
        steps = [f"In Grades, choose Import, and upload {sheet}", "Importing publishes the grades to the students."]
        if feedback:
            steps.append(f"On the assignment's submissions, choose Add Feedback Files, and upload {feedback}")
        return steps
