"""Who sits a quiz: each person in the class, and so each member of a team."""

from dataclasses import dataclass

from olsgrade.common.errors import UserError
from olsgrade.results.decisions.on_class import Reassignment
from olsgrade.results.decisions.on_quizzes import PageOwner
from olsgrade.results.decisions.on_roster import PARTICIPANT, PLAIN
from olsgrade.results.people import ids
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.id_lookup import IdLookup
from olsgrade.results.people.roster import Enrolment
from olsgrade.results.people.student import Student


@dataclass(eq=False)
class Person:
    owner: PageOwner
    name: str
    student: Student | None  # whose code is theirs beyond doubt
    enrolment: Enrolment | None = None
    is_exempt: bool = False  # from the homework

    @property
    def id(self) -> str:
        return self.owner.id

    @property
    def key(self) -> str:
        return ids.key(self.id)

    @property
    def label(self) -> str:
        return f"{self.id} {self.name}".strip()

    @property
    def has_own_feedback(self) -> bool:
        """Nobody else gets the feedback on their work."""
        return bool(self.student and len(self.student.roster_rows) <= 1 and not self.student.origin.partners)


class People:
    def __init__(self, class_list: ClassList) -> None:
        self._roll = class_list
        placed = class_list.roster.placed
        self.all = [_enrolled_person(class_list, enrolment) for enrolment in class_list.roster.enrolments]
        self.all += [
            person
            for each in class_list.students
            if each.id not in placed
            for person in _people_behind(class_list, each)
        ]
        self._by_member = {each.owner.roster_id: each for each in self.all if each.owner.roster_id}
        self._by_id = {each.id: each for each in self.all}
        self._by_work = {class_list.owners[each.owner.submission]: each for each in self.all if each.owner.submission}
        self._lookup: IdLookup[Person] = IdLookup()
        for each in self.all:
            self._lookup.add(each, {PLAIN: each.id}, each.name)
            self._lookup.add(each, each.enrolment.roster_row.ids if each.enrolment else {})
            self._lookup.add(each, each.student.origin.ids if each.student and each.owner.submission else {})

    def owning(self, owner: PageOwner) -> Person | None:
        """Find whose a page is now. It follows a student who is renamed, but not one version that is given away."""
        if owner.roster_id in self._by_member:
            return self._by_member[owner.roster_id]
        with_the_id = self._by_work.get(owner.id) or self._by_id.get(owner.id)
        with_the_work = self._by_work.get(self._roll.owners.get(owner.submission, ""))
        if with_the_work and self._was_renamed(owner):
            return with_the_work
        return with_the_id or with_the_work

    def _was_renamed(self, owner: PageOwner) -> bool:
        """Tell whether the page's work left its id as a whole, so that all that has the id now came to it later."""
        moves_away = [move.at for move in _moves_of(self._roll, owner.submission) if move.student != owner.id]
        for version in self._roll.everyone.get(owner.id, Student(owner.id)).history:
            moves = _moves_of(self._roll, version.id)
            came = moves[-1].at if moves else version.arrived
            if not moves_away or came < moves_away[0]:
                return False
        return True

    def with_id(self, text: str) -> Person | None:
        return self._by_id.get(text)

    def named(self, text: str) -> Person:
        """Whom the instructor means, by any of their ids or by their name."""
        if text in self._by_id:
            return self._by_id[text]
        found = self._lookup.with_ids({PLAIN: text}) or self._lookup.with_name(text)
        if len(found) != 1:
            raise UserError(f"There is no one student {text!r}. The ids are in the quiz's key.")
        return found[0]

    def in_a_sheet(self, known: dict[str, str]) -> Person | None:
        """The quiz is another assignment in the LMS, so its numbers for participants mean nothing here."""
        found = self._lookup.with_ids({kind: value for kind, value in known.items() if kind != PARTICIPANT})
        return found[0] if len(found) == 1 else None


def _moves_of(class_list: ClassList, submission: str) -> list[Reassignment]:
    moves = (decision for decision in class_list.owner(submission).decisions if isinstance(decision, Reassignment))
    return [move for move in moves if submission in move.submissions]


def _enrolled_person(class_list: ClassList, enrolment: Enrolment) -> Person:
    """Their id is that of their own work if they have any, as in grades.csv."""
    work = None if enrolment.student_id is None else class_list.everyone[enrolment.student_id]
    own = class_list.everyone[enrolment.own[0]] if len(enrolment.own) == 1 else None
    owner = PageOwner(
        own.id if own else enrolment.roster_row.id, enrolment.roster_row.id, own.current.id if own else ""
    )
    return Person(owner, enrolment.roster_row.name, work, enrolment, bool(enrolment.exemption))


def _people_behind(class_list: ClassList, work: Student) -> list[Person]:
    own = Person(
        PageOwner(work.id, submission=work.current.id), work.name, work, None, bool(class_list.excused.get(work.id))
    )
    return [own, *(Person(PageOwner(partner), "", work) for partner in work.origin.partners)]
