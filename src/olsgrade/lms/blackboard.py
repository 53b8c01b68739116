"""Blackboard's download of the grade centre. It takes no files back, so the feedback goes in the sheet as text."""

import html
import re
from pathlib import Path

from olsgrade import tables
from olsgrade.decisions.on_roster import Member
from olsgrade.lms.sheet import Filled, GradeSheet, Item
from olsgrade.report import handback
from olsgrade.results.folder import Folder

USERNAME = ("Username", "Benutzername", "Gebruikersnaam", "Nom d'utilisateur", "Nombre de usuario")
FIRST_NAME = ("First Name", "Vorname", "Voornaam", "Prénom", "Nombre")
LAST_NAME = ("Last Name", "Nachname", "Achternaam", "Nom", "Apellidos")
NOTES, NOTES_FORMAT, TEXT, TEXT_FORMAT = "Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"
# OLS 1 [Total Pts: 32 Score] |55012
HEADING = re.compile(r"(?P<title>.*?) ?\[[^\[\]:]*:\D*?(?P<maximum>\d(?:[\d.,\s]*\d)?) ?(?P<display>[^\[\]]*)\] ?\|\d+")


class Blackboard(GradeSheet):
    lms = "Blackboard"

    @staticmethod
    def is_header(row: list[str]) -> bool:
        has_grades = any(HEADING.fullmatch(cell.strip()) for cell in row)
        is_its_own = has_grades or tables.find(row, "Last Access", "Availability") is not None
        return is_its_own and tables.find(row, *USERNAME) is not None

    def member(self, cells: list[str], item: Item | None) -> Member | None:
        username = self.table.cell(cells, *USERNAME)
        grade = tables.plain(cells[item.column]) if item else None
        member = Member(
            id=username,
            name=self.full_name(cells, FIRST_NAME, LAST_NAME),
            lasting={"number": self.table.cell(cells, "Student ID"), "username": username},
            exemption=None if grade is None else "exempt" if grade in ("exempt", "exempted") else "",
            handed_in=True if grade and grade.startswith("needsgrading") else None,
        )
        return self.in_team(member, cells) if username else None

    def items(self) -> list[Item]:
        """What a number means in a column that is not shown as a score is unknown."""
        headings = (HEADING.fullmatch(heading.strip()) for heading in self.table.header)
        return [
            Item(column, match["title"], match["maximum"], is_scale=tables.plain(match["display"]) not in ("", "score"))
            for column, match in enumerate(headings)
            if match
        ]

    def upload(self, item: Item, filled: list[Filled], folder: Folder) -> bytes:
        username = self.table.column(*USERNAME)
        assert username is not None
        rows = [[self.table.header[username], self.table.header[item.column], NOTES, NOTES_FORMAT, TEXT, TEXT_FORMAT]]
        for (cells, member), grade, final in filled:
            notes, notes_format, text, text_format = self._remarks(cells, item)
            opening = f"Feedback on {folder.lesson.name}:"
            kept = text.partition(opening)[0].strip()  # what the instructor wrote there
            ours = tables.as_text(html.escape(handback.in_brief(folder, final), quote=False))
            rows.append([member.id, grade, notes, notes_format, f"{kept} {opening} {ours}".strip(), text_format])
        return self.table.encoded(rows, quote_all=True)

    def steps(self, sheet: Path, feedback: Path | None) -> list[str]:
        return [
            f"In the gradebook, choose Upload (under Work Offline), and upload {sheet}",
            "It holds the feedback too.",
        ]

    def _remarks(self, cells: list[str], item: Item) -> list[str]:
        """The notes and feedback that this column has already, each with its format."""
        is_ours = self.table.column(NOTES, TEXT) == item.column + 1
        found = [self.table.cell(cells, title) if is_ours else "" for title in (NOTES, NOTES_FORMAT, TEXT, TEXT_FORMAT)]
        return [found[0], found[1] or "SMART_TEXT", found[2], found[3] or "SMART_TEXT"]
