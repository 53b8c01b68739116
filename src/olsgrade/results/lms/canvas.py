"""Canvas's download of submissions, and its gradebook export."""

import re

from msgspec.structs import replace

from olsgrade.common import tables
from olsgrade.common.messages import Message
from olsgrade.grading.file_listing import ListedFile, is_work
from olsgrade.grading.notebook import file_names
from olsgrade.results.decisions.on_roster import NUMBER, PARTICIPANT, USER, USERNAME, RosterRow
from olsgrade.results.lms.downloads import Claims, Download, Origin
from olsgrade.results.lms.sheet import FilledRow, GradeColumn, GradeSheet, UploadDetails

LMS = "Canvas"
FILE = re.compile(
    r"(?P<prefix>(?:(?P<early>LATE_|late_)?anon_(?P<anonymous>[^_]+)"
    r"|(?P<name>[^A-Z ]*?)(?P<late>_LATE|[_-]late)?_(?P<id>\d+))"
    r"(?!(?<=_\d)_\d{3,}_\d{3,}_|(?<=_\d\d)_\d{3,}_\d{3,}_)"  # in team_2_4101_880021_, the 2 is part of the name
    r"_(?:(?P<attachment>\d{3,})_|(?=(?:text|link)\.html$))).+"
)
QUIZ_FILE = re.compile(r"(?P<name>[^A-Z ]*?)(?P<id>\d+)_question_\d+_(?P<attachment>\d+)_(?P<own>.+)")
IDENTITY = ("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account")
WITH_ID = re.compile(r"(?P<title>.*) \(\d+\)")
USER_ID = re.compile(r"(\d+)(?:[.,]0+)?")  # a spreadsheet may have added the decimals
TEST_STUDENT = ("Student, Test", "Test Student")  # whom Canvas adds for its student view
EXEMPTIONS = {"EX": Message("exemption.excused"), "N/A": Message("exemption.not-assigned")}
PASS_OR_LETTER = re.compile(r"(?i:(in)?complete|pass|fail)|[A-F][+-]?|.*%")


class CanvasDownload(Download):
    lms = LMS
    is_flat = takes_feedback = True

    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        from_quizzes = dict(_from_a_quiz(entries))
        yield from from_quizzes.items()
        yield from _from_an_assignment([entry for entry in entries if entry not in from_quizzes], assignment)

    def own_name(self, name: str) -> str:
        """Canvas numbers a file that is handed in again."""
        if match := QUIZ_FILE.fullmatch(name):
            return match["own"]
        match = FILE.fullmatch(name)
        return re.sub(r"-\d(?=\.\w+$)", "", name.removeprefix(match["prefix"])) if match else name


class CanvasSheet(GradeSheet):
    lms = LMS
    source = "In Grades, choose Export."
    sheet_step = "step.canvas-sheet"
    feedback_step = "step.canvas-feedback"
    has_late_policy = True

    @staticmethod
    def is_header(row: list[str]) -> bool:
        """nbgrader's list of students has an id and a last name too."""
        has_parted_names = None not in (tables.find(row, "LastName"), tables.find(row, "Section", "SIS Login ID"))
        return tables.find(row, "ID") is not None and (tables.find(row, "Student") is not None or has_parted_names)

    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        user = USER_ID.fullmatch(self.table.cell(cells, "ID"))
        name = self.table.cell(cells, "Student") or self.full_name(cells, ("FirstName",), ("LastName",))
        if user is None or name in TEST_STUDENT:
            return None
        roster_row = RosterRow(
            id=user[1],
            name=name,
            ids={
                USER: user[1],
                NUMBER: self.table.cell(cells, "SIS User ID"),
                USERNAME: self.table.cell(cells, "SIS Login ID"),
            },
            exemption=EXEMPTIONS.get(cells[grades.place].strip().upper(), "") if grades else None,
            obstacle=self.obstacle(cells, grades),
        )
        return self.in_team(roster_row, cells)

    def columns(self) -> list[GradeColumn]:
        """Totals, which Canvas works out itself, are marked as read only."""
        header, identity = self.table.header, self._identity()
        points = next((row for row in self.table.rows if tables.find(row, "Points Possible") is not None), None)
        found = []
        for column, heading in enumerate(map(str.strip, header)):
            maximum = points[column].strip() if points else ""
            if heading and column not in identity and tables.plain(maximum) != "readonly":
                title = match["title"] if (match := WITH_ID.fullmatch(heading)) else heading
                is_scale = any(PASS_OR_LETTER.fullmatch(row[column].strip()) for row in self.table.rows)
                found.append(GradeColumn(column, title, maximum, is_scale))
        return found

    def upload(self, grades: GradeColumn, filled: list[FilledRow], sending: UploadDetails) -> bytes:
        """The rows above the students, such as that of the points, go back too."""
        above = [row for row in self.table.rows if not self.table.cell(row, "ID")]
        rows = [self.table.header, *above, *(each.cells(grades) for each in filled)]
        return self.table.encoded([[row[each] for each in (*self._identity(), grades.place)] for row in rows])

    def _identity(self) -> list[int]:
        columns = (self.table.column(title) for title in (*IDENTITY, "Section"))
        return [column for column in columns if column is not None]


def _from_a_quiz(entries: list[ListedFile]) -> Claims:
    for entry in entries:
        if entry.opener and (match := QUIZ_FILE.fullmatch(entry.name)):
            name, attempt = match["name"].strip("_"), int(match["attachment"])
            yield entry, Origin(match["id"], name, LMS, late=False, attempt=attempt, ids={USER: match["id"]})


def _from_an_assignment(entries: list[ListedFile], assignment: str) -> Claims:
    """The pattern is loose, and lab_2026_001_s1.ipynb fits it. So the names must also behave as Canvas's do."""
    work = [entry for entry in entries if entry.is_work] or [entry for entry in entries if entry.opener]
    depth = min((len(entry.parts) for entry in work), default=0)
    found: dict[ListedFile, Origin] = {}
    prefixes = set()
    for entry in entries:
        match = FILE.fullmatch(entry.name) if entry.opener and len(entry.parts) == depth else None
        if match and not file_names.is_only_the_works(match["name"] or "", assignment):
            found[entry] = _origin(match)
            prefixes.add(match["prefix"])
    users = {origin.student for origin in found.values()}
    one_name_each = len({(origin.student, origin.name) for origin in found.values()}) == len(users)
    distinct_files = len(prefixes) == len(found)
    notebooks = len(found.keys() & work)
    if one_name_each and distinct_files and len(work) / 2 < notebooks <= 5 * len(users):
        yield from found.items()


def _origin(match: re.Match[str]) -> Origin:
    kind, student = (USER, match["id"]) if match["id"] else (PARTICIPANT, match["anonymous"])
    origin = Origin(student, match["name"] or "", LMS, late=bool(match["late"] or match["early"]), ids={kind: student})
    if not match["attachment"]:
        return origin
    # Canvas hands feedback back under this file's name, so it must be a file of the same kind.
    ending = ".zip" if match.string.lower().endswith(".zip") else ".ipynb"
    feedback = f"{match['prefix']}feedback{ending}" if is_work(match.string) else ""
    return replace(origin, feedback=feedback, attempt=int(match["attachment"]))
