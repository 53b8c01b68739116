"""The individuals in a class, on the roster or not. Each gets a page of the quiz, and a row in the term's table.

A `Student` is the work that came in under one id, which may be a whole team's. A `Person` is one human being, so a team
of three is one student and three persons. A `PageOwner` has the ids that a person had when their quiz page was made.

An `Enrolment` is one person's row on the roster. A work's *versions* are its submissions, and its *partners* are the
other people whom the LMS lists as having handed it in. A `PLAIN` id matches an id of any kind in a look-up.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from olsgrade.common.errors import UserError
from olsgrade.results.decisions.on_class import Reassignment
from olsgrade.results.decisions.on_quizzes import PageOwner
from olsgrade.results.decisions.on_roster import PLAIN
from olsgrade.results.people import ids
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.people.id_lookup import IdLookup
from olsgrade.results.people.roster import Enrolment
from olsgrade.results.people.student import Student


@dataclass(eq=False)
class Person:
    """One individual in the class."""

    page_owner: PageOwner  # their present ids, as a new quiz page would note them
    name: str
    student: Student | None  # the work whose mark they get. None if they have none, or if that is in doubt
    enrolment: Enrolment | None = None  # None if they are not on the roster
    is_exempt: bool = False  # they are to have no mark for the homework, as when they are excused

    @property
    def id(self) -> str:
        return self.page_owner.id

    @property
    def safe_id(self) -> str:
        """The id, made safe for a file's name."""
        return ids.key(self.id)

    @property
    def label(self) -> str:
        """The id and the name, as in `s001 Ann Lee`."""
        return f"{self.id} {self.name}".strip()

    @property
    def has_own_feedback(self) -> bool:
        """Whether they have work, and are the only one who gets its feedback. False with a teammate or a partner."""
        if self.student is None:
            return False
        people_with_this_mark = self.student.roster_rows  # empty if the work is on no roster
        return len(people_with_this_mark) <= 1 and not self.student.origin.partners


