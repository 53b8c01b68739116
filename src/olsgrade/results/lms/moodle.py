"""Moodle's download of submissions, and its grading worksheet.

In every language, the worksheet's first column has the identifier and its second the name.
"""

import datetime
import re
from pathlib import Path

from olsgrade.common import tables
from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, Words, listing, message
from olsgrade.common.tables import Table
from olsgrade.grading.file_listing import ListedFile
from olsgrade.results.decisions.on_roster import EMAIL, NUMBER, PARTICIPANT, USERNAME, RosterRow, SheetStatus
from olsgrade.results.lms import numerals, times
from olsgrade.results.lms.downloads import Claims, Download, Origin, match_in_path
from olsgrade.results.lms.moodle_words import LANGUAGES, UNKNOWN, Language, Phrases
from olsgrade.results.lms.sheet import FilledRow, GradeColumn, GradeSheet, UploadDetails

LMS = "Moodle"
FOLDER_NAME = re.compile(r"(?P<prefix>(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_).*")
IDENTIFIER = re.compile(r"(?P<word>[^\W\d][^\d@]*?)\s*(?P<id>\d+)")  # "Participant 7301", in any language
ESCAPE = re.compile(r"(amp|lt|gt|quot|#0?39);")  # what is left in a folder's name of a sign that was escaped as HTML
DATE_OR_DASH = re.compile(r"-|(?=.*\d{4}).{,60}\d[:.h]\d\d.{,20}")
NO_DATE = "-"
NEARLY_ZERO = "0.001"  # from 5.2 on, Moodle takes a 0 for no grade. It shows this one as 0.00
DASH = re.compile(r"\s[-–—]\s")  # between the parts of a status


class MoodleDownload(Download):
    lms = LMS
    takes_feedback = True

    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        for entry in entries:
            match = match_in_path(FOLDER_NAME, entry)
            if not match:
                continue
            name = ESCAPE.sub("", match["name"])
            student = match["id"] or match["name"]  # the default team has no number
            feedback = f"{match['prefix']}file_/feedback.html" if match["id"] else ""
            yield (
                entry,
                Origin(student, name, LMS, changed=entry.changed, feedback=feedback, ids={PARTICIPANT: student}),
            )

    def own_name(self, name: str) -> str:
        return name.rpartition("_assignsubmission_file_")[2]


