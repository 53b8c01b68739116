"""Takes marks back to the LMS, and into the term's table. Only final marks go out."""

import functools
from collections import defaultdict
from pathlib import Path

from olsgrade import files
from olsgrade.decisions.on_roster import PARTICIPANT
from olsgrade.errors import UserError
from olsgrade.lms import known, numerals
from olsgrade.lms.numerals import Number
from olsgrade.lms.sheet import Filled, GradeColumn, GradeSheet, Row
from olsgrade.marks import outcomes
from olsgrade.marks.final import Final
from olsgrade.people.seats import Work
from olsgrade.report import handback, summary
from olsgrade.report.term import Term
from olsgrade.results import opening
from olsgrade.results.folder import Folder
from olsgrade.week import roster
from olsgrade.week.desk import Desk
from olsgrade.words.messages import LISTED, Message, Words, listing, message

ARCHIVE = "feedback.zip"


def export(desk: Desk, given: roster.GivenSheet, maximum: float | None) -> list[Message]:
    """Fills in the sheet, and packs the feedback."""
    with desk.changing() as folder:
        sheet = _grade_sheet(folder, given.path)
        if all(_is_anonymous(student.work, sheet) for student in folder.roll.students):
            return [Message("export.anonymous"), *_feedback_alone(desk, folder)]
        grades = sheet.named(folder.register.assignment, given.column)
        out_of, rows = sheet.maximum(grades, maximum), sheet.rows(grades)
        said = [*roster.take(folder, sheet, rows, given, must_overlap=True), *desk.publish()]
        filling = _Filling(folder, sheet, grades, out_of)
        for row in rows:
            filling.add(row)
        target = folder.path / "export" / given.path.name
        files.write(target, sheet.upload(grades, filling.filled, folder.register.assignment))
        sent = list(filling.sent.values())
        archive, unsent = _pack(folder, sheet.lms, sent)
        return [*filling.report(rows), *said, *_about_lateness(folder, sent), *unsent, *sheet.steps(target, archive)]


def feedback_alone(desk: Desk) -> list[Message]:
    with desk.changing() as folder:
        return _feedback_alone(desk, folder)


def term(desks: list[Desk], out: Path) -> list[Message]:
    if out.is_dir() or (opening.holds_results(out.parent) and out.name in opening.OURS):
        raise UserError(f"{out} is a folder, or a part of the results. Choose another --out.")
    if out.is_file() and out.stat().st_size and not out.read_bytes().startswith(b"student,"):
        raise UserError(f"{out} exists, and is not a term's table. Choose another --out.")
    whole = Term()
    for desk in {each.path: each for each in desks}.values():
        with desk.reading() as folder:
            whole.add(folder)
    table, said = whole.table()
    files.write(out, table)
    return [*said, message("term.file", path=str(out))]


def _grade_sheet(folder: Folder, path: Path) -> GradeSheet:
    sheet = roster.read(folder, path)
    if not isinstance(sheet, GradeSheet):
        raise UserError(f"{path} is a list of students, and no LMS's grade sheet. Give it to `olsgrade roster`.")
    if path.name == ARCHIVE:
        raise UserError(f"{ARCHIVE} is the name of the feedback. Rename the sheet.")
    if not folder.roll.students:
        raise UserError(f"Nothing has been graded in {folder.path}. To take in the sheet alone, use `olsgrade roster`.")
    return sheet


def _is_anonymous(work: Work, sheet: GradeSheet) -> bool:
    return PARTICIPANT in work.ids and not sheet.has_participants


def _feedback_alone(desk: Desk, folder: Folder) -> list[Message]:
    takers = [lms for lms, download in known.DOWNLOADS.items() if download.takes_feedback]
    sources = roster.sources(folder.roll).intersection(takers)
    if len(sources) != 1:
        raise UserError(f"Name the grade sheet. Feedback alone goes only to one of these: {', '.join(takers)}.")
    published, finals = desk.publish(), folder.finals
    sent = [final for final in finals if final.points is not None]
    held = [final for final in finals if final.points is None]
    reasons = (message("list.because", who=each.student.id, reason=outcomes.of_work(each).reason) for each in held)
    archive, unsent = _pack(folder, sources.pop(), sent)
    last = message("export.feedback", path=str(archive)) if archive else Message("export.no-feedback")
    return [*published, *listing("export.held", reasons), *_about_lateness(folder, sent), *unsent, last]


