"""Canvas's download of submissions, and its gradebook export.

A download has no folders. Canvas puts a prefix before each file's own name, as in `oneaa_LATE_4101_880021_hw.ipynb`:
the student's name, whether the file was late, the student's id, and the number of the attachment. With anonymous
grading, `anon_` and a code take the place of the name and the id.

In the sheet's methods, `cells` is one row of the file, and `grades` is the assignment's column, if that is known.
"""

import re

from olsgrade.common import tables
from olsgrade.common.messages import Message
from olsgrade.grading.file_listing import ListedFile, is_notebook_or_zip
from olsgrade.grading.notebook import file_names
from olsgrade.results.decisions.on_roster import NUMBER, PARTICIPANT, USER, USERNAME, RosterRow
from olsgrade.results.lms.downloads import Claims, Download, Origin
from olsgrade.results.lms.sheet import FilledRow, GradeColumn, GradeSheet, UploadDetails

LMS = "Canvas"
# Such as oneaa_LATE_4101_880021_hw.ipynb, anon_k3Xa9_880021_hw.ipynb, or oneaa_4101_text.html for typed text.
FILE_NAME = re.compile(  # the prefix is all before the file's own name, such as oneaa_LATE_4101_880021_
    r"(?P<prefix>(?:(?P<anonymous_late>LATE_|late_)?anon_(?P<anonymous_id>[^_]+)"  # either anon_k3Xa9
    r"|(?P<name>[^A-Z ]*?)(?P<late>_LATE|[_-]late)?_(?P<id>\d+))"  # or oneaa_LATE_4101
    r"(?!(?<=_\d)_\d{3,}_\d{3,}_|(?<=_\d\d)_\d{3,}_\d{3,}_)"  # in team_2_4101_880021_, the 2 is part of the name
    r"_(?:(?P<attachment>\d{3,})_|(?=(?:text|link)\.html$))).+"  # typed text and a link are no attachments
)
# Such as one_aa4101_question_55_880021_hw.ipynb. `own` is the name that the student gave the file.
QUIZ_FILE_NAME = re.compile(r"(?P<name>[^A-Z ]*?)(?P<id>\d+)_question_\d+_(?P<attachment>\d+)_(?P<own>.+)")
RESUBMISSION_NUMBER = re.compile(r"-\d(?=\.\w+$)")  # the "-1" in hw-1.ipynb
MAX_FILES_PER_STUDENT = 5  # on average, and counting only notebooks and zips

IDENTITY_HEADINGS = (
    "Student",
    "LastName",
    "FirstName",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
)
GRADE_HEADING = re.compile(r"(?P<title>.*) \(\d+\)")  # "OLS 1 (4711)", with Canvas's id for the assignment
USER_ID = re.compile(r"(?P<id>\d+)(?:[.,]0+)?")  # 4101, which a spreadsheet may have turned into 4101.0
TEST_STUDENT = ("Student, Test", "Test Student")  # whom Canvas adds for its student view
EXEMPTIONS = {"EX": Message("exemption.excused"), "N/A": Message("exemption.not-assigned")}
SCALE_GRADE = re.compile(r"(?i:(in)?complete|pass|fail)|[A-F][+-]?|.*%")  # a grade that is not in points


class CanvasDownload(Download):
    lms = LMS
    is_flat = True
    takes_feedback = True

    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        """Yield each file that was uploaded to a Canvas quiz or assignment, with its origin."""
        quiz_uploads = dict(_quiz_uploads(entries))
        yield from quiz_uploads.items()
        yield from _assignment_uploads([entry for entry in entries if entry not in quiz_uploads], assignment)

    def own_name(self, name: str) -> str:
        """Return a file's name without Canvas's prefix, and without the number that it gets if handed in again."""
        if match := QUIZ_FILE_NAME.fullmatch(name):
            return match["own"]
        if match := FILE_NAME.fullmatch(name):
            return RESUBMISSION_NUMBER.sub("", name.removeprefix(match["prefix"]))
        return name