class MoodleSheet(GradeSheet):
    lms = LMS
    source = "On the assignment's submissions, choose Download grading worksheet. The gradebook's export will not do."
    sheet_step = "step.moodle-sheet"
    feedback_step = "step.moodle-feedback"
    has_participants = True
    caps = True  # it would skip the grade in silence
    has_late_policy = True

    def __init__(self, path: Path, table: Table) -> None:
        super().__init__(path, table)
        self.words = _language(table.header)

    @staticmethod
    def is_header(row: list[str]) -> bool:
        return _language(row) is not UNKNOWN

    @classmethod
    def in_any_language(cls, path: Path) -> "MoodleSheet | None":
        table = tables.read(path, lambda row: sum(map(bool, row)) > 2)
        if table and table.rows and all(IDENTIFIER.fullmatch(row[0].strip()) for row in table.rows):
            return cls(path, table)
        return None

    def roster_row(self, cells: list[str], grades: GradeColumn | None) -> RosterRow | None:
        words, cell = self.words, self.table.cell
        participant = IDENTIFIER.fullmatch(cell(cells, *words.identifier) if words.identifier else cells[0].strip())
        if participant is None:
            return None
        status = DASH.split(cell(cells, *words.status))
        is_draft = _part(status, words.draft) is not None
        is_submitted = _part(status, words.submitted) is not None
        is_nothing = _part(status, words.nothing) is not None
        is_reopened = _part(status, words.reopened) is not None  # its time is that of the reopening
        is_unknown = bool(status[0]) and not (is_draft or is_submitted or is_nothing or is_reopened)
        upload = self._upload(cells, status, is_draft, status[0] if is_unknown else "")
        return RosterRow(
            id=participant["id"],
            name=cell(cells, *words.name) if words.name else cells[1].strip(),
            blind_name=participant["word"],
            ids={
                PARTICIPANT: participant["id"],
                NUMBER: cell(cells, *words.number),
                USERNAME: cell(cells, *words.username),
                EMAIL: cell(cells, *words.email) or self._address(cells),
            },
            team=None if self.table.column(*words.team) is None else cell(cells, *words.team),
            shares=is_submitted or is_draft,
            handed_in=True if is_submitted else False if is_nothing else None,
            obstacle=self._obstacle(cells, grades, status[0] if is_unknown else "", is_reopened),
            upload=None if is_nothing or is_reopened or not (is_submitted or upload != SheetStatus()) else upload,
            due=times.written_out(_part(status, words.extended) or cell(cells, *words.due)),
        )

    def columns(self) -> list[GradeColumn]:
        grade = self.table.column(*self.words.grade)
        if grade is not None:
            return [self._grades(grade)]
        return [self._grades(column) for column in range(1, len(self.table.header))]

    def matching(self, assignment: str, column: str | None) -> list[GradeColumn]:
        if column:
            return super().matching(assignment, column)
        return [] if self.words is UNKNOWN else self.columns()

    def is_locked(self, cells: list[str]) -> bool:
        return _part([self.table.cell(cells, *self.words.can_change)], self.words.no) is not None

    def usual_mark(self) -> str:
        return super().usual_mark() if self.words is UNKNOWN else self.words.decimal_mark

    def maximum(self, grades: GradeColumn, given: float | None) -> numerals.Numeral:
        """In a language that we do not know, the instructor gives it, and the next column shows its decimal mark."""
        found = super().maximum(grades, given)
        beside = numerals.read(self._beside(grades.place), found.decimal_mark)
        return beside if beside and beside.value == found.value else found

    def upload(self, grades: GradeColumn, filled: list[FilledRow], sending: UploadDetails) -> bytes:
        """Moodle skips a grade that changed after the row's date, and cannot read most dates that it writes itself.

        So each row gets its own date back, in a form that Moodle can read.
        """
        words, dates = self.words, self._dates_of_grading(grades)
        identity = (self.table.column(*each) for each in (words.name, words.number, words.username, words.email))
        columns = sorted({self.table.column(*words.identifier) or 0, *filter(None, identity), grades.place})
        latest = self._latest_time(dates)
        rows = [[self.table.header[place] for place in (*columns, *dates)]]
        for row in filled:
            cells = row._replace(grade=_never_zero(row.grade)).cells(grades)
            seen = [_date_seen(cells[place].strip(), latest, sending) for place in dates]
            rows.append([*(cells[place] for place in columns), *seen])
        return self.table.encoded(rows)

    def _latest_time(self, dates: list[int]) -> datetime.datetime | None:
        """Return the time of the last submission or grade in the sheet. It was downloaded no earlier than that."""
        places = [*dates, *filter(None, [self.table.column(*self.words.time)])]
        texts = {row[place].strip() for row in self.table.rows for place in places}
        return max(filter(None, map(times.written_out, texts)), default=None)

    def reopening(self, cells: list[str]) -> str:
        """Moodle gives the moment of reopening as the time of the submission."""
        status = DASH.split(self.table.cell(cells, *self.words.status))
        is_reopened = _part(status, self.words.reopened) is not None
        return (self.table.cell(cells, *self.words.time) or "-") if is_reopened else ""

    def feedback_name(self, roster_row: RosterRow) -> str:
        """Where teams hand in, a number in a folder's name is a team's."""
        name = re.sub(r"[\W_]+", " ", roster_row.name if self.table.column(*self.words.name) is not None else "")
        is_for_teams = roster_row.team is not None or self.words is UNKNOWN
        return "" if is_for_teams else f"{name or 'Participant'}_{roster_row.id}_assignsubmission_file_/feedback.html"

    def warnings(self) -> list[Message]:
        words = self.words
        if words is UNKNOWN:
            return [Message("sheet.unknown-language")]
        statuses = {DASH.split(self.table.cell(row, *words.status))[0] for row in self.table.rows} - {""}
        known = (*words.submitted, *words.draft, *words.reopened, *words.nothing)
        unknown = sorted(status for status in statuses if _part([status], known) is None)
        return listing("sheet.unknown-statuses", unknown, most=LISTED)

    def _upload(self, cells: list[str], status: list[str], is_draft: bool, unknown_status: str) -> SheetStatus:
        text = self.table.cell(cells, *self.words.time)
        time, is_late = times.written_out(text), _part(status, self.words.late) is not None
        unread = "?" if self.words is UNKNOWN else "" if time or text == "-" else text
        return SheetStatus(time, is_late, is_draft, unread, unknown_status)

    def _obstacle(self, cells: list[str], grades: GradeColumn | None, unknown_status: str, is_reopened: bool) -> Words:
        if is_reopened:
            return Message("seat.reopened")
        if self.words is UNKNOWN:
            return Message("seat.unknown-language")
        return message("seat.unclear", cell=unknown_status) if unknown_status else self.obstacle(cells, grades) or ""

    def _dates_of_grading(self, grades: GradeColumn) -> list[int]:
        """Return the column of Last modified (grade), if there is one.

        After the grade, the first column of dates is the submission's, and the second the grade's. Comments come later.
        """
        after = range(grades.place + 2, len(self.table.header))
        dates = [place for place in after if all(DATE_OR_DASH.fullmatch(row[place].strip()) for row in self.table.rows)]
        return [place for place in dates[:2][-1:] if place != self.table.column(*self.words.time)]

    def _grades(self, column: int) -> GradeColumn:
        """A scale's steps stand in the column after the grade, one on each line."""
        maxima = {self.table.cell(row, *self.words.maximum) for row in self.table.rows if row != self.table.header}
        values = {numerals.read(each, self.usual_mark()) for each in maxima}
        if len({each.value for each in values if each}) > 1:
            raise UserError(f"{self.path} gives more than one maximum. Download it again.")
        has_scale = self.table.column(*self.words.scale) is not None
        is_scale = has_scale or (not any(maxima) and "\n" in self._beside(column))
        return GradeColumn(column, self.table.header[column].strip(), max(maxima, default=""), is_scale)

    def _beside(self, column: int) -> str:
        return "".join(cell for row in self.table.rows[:1] for cell in row[column + 1 : column + 2]).strip()

    def _address(self, cells: list[str]) -> str:
        """In a language that we do not know, an e-mail address can still be told from the other identity fields."""
        found = (cell.strip() for cell in cells[2:6] if re.fullmatch(r"[^\s@]+@[^\s@]+", cell.strip()))
        return next(found, "") if self.words is UNKNOWN else ""


