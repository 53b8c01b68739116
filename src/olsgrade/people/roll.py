"""Who is in the class, and which version of their work counts. A pure function of submissions and decisions."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from olsgrade.decisions.base import Decision
from olsgrade.decisions.log import subjects
from olsgrade.decisions.on_class import Choice, Deadline, Extension, Move, Removal
from olsgrade.decisions.on_marks import in_force
from olsgrade.decisions.on_roster import Absence, Member
from olsgrade.errors import UserError
from olsgrade.people import ids, members, names, uploads
from olsgrade.people.seats import Seat, Seating, Work
from olsgrade.people.submissions import Submission
from olsgrade.people.uploads import Listed


@dataclass
class Student:
    id: str
    history: list[Submission] = field(default_factory=list)  # in order of arrival, removed ones too
    versions: list[Submission] = field(default_factory=list)  # those that are not removed
    decisions: list[Decision] = field(default_factory=list)  # about any of the history, in order
    namesakes: list[str] = field(default_factory=list)
    extension: float = 0
    members: list[Member] = field(default_factory=list)  # those on the roster who get this mark
    uploads: dict[str, Listed] = field(default_factory=dict)  # what the sheets say, by version

    @property
    def key(self) -> str:
        return ids.key(self.id)

    @property
    def name(self) -> str:
        return next((each.origin.name for each in reversed(self.versions) if each.origin.name), "")

    @property
    def latest(self) -> Submission:
        """The last to arrive, unless it is known to have been handed in before another."""
        latest = self.versions[0]
        for index, version in enumerate(self.versions):
            if not any(version.origin.is_before(earlier.origin) for earlier in self.versions[:index]):
                latest = version
        return latest

    @property
    def choice(self) -> Choice | None:
        versions = {each.id for each in self.versions}
        choices = (each for each in reversed(self.decisions) if isinstance(each, Choice))
        return next((each for each in choices if each.submission in versions), None)

    @property
    def current(self) -> Submission:
        """The version that counts."""
        if choice := self.choice:
            return next(each for each in self.versions if each.id == choice.submission)
        return self.latest

    @property
    def so_far(self) -> list[Submission]:
        """The versions up to the one that counts."""
        return self.versions[: self.versions.index(self.current) + 1]

    @property
    def due(self) -> datetime.datetime | None:
        """The latest due date that the LMS gives any of the members."""
        return max((member.due for member in self.members if member.due), default=None)

    @property
    def work(self) -> Work:
        for version in reversed(self.versions):
            if version.origin.lms and version.origin.student == self.id:
                return Work(self.id, version.origin.name, version.origin.lms)
        return Work(self.id)

    @property
    def has_news(self) -> bool:
        """A later version came in after one was chosen."""
        return self.choice is not None and self.latest.id not in self.choice.among

    def number(self, version: Submission) -> int:
        return self.history.index(version) + 1


class Roll:
    def __init__(self, submissions: Sequence[Submission], decisions: Sequence[Decision]) -> None:
        self.owners = {each.id: each.student for each in submissions}
        self.deadline = Deadline()
        self._removed: set[str] = set()
        for decision in decisions:
            self._apply(decision)
        self.everyone = {owner: Student(owner) for owner in sorted(set(self.owners.values()))}
        for submission in submissions:
            student = self.everyone[self.owners[submission.id]]
            student.history.append(submission)
            if submission.id not in self._removed:
                student.versions.append(submission)
        for decision in in_force(decisions):
            for owner in {self.owners[each] for each in subjects(decision)}:
                self.everyone[owner].decisions.append(decision)
        self.students = [student for student in self.everyone.values() if student.versions]
        alike: dict[str, list[str]] = defaultdict(list)
        for student in self.students:
            alike[ids.folded(ids.unnumbered(student.id))].append(student.id)
        for student in self.students:
            student.namesakes = [each for each in alike[ids.folded(ids.unnumbered(student.id))] if each != student.id]
        self.rosters = members.in_force(decisions)
        self.seating = Seating(members.merged(self.rosters), [student.work for student in self.students])
        self.unclaimed: dict[str, float] = {}  # extensions for ids that have not turned up
        listed = uploads.match(submissions, self.rosters, ZoneInfo(self.deadline.zone))
        for student in self.students:
            student.uploads = {each.id: listed[each.id] for each in student.versions if each.id in listed}
        for decision in decisions:
            self._grant(decision)
        for seat in self.seating.seats:
            if seat.work is not None:
                self._join(seat, self.everyone[seat.work])

    def find(self, text: str, removed_too: bool = False) -> Student:
        """Case and Unicode form do not matter, unless they are all that tells two students apart."""
        student = self._with_id(text)
        if student is None:
            raise UserError(f"There is no student {text!r}. The ids are in grades.csv.")
        if not student.versions and not removed_too:
            raise UserError(f"{student.id} was removed. `olsgrade student --choose` brings them back.")
        return student

    def holder(self, text: str, at: datetime.datetime | None = None) -> Student | Seat | None:
        """Whom the instructor meant at that time: a student, else a member, a team, or work under that name."""
        student, seat = self._with_id(text), self.seating.find(text)
        if student and (seat is None or at is None or student.history[0].arrived <= at):
            return student
        if seat:
            return self.everyone[seat.own[0]] if len(seat.own) == 1 else seat
        works = {each.work for each in self.seating.team(text) if each.work is not None}
        works = works or {
            each.id for each in self.students if each.name and names.words(each.name) == names.words(text)
        }
        return self.everyone[works.pop()] if len(works) == 1 else None

    def _with_id(self, text: str) -> Student | None:
        if text in self.everyone:
            return self.everyone[text]
        alike = [each for each in self.everyone.values() if ids.folded(each.id) == ids.folded(text)]
        return alike[0] if len(alike) == 1 and not alike[0].namesakes else None

    def _grant(self, decision: Decision) -> None:
        if isinstance(decision, Extension):
            if holder := self.holder(decision.student, decision.at):
                holder.extension = decision.days
                if isinstance(holder, Seat) and decision.days:
                    holder.is_zero = False
            else:
                self.unclaimed[decision.student] = decision.days
        elif isinstance(decision, Absence) and (seat := self.seating.find(decision.member)):
            seat.is_zero = decision.is_zero

    @staticmethod
    def _join(seat: Seat, student: Student) -> None:
        """Work whose names and times are not Moodle's own still takes the time of the row that gets its mark."""
        student.members.append(seat.member)
        student.extension = max(student.extension, seat.extension)
        is_plain = not any(each.origin.lms or each.origin.submitted for each in student.versions)
        if seat.member.upload and is_plain:
            student.uploads = {student.latest.id: Listed(seat.member.upload, student.latest.arrived)}

    def _apply(self, decision: Decision) -> None:
        match decision:
            case Move():
                self.owners |= dict.fromkeys(decision.submissions, decision.student)
            case Removal():
                self._removed.update(decision.submissions)
            case Choice():
                self._removed.difference_update(decision.among)
            case Deadline():
                self.deadline = decision
