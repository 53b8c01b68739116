"""Who is in the class, and which version of their work counts. A pure function of submissions and decisions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from olsgrade.errors import UserError
from olsgrade.results import ids
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.classroom import Choice, Deadline, Extension, Move, Removal
from olsgrade.results.decisions.log import subjects
from olsgrade.results.submissions import Submission


@dataclass
class Student:
    id: str
    history: list[Submission] = field(default_factory=list)  # in order of arrival, removed ones too
    versions: list[Submission] = field(default_factory=list)  # those that are not removed
    decisions: list[Decision] = field(default_factory=list)  # about any of the history, in order
    namesakes: list[str] = field(default_factory=list)
    extension: float = 0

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
    def has_news(self) -> bool:
        """A later version came in after one was chosen."""
        return self.choice is not None and self.latest.id not in self.choice.among

    def number(self, version: Submission) -> int:
        return self.history.index(version) + 1


class Roll:
    def __init__(self, submissions: Sequence[Submission], decisions: Sequence[Decision]) -> None:
        self.owners = {each.id: each.student for each in submissions}
        self.extensions: dict[str, float] = {}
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
        for decision in decisions:
            for owner in {self.owners[each] for each in subjects(decision)}:
                self.everyone[owner].decisions.append(decision)
        self.students = [student for student in self.everyone.values() if student.versions]
        alike: dict[str, list[str]] = defaultdict(list)
        for student in self.students:
            alike[ids.folded(ids.unnumbered(student.id))].append(student.id)
        for student in self.students:
            student.namesakes = [each for each in alike[ids.folded(ids.unnumbered(student.id))] if each != student.id]
            student.extension = self.extensions.get(student.id, 0)

    def find(self, text: str, removed_too: bool = False) -> Student:
        """Case and Unicode form do not matter, unless they are all that tells two students apart."""
        student = self.everyone.get(text)
        if student is None:
            alike = [each for each in self.everyone.values() if ids.folded(each.id) == ids.folded(text)]
            if len(alike) != 1 or alike[0].namesakes:
                raise UserError(f"There is no student {text!r}. The ids are in grades.csv.")
            student = alike[0]
        if not student.versions and not removed_too:
            raise UserError(f"{student.id} was removed. `olsgrade student --choose` brings them back.")
        return student

    def _apply(self, decision: Decision) -> None:
        match decision:
            case Move():
                self.owners |= dict.fromkeys(decision.submissions, decision.student)
            case Removal():
                self._removed.update(decision.submissions)
            case Choice():
                self._removed.difference_update(decision.among)
            case Extension():
                self.extensions[decision.student] = decision.days
            case Deadline():
                self.deadline = decision
