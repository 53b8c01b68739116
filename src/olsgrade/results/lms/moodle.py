"""Moodle's download of submissions, and its grading worksheet. See "Moodle" in docs/lms.md.

Moodle gives each student a participant number, which differs from one assignment to the next. The download has a
folder for each, such as `Aa One_7301_assignsubmission_file_`. The worksheet calls the same student "Participant 7301".

The worksheet's words follow the user's language, and `moodle_words.py` has those that we know. In every language, the
first column has the participant and the second the name. A status is made of parts, as in "Submitted for grading -
2 hours late - Graded". In the sheet's methods, `cells` is one row of the file, `grades` is the column of grades if
that is known, and a `place` is the index of a column.
"""

import datetime
import functools
import re
from pathlib import Path

from olsgrade.common import tables
from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, Words, listing, message
from olsgrade.grading.file_listing import ListedFile
from olsgrade.results.decisions.on_roster import EMAIL, NUMBER, PARTICIPANT, USERNAME, RosterRow, SheetStatus
from olsgrade.results.lms import numerals, times
from olsgrade.results.lms.downloads import Claims, Download, Origin, match_in_path
from olsgrade.results.lms.moodle_words import ENGLISH, LANGUAGES, UNKNOWN, Language, Phrases
from olsgrade.results.lms.sheet import FilledRow, GradeColumn, GradeSheet, UploadDetails

LMS = "Moodle"
# In `Aa One_7301_assignsubmission_file_`, the name is "Aa One", the id is 7301, and the prefix is all before "file_".
FOLDER_NAME = re.compile(r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_).*")
HTML_ESCAPE = re.compile(r"(amp|lt|gt|quot|#0?39);")  # what is left in a folder's name of a sign such as &amp;

IDENTIFIER = re.compile(r"(?P<word>[^\W\d][^\d@]*?)\s*(?P<id>\d+)")  # "Participant 7301", in any language
MIN_HEADINGS = 3  # a row with fewer cells filled is not the worksheet's header
IDENTITY_FIELDS = slice(2, 6)  # the columns after the name, in which a site may show an ID number or an e-mail address
EMAIL_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+")
STATUS_SEPARATOR = re.compile(r"\s[-–—]\s")
# "-", or a date in any language: a short text with a year, and with a time such as 3:15, 3.15 or 3h15.
DATE_OR_DASH = re.compile(r"-|(?=.*\d{4}).{,60}\d[:.h]\d\d.{,20}")
NO_DATE = "-"
DATE_FORMAT = "%Y-%m-%d %H:%M:%S %z"  # one that Moodle can read
NEARLY_ZERO = {"0.00": "0.001", "0,00": "0,001"}  # from 5.2 on, Moodle takes a 0 for no grade. It shows these as 0.00


class MoodleDownload(Download):
    lms = LMS
    takes_feedback = True

    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        """Yield each file or folder that Moodle named, or that lies in such a folder, with its `Origin`.

        The origin says whose work the entry is, and which path that student's feedback must have in our zip.
        """
        for entry in entries:
            if match := match_in_path(FOLDER_NAME, entry):
                name = HTML_ESCAPE.sub("", match["name"])
                # The folder of Moodle's "default team" has no number, and feedback cannot be sent without a number.
                student = match["id"] or match["name"]
                feedback = f"{match['prefix']}file_/feedback.html" if match["id"] else ""  # its path in our zip
                ids = {PARTICIPANT: student}
                yield entry, Origin(student, name, LMS, changed=entry.changed_at, feedback_name=feedback, ids=ids)

    def own_name(self, name: str) -> str:
        """Return the name that the student gave a file: `Aa One_7301_assignsubmission_file_hw.ipynb` gives `hw.ipynb`.

        Moodle adds that prefix in a download without folders. A name that lacks it is returned unchanged.
        """
        return name.rpartition("_assignsubmission_file_")[2]