class _Filling:
    """Works out each row's grade, and notes what the instructor should know."""

    def __init__(self, folder: Folder, sheet: GradeSheet, grades: GradeColumn, out_of: Number) -> None:
        self.folder, self.sheet, self.grades, self.out_of = folder, sheet, grades, out_of
        self.finals = {final.student.id: final for final in folder.finals}
        self.our_maximum = sum(folder.lesson.points.values())
        self.filled: list[Filled] = []
        self.sent: dict[str, Final] = {}
        self.placed: set[str] = set()
        self.remarks: dict[str, list[Words]] = defaultdict(list)  # by the key of their heading

    def add(self, row: Row) -> None:
        seat = self.folder.roll.seating.seat_of(row.member)
        outcome, label = outcomes.of_seat(seat, self.finals), seat.member.label
        self.placed.update(seat.candidates)
        if self.sheet.is_locked(row.cells):
            self.remarks["export.locked"].append(label)
        elif outcome.reason == outcomes.NOTHING:
            self.remarks["export.absent"].append(label)
        elif outcome.points is None:
            self.remarks["export.held"].append(message("list.because", who=label, reason=outcome.reason))
        else:
            feedback = functools.partial(handback.in_brief, self.folder, outcome.final)
            self.filled.append(Filled(row, self._grade(row, outcome.points), feedback))
            if outcome.final:
                self.sent[outcome.final.student.id] = outcome.final
            else:
                self.remarks["export.zero"].append(label)

    def report(self, rows: list[Row]) -> list[Message]:
        said = [message("export.filled", filled=len(self.filled), rows=len(rows), title=self.grades.title)]
        if self.out_of.value != self.our_maximum:
            said.append(message("export.scaled", ours=self.our_maximum, theirs=self.out_of.value))
        said += [message(key, items=lines) for key, lines in self.remarks.items()]
        unplaced = (final.student.label for work, final in self.finals.items() if work not in self.placed)
        return said + listing("export.not-in-sheet", unplaced)

    def _grade(self, row: Row, points: float) -> str:
        value = points * self.out_of.value / self.our_maximum
        if self.sheet.caps and value > self.out_of.value:
            value = self.out_of.value
            self.remarks["export.capped"].append(row.member.id)
        grade, old = numerals.written(value, self.out_of.decimal_mark), row.cells[self.grades.place].strip()
        before = numerals.read(old, self.out_of.decimal_mark)
        if before and before.value != round(value, 2):
            self.remarks["export.replaced"].append(f"{row.member.id}: {old} -> {grade}")
        return grade


def _pack(folder: Folder, lms: str, sent: list[Final]) -> tuple[Path | None, list[Message]]:
    """The zip, unless there is nothing to put in it, and whose feedback is not in it."""
    archive = folder.path / "export" / ARCHIVE
    if not known.DOWNLOADS[lms].takes_feedback:
        return None, []
    members, unsent = {}, []
    for final in sent:
        if name := handback.file_name(folder.roll, final.student, lms):
            members[name] = handback.content(name, folder.page(final.student.id).read_bytes())
        else:
            unsent.append(final.student.id)
    files.write(archive, handback.zipped(members))
    said = listing("export.unsent", unsent, most=LISTED, lms=lms, folder=str(folder.path / "feedback"))
    return archive if members else None, said


def _about_lateness(folder: Folder, sent: list[Final]) -> list[Message]:
    penalised = [each for each in sent if each.penalty]
    penalties = (
        message("export.penalty", student=each.student.id, points=each.penalty, days=each.days_late or 0)
        for each in penalised
    )
    late = (each for each in sent if each.days_late or (each.is_marked_late and each.days_late is None))
    return [
        *listing("export.penalised", penalties),
        *listing("export.spared", (each.student.id for each in late if not each.penalty)),
        *summary.about_time(folder.roll, folder.finals),
    ]
