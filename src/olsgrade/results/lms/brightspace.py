"""Brightspace's download of submissions, and its export of grades.

In the sheet's methods, `cells` is one row of the file, and `grades` is the assignment's column, if that is known.
"""

import re

from olsgrade.common import tables
from olsgrade.grading.file_listing import ListedFile
from olsgrade.results.decisions.on_roster import EMAIL, FOLDER, NUMBER, PLAIN, USERNAME, RosterRow
from olsgrade.results.lms import times
from olsgrade.results.lms.downloads import Claims, Download, Origin, match_in_path
from olsgrade.results.lms.sheet import FilledRow, GradeColumn, GradeSheet, UploadDetails

LMS = "Brightspace"
# The name of a student's folder, as in "52001-9107 - Aa One - Sep 4, 2026 926 PM". Where there are no folders, the
# file's own name follows. Some sites add the student's number, or join the fields with underscores.
NAME = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<person>.+?)(?: ?- |_)"
    # The time has a year of four digits, and ends with the time of day. `(?:(?! ?- )[^_])*?` is any text that does not
    # run into another field, since it holds no "- " and no underscore.
    r"(?P<time>(?:(?! ?- )[^_])*?(?<!\d)\d{4}(?!\d)(?:(?! ?- )[^_])*?[ ,]\d\d?[:_.]?\d\d(?:\s?[AaPp]\.?[Mm]\.?)?)"
    r"(?:(?: - |_)(?P<own>.+))?"
)
# The same, with a time in a form that we do not know.
LOOSE_NAME = re.compile(r"(?P<id>\d+)-\d+ - (?P<person>.+) - (?P<time>(?:(?! - ).)*\d{4}.*?)(?: - (?P<own>.+))?")
TIME_OF_DAY = re.compile(r" (?P<hour>\d\d?)[:_.]?(?P<rest>\d\d(?:\s?[AaPp]\.?[Mm]\.?)?)$")  # " 926 PM"
ID_HEADINGS = ("OrgDefinedId", "Username")
END_HEADING = "End-of-Line Indicator"  # the last column, which has a # in each row
# The heading of a column of grades. In "OLS 1 Points Grade <Numeric MaxPoints:32 Weight:10>", the kind is "Points
# Grade", and the type is "Numeric". The part in angle brackets may be missing.
GRADE_HEADING = re.compile(
    r"(?P<title>.+?) (?P<kind>Points Grade|Weighted Grade|Grade Symbol|Scheme Symbol|Text Grade)"
    r"(?: ?<(?P<type>\w*)(?: MaxPoints: ?(?P<maximum>[\d.,]+))?.*>)?",
    re.IGNORECASE,
)


class BrightspaceDownload(Download):
    lms = LMS
    takes_feedback = True

    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        """Yield each file or folder that Brightspace named, or that lies in such a folder, with its `Origin`.

        The origin says who handed it in and when, as read from that name.
        """
        for entry in entries:
            if match := match_in_path(NAME, entry) or match_in_path(LOOSE_NAME, entry):
                yield entry, _origin(entry, match)

    def own_name(self, name: str) -> str:
        """Return the name that the student gave a file, without the id, name and time that Brightspace put first."""
        match = NAME.fullmatch(name) or LOOSE_NAME.fullmatch(name)
        return match["own"] if match and match["own"] else name


