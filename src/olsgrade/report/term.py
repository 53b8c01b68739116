"""One table over the assignments of a term, with a row for each student."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass, field

from olsgrade.decisions.on_roster import LASTING
from olsgrade.errors import UserError
from olsgrade.marks import outcomes
from olsgrade.marks.final import Final, finals
from olsgrade.marks.outcomes import Outcome
from olsgrade.people import ids
from olsgrade.people.roll import Roll
from olsgrade.report.summary import listing
from olsgrade.report.table import number
from olsgrade.results.folder import Folder
from olsgrade.tables import as_text

KINDS = ("id", *LASTING, "folder")  # the last is the number in the name of a Brightspace folder
NOT_THERE = Outcome(None, "is not in this assignment's results")


@dataclass
class _Row:
    ids: dict[str, str]  # those that last through the term, by kind
    name: str
    marks: dict[str, Outcome]  # by assignment
    passing_id: str = ""  # for a row that has no lasting one
    is_plain: bool = False  # no LMS gave the id, so it may be of any kind

    @property
    def student(self) -> str:
        return next((self.ids[kind] for kind in KINDS if kind in self.ids), self.passing_id)


@dataclass
class Term:
    maxima: dict[str, float] = field(default_factory=dict)  # by assignment
    entries: list[_Row] = field(default_factory=list)  # one for each student in each folder

    def add(self, folder: Folder) -> None:
        """An assignment may have a folder for each section."""
        name, maximum = folder.register.assignment, sum(folder.lesson.points.values())
        if self.maxima.setdefault(name, maximum) != maximum:
            raise UserError(f"{folder.path} has another maximum for {name} than an earlier folder. Name one of them.")
        self.entries += _entries(name, folder.roll, {final.student.id: final for _, final in finals(folder)})

    def table(self) -> tuple[bytes, list[str]]:
        """The CSV file, and what to tell the instructor."""
        rows = sorted(_joined(self.entries), key=lambda row: row.student)
        kinds = [kind for kind in LASTING if any(kind in row.ids for row in rows)]
        text, gaps = io.StringIO(), []
        writer = csv.writer(text)
        writer.writerow(["student", "name", *kinds, *self.maxima, "total", "max_total", "notes"])
        for row in rows:
            marks = {name: row.marks.get(name, NOT_THERE) for name in self.maxima}
            reasons = [f"{name}: {mark.reason}" for name, mark in marks.items() if mark.points is None]
            total = None if reasons else sum(round(mark.points or 0, 2) for mark in marks.values())
            who = [row.student, row.name, *(row.ids.get(kind, "") for kind in kinds)]
            points = [*(mark.points for mark in marks.values()), total, sum(self.maxima.values())]
            writer.writerow([*map(as_text, who), *map(number, points), as_text(" | ".join(reasons))])
            gaps += [f"{f'{row.student} {row.name}'.strip()}, {reason}" for reason in reasons]
        apart = (f"{row.student} {row.name}".strip() for row in rows if not row.ids)
        return text.getvalue().encode(), [
            f"Students: {len(rows)}. Assignments: {', '.join(self.maxima)}.",
            *listing("Left empty, and so without a total", gaps),
            *listing("Not joined, for want of a lasting id. Give `olsgrade roster` a sheet that has one", apart),
        ]


def _entries(assignment: str, roll: Roll, finals: dict[str, Final]) -> Iterator[_Row]:
    sources = {member.id: roster.lms for roster in roll.rosters if roster.lms for member in roster.members}
    for seat in roll.seating.seats:
        member, own = seat.member, [roll.everyone[each].work for each in seat.own]
        lms = sources.get(member.id) or next((work.lms for work in own if work.id == member.id), "")
        found = member.lasting | ({} if lms == "Moodle" else {"id": member.id})
        if own and own[0].lms == "Brightspace":
            found["folder"] = own[0].id
        marks = {assignment: outcomes.of_seat(seat, finals)}
        yield _Row(found, member.name, marks, f"{member.id} ({assignment})", is_plain=not lms)
    placed = {work for seat in roll.seating.seats for work in seat.candidates}
    for student in roll.students:
        if student.id not in placed:
            yield from _without_seat(assignment, roll, finals[student.id])


def _without_seat(assignment: str, roll: Roll, final: Final) -> Iterator[_Row]:
    """An id that is on the roster, but was not matched there, is someone else's."""
    student, outcome = final.student, outcomes.of_work(final)
    lms, origin = student.work.lms, student.current.origin
    is_passing = lms == "Moodle" or (lms == "Canvas" and origin.is_anonymous) or student.namesakes
    kind = "folder" if lms == "Brightspace" else "id"
    found = {} if is_passing or student.id in roll.seating.by_id else {kind: student.id}
    is_plain = lms in ("", "Gradescope")
    yield _Row(found, student.name, {assignment: outcome}, f"{student.id} ({assignment})", is_plain)
    for partner in origin.partners:
        yield _Row({"id": partner}, student.name, {assignment: outcome}, is_plain=True)


def _joined(entries: list[_Row]) -> list[_Row]:
    """Rows are one student's if they share an id of the same kind. Those with the most ids go first."""
    rows: list[_Row] = []
    index: dict[tuple[str, str], _Row] = {}
    for entry in sorted(entries, key=lambda each: (each.is_plain, -len(each.ids))):
        keys = [(kind, ids.folded(entry.ids[kind])) for kind in KINDS if kind in entry.ids]
        any_kind = [(kind, ids.folded(entry.student)) for kind in LASTING] if entry.is_plain else []
        alike = (index[key] for key in [*keys, *any_kind] if key in index)
        row = next((each for each in alike if not _are_two(each, entry)), None)
        if row is None:
            rows.append(row := entry)
        else:
            _merge(row, entry)
        for key in keys:
            index.setdefault(key, row)
    return rows


def _are_two(row: _Row, entry: _Row) -> bool:
    """An address or a username may pass to someone else. A student's number does not."""
    numbers = {ids.folded(each.ids["number"]) for each in (row, entry) if "number" in each.ids}
    return len(numbers) > 1


def _merge(row: _Row, entry: _Row) -> None:
    row.name = row.name or entry.name
    if not entry.is_plain:
        row.ids = entry.ids | row.ids
    for assignment, mark in entry.marks.items():
        other = row.marks.get(assignment)
        if other is None or (not other.final and (mark.final or mark.points is not None)):
            row.marks[assignment] = mark
        elif mark.final and other.final:
            row.marks[assignment] = Outcome(None, "has more than one submission in these folders", mark.final)
