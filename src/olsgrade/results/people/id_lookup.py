"""Looks people up by id or by name. The roster, teams, exports, the term and every command use this one rule.

A person can have ids of several *kinds*, such as a student number and an e-mail address. Two ids match if they have the
same value and the same kind. A *plain* id, which was typed or taken from a file's name, matches an id of any kind.

Callers go by a name only where there is no id to go by. A look-up returns all who fit, and it is for the caller to
raise a doubt if there are several. `docs/people.md` has the rules, under "Who is who".

Ids are compared in their *loose spelling*, which ignores case and a number's leading zeros.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Generic, NamedTuple, TypeVar

from olsgrade.results.decisions.on_roster import NUMBER, PARTICIPANT, PLAIN, TEAM, USER
from olsgrade.results.people import ids, names

T = TypeVar("T", bound=Hashable)
Ids = Mapping[str, str]  # one person's ids by kind, such as {"number": "0042", "email": "lee@example.org"}


class _Entry(NamedTuple, Generic[T]):
    """One id of one holder."""

    holder: T
    kind: str
    value: str
    student_number: str | None  # the holder's, in its loose spelling. None if it is not known


class IdLookup(Generic[T]):
    """An index of *holders* of ids, such as students, teams or the rows of a sheet."""

    def __init__(self) -> None:
        self.holders: list[T] = []  # the holders, in the order in which they were added
        self._by_spelling: dict[str, list[_Entry[T]]] = defaultdict(list)
        self._by_name: dict[tuple[str, ...], list[T]] = defaultdict(list)

    def add(self, holder: T, holder_ids: Ids, name: str = "") -> None:
        """Index a holder under each of its ids, and under its name. It may be added again, with more ids."""
        self.holders.append(holder)
        student_number = _student_number(holder_ids)
        for kind, value in holder_ids.items():
            for spelling in _spellings(kind, value):
                self._by_spelling[spelling].append(_Entry(holder, kind, value, student_number))
        if words := names.words(name):  # sorted and in lower case: `LEE, Zoe` gives ("lee", "zoe")
            self._by_name[words].append(holder)

    def with_ids(self, wanted: Ids) -> list[T]:
        """Return the holders that match at least one of the wanted ids, each of them once."""
        student_number = _student_number(wanted)
        holders = []
        for kind, value in wanted.items():
            holders += [entry.holder for entry in self._matching_entries(kind, value, student_number)]
        return list(dict.fromkeys(holders))

    def across_assignments(self, wanted: Ids) -> T | None:
        """Return the holder that matches the wanted ids, or None if there is no such holder or there are several.

        This is for ids that were read from another assignment in the LMS. Moodle gives a student a new participant
        number in each assignment, so that kind of id is ignored.
        """
        lasting_ids = {kind: value for kind, value in wanted.items() if kind != PARTICIPANT}
        holders = self.with_ids(lasting_ids)
        return holders[0] if len(holders) == 1 else None

    def with_name(self, name: str) -> list[T]:
        """Return the holders with this name, whatever the order of its words, its case, accents and punctuation."""
        holders = self._by_name.get(names.words(name), [])
        return list(dict.fromkeys(holders))

    def _matching_entries(self, kind: str, value: str, student_number: str | None) -> list[_Entry[T]]:
        """Return the entries that match one id of a person. `student_number` is that person's, or None if unknown.

        An entry matches if all of these hold:

        - It has the same loose spelling, so `Lee` finds `lee`, and `42` finds `0042`.
        - It has the same kind, or one of the two ids is plain.
        - Its holder's student number does not show it to be someone else's.

        If any of the matches are spelt exactly like `value`, only those are returned.
        """
        main_spelling = _spellings(kind, value)[0]
        matching = []
        for entry in self._by_spelling.get(main_spelling, []):
            kinds_match = kind == entry.kind or PLAIN in (kind, entry.kind)
            if kinds_match and not _is_someone_elses(entry, student_number):
                matching.append(entry)
        exact = [entry for entry in matching if entry.value == value]
        return exact or matching


def _is_someone_elses(entry: _Entry[T], student_number: str | None) -> bool:
    """Tell whether the entry's holder is another person than the one who has `student_number`, despite a matching id.

    An e-mail address or a username may pass from one student to another, so two different student numbers outweigh
    such a match. The LMS's own ids never pass on, so a match on one of those is always trusted.
    """
    if entry.kind in (USER, PARTICIPANT):  # the LMS's own ids
        return False
    both_have_numbers = student_number is not None and entry.student_number is not None
    return both_have_numbers and entry.student_number != student_number


def _student_number(person_ids: Ids) -> str | None:
    """Return the student number among these ids, in its loose spelling. None if there is none."""
    return _loose_spelling(person_ids[NUMBER]) if NUMBER in person_ids else None


def _spellings(kind: str, value: str) -> list[str]:
    """Return the spellings that an id is indexed under. The first is also the one that it is looked up by.

    Only a team's name has several. `Red Fox` is indexed as:

    - `redfox`, since an LMS runs the words together in a file's name. A name of only signs, such as `++`, stays whole.
    - `red fox`, as any other id would be.
    - `teamredfox`, so that the instructor can put `team` in front of the name.

    For example, the team `1` is indexed under `team1` too. The text `team 1` is looked up by its first spelling, which
    is `team1`. So that text finds the team, while a bare `1` could also mean a student.
    """
    if kind != TEAM:
        return [_loose_spelling(value)]
    squeezed = names.squeezed(value)
    return [squeezed or value, _loose_spelling(value), f"team{squeezed}"]


def _loose_spelling(value: str) -> str:
    """Return an id in lower case or, if it is a number, without the leading zeros that a spreadsheet drops."""
    if value.isdecimal():
        return value.lstrip("0") or "0"
    return ids.folded(value)