class CanvasSheet(GradeSheet):
    lms = LMS
    source = "In Grades, choose Export."
    # These are the keys of the messages that tell the instructor how to upload the sheet and the feedback.
    sheet_step = "step.canvas-sheet"
    feedback_step = "step.canvas-feedback"
    has_late_policy = True

    @staticmethod
    def is_header(row: list[str]) -> bool:
        """Tell whether the row has Canvas's headings for the id and the name.

        nbgrader's list of students has an id and a last name too, so "LastName" needs another of Canvas's headings.
        """

        def has(*headings: str) -> bool:
            return tables.find(row, *headings) is not None

        has_separate_names = has("LastName") and has("Section", "SIS Login ID")
        return has("ID") and (has("Student") or has_separate_names)

    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        """Return the student in this row, or None for a row without an id and for Canvas's test student."""
        user = USER_ID.fullmatch(self.table.cell(cells, "ID"))
        name = self.table.cell(cells, "Student") or self.full_name(cells)
        if user is None or name in TEST_STUDENT:
            return None
        # The grade's cell says whether the student is exempt: "" if not, and None if we do not know which cell it is.
        exemption = EXEMPTIONS.get(cells[grades.place].strip().upper(), "") if grades else None
        roster_row = RosterRow(
            id=user["id"],
            name=name,
            ids={
                USER: user["id"],
                NUMBER: self.table.cell(cells, "SIS User ID"),
                USERNAME: self.table.cell(cells, "SIS Login ID"),
            },
            exemption=exemption,
            obstacle=self.obstacle(cells, grades),  # any reason not to give this student 0 for handing in nothing
        )
        return self.with_team(roster_row, cells)

    def columns(self) -> list[GradeColumn]:
        """Return the columns of grades, each with its maximum from the row "Points Possible".

        That row says "(read only)" for the totals that Canvas works out itself, which are left out. A column counts as
        a scale if any of its cells has a grade such as "B+", "complete" or "80%".
        """
        identity_places = self._identity_places()
        maxima = next((row for row in self.table.rows if tables.find(row, "Points Possible") is not None), None)
        columns = []
        for place, heading in enumerate(map(str.strip, self.table.header)):
            maximum = maxima[place].strip() if maxima else ""
            is_total = tables.plain(maximum) == "readonly"
            if not heading or place in identity_places or is_total:
                continue
            match = GRADE_HEADING.fullmatch(heading)
            title = match["title"] if match else heading
            is_scale = any(SCALE_GRADE.fullmatch(row[place].strip()) for row in self.table.rows)
            columns.append(GradeColumn(place, title, maximum, is_scale))
        return columns

    def upload(self, grades: GradeColumn, filled: list[FilledRow], details: UploadDetails) -> bytes:
        """Return the CSV file to upload: the columns that say who is who and the grade, for each filled row.

        The rows above the students, such as "Points Possible", go back too. They are the rows without an ID.
        """
        rows_above = [row for row in self.table.rows if not self.table.cell(row, "ID")]
        rows = [self.table.header, *rows_above, *(row.cells(grades) for row in filled)]
        places = [*self._identity_places(), grades.place]
        return self.table.encoded([[row[place] for place in places] for row in rows])

    def _identity_places(self) -> list[int]:
        """Return the indices of the columns that say who a student is."""
        return [place for place in map(self.table.column, IDENTITY_HEADINGS) if place is not None]


def _quiz_uploads(entries: list[ListedFile]) -> Claims:
    """Yield each file that was uploaded as the answer to a question of a Canvas quiz, with its origin."""
    for entry in entries:
        if entry.is_file and (match := QUIZ_FILE_NAME.fullmatch(entry.name)):
            name = match["name"].strip("_")
            attempt = int(match["attachment"])  # Canvas's number for the file, which is higher for a later upload
            yield entry, Origin(match["id"], name, LMS, late=False, attempt=attempt, ids={USER: match["id"]})


def _assignment_uploads(entries: list[ListedFile], assignment: str) -> Claims:
    """Yield each file that was uploaded to a Canvas assignment, with its origin. Yield none if the zip is not Canvas's.

    `FILE_NAME` is loose, and lab_2026_001_s1.ipynb fits it too. So the files that fit must together pass four more
    checks, which the last lines name. If one check fails, none of the files is taken for Canvas's.
    """
    all_files = [entry for entry in entries if entry.is_file]
    notebooks_and_zips = [file for file in all_files if file.is_notebook_or_zip]
    work_files = notebooks_and_zips or all_files
    # Canvas puts all files side by side. So we try only those that lie as many folders deep as the outermost work file.
    top_depth = min((len(file.path_parts) for file in work_files), default=0)
    origins: dict[ListedFile, Origin] = {}
    prefixes = set()
    for file in all_files:
        match = FILE_NAME.fullmatch(file.name) if len(file.path_parts) == top_depth else None
        # Skip a file if its "name" only describes the work, as "hw" does. An anonymous file has no name and is kept.
        if match and not file_names.has_only_title_words(match["name"] or "", assignment):
            origins[file] = _origin(match)
            prefixes.add(match["prefix"])
    students = {origin.student for origin in origins.values()}
    ids_with_names = {(origin.student, origin.name) for origin in origins.values()}
    has_one_name_per_id = len(ids_with_names) == len(students)
    has_distinct_prefixes = len(prefixes) == len(origins)
    fitting_work_count = len(origins.keys() & work_files)
    is_most_of_the_work = fitting_work_count > len(work_files) / 2
    has_few_per_student = fitting_work_count <= MAX_FILES_PER_STUDENT * len(students)
    if has_one_name_per_id and has_distinct_prefixes and is_most_of_the_work and has_few_per_student:
        yield from origins.items()


def _origin(match: re.Match[str]) -> Origin:
    """Return who handed in a file, from the match of `FILE_NAME` on its name.

    The name for our feedback starts with this file's prefix, which tells Canvas whose feedback it is. Canvas then gives
    the feedback the name of the student's file, so the two must be of the same type. We can write feedback as a zip or
    as a notebook, so a file of any other type gets no `feedback_name`.
    """
    file_name = match.string
    feedback = ""
    if match["attachment"] and is_notebook_or_zip(file_name):  # an uploaded notebook or zip
        ending = ".zip" if file_name.lower().endswith(".zip") else ".ipynb"
        feedback = f"{match['prefix']}feedback{ending}"
    student_id = match["id"] or match["anonymous_id"]
    kind_of_id = USER if match["id"] else PARTICIPANT  # an anonymous code holds for this assignment alone
    return Origin(
        student_id,
        match["name"] or "",
        LMS,
        late=bool(match["late"] or match["anonymous_late"]),
        feedback_name=feedback,
        attempt=int(match["attachment"] or 0),  # a later upload has a higher number. Typed text and a link have none
        ids={kind_of_id: student_id},
    )
