"""Our notes in a gradebook of what we last wrote there. Whatever differs from them, a person has entered since."""

import datetime
import secrets
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from olsgrade import files
from olsgrade.decisions.log import AnyDecision
from olsgrade.decisions.on_class import Extension
from olsgrade.decisions.on_marks import Settlement
from olsgrade.gradebook.database import Entered, Gradebook
from olsgrade.marks.scores import Score

VIA = "nbgrader"


class Heading(msgspec.Struct):
    folder: str  # the register's id
    decisions: int  # how many it had
    due: datetime.datetime | None
    stamp: str  # new with each writing


class Shown(msgspec.Struct):
    """One student."""

    student: str
    scores: dict[str, Score]
    entered: Entered
    settles: dict[str, str]  # by question, the doubt that the formgrader's Resolve button stands for
    digest: str  # of all that was written, to tell whether it must be written again
    stamp: str = ""

    def changes(self, now: Entered) -> Iterator[AnyDecision]:
        """Each has a token that stays the same until the student is written again, so it is entered once."""
        for what, decision in self._differences(now):
            yield replace(decision, token=files.digest(self.stamp, what)[:16])

    def with_collected(self, now: Entered) -> "Shown":
        """So that changing a mark back counts as a change too."""
        grades, comments = self.entered.grades | now.grades, self.entered.comments | now.comments
        return replace(self, entered=Entered(now.extension, grades, comments), digest="", stamp=secrets.token_hex(8))

    def _differences(self, now: Entered) -> Iterator[tuple[object, AnyDecision]]:
        if now.extension != self.entered.extension:
            yield now.extension, Extension(student=self.student, days=now.extension, via=VIA)
        for name, score in self.scores.items():
            before = self.entered.grades[name]
            grade = now.grades.get(name, before)
            resolved = before.is_open and not grade.is_open
            if grade[:2] != before[:2] or (resolved and score.mark):
                yield (name, grade), score.marked(grade.points, VIA, grade.extra)
            elif resolved and name in self.settles:
                yield (name, grade), Settlement(submission=score.submission, causes=[self.settles[name]], via=VIA)
            comment = now.comments.get(name, self.entered.comments[name])
            if comment != self.entered.comments[name]:
                yield (name, comment), score.commented(comment, VIA)


def read(gradebook: Gradebook) -> tuple[Heading | None, dict[str, Shown]]:
    notes = gradebook.notes()
    heading = msgspec.json.decode(notes.pop(""), type=Heading) if "" in notes else None
    return heading, {key: msgspec.json.decode(note, type=Shown) for key, note in notes.items()}
