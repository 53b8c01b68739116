"""One table over the assignments of a term, with a row for each student."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, listing, message
from olsgrade.common.tables import as_text
from olsgrade.results.decisions.on_quizzes import PageOwner
from olsgrade.results.decisions.on_roster import EMAIL, NUMBER, PARTICIPANT, PLAIN, USERNAME
from olsgrade.results.marks import outgoing_marks
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.marks.outgoing_marks import OutgoingMark
from olsgrade.results.marks.term_mark import TermWeights
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.id_lookup import IdLookup
from olsgrade.results.people.persons import Person
from olsgrade.results.people.roster import EXCUSED, Enrolment
from olsgrade.results.people.student import Student
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.quiz.quiz_marks import Quizzes
from olsgrade.teaching.reports.grades_csv import line, number

EARNED = 2
COLUMNS = (NUMBER, USERNAME, EMAIL)
IS_EXCUSED = OutgoingMark(None, EXCUSED, is_exempt=True)
NOT_THERE = OutgoingMark(None, Message("outcome.not-there"))


@dataclass(eq=False)
class TermEntry:
    student: str
    name: str
    ids: dict[str, str]  # those that last through the term, by kind
    marks: dict[str, OutgoingMark]  # by assignment

    @property
    def label(self) -> str:
        return f"{self.student} {self.name}".strip()


class TermRow(NamedTuple):
    person: TermEntry
    points: dict[str, float | None]  # by assignment
    mark: float | None
    notes: list[Message]


@dataclass
class Term:
    maxima: dict[str, float] = field(default_factory=dict)  # by assignment
    entries: list[TermEntry] = field(default_factory=list)  # one for each student in each folder

    def add(self, folder: ResultsFolder) -> None:
        """An assignment may have a folder for each section."""
        name, maximum = folder.register.assignment, sum(folder.lesson.points.values())
        if self.maxima.setdefault(name, maximum) != maximum:
            raise UserError(f"{folder.path} has another maximum for {name} than an earlier folder. Name one of them.")
        quizzes, finals = Quizzes(folder), {final.student.id: final for final in folder.finals}
        people = [(_term_entry(name, folder.class_list, finals, each), each.owner) for each in quizzes.people.all]
        absent = (who for who, is_excused in folder.class_list.excused.items() if is_excused and who not in finals)
        people += [(TermEntry(who, "", {PLAIN: who}, {name: IS_EXCUSED}), PageOwner(who)) for who in absent]
        for person, owner in people:
            self.entries.append(person)
            if quizzes.is_sat:
                found = quizzes.people.owning(owner)
                person.marks[quizzes.name] = self._scaled(quizzes, quizzes.outcome(found) if found else IS_EXCUSED)

    def _scaled(self, quizzes: Quizzes, outcome: OutgoingMark) -> OutgoingMark:
        """Another section may have dropped more questions."""
        maximum = self.maxima.setdefault(quizzes.name, quizzes.maximum)
        return (
            outcome if outcome.points is None else replace(outcome, points=outcome.points * maximum / quizzes.maximum)
        )

    def rows(self, term_weights: TermWeights) -> list[TermRow]:
        return [self._row(each, term_weights) for each in sorted(_joined(self.entries), key=lambda each: each.student)]

    def table(self, term_weights: TermWeights) -> tuple[bytes, list[Message]]:
        """The CSV file, and what to tell the instructor."""
        rows = self.rows(term_weights)
        people = [row.person for row in rows]
        kinds = [kind for kind in COLUMNS if any(kind in person.ids for person in people)]
        lines = [line(["student", "name", *kinds, *self.maxima, "total", "max_total", "mark", "notes"])]
        lines += [self._line(row, kinds) for row in rows]
        gaps = [
            message("term.gap", who=person.label, assignment=name, reason=mark.reason)
            for person in people
            for name, mark in self._marks(person).items()
            if mark.points is None and not mark.is_exempt
        ]
        weights = (f"{name} {term_weights.weight(name):g}" for name in self.maxima)
        return "".join(lines).encode(), [
            message("term.size", students=len(people), assignments=self.maxima),
            message("term.weighing", out_of=term_weights.out_of, weights=weights, dropped=term_weights.drop_lowest),
            *listing("term.gaps", gaps),
            *listing("term.not-joined", (person.label for person in people if not person.ids)),
        ]

    def _marks(self, person: TermEntry) -> dict[str, OutgoingMark]:
        return {name: person.marks.get(name, NOT_THERE) for name in self.maxima}

    def _row(self, person: TermEntry, term_weights: TermWeights) -> TermRow:
        marks = self._marks(person)
        points = {name: None if mark.points is None else round(mark.points, 2) for name, mark in marks.items()}
        shares = {name: each and each / self.maxima[name] for name, each in points.items() if not marks[name].is_exempt}
        mark, dropped = term_weights.mark(shares)
        reasons = [(name, each.reason) for name, each in marks.items() if each.reason]
        reasons += [(name, Message("term.dropped")) for name in dropped]
        return TermRow(person, points, mark, [message("list.because", who=name, reason=why) for name, why in reasons])

    def _line(self, row: TermRow, kinds: list[str]) -> str:
        person, points, mark, notes = row
        total = None if None in points.values() else sum(filter(None, points.values()))
        who = [person.student, person.name, *(person.ids.get(kind, "") for kind in kinds)]
        numbers = [*points.values(), total, sum(self.maxima.values()), mark]
        return line([*map(as_text, who), *map(number, numbers), as_text(" | ".join(map(str, notes)))])


def _term_entry(assignment: str, class_list: ClassList, finals: dict[str, FinalMark], person: Person) -> TermEntry:
    """Those who would sit a quiz are all the people of the class."""
    if enrolment := person.enrolment:
        ids = _lasting_ids(class_list, enrolment)
        in_order = (enrolment.roster_row.id, *(ids.get(kind) for kind in COLUMNS))
        student = (
            next((each for each in in_order if each in ids.values()), None)
            or f"{enrolment.roster_row.id} ({assignment})"
        )
        return TermEntry(
            student, enrolment.roster_row.name, ids, {assignment: outgoing_marks.for_enrolment(enrolment, finals)}
        )
    assert person.student
    outcome = outgoing_marks.for_final_mark(finals[person.student.id])
    if not person.owner.submission:  # a partner in someone else's work
        return TermEntry(person.id, person.student.name, {PLAIN: person.id}, {assignment: outcome})
    return _entry_without_enrolment(assignment, class_list, person.student, IS_EXCUSED if person.is_exempt else outcome)


def _lasting_ids(class_list: ClassList, enrolment: Enrolment) -> dict[str, str]:
    """A list of the instructor's may name a member by a number that the LMS gave for this assignment alone."""
    ids = dict(enrolment.roster_row.ids)
    for work in (class_list.everyone[each].origin for each in enrolment.own):
        ids = {kind: value for kind, value in work.ids.items() if kind != PLAIN} | ids
    passing = ids.pop(PARTICIPANT, None)
    return {kind: value for kind, value in ids.items() if (kind, value) != (PLAIN, passing)}


