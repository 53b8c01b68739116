"""Blackboard's download of submissions, and its grade sheet. It takes no files back, so feedback goes in the sheet.

Each file in a download is named <title>_<username>_attempt_<time>_<the file's own name>. We call <title>_<username>
the prefix. With each attempt comes a receipt: a text file whose first line is like "Name: Aa One (s001)".

In the sheet's methods, `cells` is one row of the file, and `grades` is the assignment's column, if that is known.
"""

import contextlib
import datetime
import html
import re

from olsgrade.common import tables
from olsgrade.common.messages import Message, Words
from olsgrade.grading.file_listing import ListedFile
from olsgrade.grading.notebook.cells import UnreadableError
from olsgrade.results.decisions.on_roster import NUMBER, USERNAME, RosterRow
from olsgrade.results.lms.downloads import Claims, Download, Origin, match_in_path
from olsgrade.results.lms.sheet import FilledRow, GradeColumn, GradeSheet, UploadDetails

LMS = "Blackboard"
# Such as OLS 1_s001_attempt_2026-09-04-21-26-00_hw.ipynb, or for the receipt, ..._attempt_2026-09-04-21-26-00.txt.
# A site in another language has its own word for "attempt". So any word is accepted there, but only after a prefix
# that has an underscore in it, as <title>_<username> does.
FILE_NAME = re.compile(
    r"(?P<prefix>.+?(?=_attempt_)|.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:(?P<receipt>\.txt)|_(?P<own>.+))"
)
RECEIPT_LINE = re.compile(r"[^:]+:(?P<name>.*)\((?P<username>[^()]+)\)\s*")  # Name: Aa One (s001)
MAX_RECEIPT_BYTES = 1 << 20

# The sheet's headings, in the languages that we know.
LOGIN = ("Username", "Benutzername", "Gebruikersnaam", "Nom d'utilisateur", "Nombre de usuario")
FIRST_NAME = ("First Name", "Vorname", "Voornaam", "Prénom", "Nombre")
LAST_NAME = ("Last Name", "Nachname", "Achternaam", "Nom", "Apellidos")
GRADE_HEADING = re.compile(  # OLS 1 [Total Pts: 32 Score] |55012
    r"(?P<title>.*?) ?\[[^\[\]:]*:\D*?(?P<maximum>\d(?:[\d.,\s]*\d)?) ?(?P<display>[^\[\]]*)\] ?\|\d+"
)
# The columns of remarks that follow a column of grades, each with what it holds by default.
NOTES = "Grading Notes"
FEEDBACK = "Feedback to Learner"
DEFAULT_REMARKS = {NOTES: "", "Notes Format": "SMART_TEXT", FEEDBACK: "", "Feedback Format": "SMART_TEXT"}


class BlackboardDownload(Download):
    lms = LMS
    is_flat = True  # there is no folder for each student

    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        """Yield each entry that has a name of Blackboard's form or lies in a folder with one, and its origin.

        Both the title and the username may hold underscores, so a prefix such as "hw_1_a_lee" does not show where the
        username starts. A student's receipt gives their username. For a student without a receipt, we take the title
        ("hw_1_") off the prefix. Any other student's receipt shows where the title ends. If nobody has a receipt, the
        title is the start that all prefixes share.
        """
        matches = [(entry, match) for entry in entries if (match := match_in_path(FILE_NAME, entry))]
        people = {}  # what the receipts say, as in {"hw_1_a_lee": ("a_lee", "Ann Lee")}
        for entry, match in matches:
            if match["receipt"] and (person := _person_on_receipt(entry, match["prefix"])):
                people[match["prefix"]] = person
        titles = [prefix.removesuffix(username) for prefix, (username, _) in people.items()]
        title = titles[0] if titles else _shared_start([match["prefix"] for _, match in matches])
        for entry, match in matches:
            prefix = match["prefix"]
            username, name = people.get(prefix) or (prefix.removeprefix(title), "")  # only a receipt has the name
            with contextlib.suppress(ValueError):  # a name with an impossible date is not Blackboard's
                time = datetime.datetime.strptime(match["time"], "%Y-%m-%d-%H-%M-%S")
                yield entry, Origin(username, name, LMS, time, ids={USERNAME: username})

    def own_name(self, name: str) -> str:
        """Return the name that the student gave a file, without the prefix and the time that Blackboard put first."""
        match = FILE_NAME.fullmatch(name)
        return match["own"] if match and match["own"] else name

    def is_receipt(self, entry: ListedFile) -> bool:
        match = FILE_NAME.fullmatch(entry.name)
        return bool(match and match["receipt"])


