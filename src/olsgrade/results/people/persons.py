"""Who sits a quiz: each person in the class, and so each member of a team."""

from dataclasses import dataclass

from olsgrade.common.errors import UserError
from olsgrade.results.decisions.on_quizzes import PageOwner
from olsgrade.results.decisions.on_roster import PARTICIPANT, PLAIN
from olsgrade.results.people import ids
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.id_lookup import IdLookup
from olsgrade.results.people.roster import Enrolment
from olsgrade.results.people.student import Student


@dataclass(eq=False)
class Person:
    bearer: PageOwner
    name: str
    work: Student | None  # whose code is theirs beyond doubt
    seat: Enrolment | None = None
    is_exempt: bool = False  # from the homework

    @property
    def id(self) -> str:
        return self.bearer.id

    @property
    def key(self) -> str:
        return ids.key(self.id)

    @property
    def label(self) -> str:
        return f"{self.id} {self.name}".strip()

    @property
    def has_own_feedback(self) -> bool:
        """Nobody else gets the feedback on their work."""
        return bool(self.work and len(self.work.members) <= 1 and not self.work.work.partners)


class People:
    def __init__(self, roll: ClassList) -> None:
        self._roll = roll
        placed = roll.seating.placed
        self.all = [_enrolled_person(roll, seat) for seat in roll.seating.seats]
        self.all += [sitter for each in roll.students if each.id not in placed for sitter in _people_behind(roll, each)]
        self._by_member = {each.bearer.member: each for each in self.all if each.bearer.member}
        self._by_id = {each.id: each for each in self.all}
        self._by_work = {roll.owners[each.bearer.submission]: each for each in self.all if each.bearer.submission}
        self._directory: IdLookup[Person] = IdLookup()
        for each in self.all:
            self._directory.add(each, {PLAIN: each.id}, each.name)
            self._directory.add(each, each.seat.member.ids if each.seat else {})
            self._directory.add(each, each.work.work.ids if each.work and each.bearer.submission else {})

    def of(self, bearer: PageOwner) -> Person | None:
        """A page stays with the id that is printed on it. Only if that is gone does it follow the work."""
        by_id = self._by_member.get(bearer.member) or self._by_work.get(bearer.id) or self._by_id.get(bearer.id)
        return by_id or self._by_work.get(self._roll.owners.get(bearer.submission, ""))

    def with_id(self, text: str) -> Person | None:
        return self._by_id.get(text)

    def named(self, text: str) -> Person:
        """Whom the instructor means, by any of their ids or by their name."""
        if text in self._by_id:
            return self._by_id[text]
        found = self._directory.with_ids({PLAIN: text}) or self._directory.with_name(text)
        if len(found) != 1:
            raise UserError(f"There is no one student {text!r}. The ids are in the quiz's key.")
        return found[0]

    def in_a_sheet(self, known: dict[str, str]) -> Person | None:
        """The quiz is another assignment in the LMS, so its numbers for participants mean nothing here."""
        found = self._directory.with_ids({kind: value for kind, value in known.items() if kind != PARTICIPANT})
        return found[0] if len(found) == 1 else None


def _enrolled_person(roll: ClassList, seat: Enrolment) -> Person:
    """Their id is that of their own work if they have any, as in grades.csv."""
    work = None if seat.work is None else roll.everyone[seat.work]
    own = roll.everyone[seat.own[0]] if len(seat.own) == 1 else None
    bearer = PageOwner(own.id if own else seat.member.id, seat.member.id, own.current.id if own else "")
    return Person(bearer, seat.member.name, work, seat, bool(seat.exemption))


def _people_behind(roll: ClassList, work: Student) -> list[Person]:
    own = Person(PageOwner(work.id, submission=work.current.id), work.name, work, None, bool(roll.excused.get(work.id)))
    return [own, *(Person(PageOwner(partner), "", work) for partner in work.work.partners)]