class BrightspaceSheet(GradeSheet):
    lms = LMS
    source = "In Grades, choose Export, with first and last names."
    sheet_step = "step.brightspace-sheet"
    feedback_step = "step.brightspace-feedback"

    @staticmethod
    def is_header(row: list[str]) -> bool:
        """Tell whether the row has a heading for an id, and one that only Brightspace writes."""
        has_grades = any(GRADE_HEADING.fullmatch(cell.strip()) for cell in row)
        is_brightspace = has_grades or tables.find(row, END_HEADING) is not None
        return is_brightspace and tables.find(row, *ID_HEADINGS) is not None

    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        """Return the student in this row, or None if the row has no id. Brightspace writes a # before each id."""
        number, username = (self.table.cell(cells, heading).removeprefix("#") for heading in ID_HEADINGS)
        roster_row = RosterRow(
            id=number or username,
            name=self.full_name(cells),
            ids={NUMBER: number, USERNAME: username, EMAIL: self.table.cell(cells, "Email")},
            obstacle=self.obstacle(cells, grades),  # any reason not to give them 0 for no work, such as a grade
        )
        return self.with_team(roster_row, cells) if roster_row.id else None  # adds their team, if the sheet has teams

    def columns(self) -> list[GradeColumn]:
        """Return the columns of grades. Only a numeric "Points Grade" takes points, and any other is a scale."""
        columns = []
        for place, heading in enumerate(self.table.header):
            if match := GRADE_HEADING.fullmatch(heading.strip()):
                is_numeric = not match["type"] or match["type"].lower() == "numeric"
                takes_points = is_numeric and match["kind"].lower() == "points grade"
                columns.append(GradeColumn(place, match["title"], match["maximum"] or "", is_scale=not takes_points))
        return columns

    def upload(self, grades: GradeColumn, filled: list[FilledRow], details: UploadDetails) -> bytes:
        """Return the CSV file to upload: each filled row's ids, its grade, and the # that ends a line."""
        # A place is the index of a column. The sheet may lack one of the two columns of ids.
        id_places = [place for place in map(self.table.column, ID_HEADINGS) if place is not None]
        places = [*id_places, grades.place]
        rows = [[*(self.table.header[place] for place in places), END_HEADING]]
        for row in filled:
            cells = row.cells(grades)  # a copy, with our grade in it
            rows.append([*(cells[place] for place in places), "#"])
        return self.table.encoded(rows)


def name_and_ids(folder_id: str, person: str) -> tuple[str, dict[str, str]]:
    """Split the `person` in a folder's name, such as "Aa One (N001)", into a name and the student's ids by kind.

    That example gives `("Aa One", {FOLDER: folder_id, PLAIN: "N001"})`. `folder_id` is the number that starts the
    folder's name. A word with an @, or with three digits in a row, is an id of unknown kind (`PLAIN`), and no part of
    the name. Only the first such word is kept.
    """
    words = [word for word in re.split(r"[\s_()]+", person) if word.strip("-")]  # a lone dash is no word
    id_words = [word for word in words if re.search(r"\d{3}|@", word)]
    name = " ".join(word for word in words if word not in id_words)
    ids = {FOLDER: folder_id}
    if id_words:
        ids[PLAIN] = id_words[0]
    return name, ids


def _origin(entry: ListedFile, match: re.Match[str]) -> Origin:
    """Return who handed in a file or folder and when, and the name under which their feedback must go back.

    `match` has the fields of a name like "52001-9107 - Aa One - Sep 4, 2026 926 PM". That is the entry's own name, or
    the name of a folder in which it lies.
    """
    name, ids = name_and_ids(match["id"], match["person"])
    with_colon = TIME_OF_DAY.sub(r" \g<hour>:\g<rest>", match["time"])  # "926 PM" becomes "9:26 PM"
    time = times.parse_written_out(with_colon)  # None if it cannot be read
    # The feedback must be named as the work was: "ID - NAME - TIME - feedback.html" if Brightspace put those fields in
    # the file's own name, and "ID - NAME - TIME/feedback.html" if it put them in a folder's.
    matched_name = match.string
    has_no_folder = entry.is_file and matched_name == entry.name
    up_to_the_time = matched_name[: match.end("time")]
    feedback = f"{up_to_the_time} - feedback.html" if has_no_folder else f"{matched_name}/feedback.html"
    return Origin(
        match["id"], name, LMS, time, unread_time="" if time else match["time"], feedback_name=feedback, ids=ids
    )
