"""Joins the people of several results folders, by the ids that last through the term. See `docs/term.md`.

An id has a kind. A student number, a username and an e-mail address last. A `PARTICIPANT` number does not, since the
LMS makes it up for one assignment. A `PLAIN` id was typed or taken from a file's name, so it may be of any kind. An
enrolment is a row of a folder's roster. A column is an assignment, a quiz or a resit in the term's table.
"""

import enum
from dataclasses import dataclass, replace

from olsgrade.common.messages import Message
from olsgrade.results.decisions.on_roster import EMAIL, NUMBER, PARTICIPANT, PLAIN, USERNAME
from olsgrade.results.marks import outgoing_marks
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.marks.outgoing_marks import OutgoingMark
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.id_lookup import IdLookup
from olsgrade.results.people.persons import Person
from olsgrade.results.people.roster import EXCUSED, Enrolment

SHOWN_ID_KINDS = (NUMBER, USERNAME, EMAIL)  # the kinds of id that the term's table shows
EXCUSED_MARK = OutgoingMark(None, EXCUSED, is_exempt=True)
# `is_earned` makes this note rank as work, so that a mark from another folder does not replace it.
SEVERAL_WORKS = OutgoingMark(None, Message("outcome.twice"), is_earned=True)


class Precedence(enum.IntEnum):
    """The ranks of marks. If two sections' folders have one student in one column, the higher rank counts."""

    NO_MARK = 0
    ZERO_FOR_NOTHING = 1
    WORK = 2
    EXCUSE = 3


@dataclass(eq=False)
class TermEntry:
    """One person's marks: at first those in one results folder, and after `join_by_ids` those in all of them."""

    student: str  # the id that the table shows
    name: str
    ids: dict[str, str]  # those that last through the term, by kind. An entry without any is joined to no other
    marks: dict[str, OutgoingMark]  # by column

    @property
    def label(self) -> str:
        return f"{self.student} {self.name}".strip()


def entry_for(column: str, class_list: ClassList, finals: dict[str, FinalMark], person: Person) -> TermEntry:
    """Return the entry with one person's mark in one results folder. `finals` has that folder's marks by student id.

    There are four cases, in this order:

    1. The person is on the roster.
    2. They are not on the roster, and are on several works. They get no mark, but a note that says so.
    3. They are not on the roster, and are only listed as a partner on someone else's work.
    4. They are not on the roster, and uploaded work themselves.

    An id that may be someone else's in another folder is shown with the column after it, as in "71 (closed-form)".
    """
    if enrolment := person.enrolment:  # case 1
        roster_row = enrolment.roster_row
        ids = _lasting_ids(class_list, enrolment)
        shown_id = _id_to_show(roster_row.id, ids) or f"{roster_row.id} ({column})"
        return TermEntry(shown_id, roster_row.name, ids, {column: outgoing_marks.for_enrolment(enrolment, finals)})

    student = person.student
    if student is None:  # case 2
        mark = EXCUSED_MARK if person.is_exempt else SEVERAL_WORKS
        return TermEntry(person.id, person.name, {PLAIN: person.id}, {column: mark})

    mark = outgoing_marks.for_final_mark(finals[student.id])
    own_submission_id = person.page_owner.submission
    if not own_submission_id:  # case 3
        return TermEntry(person.id, student.name, {PLAIN: person.id}, {column: mark})

    marks = {column: EXCUSED_MARK if person.is_exempt else mark}
    ids = student.origin.ids
    # This work was not matched to the roster, so anyone there who has one of its ids is someone else.
    others_with_these_ids = class_list.roster.people.with_ids(ids)
    # The LMS gives out participant numbers anew for each assignment. Namesakes have similar ids: `lee` and `lee~2`.
    may_be_mistaken_for_another = PARTICIPANT in ids or student.namesakes or others_with_these_ids
    if may_be_mistaken_for_another:  # an entry without ids is joined to no other entry
        return TermEntry(f"{student.id} ({column})", student.name, ids={}, marks=marks)
    return TermEntry(student.id, student.name, dict(ids), marks)


def _lasting_ids(class_list: ClassList, enrolment: Enrolment) -> dict[str, str]:
    """Return a student's lasting ids by kind: those on the roster, and those of other kinds that came with their work.

    The participant number is left out, also where the instructor's own list gives that number as a plain id.
    """
    ids = dict(enrolment.roster_row.ids)
    # They may have handed in work under several ids, such as their number and their username.
    for student_id in enrolment.own_work_ids:
        ids_on_work = class_list.students_by_id[student_id].origin.ids
        ids = _with_more_ids(ids, ids_on_work)
    participant_number = ids.pop(PARTICIPANT, None)
    if participant_number is not None and ids.get(PLAIN) == participant_number:
        del ids[PLAIN]
    return ids


def _with_more_ids(ids: dict[str, str], more: dict[str, str]) -> dict[str, str]:
    """Return `ids`, with the kinds that it lacks taken from `more`. A plain id in `more` is ignored."""
    return {kind: value for kind, value in more.items() if kind != PLAIN} | ids


def _id_to_show(roster_id: str, lasting_ids: dict[str, str]) -> str | None:
    """Return the roster's id if that is a lasting one, and else the number, username or address, or else None."""
    if roster_id in lasting_ids.values():
        return roster_id
    return next((lasting_ids[kind] for kind in SHOWN_ID_KINDS if kind in lasting_ids), None)


def join_by_ids(entries: list[TermEntry]) -> list[TermEntry]:
    """Merge the entries that share an id, and return one entry for each person. The entries are changed in place.

    The surest entries are taken first: those without a plain id before those with one, and within each group those
    with the most ids. An entry whose ids fit several people stays apart, and its marks become a note that says so.
    """
    people: list[TermEntry] = []
    lookup: IdLookup[TermEntry] = IdLookup()
    for entry in sorted(entries, key=lambda entry: (PLAIN in entry.ids, -len(entry.ids))):
        match lookup.with_ids(entry.ids):  # the people so far who share an id with this entry, each once
            case []:
                people.append(entry)
                lookup.add(entry, entry.ids)
            case [person]:
                _merge_into(person, entry)
                lookup.add(person, person.ids)  # the merge may have given them more ids
            case _:
                entry.marks = dict.fromkeys(entry.marks, OutgoingMark(None, Message("outcome.two-readings")))
                people.append(entry)
    return people


def _merge_into(person: TermEntry, entry: TermEntry) -> None:
    """Add an entry's name, ids and marks to the person's.

    If both have a mark in one column, the higher `Precedence` wins. If the two marks rank the same:

    - Two marks for work give no mark, but a note that the student has more than one submission.
    - Of two excuses, the entry's is kept.
    - Otherwise the person's mark is kept.
    """
    person.name = person.name or entry.name
    person.ids = _with_more_ids(person.ids, entry.ids)
    for column, new in entry.marks.items():
        old = person.marks.get(column)
        if old is None or new.is_exempt or _precedence(new) > _precedence(old):
            person.marks[column] = new
        elif _precedence(new) == _precedence(old) == Precedence.WORK:
            person.marks[column] = replace(SEVERAL_WORKS, final=new.final)


def _precedence(mark: OutgoingMark) -> Precedence:
    """Return the rank of a mark. Homework that was handed in, or a quiz that was marked, ranks as work."""
    if mark.is_exempt:
        return Precedence.EXCUSE
    if mark.final or mark.is_earned:  # homework has a `final`, and a quiz's mark `is_earned`
        return Precedence.WORK
    return Precedence.NO_MARK if mark.points is None else Precedence.ZERO_FOR_NOTHING