class MoodleSheet(GradeSheet):
    lms = LMS
    source = "On the assignment's submissions, choose Download grading worksheet. The gradebook's export will not do."
    sheet_step = "step.moodle-sheet"
    feedback_step = "step.moodle-feedback"
    has_participants = True
    caps = True  # Moodle would skip a grade above the maximum, in silence
    has_late_policy = True

    @functools.cached_property
    def words(self) -> Language:
        """The worksheet's words in its language, or `UNKNOWN`, which has no words, if we do not know that language.

        Each field has the ways to write one heading, as `words.name` does, or one status, as `words.submitted` does.
        """
        return _language_of(self.table.header)

    @staticmethod
    def is_header(row: list[str]) -> bool:
        """Tell whether the row is the worksheet's header, in a language that we know."""
        return _language_of(row) is not UNKNOWN

    @classmethod
    def in_any_language(cls, path: Path) -> "MoodleSheet | None":
        """Read a worksheet in a language that we do not know. Return None if the file is no worksheet.

        It is taken for one if each row below its header starts with a cell like "Participant 7301".
        """
        table = tables.read(path, is_header=lambda row: sum(1 for cell in row if cell) >= MIN_HEADINGS)
        if table and table.rows and all(IDENTIFIER.fullmatch(row[0].strip()) for row in table.rows):
            return cls(path, table)
        return None

    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        """Return the student in this row and what its status says of their work, or None if it has no participant.

        In a language that we do not know, no heading is found. The participant and the name are then known by their
        places, the e-mail address by its form, and nothing else is read.
        """
        words = self.words
        cell = functools.partial(self.table.cell, cells)  # gives this row's text under any of some headings, or ""
        participant = IDENTIFIER.fullmatch(cells[0].strip() if words is UNKNOWN else cell(*words.identifier))
        if participant is None:
            return None
        status = self._status(cells)
        is_submitted = _says(status, words.submitted)
        handed_in = None  # the status may say neither
        if is_submitted:
            handed_in = True
        elif _says(status, words.nothing):
            handed_in = False
        extended_until = _phrase_field(status, words.extended)  # the date in "Extension granted until: ...", if any
        return RosterRow(
            id=participant["id"],
            name=cells[1].strip() if words is UNKNOWN else cell(*words.name),
            blind_name=participant["word"],  # "Participant", which the download has for a name if marking is blind
            ids={
                PARTICIPANT: participant["id"],
                NUMBER: cell(*words.number),
                USERNAME: cell(*words.username),
                EMAIL: _email_by_its_form(cells) if words is UNKNOWN else cell(*words.email),
            },
            team=cell(*words.team) if self.has_column(*words.team) else None,
            shares=is_submitted or _says(status, words.draft),  # whether a teammate's work counts for this student
            handed_in=handed_in,
            obstacle=self.obstacle(cells, grades),  # any reason not to give them 0 for no work
            status=self._about_the_work(cells),
            due=times.parse_written_out(extended_until or cell(*words.due)),
        )

    def obstacle(self, cells: list[str], grades: GradeColumn | None) -> Words:
        """Return why this row's student cannot safely be given 0 for handing in nothing, or "" if they can.

        The reason may be a reopened attempt, a language or a status that we do not know, or a grade in the row.
        """
        status = self._status(cells)
        if _says(status, self.words.reopened):
            return Message("seat.reopened")
        if self.words is UNKNOWN:
            return Message("seat.unknown-language")
        if unknown_status := self._unknown_status(status):
            return message("seat.unclear", cell=unknown_status)
        grade_in_the_way = super().obstacle(cells, grades)  # a message, if a 0 would overwrite the row's grade
        return grade_in_the_way or ""  # it is None if `grades` is None, and we then go by the status alone

    def columns(self) -> list[GradeColumn]:
        """Return the worksheet's one column of grades or, in an unknown language, all columns but the participant's."""
        grade_place = self.table.column(*self.words.grade)
        if grade_place is not None:
            return [self._grade_column(grade_place)]
        return [self._grade_column(place) for place in range(1, len(self.table.header))]

    def matching(self, name: str, column: str | None) -> list[GradeColumn]:
        """Return the columns that may take the grades of the assignment called `name`.

        If the instructor gave a heading as `column`, the base class looks for that. Otherwise the result is the
        worksheet's one column of grades, whatever `name` is. In a language that we do not know, the result is then
        empty, so that the instructor is asked for the column.
        """
        if column:
            return super().matching(name, column)
        return [] if self.words is UNKNOWN else self.columns()

    def is_locked(self, cells: list[str]) -> bool:
        """Tell whether the row says "No" under "Grade can be changed"."""
        can_change = self.table.cell(cells, *self.words.can_change)
        return _says([can_change], self.words.no)  # the cell is read like a status with one part

    def usual_decimal_mark(self) -> str:
        """Return the decimal mark of the worksheet's language, or a guess if we do not know that language."""
        return super().usual_decimal_mark() if self.words is UNKNOWN else self.words.decimal_mark

    def maximum(self, grades: GradeColumn, typed: float | None) -> numerals.Numeral:
        """Return what the grades are out of, as a value together with its spelling, such as 32 written as "32,00".

        The spelling matters because our grades are written with the maximum's decimal mark. In a language that we do
        not know, we cannot find the heading "Maximum grade", so we have only the value that the instructor `typed`. But
        Moodle always puts the maximum in the column after the grade, so we look there for the spelling.
        """
        maximum = super().maximum(grades, typed)  # from the column "Maximum grade", or else `typed`
        as_moodle_spells_it = numerals.read(self._first_cell_after(grades.place), maximum.decimal_mark)
        if as_moodle_spells_it and as_moodle_spells_it.value == maximum.value:
            return as_moodle_spells_it  # only its decimal mark and its number of decimals can differ
        return maximum

    def upload(self, grades: GradeColumn, filled: list[FilledRow], details: UploadDetails) -> bytes:
        """Return the CSV file to upload. Each row has a student's name and ids, our grade, and the date of grading.

        Moodle skips a row if a teacher has changed the grade since the row's date, so our upload cannot undo that
        change. Moodle cannot read most of the dates that it writes itself, so we rewrite each date in `DATE_FORMAT`.
        """
        words = self.words
        identifier_place = self.table.column(*words.identifier) or 0  # in an unknown language, the first column
        other_identity_headings = (words.name, words.number, words.username, words.email)
        other_identity_places = [self.table.column(*titles) for titles in other_identity_headings]  # None if absent
        places = sorted({identifier_place, *filter(None, other_identity_places), grades.place})  # the columns to send
        date_place = self._date_of_grading_place(grades)
        if date_place is not None:
            places.append(date_place)
        latest = self._latest_time(date_place)  # the date for the rows that were never graded
        rows = [self.table.header]
        for row in filled:
            cells = row.cells(grades)  # a copy, with our grade in it
            cells[grades.place] = NEARLY_ZERO.get(row.grade, row.grade)  # 0.00 goes as 0.001, or Moodle would skip it
            if date_place is not None:
                cells[date_place] = _date_to_send(cells[date_place].strip(), latest, details)
            rows.append(cells)
        return self.table.encoded([[cells[place] for place in places] for cells in rows])

    def reopening(self, cells: list[str]) -> str:
        """Return when the row's attempt was reopened, as the worksheet writes it, or "" if it was not reopened.

        Moodle gives the moment of reopening as the time of the submission. If a reopened row has no such time, the
        result is "-", since "" would mean that it was not reopened.
        """
        if not _says(self._status(cells), self.words.reopened):
            return ""
        return self.table.cell(cells, *self.words.time) or NO_DATE

    def feedback_name(self, roster_row: RosterRow) -> str:
        """Return the path in the zip of feedback by which a file reaches this student, or "" if there is none.

        A path looks like `Aa One_7301_assignsubmission_file_/feedback.html`. There is none in a language that we do not
        know. Nor is there one if the worksheet has a column of teams, because Moodle would read 7301 as a team's id.
        """
        has_column_of_teams = roster_row.team is not None  # with that column, a student in no team has ""
        if has_column_of_teams or self.words is UNKNOWN:
            return ""
        # Punctuation in the name becomes a space, since an underscore or a slash would change how the path is read.
        name = re.sub(r"[\W_]+", " ", roster_row.name) if self.has_column(*self.words.name) else ""
        return f"{name or 'Participant'}_{roster_row.id}_assignsubmission_file_/feedback.html"

    def warnings(self) -> list[Message]:
        """Return at most one warning: that the worksheet's language is unknown, or a list of its unknown statuses."""
        if self.words is UNKNOWN:
            return [Message("sheet.unknown-language")]
        # The first part of a status, such as "Submitted for grading", is the one that says whether work was handed in.
        first_parts = {self._status(cells)[0] for cells in self.table.rows}
        unknown = sorted(part for part in first_parts if self._unknown_status([part]))
        return listing("sheet.unknown-statuses", unknown, most=LISTED)  # [] if none is unknown

    def _status(self, cells: list[str]) -> list[str]:
        """Return the parts of the row's status. A row without a status has one empty part."""
        return STATUS_SEPARATOR.split(self.table.cell(cells, *self.words.status))

    def _unknown_status(self, status: list[str]) -> str:
        """Return the first part of a status that we do not understand, or "" for one that we do or that is empty.

        We understand a status if any of its parts says submitted, draft, reopened or no submission.
        """
        words = self.words
        is_known = _says(status, words.submitted + words.draft + words.reopened + words.nothing)
        return "" if is_known else status[0]

    def _about_the_work(self, cells: list[str]) -> SheetStatus | None:
        """Return what the row says of the student's work: its time, and whether it is late or a draft.

        Return None if the row shows no work, which is so in three cases:

        1. The status says that nothing was handed in.
        2. The attempt was reopened. The row's time is then that of the reopening.
        3. The row has no sign of work: no time, and no status of "submitted", "late" or "draft". A time or a status
           that we cannot read does count as a sign of work.
        """
        words = self.words
        status = self._status(cells)
        if _says(status, words.nothing + words.reopened):  # cases 1 and 2
            return None
        time_text = self.table.cell(cells, *words.time)
        time = times.parse_written_out(time_text)
        is_time_understood = time is not None or time_text == NO_DATE
        unread_time = "" if is_time_understood else time_text
        work = SheetStatus(
            time,
            is_late=_says(status, words.late),
            is_draft=_says(status, words.draft),
            unread_time="?" if words is UNKNOWN else unread_time,  # with "?", we could not even find the time's column
            unknown_status=self._unknown_status(status),
        )
        has_any_detail = work != SheetStatus()  # `SheetStatus()` has every field empty or False
        shows_work = has_any_detail or _says(status, words.submitted)
        return work if shows_work else None  # case 3

    def _latest_time(self, date_of_grading_place: int | None) -> datetime.datetime | None:
        """Return the time of the worksheet's last submission or grade, or None if it has no time that we can read.

        The worksheet was downloaded at that time or later.
        """
        date_of_submission_place = self.table.column(*self.words.time)
        places = [place for place in (date_of_grading_place, date_of_submission_place) if place]
        texts = {row[place].strip() for row in self.table.rows for place in places}
        readable_times = filter(None, map(times.parse_written_out, texts))
        return max(readable_times, default=None)

    def _date_of_grading_place(self, grades: GradeColumn) -> int | None:
        """Return the index of the column "Last modified (grade)" in any language, or None if there is none.

        We do not know that heading in every language, so we search to the right of the grade for columns that hold only
        dates and dashes. Of two such columns, the first has the date of submission and the second the date of grading.
        A single such column is taken for the date of grading, unless it is headed "Last modified (submission)".
        """
        date_places = [
            place
            for place in range(grades.place + 2, len(self.table.header))  # past the grade and its maximum
            if all(DATE_OR_DASH.fullmatch(row[place].strip()) for row in self.table.rows)
        ]
        if not date_places:
            return None
        place = date_places[1] if len(date_places) > 1 else date_places[0]
        is_date_of_submission = place == self.table.column(*self.words.time)
        return None if is_date_of_submission else place

    def _grade_column(self, place: int) -> GradeColumn:
        """Describe the column at `place` as one of grades. Raise UserError if the rows give different maxima.

        An assignment is graded either in points or on a scale, such as Fail, Pass and Good. With points, each row
        repeats the maximum. With a scale, the column after the grade is headed "Scale", and each of its cells lists the
        steps, one on each line. In a language that we do not know, those line breaks are the only sign of a scale.
        """
        students_rows = [row for row in self.table.rows if row != self.table.header]  # the header may be repeated
        maximum_texts = {self.table.cell(row, *self.words.maximum) for row in students_rows}  # "" for a row without one
        parsed_maxima = [numerals.read(text, self.usual_decimal_mark()) for text in maximum_texts]
        distinct_maxima = {numeral.value for numeral in parsed_maxima if numeral}
        if len(distinct_maxima) > 1:
            raise UserError(f"{self.path} gives more than one maximum. Download it again.")
        looks_like_a_scale = not any(maximum_texts) and "\n" in self._first_cell_after(place)
        is_scale = self.has_column(*self.words.scale) or looks_like_a_scale
        maximum = max(maximum_texts, default="")  # any filled cell will do, and "" sorts before all other texts
        return GradeColumn(place, self.table.header[place].strip(), maximum, is_scale)

    def _first_cell_after(self, place: int) -> str:
        """Return what the first row has in the column after `place`, or "" if there is no such cell."""
        if not self.table.rows or place + 1 >= len(self.table.header):
            return ""
        return self.table.rows[0][place + 1].strip()