class BlackboardSheet(GradeSheet):
    lms = LMS
    source = "In the gradebook, choose Download (under Work Offline)."
    sheet_step = "step.blackboard-sheet"  # the key of the message that says how to upload the sheet
    holds_feedback = True

    @staticmethod
    def is_header(row: list[str]) -> bool:
        """Tell whether the row has a heading for the username, and one that only Blackboard writes."""
        has_grades = any(GRADE_HEADING.fullmatch(cell.strip()) for cell in row)
        is_blackboard = has_grades or tables.find(row, "Last Access", "Availability") is not None
        return is_blackboard and tables.find(row, *LOGIN) is not None

    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        """Return the student in this row, or None if the row has no username.

        In place of a number, the grade's cell may say "Exempt", or "Needs Grading" if work was handed in. It is
        empty if none was.

        An *obstacle* is a reason not to give the student 0 for handing in nothing. Anything but a 0 in the grade's cell
        is one. If the sheet has columns of grades and we do not know which is ours, every student has an obstacle.
        """
        username = self.table.cell(cells, *LOGIN)
        if not username:
            return None
        obstacle = self.obstacle(cells, grades)
        exemption: Words | None = None  # here and in `handed_in`, None means that the sheet does not say
        handed_in = None
        if grades:
            grade = tables.plain(cells[grades.place])  # only its letters and digits, in lower case
            exemption = Message("exemption.exempt") if grade in ("exempt", "exempted") else ""  # "" for not exempt
            if grade.startswith("needsgrading"):
                handed_in = True
            elif not cells[grades.place].strip():
                handed_in = False
        elif self.columns():
            obstacle = Message("seat.no-column")
        roster_row = RosterRow(
            id=username,
            name=self.full_name(cells, FIRST_NAME, LAST_NAME),
            ids={NUMBER: self.table.cell(cells, "Student ID"), USERNAME: username},
            exemption=exemption,
            handed_in=handed_in,
            obstacle=obstacle,
        )
        return self.with_team(roster_row, cells)

    def columns(self) -> list[GradeColumn]:
        """Return the columns of grades.

        A column takes points only if it is displayed as a score. Any other column, as of letters, gets `is_scale`.
        """
        columns = []
        for place, heading in enumerate(self.table.header):
            if match := GRADE_HEADING.fullmatch(heading.strip()):
                is_scale = tables.plain(match["display"]) not in ("", "score")
                columns.append(GradeColumn(place, match["title"], match["maximum"], is_scale))
        return columns

    def upload(self, grades: GradeColumn, filled: list[FilledRow], details: UploadDetails) -> bytes:
        """Return the CSV file to upload: each filled row's username, its grade and its remarks.

        Our feedback goes after whatever the instructor wrote for that student, and replaces our own earlier feedback.
        """
        login_place = self.table.column(*LOGIN)
        assert login_place is not None
        rows = [[self.table.header[login_place], self.table.header[grades.place], *DEFAULT_REMARKS]]
        opening = f"Feedback on {details.assignment}:"  # our feedback starts with this
        for sheet_row, grade, get_feedback in filled:
            remarks = self._remarks(sheet_row.cells, grades)
            instructors_text = remarks[FEEDBACK].partition(opening)[0].strip()  # all before our earlier feedback
            our_text = tables.as_text(html.escape(get_feedback(), quote=False))  # so it is neither HTML nor a formula
            remarks[FEEDBACK] = f"{instructors_text} {opening} {our_text}".strip()
            rows.append([sheet_row.roster_row.id, grade, *remarks.values()])
        return self.table.encoded(rows, quote_all=True)

    def _remarks(self, cells: list[str], grades: GradeColumn) -> dict[str, str]:
        """Return the notes and the feedback that the row has for this grade, and their formats, by heading.

        The sheet's remarks belong to this grade only if they come right after its column. Otherwise they are another
        grade's, or there are none, and the defaults are returned.
        """
        remarks_place = self.table.column(NOTES, FEEDBACK)  # that of the notes or, without those, of the feedback
        if remarks_place != grades.place + 1:
            return DEFAULT_REMARKS.copy()
        return {heading: self.table.cell(cells, heading) or default for heading, default in DEFAULT_REMARKS.items()}


def _person_on_receipt(receipt: ListedFile, prefix: str) -> tuple[str, str] | None:
    """Return the username and the name in a receipt's first line, if the prefix ends with that username. Else None."""
    try:
        text = receipt.read(MAX_RECEIPT_BYTES).decode("utf-8-sig", "replace")
    except UnreadableError:
        return None
    person = RECEIPT_LINE.fullmatch(text.split("\n")[0])
    if person and prefix.endswith(f"_{person['username']}"):
        return person["username"], person["name"].strip()
    return None


def _shared_start(prefixes: list[str]) -> str:
    """Return the start that all prefixes share, up to its last underscore: "hw_1_" for "hw_1_ann" and "hw_1_al"."""
    # Each prefix's last word is left out, since it belongs to the username even if all prefixes share it.
    leading_words = [prefix.split("_")[:-1] for prefix in prefixes]
    start = ""
    for words_at_one_place in zip(*leading_words, strict=False):
        if len(set(words_at_one_place)) > 1:
            break
        start += f"{words_at_one_place[0]}_"
    return start