def _entry_without_enrolment(
    assignment: str, class_list: ClassList, student: Student, outcome: OutgoingMark
) -> TermEntry:
    """An id that is on the roster, but was not matched there, is someone else's."""
    ids = student.origin.ids
    if PARTICIPANT in ids or student.namesakes or class_list.roster.people.with_ids(ids):
        return TermEntry(f"{student.id} ({assignment})", student.name, {}, {assignment: outcome})
    return TermEntry(student.id, student.name, dict(ids), {assignment: outcome})


def _joined(entries: list[TermEntry]) -> list[TermEntry]:
    """Those with the most ids go first, and plain ids last."""
    people: list[TermEntry] = []
    lookup: IdLookup[TermEntry] = IdLookup()
    for entry in sorted(entries, key=lambda each: (PLAIN in each.ids, -len(each.ids))):
        match lookup.with_ids(entry.ids):
            case []:
                people.append(entry)
                lookup.add(entry, entry.ids)
            case [person]:
                _merge(person, entry)
                lookup.add(person, person.ids)
            case _:
                entry.marks = dict.fromkeys(entry.marks, OutgoingMark(None, Message("outcome.two-readings")))
                people.append(entry)
    return people


def _merge(person: TermEntry, entry: TermEntry) -> None:
    person.name = person.name or entry.name
    person.ids = {kind: value for kind, value in entry.ids.items() if kind != PLAIN} | person.ids
    for assignment, mark in entry.marks.items():
        other = person.marks.get(assignment)
        if other is None or mark.is_exempt or _weight(mark) > _weight(other):
            person.marks[assignment] = mark
        elif _weight(mark) == _weight(other) == EARNED:
            person.marks[assignment] = OutgoingMark(None, Message("outcome.twice"), mark.final, is_earned=True)


def _weight(mark: OutgoingMark) -> int:
    """Of two folders' words on one student: an excuse first, then work, then a chosen 0, and then no mark."""
    if mark.is_exempt:
        return EARNED + 1
    return EARNED if mark.final or mark.is_earned else int(mark.points is not None)