def _email_by_its_form(cells: list[str]) -> str:
    """Return the row's e-mail address without the help of a heading, or "" if no identity field looks like one."""
    fields = map(str.strip, cells[IDENTITY_FIELDS])
    return next(filter(EMAIL_ADDRESS.fullmatch, fields), "")


def _date_to_send(last_graded: str, latest: datetime.datetime | None, details: UploadDetails) -> str:
    """Return the date to send back in a row. Moodle keeps any grade that was entered after that date.

    `last_graded` is the row's own date as the worksheet wrote it. That date goes back, with two exceptions:

    - A row that was never graded gets the `latest` time in the worksheet or, if there is none, keeps its "-".
    - A row whose date we cannot read gets the time at which the worksheet's file was saved. That is a last resort. If
      the file is a copy made after the download, a grade entered between download and copying gets overwritten.
    """
    was_never_graded = last_graded == NO_DATE
    if was_never_graded and latest is None:
        return NO_DATE
    time = latest if was_never_graded else times.parse_written_out(last_graded)
    if time is None:  # `last_graded` could not be read
        return details.saved.strftime(DATE_FORMAT)
    # If `details.zone` is None, %z writes nothing and leaves a space to strip. Moodle then assumes its own zone.
    return time.replace(tzinfo=details.zone).strftime(DATE_FORMAT).strip()


def _language_of(header: list[str]) -> Language:
    """Return the language in which the header has the words for "Identifier" and "Grade", or `UNKNOWN`."""
    for language in LANGUAGES:
        if tables.find(header, *language.identifier) is not None and tables.find(header, *language.grade) is not None:
            return language.with_fallback(ENGLISH)
    return UNKNOWN


def _says(status: list[str], phrases: Phrases) -> bool:
    """Tell whether any part of the status is one of the phrases."""
    return _phrase_field(status, phrases) is not None


def _phrase_field(status: list[str], phrases: Phrases) -> str | None:
    """Find the part of the status that is one of the phrases, and return what stands there for the phrase's {}.

    With the phrase "{} late", the part "2 hours late" gives "2 hours". A phrase without {} gives "". Return None if no
    part is one of the phrases. Case, spacing and the shape of apostrophes do not matter.
    """
    for phrase in phrases:
        pattern = re.escape(phrase).replace(r"\{\}", "(.+)")  # the {} becomes the only group
        for part in status:
            tidied = " ".join(part.replace("’", "'").split())
            if match := re.fullmatch(pattern, tidied, re.IGNORECASE):
                return match[1] if match.groups() else ""
    return None
