"""Notes in nbgrader's gradebook that say what we last wrote there, so that we can tell what a person changed since.

There is a note on the assignment, and one on each student. This module turns a person's changes into decisions, which
is how a results folder stores a mark, a comment or an extension. The rules are under "Which mark counts" in
docs/people.md. The notes are stored as JSON, so their fields must keep their names.
"""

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

VIA = "nbgrader"  # what such a decision is said to have come through
ASSIGNMENT_KEY = ""  # the key of the note on the assignment. Any other key is a student's


def new_stamp() -> str:
    """Return a random text that tells one writing of a note from the next."""
    return secrets.token_hex(8)


class AssignmentNote(msgspec.Struct):
    """Which results folder we last wrote from, and the due date that we wrote."""

    folder: str  # the folder's id
    decisions: int  # how many decisions the folder had
    due: datetime.datetime | None
    stamp: str  # new with each writing


class StudentNote(msgspec.Struct):
    """What we last wrote for one student. In the methods, `now` is what the gradebook has for them at present."""

    student: str  # their id in the results folder
    # By question, the submission and the answer that the formgrader shows. Despite the name, there are no points in it.
    scores: dict[str, Target]
    entered: Entered  # the extension, marks and comments as we wrote them
    digest: str  # of all that was written, to tell whether it must be written again
    stamp: str = ""  # new with each writing

    def differs(self, now: Entered) -> bool:
        """Tell whether a person has changed anything for this student since we wrote the note."""
        return self._updated_with(now) != self.entered

    def with_collected(self, now: Entered) -> "StudentNote":
        """Return the note to store once a person's changes are in the results folder.

        Say that we wrote 2 points, and a person changed them to 1. The new note says 1, so a later change back to 2 is
        noticed too. The note's digest is emptied, which makes the next writing of the gradebook rewrite this student.
        """
        return replace(self, entered=self._updated_with(now), digest="", stamp=new_stamp())

    def enter_changes(self, pending: PendingMarks, now: Entered) -> None:
        """Add to `pending` a decision for each extension, grade and comment that differs from what we wrote."""
        before = self.entered
        after = self._updated_with(now)
        folder = pending.folder
        if after.extension != before.extension:
            decision_id = self._decision_id(after.extension)
            pending.add([Extension(student=self.student, days=after.extension, via=VIA, id=decision_id)])
        for question, target in self.scores.items():  # the target is the submission and the answer that were shown
            is_in_folder = target.submission in folder.class_list.owner_ids and question in folder.lesson.points
            if not is_in_folder:
                continue  # the folder is an older backup that lacks the submission, or the question is gone
            if after.grades[question] != before.grades[question]:
                self._enter_grade(pending, question, after.grades[question])
            comment = after.comments[question]
            if comment != before.comments[question]:
                score = pending.score(question, target)  # the marks and comments that the folder has on that answer
                pending.enter(score, comment, self._source(question, comment))

    def _enter_grade(self, pending: PendingMarks, question: str, grade: Grade) -> None:
        """Add to `pending` the decision that a changed grade stands for.

        1. The points or the extra credit were changed: that is a new mark.
        2. Only the formgrader's Resolve button was pressed, and the folder has a manual mark: the mark that was shown
           is entered again, and so replaces any mark that disagreed with it.
        3. Only Resolve was pressed, and the folder has no manual mark: the grader's doubt on the question is settled,
           and the automatic mark stands.
        """
        before = self.entered.grades[question]
        target = self.scores[question]
        score = pending.score(question, target)  # the marks and comments that the folder has on the answer shown
        source = self._source(question, grade)
        was_resolved = before.needs_manual_grade and not grade.needs_manual_grade
        has_new_mark = (grade.points, grade.extra) != (before.points, before.extra)
        folder_has_manual_mark = score.mark is not None
        if has_new_mark or (was_resolved and folder_has_manual_mark):  # rules 1 and 2
            mark = ManualMark(points=grade.points)
            pending.add(entering.mark_with_extra(score, mark, grade.extra, source, pending.scheme))
        elif was_resolved:  # rule 3
            # The record has what the grader found in the submission, with a result for each question.
            doubt = pending.record(score.submission).findings.by_name[question].flag
            if doubt:
                pending.add([Resolution(submission=score.submission, flags=[doubt.identity], via=VIA, id=source.id)])

    def _source(self, question: str, value: Grade | str) -> MarkSource:
        """Describe where a new grade or comment came from: the formgrader, whose user saw what we wrote there."""
        return MarkSource(VIA, saw=self._was_shown, id=self._decision_id((question, value)))

    def _was_shown(self, earlier: MarkerDecision) -> bool:
        """Tell whether the formgrader showed an earlier mark or comment, so that a change made there may replace it.

        The formgrader showed the mark and the comment that we wrote. If the mark was in doubt, every earlier mark
        counts as shown, because the formgrader also showed our warning, which lists any marks that disagree.
        """
        if isinstance(earlier, Mark):
            written = self.entered.grades[earlier.question]
            # Once a marker has given points, we set `needs_manual_grade` only if their mark is in doubt.
            was_in_doubt = written.needs_manual_grade and written.points is not None
            is_the_one_written = (earlier.points, earlier.extra) == (written.points, written.extra)
            return was_in_doubt or is_the_one_written
        return isinstance(earlier, Comment) and earlier.text == self.entered.comments[earlier.question]

    def _updated_with(self, now: Entered) -> Entered:
        """Return what the gradebook has now, with what we wrote for any question whose row is missing there."""
        return Entered(now.extension, self.entered.grades | now.grades, self.entered.comments | now.comments)

    def _decision_id(self, change: object) -> str:
        """Return the id for a change's decision.

        Until the note is rewritten, the same change gets the same id. So a change that is found twice is entered once.
        """
        return files.digest(self.stamp, change)[:16]


def assignment_note(book: Gradebook) -> AssignmentNote | None:
    """Return our note on the assignment, or None if we never wrote this assignment in the gradebook."""
    as_json = book.notes(ASSIGNMENT_KEY).get(ASSIGNMENT_KEY)  # `notes` returns a dict, even if it is given one key
    return None if as_json is None else msgspec.json.decode(as_json, type=AssignmentNote)


def student_notes(book: Gradebook, only_key: str | None = None) -> dict[str, StudentNote]:
    """Return our notes on all students by their keys in the gradebook, or just that on the student with `only_key`."""
    notes = book.notes(only_key).items()
    return {key: msgspec.json.decode(as_json, type=StudentNote) for key, as_json in notes if key != ASSIGNMENT_KEY}