class People:
    """All the persons of a class: those on the roster, and then those behind any work that matches nobody on it."""

    def __init__(self, class_list: ClassList) -> None:
        """List the persons in `self.all`, and index them."""
        self._class_list = class_list
        self.all = [_enrolled_person(class_list, enrolment) for enrolment in class_list.roster.enrolments]
        self.all += _people_off_the_roster(class_list, enrolled_ids={person.id for person in self.all})
        self._by_id: dict[str, Person] = {}
        self._by_roster_id: dict[str, Person] = {}
        self._by_own_work: dict[str, Person] = {}  # by the present id of the work that they handed in themselves
        self._lookup: IdLookup[Person] = IdLookup()
        for person in self.all:
            self._index(person)

    def with_page_owner(self, owner: PageOwner) -> Person | None:
        """Return the person whom a quiz page belongs to now, from the ids noted on it. None if they left the class.

        `owner` has three ids from when the page was made: the person's `roster_id`, the `id` that is printed on the
        page, and the id of the person's homework `submission`. The page belongs to:

        1. Whoever has `roster_id` on the roster.
        2. Else whoever has the submission now, if the owner's work was renamed or merged as a whole.
        3. Else whoever has the printed id. So a person keeps their page if the submission alone went to someone else.
        4. Else whoever has the submission now.
        """
        if owner.roster_id in self._by_roster_id:  # rule 1
            return self._by_roster_id[owner.roster_id]
        present_work_id = self._class_list.owner_ids.get(owner.submission, "")  # the work that has the submission now
        with_the_submission = self._by_own_work.get(present_work_id)
        if with_the_submission and self._was_renamed(owner):  # rule 2
            return with_the_submission
        # The printed id is that of a work or, for someone who handed in nothing themselves, that of a person.
        with_printed_id = self._by_own_work.get(owner.id) or self._by_id.get(owner.id)
        return with_printed_id or with_the_submission  # rules 3 and 4

    def with_id(self, person_id: str) -> Person | None:
        """Return the person whose `id` is exactly this. None if there is none."""
        return self._by_id.get(person_id)

    def named(self, text: str) -> Person:
        """Return the person whom the instructor means by an id or a name. Raises UserError unless exactly one fits."""
        if text in self._by_id:
            return self._by_id[text]
        fitting = self._lookup.with_ids({PLAIN: text}) or self._lookup.with_name(text)
        if len(fitting) != 1:
            raise UserError(f"There is no one student {text!r}. The ids are in the quiz's key.")
        return fitting[0]

    def with_row_ids(self, row_ids: dict[str, str]) -> Person | None:
        """Return the person who has the ids of a row in the quiz's grade sheet. None unless there is exactly one."""
        # In the LMS the quiz is another assignment than the homework, so ids that last for one assignment are ignored.
        return self._lookup.across_assignments(row_ids)

    def _index(self, person: Person) -> None:
        """Make a person findable by their id and name, their ids on the roster, and those on their own work."""
        self._by_id[person.id] = person
        self._lookup.add(person, {PLAIN: person.id}, person.name)
        if roster_id := person.page_owner.roster_id:
            self._by_roster_id[roster_id] = person
        if person.enrolment:
            self._lookup.add(person, person.enrolment.roster_row.ids)
        if own_submission_id := person.page_owner.submission:  # empty unless they handed in work themselves
            own_work: Student = self._class_list.owner(own_submission_id)
            self._by_own_work[own_work.id] = person
            self._lookup.add(person, own_work.origin.ids)  # the ids on its files

    def _was_renamed(self, owner: PageOwner) -> bool:
        """Tell whether all the work of a quiz page's owner has moved from the id on the page, `owner.id`, to another.

        Say that the page was printed for `lee`, and its submission was later moved to `s001`.

        - True if no work has the id `lee` now.
        - True if every version that `lee` has now became `lee`'s after the move. The id was then reused for other work.
        - False if one of `lee`'s versions stayed behind. It is also False if the page's submission never left `lee`.
        """
        work_with_printed_id = self._class_list.students_by_id.get(owner.id)
        if work_with_printed_id is None:
            return True
        # `move.student` is the id that the submission was moved to.
        times_moved_away = [move.at for move in self._moves_of(owner.submission) if move.student != owner.id]
        if not times_moved_away:
            return False
        first_moved_away_at = times_moved_away[0]
        for version in work_with_printed_id.versions_with_removed:
            moves = self._moves_of(version.id)
            got_the_id_at = moves[-1].at if moves else version.arrived
            if got_the_id_at < first_moved_away_at:  # the version had the printed id before the move, and stayed behind
                return False
        return True

    def _moves_of(self, submission_id: str) -> list[Reassignment]:
        """Return the decisions that gave this submission to another id, oldest first."""
        work: Student = self._class_list.owner(submission_id)
        return [
            decision
            for decision in work.decisions
            if isinstance(decision, Reassignment) and submission_id in decision.submissions
        ]


def _enrolled_person(class_list: ClassList, enrolment: Enrolment) -> Person:
    """Return the person for a row of the roster, with the work whose mark they get."""
    row = enrolment.roster_row
    own_work = class_list.work_with_id(enrolment.own_work_id)  # None unless they handed it in themselves
    own_submission_id = own_work.counting_version.id if own_work else ""
    # `person_id` is the id of their own work or, without any, their id on the roster.
    owner = PageOwner(enrolment.person_id, roster_id=row.id, submission=own_submission_id)
    marked_work = class_list.work_with_id(enrolment.marked_work_id)  # their own, or else their team's
    is_exempt = bool(enrolment.exemption)  # a reason why they are to have no mark, such as an excuse
    return Person(owner, row.name, marked_work, enrolment, is_exempt=is_exempt)


def _people_off_the_roster(class_list: ClassList, enrolled_ids: set[str]) -> Iterator[Person]:
    """Yield the persons for each work that fits nobody on the roster: whoever handed it in, and then the partners.

    Someone who is on several of these works is yielded once, and without work, since we cannot tell which one counts.
    """
    matched_works = class_list.roster.matched_works  # the ids of the works that fit someone on the roster
    works = [work for work in class_list.students if work.id not in matched_works]
    work_counts = Counter(person_id for work in works for person_id in {work.id, *work.origin.partners})
    listed_ids = enrolled_ids | {work.id for work in works}
    for work in works:
        owner = PageOwner(work.id, submission=work.counting_version.id)
        is_excused = class_list.excused_off_roster.get(work.id, False)
        yield Person(owner, work.name, work if work_counts[work.id] == 1 else None, is_exempt=is_excused)
        for partner_id in work.origin.partners:
            if partner_id not in listed_ids:
                listed_ids.add(partner_id)
                yield Person(PageOwner(partner_id), name="", student=work if work_counts[partner_id] == 1 else None)
