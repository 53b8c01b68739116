"""Brightspace's download of submissions, and its export of grades."""

import re

from olsgrade.common import tables
from olsgrade.grading.file_listing import ListedFile
from olsgrade.results.decisions.on_roster import EMAIL, FOLDER, NUMBER, PLAIN, USERNAME, RosterRow
from olsgrade.results.lms import times
from olsgrade.results.lms.downloads import Claims, Download, Origin, match_in_path
from olsgrade.results.lms.sheet import FilledRow, GradeColumn, GradeSheet, UploadDetails

LMS = "Brightspace"
# 52001-9107 - Aa One - Sep 4, 2026 926 PM. Some sites add the student's number, or join the fields with underscores.
NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<person>.+?)(?: ?- |_)"
    r"(?P<time>(?:(?! ?- )[^_])*?(?<!\d)\d{4}(?!\d)(?:(?! ?- )[^_])*?[ ,]\d\d?[:_.]?\d\d(?:\s?[AaPp]\.?[Mm]\.?)?)"
    r"(?:(?: - |_)(?P<own>.+))?"
)
# A time that has another form is not read.
UNTIMED = re.compile(r"(?P<id>\d+)-\d+ - (?P<person>.+) - (?P<time>(?:(?! - ).)*\d{4}.*?)(?: - (?P<own>.+))?")
KEYS = ("OrgDefinedId", "Username")
END = "End-of-Line Indicator"
# OLS 1 Points Grade <Numeric MaxPoints:32 Weight:10>
HEADING = re.compile(
    r"(?P<title>.+?) (?P<kind>Points Grade|Weighted Grade|Grade Symbol|Scheme Symbol|Text Grade)"
    r"(?: ?<(?P<type>\w*)(?: MaxPoints: ?(?P<maximum>[\d.,]+))?.*>)?",
    re.IGNORECASE,
)


class BrightspaceDownload(Download):
    lms = LMS
    takes_feedback = True

    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        for entry in entries:
            if match := match_in_path(NAME, entry) or match_in_path(UNTIMED, entry):
                yield entry, _origin(entry, match)

    def own_name(self, name: str) -> str:
        return match["own"] if (match := NAME.fullmatch(name) or UNTIMED.fullmatch(name)) and match["own"] else name


class BrightspaceSheet(GradeSheet):
    lms = LMS
    source = "In Grades, choose Export, with first and last names."
    sheet_step = "step.brightspace-sheet"
    feedback_step = "step.brightspace-feedback"

    @staticmethod
    def is_header(row: list[str]) -> bool:
        is_its_own = tables.find(row, END) is not None or any(HEADING.fullmatch(cell.strip()) for cell in row)
        return is_its_own and tables.find(row, *KEYS) is not None

    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        number, username = (self.table.cell(cells, key).removeprefix("#") for key in KEYS)
        roster_row = RosterRow(
            id=number or username,
            name=self.full_name(cells, ("First Name",), ("Last Name",)),
            ids={NUMBER: number, USERNAME: username, EMAIL: self.table.cell(cells, "Email")},
            obstacle=self.obstacle(cells, grades),
        )
        return self.in_team(roster_row, cells) if roster_row.id else None

    def columns(self) -> list[GradeColumn]:
        found = []
        for column, heading in enumerate(self.table.header):
            if match := HEADING.fullmatch(heading.strip()):
                is_points = (
                    match["kind"].lower() == "points grade" and (match["type"] or "numeric").lower() == "numeric"
                )
                found.append(GradeColumn(column, match["title"], match["maximum"] or "", is_scale=not is_points))
        return found

    def upload(self, grades: GradeColumn, filled: list[FilledRow], sending: UploadDetails) -> bytes:
        keys = [column for column in map(self.table.column, KEYS) if column is not None]
        header = [*(self.table.header[key] for key in keys), self.table.header[grades.place], END]
        rows = [[*(each.row.cells[key] for key in keys), each.grade, "#"] for each in filled]
        return self.table.encoded([header, *rows])


def person(folder: str, text: str) -> tuple[str, dict[str, str]]:
    """The name and the ids. A word that has an @, or three digits in a row, is an id and no part of the name."""
    words = [word for word in re.split(r"[\s_()]+", text) if word.strip("-")]
    numbers = [word for word in words if re.search(r"\d{3}|@", word)]
    name = " ".join(word for word in words if word not in numbers)
    return name, {FOLDER: folder} | ({PLAIN: numbers[0]} if numbers else {})


def _origin(entry: ListedFile, match: re.Match[str]) -> Origin:
    name, ids = person(match["id"], match["person"])
    with_colon = re.sub(r" (\d\d?)[:_.]?(\d\d)(\s?[AaPp]\.?[Mm]\.?)?$", r" \1:\2\3", match["time"])
    is_flat = match.string == entry.name and entry.opener
    feedback = f"{match.string[: match.end('time')]} - feedback.html" if is_flat else f"{match.string}/feedback.html"
    time = times.written_out(with_colon)
    return Origin(match["id"], name, LMS, time, unread_time="" if time else match["time"], feedback=feedback, ids=ids)
