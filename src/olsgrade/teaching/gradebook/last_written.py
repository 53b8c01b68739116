"""Our notes in a gradebook of what we last wrote there. Whatever differs from them, a person has entered since."""

import datetime
import secrets

import msgspec
from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.results.decisions.on_class import Extension
from olsgrade.results.decisions.on_marks import Comment, Mark, MarkerDecision, Resolution
from olsgrade.results.marks import entering
from olsgrade.results.marks.entering import ManualMark, MarkSource
from olsgrade.teaching.gradebook.database import Entered, Grade, Gradebook
from olsgrade.teaching.marking.changes import Target
from olsgrade.teaching.marking.pending_marks import PendingMarks

VIA = "nbgrader"


class WrittenAssignment(msgspec.Struct):
    folder: str  # the register's id
    decisions: int  # how many it had
    due: datetime.datetime | None
    stamp: str  # new with each writing


class WrittenStudent(msgspec.Struct):
    """One student."""

    student: str
    scores: dict[str, Target]  # by question
    entered: Entered
    digest: str  # of all that was written, to tell whether it must be written again
    stamp: str = ""

    def differs(self, now: Entered) -> bool:
        return self._with(now) != self.entered

    def with_collected(self, now: Entered) -> "WrittenStudent":
        """So that changing a mark back counts as a change too."""
        return replace(self, entered=self._with(now), digest="", stamp=secrets.token_hex(8))

    def enter(self, pending: PendingMarks, now: Entered) -> None:
        before, after = self.entered, self._with(now)
        if after.extension != before.extension:
            pending.add([Extension(student=self.student, days=after.extension, via=VIA, id=self._id(after.extension))])
        for name, target in self.scores.items():
            if target.submission not in pending.folder.class_list.owners or name not in pending.folder.lesson.points:
                continue  # the folder is an older backup, or the question is gone
            if after.grades[name] != before.grades[name]:
                self._enter_grade(pending, name, after.grades[name])
            if (text := after.comments[name]) != before.comments[name]:
                pending.enter(
                    pending.score(name, target), text, MarkSource(VIA, self._showed, id=self._id((name, text)))
                )

    def _enter_grade(self, pending: PendingMarks, name: str, grade: Grade) -> None:
        """The formgrader's Resolve button keeps a mark that is in doubt, or else lets the automatic one stand."""
        before, score = self.entered.grades[name], pending.score(name, self.scores[name])
        author = MarkSource(VIA, self._showed, id=self._id((name, grade)))
        is_resolved = before.is_open and not grade.is_open
        if grade[:2] != before[:2] or (is_resolved and score.mark):
            pending.add(
                entering.mark_with_extra(score, ManualMark(points=grade.points), grade.extra, author, pending.scheme)
            )
        elif is_resolved:
            result = pending.folder.record_or_blank(
                pending.folder.class_list.submissions[score.submission]
            ).findings.by_name[name]
            if result.flag:
                pending.add(
                    [Resolution(submission=score.submission, flags=[result.flag.identity], via=VIA, id=author.id)]
                )

    def _showed(self, earlier: MarkerDecision) -> bool:
        """Where markers disagreed, the notebook said so, with their marks."""
        if isinstance(earlier, Mark):
            grade = self.entered.grades[earlier.question]
            return (earlier.points, earlier.extra) == grade[:2] or (grade.is_open and grade.points is not None)
        return isinstance(earlier, Comment) and earlier.text == self.entered.comments[earlier.question]

    def _with(self, now: Entered) -> Entered:
        return Entered(now.extension, self.entered.grades | now.grades, self.entered.comments | now.comments)

    def _id(self, change: object) -> str:
        """It stays the same until the student is written again, so the change is entered once."""
        return files.digest(self.stamp, change)[:16]


def heading(book: Gradebook) -> WrittenAssignment | None:
    return next((msgspec.json.decode(note, type=WrittenAssignment) for note in book.notes("").values()), None)


def students(book: Gradebook, key: str | None = None) -> dict[str, WrittenStudent]:
    return {each: msgspec.json.decode(note, type=WrittenStudent) for each, note in book.notes(key).items() if each}
