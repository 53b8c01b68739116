"""Fills in an LMS's grade sheet, and packs the feedback for upload. Only final marks go out."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from olsgrade import files
from olsgrade.errors import UserError
from olsgrade.lms import numerals
from olsgrade.lms.numerals import Number
from olsgrade.lms.sheet import Filled, GradeSheet, Item, Row
from olsgrade.marks import outcomes
from olsgrade.marks.final import Final
from olsgrade.report import handback, summary
from olsgrade.report.summary import listing
from olsgrade.results.folder import Folder
from olsgrade.week import desk, roster

ARCHIVE = "feedback.zip"
WITH_FILES = ("Canvas", "Moodle", "Brightspace")


def export(folder: Folder, path: Path, column: str | None, maximum: float | None, trust_ids: bool) -> list[str]:
    """Returns what to tell the instructor."""
    sheet = roster.read(folder, path)
    if not isinstance(sheet, GradeSheet):
        raise UserError(f"{path} is a list of students, and no LMS's grade sheet. Give it to `olsgrade roster`.")
    if path.name == ARCHIVE:
        raise UserError(f"{ARCHIVE} is the name of the feedback. Rename the sheet.")
    if folder.roll.students and all(student.current.origin.is_anonymous for student in folder.roll.students):
        advice = "Canvas's sheet has no anonymous ids, so it was not filled in. Enter the marks from grades.csv."
        return [advice, *feedback_only(folder)]
    item = sheet.named(folder.register.assignment, column)
    out_of = sheet.maximum(item, maximum)
    rows = sheet.rows(item)
    if not folder.roll.students:
        raise UserError(f"Nothing has been graded in {folder.path}. To take in the sheet alone, use `olsgrade roster`.")
    said = roster.take(folder, sheet, rows, trust_ids=trust_ids, must_overlap=True)
    finals, published = desk.publish(folder)
    filling = _Filling(folder, sheet, item, out_of, finals)
    for row in rows:
        filling.add(row)
    target = folder.path / "export" / path.name
    files.write(target, sheet.upload(item, filling.filled, folder))
    sent = list({each.final.student.id: each.final for each in filling.filled if each.final}.values())
    archive, unsent = _pack(folder, sheet.lms, sent)
    ours = filling.our_maximum
    scaled = f", scaled from {ours:g} to {out_of.value:g} points" if out_of.value != ours else ""
    return [
        *published,
        f"Filled in {len(filling.filled)} of {len(rows)} rows of {item.title!r}{scaled}.",
        *(line for heading, lines in filling.remarks.items() for line in listing(heading, lines)),
        *listing("Submitted, but not in the sheet", filling.not_in(rows)),
        *said,
        *_about_lateness(folder, sent, finals),
        *unsent,
        *sheet.steps(target, archive),
    ]


def feedback_only(folder: Folder) -> list[str]:
    sources = roster.sources(folder.roll).intersection(WITH_FILES)
    if len(sources) != 1:
        raise UserError("Name the grade sheet. Feedback alone goes only to Canvas, Moodle or Brightspace.")
    finals, published = desk.publish(folder)
    sent = [final for final in finals if final.points is not None]
    held = (f"{each.student.id}: {outcomes.of_work(each).reason}" for each in finals if each.points is None)
    archive, unsent = _pack(folder, sources.pop(), sent)
    last = f"Feedback: {archive}" if archive else "There is no feedback to send yet."
    return [*published, *listing("Held back", held), *_about_lateness(folder, sent, finals), *unsent, last]


class _Filling:
    """Works out each row's grade, and notes what the instructor should know."""

    def __init__(self, folder: Folder, sheet: GradeSheet, item: Item, out_of: Number, finals: list[Final]) -> None:
        self.seating, self.sheet, self.item, self.out_of = folder.roll.seating, sheet, item, out_of
        self.finals = {final.student.id: final for final in finals}
        self.our_maximum = sum(folder.lesson.points.values())
        self.filled: list[Filled] = []
        self.remarks: dict[str, list[str]] = defaultdict(list)

    def add(self, row: Row) -> None:
        seat = self.seating.by_id[row.member.id]
        outcome = outcomes.of_seat(seat, self.finals)
        if self.sheet.is_locked(row.cells):
            self.remarks[f"Locked in {self.sheet.lms}, so left as they were"].append(seat.label)
        elif outcome.reason == outcomes.NOTHING:
            self.remarks["In the sheet, with no submission"].append(seat.label)
        elif outcome.points is None:
            name = f" ({row.member.name})" if row.member.name else ""
            self.remarks["Left as they were"].append(f"{row.member.id}: {outcome.reason}{name}")
        else:
            self.filled.append(Filled(row, self._grade(row, outcome.points), outcome.final))
            if outcome.final is None:
                self.remarks["Given 0 for handing in nothing"].append(seat.label)

    def not_in(self, rows: list[Row]) -> list[str]:
        placed = {work for row in rows for work in self.seating.by_id[row.member.id].candidates}
        return [f"{work} {final.student.name}".strip() for work, final in self.finals.items() if work not in placed]

    def _grade(self, row: Row, points: float) -> str:
        value = points * self.out_of.value / self.our_maximum
        if self.sheet.caps and value > self.out_of.value:
            value = self.out_of.value
            self.remarks["Capped at the maximum"].append(row.member.id)
        grade, old = numerals.written(value, self.out_of.decimal_mark), row.cells[self.item.column].strip()
        before = numerals.read(old, self.out_of.decimal_mark)
        if before and before.value != round(value, 2):
            self.remarks["Existing grades replaced"].append(f"{row.member.id}: {old} -> {grade}")
        return grade


def _pack(folder: Folder, lms: str, sent: Iterable[Final]) -> tuple[Path | None, list[str]]:
    """The zip, unless there is nothing to put in it, and whose feedback is not in it."""
    archive = folder.path / "export" / ARCHIVE
    if lms not in WITH_FILES:
        return None, []
    members, unsent = {}, []
    for final in sent:
        if name := handback.file_name(final.student, lms):
            members[name] = handback.content(name, folder.page(final.student.id).read_bytes())
        else:
            unsent.append(final.student.id)
    files.write(archive, handback.zipped(members))
    heading = f"{lms} has no upload to attach their feedback to. Send their page from {folder.path / 'feedback'}"
    return archive if members else None, listing(heading, unsent, summary.LISTED)


def _about_lateness(folder: Folder, sent: list[Final], finals: list[Final]) -> list[str]:
    penalised = (
        f"{each.student.id}: {each.penalty:g} points (days late: {each.days_late})" for each in sent if each.penalty
    )
    late = (each for each in sent if each.days_late or (each.is_marked_late and each.days_late is None))
    spared = (each.student.id for each in late if not each.penalty)
    return [
        *listing("Late, and penalised", penalised),
        *listing("Late, but `olsgrade deadline` has set no penalty, so not penalised", spared),
        *summary.about_time(folder.roll, finals),
    ]
