"""Blackboard's downloads. It takes no files back, so the feedback goes in the sheet as text."""

import contextlib
import datetime
import html
import itertools
import re

from olsgrade.common import tables
from olsgrade.common.messages import Message
from olsgrade.grading.file_listing import ListedFile
from olsgrade.grading.notebook.cells import UnreadableError
from olsgrade.results.decisions.on_roster import NUMBER, USERNAME, RosterRow
from olsgrade.results.lms.downloads import Claims, Download, Origin, match_in_path
from olsgrade.results.lms.sheet import FilledRow, GradeColumn, GradeSheet, UploadDetails

LMS = "Blackboard"
# <title>_<username>_attempt_<time>_<file>. The word for "attempt" follows the site's language.
FILE = re.compile(
    r"(?P<prefix>.+?(?=_attempt_)|.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:(?P<receipt>\.txt)|_(?P<own>.+))"
)
LOGIN = ("Username", "Benutzername", "Gebruikersnaam", "Nom d'utilisateur", "Nombre de usuario")
FIRST_NAME = ("First Name", "Vorname", "Voornaam", "Prénom", "Nombre")
LAST_NAME = ("Last Name", "Nachname", "Achternaam", "Nom", "Apellidos")
NOTES, NOTES_FORMAT, TEXT, TEXT_FORMAT = "Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"
# OLS 1 [Total Pts: 32 Score] |55012
HEADING = re.compile(r"(?P<title>.*?) ?\[[^\[\]:]*:\D*?(?P<maximum>\d(?:[\d.,\s]*\d)?) ?(?P<display>[^\[\]]*)\] ?\|\d+")


class BlackboardDownload(Download):
    lms = LMS
    is_flat = True

    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        found = [(entry, match) for entry in entries if (match := match_in_path(FILE, entry))]
        people = {match["prefix"]: person for entry, match in found if (person := _on_receipt(entry, match))}
        # The prefix is <title>_<username>, and either may hold underscores. Receipts tell; else what all share does.
        titles = [prefix.removesuffix(username) for prefix, (username, _) in people.items()]
        title = titles[0] if titles else _shared_start([match["prefix"] for _, match in found])
        for entry, match in found:
            username, name = people.get(match["prefix"], (match["prefix"].removeprefix(title), ""))
            with contextlib.suppress(ValueError):
                time = datetime.datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
                yield entry, Origin(username, name, LMS, time, ids={USERNAME: username})

    def own_name(self, name: str) -> str:
        return match["own"] if (match := FILE.fullmatch(name)) and match["own"] else name

    def is_receipt(self, entry: ListedFile) -> bool:
        return bool((match := FILE.fullmatch(entry.name)) and match["receipt"])


class BlackboardSheet(GradeSheet):
    lms = LMS
    source = "In the gradebook, choose Download (under Work Offline)."
    sheet_step = "step.blackboard-sheet"
    holds_feedback = True

    @staticmethod
    def is_header(row: list[str]) -> bool:
        has_grades = any(HEADING.fullmatch(cell.strip()) for cell in row)
        is_its_own = has_grades or tables.find(row, "Last Access", "Availability") is not None
        return is_its_own and tables.find(row, *LOGIN) is not None

    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        username = self.table.cell(cells, *LOGIN)
        grade = tables.plain(cells[grades.place]) if grades else None
        obstacle = self.obstacle(cells, grades) if grades or not self.columns() else Message("seat.no-column")
        roster_row = RosterRow(
            id=username,
            name=self.full_name(cells, FIRST_NAME, LAST_NAME),
            ids={NUMBER: self.table.cell(cells, "Student ID"), USERNAME: username},
            exemption=None if grade is None else Message("exemption.exempt") if grade in ("exempt", "exempted") else "",
            handed_in=True if grade and grade.startswith("needsgrading") else None,
            obstacle=obstacle,
        )
        return self.in_team(roster_row, cells) if username else None

    def columns(self) -> list[GradeColumn]:
        """What a number means in a column that is not shown as a score is unknown."""
        headings = (HEADING.fullmatch(heading.strip()) for heading in self.table.header)
        return [
            GradeColumn(
                column, match["title"], match["maximum"], is_scale=tables.plain(match["display"]) not in ("", "score")
            )
            for column, match in enumerate(headings)
            if match
        ]

    def upload(self, grades: GradeColumn, filled: list[FilledRow], sending: UploadDetails) -> bytes:
        username = self.table.column(*LOGIN)
        assert username is not None
        rows = [[self.table.header[username], self.table.header[grades.place], NOTES, NOTES_FORMAT, TEXT, TEXT_FORMAT]]
        for (cells, roster_row), grade, feedback in filled:
            notes, notes_format, text, text_format = self._remarks(cells, grades)
            opening = f"Feedback on {sending.assignment}:"
            kept = text.partition(opening)[0].strip()  # what the instructor wrote there
            ours = tables.as_text(html.escape(feedback(), quote=False))
            rows.append([roster_row.id, grade, notes, notes_format, f"{kept} {opening} {ours}".strip(), text_format])
        return self.table.encoded(rows, quote_all=True)

    def _remarks(self, cells: list[str], grades: GradeColumn) -> list[str]:
        """The notes and feedback that this column has already, each with its format."""
        is_ours = self.table.column(NOTES, TEXT) == grades.place + 1
        found = [self.table.cell(cells, title) if is_ours else "" for title in (NOTES, NOTES_FORMAT, TEXT, TEXT_FORMAT)]
        return [found[0], found[1] or "SMART_TEXT", found[2], found[3] or "SMART_TEXT"]


def _on_receipt(entry: ListedFile, match: re.Match[str]) -> tuple[str, str] | None:
    """The username and the name."""
    with contextlib.suppress(UnreadableError):
        first_line = entry.read(1 << 20).decode("utf-8-sig", "replace").split("\n")[0] if match["receipt"] else ""
        person = re.fullmatch(r"[^:]+:(.*)\(([^()]+)\)\s*", first_line)
        if person and match["prefix"].endswith(f"_{person[2]}"):
            return person[2], person[1].strip()
    return None


def _shared_start(prefixes: list[str]) -> str:
    fields = zip(*(prefix.split("_")[:-1] for prefix in prefixes), strict=False)
    return "".join(f"{same[0]}_" for same in itertools.takewhile(lambda each: len(set(each)) == 1, fields))