def _date_seen(cell: str, latest: datetime.datetime | None, sending: UploadDetails) -> str:
    """Return the date to send back in a row. Moodle keeps any grade that was entered after it.

    A row that was never graded has no date, and gets the latest in the sheet, if there is one.
    Only a date that we cannot read gives way to the time of the file, which is later in a copy.
    """
    if cell == NO_DATE and latest is None:
        return NO_DATE
    time = latest if cell == NO_DATE else times.written_out(cell)
    if time is None:
        return f"{sending.saved:%Y-%m-%d %H:%M:%S %z}"
    return f"{time.replace(tzinfo=sending.zone):%Y-%m-%d %H:%M:%S %z}".strip()  # with no zone, Moodle takes its own


def _never_zero(grade: str) -> str:
    return NEARLY_ZERO.replace(".", grade[1]) if grade in ("0.00", "0,00") else grade


def _language(header: list[str]) -> Language:
    for language in LANGUAGES:
        if None not in (tables.find(header, *language.identifier), tables.find(header, *language.grade)):
            return language.or_else(LANGUAGES[0])
    return UNKNOWN


def _part(status: list[str], phrases: Phrases) -> str | None:
    """What stands for {} in the part of the status that has one of these forms. None if no part has."""
    for phrase in phrases:
        pattern = re.escape(phrase).replace(r"\{\}", "(.+)")
        for part in status:
            if match := re.fullmatch(pattern, " ".join(part.replace("’", "'").split()), re.IGNORECASE):
                return match[1] if match.groups() else ""
    return None
