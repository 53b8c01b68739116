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
FOLDER_NAME = re.compile(r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_).*")  # as in the example above
HTML_ESCAPE = re.compile(r"(amp|lt|gt|quot|#0?39);")  # what is left in a folder's name of a sign such as &amp;

IDENTIFIER = re.compile(r"(?P<word>[^\W\d][^\d@]*?)\s*(?P<id>\d+)")  # "Participant 7301", in any language
MIN_HEADINGS = 3  # a row with fewer cells filled is not the worksheet's header
IDENTITY_FIELDS = slice(2, 6)  # the columns after the name, in which a site may show an ID number or an e-mail address
EMAIL_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+")
STATUS_SEPARATOR = re.compile(r"\s[-–—]\s")
DATE_OR_DASH = re.compile(r"-|(?=.*\d{4}).{,60}\d[:.h]\d\d.{,20}")  # a date has a year and a time, in any language
NO_DATE = "-"
DATE_FORMAT = "%Y-%m-%d %H:%M:%S %z"  # one that Moodle can read
NEARLY_ZERO = {"0.00": "0.001", "0,00": "0,001"}  # from 5.2 on, Moodle takes a 0 for no grade. It shows these as 0.00


class MoodleDownload(Download):
    lms = LMS
    takes_feedback = True

    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        """Yield each entry that has a name of Moodle's form or lies in a folder with one, and its origin."""
        for entry in entries:
            if match := match_in_path(FOLDER_NAME, entry):
                name = HTML_ESCAPE.sub("", match["name"])
                student = match["id"] or match["name"]  # the default team has no number
                feedback = f"{match['prefix']}file_/feedback.html" if match["id"] else ""
                ids = {PARTICIPANT: student}
                yield entry, Origin(student, name, LMS, changed=entry.changed, feedback=feedback, ids=ids)

    def own_name(self, name: str) -> str:
        """Return the name that the student gave a file, without what Moodle puts first if it makes no folders."""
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
        """Read a file whose headings we do not know, if each of its rows starts like "Participant 7301"."""
        table = tables.read(path, lambda row: sum(1 for cell in row if cell) >= MIN_HEADINGS)
        if table and table.rows and all(IDENTIFIER.fullmatch(row[0].strip()) for row in table.rows):
            return cls(path, table)
        return None

    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        """Return the student in this row and what its status says of their work, or None if it has no participant."""
        words = self.words
        cell = functools.partial(self.table.cell, cells)
        participant = IDENTIFIER.fullmatch(cell(*words.identifier) if words.identifier else cells[0].strip())
        if participant is None:
            return None
        status = self._status(cells)
        is_submitted = _says(status, words.submitted)
        handed_in = None  # the status may say neither
        if is_submitted:
            handed_in = True
        elif _says(status, words.nothing):
            handed_in = False
        extended_until = _phrase_field(status, words.extended)
        return RosterRow(
            id=participant["id"],
            name=cell(*words.name) if words.name else cells[1].strip(),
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
            obstacle=self.obstacle(cells, grades),
            upload=self._about_the_work(cells),
            due=times.parse_written_out(extended_until or cell(*words.due)),
        )

    def obstacle(self, cells: list[str], grades: GradeColumn | None) -> Words:
        """Return why this row's student cannot safely be given 0 for handing in nothing, or "" if they can.

        Beside a grade in the row, the reason may be a reopened attempt or a status that we cannot read.
        """
        status = self._status(cells)
        if _says(status, self.words.reopened):
            return Message("seat.reopened")
        if self.words is UNKNOWN:
            return Message("seat.unknown-language")
        if unknown_status := self._unknown_status(status):
            return message("seat.unclear", cell=unknown_status)
        return super().obstacle(cells, grades) or ""  # the status is clear, so an unknown column is no obstacle

    def columns(self) -> list[GradeColumn]:
        """Return the worksheet's one column of grades or, in an unknown language, all columns but the participant's."""
        grade_place = self.table.column(*self.words.grade)
        if grade_place is not None:
            return [self._grade_column(grade_place)]
        return [self._grade_column(place) for place in range(1, len(self.table.header))]

    def matching(self, name: str, column: str | None) -> list[GradeColumn]:
        """Return the `column` that the instructor named, or else the worksheet's column of grades if we know it.

        A worksheet is for one assignment, so the assignment's `name` is not needed to find the column.
        """
        if column:
            return super().matching(name, column)
        return [] if self.words is UNKNOWN else self.columns()

    def is_locked(self, cells: list[str]) -> bool:
        """Tell whether the row says "No" under "Grade can be changed"."""
        return _says([self.table.cell(cells, *self.words.can_change)], self.words.no)

    def usual_decimal_mark(self) -> str:
        """Return the decimal mark of the worksheet's language, or a guess if we do not know that language."""
        return super().usual_decimal_mark() if self.words is UNKNOWN else self.words.decimal_mark

    def maximum(self, grades: GradeColumn, typed: float | None) -> numerals.Numeral:
        """Return what the grades are out of, with the decimal mark that the worksheet uses.

        In a language that we do not know, the instructor has `typed` the maximum. The column after the grade then has
        the same number, and shows its decimal mark.
        """
        maximum = super().maximum(grades, typed)
        in_next_column = numerals.read(self._first_cell_after(grades.place), maximum.decimal_mark)
        return in_next_column if in_next_column and in_next_column.value == maximum.value else maximum

    def upload(self, grades: GradeColumn, filled: list[FilledRow], details: UploadDetails) -> bytes:
        """Return the CSV file to upload: who each filled row is, its grade, and the date when it was last graded.

        Moodle skips a row whose grade was changed after that date, which protects a teacher's later change. But it
        cannot read most dates that it writes itself, so each row gets its date back in a form that Moodle can read.
        """
        words = self.words
        identifier_place = self.table.column(*words.identifier) or 0  # in an unknown language, the first column
        other_identity_places = [  # with None for a column that the worksheet lacks
            self.table.column(*titles) for titles in (words.name, words.number, words.username, words.email)
        ]
        places = sorted({identifier_place, *filter(None, other_identity_places), grades.place})
        date_place = self._date_of_grading_place(grades)
        if date_place is not None:
            places.append(date_place)
        latest = self._latest_time(date_place)
        rows = [self.table.header]
        for row in filled:
            cells = row.cells(grades)
            cells[grades.place] = NEARLY_ZERO.get(row.grade, row.grade)
            if date_place is not None:
                cells[date_place] = _date_to_send(cells[date_place].strip(), latest, details)
            rows.append(cells)
        return self.table.encoded([[cells[place] for place in places] for cells in rows])

    def reopening(self, cells: list[str]) -> str:
        """Return when the row's attempt was reopened, as the worksheet writes it, or "" if it was not reopened.

        Moodle gives the moment of reopening as the time of the submission.
        """
        if not _says(self._status(cells), self.words.reopened):
            return ""
        return self.table.cell(cells, *self.words.time) or NO_DATE

    def feedback_name(self, roster_row: RosterRow) -> str:
        """Return the path in the zip of feedback by which a file reaches this student, or "" if there is none.

        There is none in a language that we do not know. Nor is there one if the worksheet has a column of teams,
        because Moodle then takes the number in a folder's name for a team's.
        """
        if roster_row.team is not None or self.words is UNKNOWN:
            return ""
        name = re.sub(r"[\W_]+", " ", roster_row.name) if self.has_column(*self.words.name) else ""
        return f"{name or 'Participant'}_{roster_row.id}_assignsubmission_file_/feedback.html"

    def warnings(self) -> list[Message]:
        """Warn if we do not know the worksheet's language, or else of the statuses whose first part we do not know."""
        if self.words is UNKNOWN:
            return [Message("sheet.unknown-language")]
        first_parts = {self._status(cells)[0] for cells in self.table.rows}
        unknown = sorted(part for part in first_parts if self._unknown_status([part]))
        return listing("sheet.unknown-statuses", unknown, most=LISTED)

    def _status(self, cells: list[str]) -> list[str]:
        """Return the parts of the row's status. A row without a status has one empty part."""
        return STATUS_SEPARATOR.split(self.table.cell(cells, *self.words.status))

    def _unknown_status(self, status: list[str]) -> str:
        """Return "" if some part of the status tells whether work was handed in. Otherwise return its first part."""
        words = self.words
        is_known = _says(status, words.submitted + words.draft + words.reopened + words.nothing)
        return "" if is_known else status[0]

    def _about_the_work(self, cells: list[str]) -> SheetStatus | None:
        """Return what the row says of the student's work: its time, and whether it is late or a draft.

        Return None if the row shows no work. That goes for a reopened attempt too, whose time is that of the reopening.
        """
        words = self.words
        status = self._status(cells)
        if _says(status, words.nothing + words.reopened):
            return None
        time_text = self.table.cell(cells, *words.time)
        time = times.parse_written_out(time_text)
        unread_time = "" if time or time_text == NO_DATE else time_text
        work = SheetStatus(
            time,
            is_late=_says(status, words.late),
            is_draft=_says(status, words.draft),
            unread_time="?" if words is UNKNOWN else unread_time,  # with "?", we could not even find the time's column
            unknown_status=self._unknown_status(status),
        )
        has_any_detail = work != SheetStatus()  # a blank one has only its defaults
        shows_work = has_any_detail or _says(status, words.submitted)
        return work if shows_work else None

    def _latest_time(self, date_of_grading_place: int | None) -> datetime.datetime | None:
        """Return the time of the last submission or grade in the worksheet, which cannot be after its download."""
        date_of_submission_place = self.table.column(*self.words.time)
        places = [place for place in (date_of_grading_place, date_of_submission_place) if place]
        texts = {row[place].strip() for row in self.table.rows for place in places}
        readable_times = filter(None, map(times.parse_written_out, texts))
        return max(readable_times, default=None)

    def _date_of_grading_place(self, grades: GradeColumn) -> int | None:
        """Return the index of the column "Last modified (grade)" in any language, or None if there is none.

        After the grade and its maximum, the first column of dates is the submission's, and the second the grade's.
        A later one holds comments that look like dates. A lone one is the grade's, unless it has the heading "Last
        modified (submission)".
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

        A worksheet that takes a scale has no maximum. The scale's steps follow the grade instead, one on each line.
        """
        maxima = {self.table.cell(row, *self.words.maximum) for row in self.table.rows if row != self.table.header}
        numbers = [numerals.read(text, self.usual_decimal_mark()) for text in maxima]
        values = {number.value for number in numbers if number}
        if len(values) > 1:
            raise UserError(f"{self.path} gives more than one maximum. Download it again.")
        looks_like_a_scale = not any(maxima) and "\n" in self._first_cell_after(place)
        is_scale = self.has_column(*self.words.scale) or looks_like_a_scale
        maximum = max(maxima, default="")  # the numbers agree, so `max` serves to pass over an empty cell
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

    Normally that is `last_graded`, the row's own date as the worksheet wrote it. A row that was never graded gets the
    `latest` time in the worksheet, if there is one. A date that we cannot read is replaced by the time at which the
    worksheet's file was saved. That is a last resort, because it is too late if the file is a copy.
    """
    was_never_graded = last_graded == NO_DATE
    if was_never_graded and latest is None:
        return NO_DATE
    time = latest if was_never_graded else times.parse_written_out(last_graded)
    if time is None:  # `last_graded` could not be read
        return details.saved.strftime(DATE_FORMAT)
    return time.replace(tzinfo=details.zone).strftime(DATE_FORMAT).strip()  # with no zone, Moodle takes its own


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
