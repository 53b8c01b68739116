"""Joins the people of several results folders, by the ids that last through the term."""

from dataclasses import dataclass

from olsgrade.common.messages import Message
from olsgrade.results.decisions.on_roster import EMAIL, NUMBER, PARTICIPANT, PLAIN, USERNAME
from olsgrade.results.marks import outgoing_marks
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.marks.outgoing_marks import OutgoingMark
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.id_lookup import IdLookup
from olsgrade.results.people.persons import Person
from olsgrade.results.people.roster import EXCUSED, Enrolment
from olsgrade.results.people.student import Student

EARNED = 2
COLUMNS = (NUMBER, USERNAME, EMAIL)
IS_EXCUSED = OutgoingMark(None, EXCUSED, is_exempt=True)


@dataclass(eq=False)
class TermEntry:
    student: str
    name: str
    ids: dict[str, str]  # those that last through the term, by kind
    marks: dict[str, OutgoingMark]  # by assignment

    @property
    def label(self) -> str:
        return f"{self.student} {self.name}".strip()


def entry_for(assignment: str, class_list: ClassList, finals: dict[str, FinalMark], person: Person) -> TermEntry:
    """Return one person's mark in one results folder."""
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


def joined(entries: list[TermEntry]) -> list[TermEntry]:
    """Merge the entries into one for each person. Those with the most ids are placed first, and plain ids last."""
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
