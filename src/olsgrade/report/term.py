"""One table over the assignments of a term, with a row for each student."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from olsgrade.decisions.on_roster import EMAIL, NUMBER, PARTICIPANT, PLAIN, USERNAME
from olsgrade.errors import UserError
from olsgrade.marks import outcomes
from olsgrade.marks.final import Final
from olsgrade.marks.outcomes import Outcome
from olsgrade.people.directory import Directory
from olsgrade.people.roll import Roll
from olsgrade.people.seats import Seat
from olsgrade.report.table import line, number
from olsgrade.results.folder import Folder
from olsgrade.tables import as_text
from olsgrade.words.messages import Message, listing, message

COLUMNS = (NUMBER, USERNAME, EMAIL)
NOT_THERE = Outcome(None, Message("outcome.not-there"))


@dataclass(eq=False)
class Person:
    student: str
    name: str
    ids: dict[str, str]  # those that last through the term, by kind
    marks: dict[str, Outcome]  # by assignment

    @property
    def label(self) -> str:
        return f"{self.student} {self.name}".strip()


@dataclass
class Term:
    maxima: dict[str, float] = field(default_factory=dict)  # by assignment
    entries: list[Person] = field(default_factory=list)  # one for each student in each folder

    def add(self, folder: Folder) -> None:
        """An assignment may have a folder for each section."""
        name, maximum = folder.register.assignment, sum(folder.lesson.points.values())
        if self.maxima.setdefault(name, maximum) != maximum:
            raise UserError(f"{folder.path} has another maximum for {name} than an earlier folder. Name one of them.")
        self.entries += _entries(name, folder.roll, {final.student.id: final for final in folder.finals})

    def table(self) -> tuple[bytes, list[Message]]:
        """The CSV file, and what to tell the instructor."""
        people = sorted(_joined(self.entries), key=lambda person: person.student)
        kinds = [kind for kind in COLUMNS if any(kind in person.ids for person in people)]
        lines, gaps = [line(["student", "name", *kinds, *self.maxima, "total", "max_total", "notes"])], []
        for person in people:
            marks = {name: person.marks.get(name, NOT_THERE) for name in self.maxima}
            empty = {name: mark.reason for name, mark in marks.items() if mark.points is None}
            total = None if empty else sum(round(mark.points or 0, 2) for mark in marks.values())
            who = [person.student, person.name, *(person.ids.get(kind, "") for kind in kinds)]
            points = [*(mark.points for mark in marks.values()), total, sum(self.maxima.values())]
            notes = " | ".join(f"{name}: {reason}" for name, reason in empty.items())
            lines.append(line([*map(as_text, who), *map(number, points), as_text(notes)]))
            gaps += [message("term.gap", who=person.label, assignment=name, reason=empty[name]) for name in empty]
        return "".join(lines).encode(), [
            message("term.size", students=len(people), assignments=self.maxima),
            *listing("term.gaps", gaps),
            *listing("term.not-joined", (person.label for person in people if not person.ids)),
        ]


def _entries(assignment: str, roll: Roll, finals: dict[str, Final]) -> Iterator[Person]:
    for seat in roll.seating.seats:
        ids = _lasting_ids(roll, seat)
        in_order = (seat.member.id, *(ids.get(kind) for kind in COLUMNS))
        student = next((each for each in in_order if each in ids.values()), None) or f"{seat.member.id} ({assignment})"
        yield Person(student, seat.member.name, ids, {assignment: outcomes.of_seat(seat, finals)})
    placed = {work for seat in roll.seating.seats for work in (*seat.candidates, *seat.disputed)}
    for final in (each for each in finals.values() if each.student.id not in placed):
        yield from _without_seat(assignment, roll, final)


def _lasting_ids(roll: Roll, seat: Seat) -> dict[str, str]:
    """A list of the instructor's may name a member by a number that the LMS gave for this assignment alone."""
    ids = dict(seat.member.ids)
    for work in (roll.everyone[each].work for each in seat.own):
        ids = {kind: value for kind, value in work.ids.items() if kind != PLAIN} | ids
    passing = ids.pop(PARTICIPANT, None)
    return {kind: value for kind, value in ids.items() if (kind, value) != (PLAIN, passing)}


def _without_seat(assignment: str, roll: Roll, final: Final) -> Iterator[Person]:
    """An id that is on the roster, but was not matched there, is someone else's."""
    student, work, outcome = final.student, final.student.work, outcomes.of_work(final)
    if PARTICIPANT in work.ids or student.namesakes or roll.seating.people.with_ids(work.ids):
        yield Person(f"{student.id} ({assignment})", student.name, {}, {assignment: outcome})
    else:
        yield Person(student.id, student.name, dict(work.ids), {assignment: outcome})
    for partner in work.partners:
        yield Person(partner, student.name, {PLAIN: partner}, {assignment: outcome})


def _joined(entries: list[Person]) -> list[Person]:
    """Those with the most ids go first, and plain ids last."""
    people: list[Person] = []
    directory: Directory[Person] = Directory()
    for entry in sorted(entries, key=lambda each: (PLAIN in each.ids, -len(each.ids))):
        match directory.with_ids(entry.ids):
            case []:
                people.append(entry)
                directory.add(entry, entry.ids)
            case [person]:
                _merge(person, entry)
                directory.add(person, person.ids)
            case _:
                entry.marks = dict.fromkeys(entry.marks, Outcome(None, Message("outcome.two-readings")))
                people.append(entry)
    return people


def _merge(person: Person, entry: Person) -> None:
    person.name = person.name or entry.name
    person.ids = {kind: value for kind, value in entry.ids.items() if kind != PLAIN} | person.ids
    for assignment, mark in entry.marks.items():
        other = person.marks.get(assignment)
        if other is None or (not other.final and (mark.final or mark.points is not None)):
            person.marks[assignment] = mark
        elif mark.final and other.final:
            person.marks[assignment] = Outcome(None, Message("outcome.twice"), mark.final)
