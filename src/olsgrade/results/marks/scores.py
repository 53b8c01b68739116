"""Where each of a student's questions stands: the automatic points, and the markers' marks and comments.

`docs/people.md` has the rules, under "Which mark counts". A mark belongs to the answer that the marker saw. It carries
over to a new version if that answer is unchanged, and is *stale* if the answer has changed. A mark or a comment
*stands* until another one overrules it, so two markers' marks can stand side by side. The first of those counts.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from olsgrade.common.flags import Flag
from olsgrade.common.messages import message
from olsgrade.results.decisions.on_marks import AnswerDecision, Comment, Mark, standing
from olsgrade.results.marks.marking_scheme import MarkingScheme
from olsgrade.results.marks.records import Record
from olsgrade.results.people.student import Student

D = TypeVar("D", bound=AnswerDecision)


class QuestionScore(msgspec.Struct, frozen=True, gc=False):
    """Where one question of one submission stands."""

    question: str
    submission: str  # its id
    answer_digest: str  # a digest of the answer. Empty if the answer could not be read
    out_of: float
    automatic: float | None  # the grader's points. None if it gave none, as for a written answer
    instructors_share: float | None = None  # the share of the points that the instructor set for the answer's mistake
    is_unexplained: bool = False  # the answer is wrong, and neither the grader nor the instructor gave it a share
    all_opinions: tuple[AnswerDecision, ...] = ()  # all the marks and comments on this very answer, overruled ones too
    marks: tuple[Mark, ...] = ()  # those that stand on this answer or, if it was never marked, on an earlier one
    comments: tuple[Comment, ...] = ()  # likewise
    comment: str = ""  # the comment that the student is shown

    @property
    def mark(self) -> Mark | None:
        """The marker's mark that counts. None if no mark stands."""
        return self.marks[0] if self.marks else None

    @property
    def disagreeing_marks(self) -> list[Mark]:
        """The marks that stand beside the one that counts, and disagree with it."""
        return [mark for mark in self.marks[1:] if not mark.agrees(self.marks[0])]

    @property
    def other_comments(self) -> list[str]:
        """The comments that stand on this answer, other than the one that the student is shown."""
        texts = [comment.text for comment in self.comments if self.is_subject_of(comment)]
        return [text for text in texts if text != self.comment]

    @property
    def earlier_comment(self) -> str:
        """The comment on the student's earlier answer. Empty if there is none, or if this answer has a comment."""
        if self.comments and not self.is_subject_of(self.comments[0]):
            return self.comments[0].text
        return ""

    @property
    def points(self) -> float | None:
        """The marker's points or else the automatic ones, plus any extra credit. None if there are neither.

        A stale mark still gives its points. Its `flag` keeps the student's mark from being final.
        """
        mark = self.mark
        if mark is None:
            return self.automatic
        points = self.automatic if mark.points is None else mark.points  # a mark may give only extra credit
        return None if points is None else points + (mark.extra or 0)

    @property
    def is_stale(self) -> bool:
        """Whether the mark was given on an answer that the student has changed since."""
        return bool(self.marks) and not self.is_subject_of(self.marks[0])

    @property
    def is_by_hand(self) -> bool:
        """Whether a marker gave points to this very answer. Extra credit alone does not count."""
        return bool(self.marks) and self.marks[0].points is not None and not self.is_stale

    @property
    def flag(self) -> Flag | None:
        """The first reason why the marker's mark needs another look. None if there is none, or no such mark."""
        mark = self.mark
        question = self.question
        if mark is None:
            return None
        if self.is_stale:
            return Flag.with_key("doubt.stale-mark", question)
        if self.disagreeing_marks:
            return _disagreement([mark, *self.disagreeing_marks])
        if mark.lost_ticks:  # it ticks items that someone else had removed from the rubric
            points = _points_given(mark)
            return Flag.with_key("doubt.removed-item", question, by=mark.by, ticked=mark.lost_ticks, points=points)
        if mark.out_of != self.out_of:  # the question's maximum has changed since the mark was given
            return Flag.with_key("doubt.other-maximum", question, then=mark.out_of, now=self.out_of)
        return self._flag_if_overtaken(mark)

    def is_subject_of(self, decision: AnswerDecision) -> bool:
        """Tell whether a mark or a comment is about this answer, in this version or unchanged in another."""
        return _is_about(decision, self.submission, self.answer_digest)

    def _flag_if_overtaken(self, mark: Mark) -> Flag | None:
        """Return a flag if the automatic points have risen since the mark was given, and are now above it.

        Say that a marker gave 2 where the grader gave 1, and a regrade gives 3. That is flagged. If the grader
        gave 3 all along, there is no flag, since the marker then chose to give less.
        """
        # `mark.points` is None for a mark of only extra credit. `self.points` is `mark.points` plus any extra credit.
        if mark.points is None or self.automatic is None or self.points is None:
            return None
        automatic_when_marked = mark.automatic  # None if the grader gave no points then
        has_risen = automatic_when_marked is None or self.automatic > automatic_when_marked
        if has_risen and self.automatic > self.points:
            return Flag.with_key("doubt.below-automatic", self.question, points=self.points, automatic=self.automatic)
        return None


def scores(
    maxima: Mapping[str, float], scheme: MarkingScheme, student: Student, record: Record
) -> dict[str, QuestionScore]:
    """Return where each question stands in the submission that `record` is of, by question.

    `maxima` has the lesson's questions with their points. A question that the record lacks has no automatic points.
    `scheme` has the rubrics, and the shares of the points that the instructor set for known mistakes.
    """
    results = record.findings.by_name
    decisions = marks_and_comments(student, record.submission)
    by_question = {}
    for question, out_of in maxima.items():
        if result := results.get(question):
            automatic = scheme.with_instructors_share(result).score
            share = scheme.share(result)
            is_unexplained = result.is_unexplained and share is None
            score = QuestionScore(
                question, record.submission, result.answer_digest, out_of, automatic, share, is_unexplained
            )
        else:
            score = QuestionScore(question, record.submission, answer_digest="", out_of=out_of, automatic=None)
        if question in decisions:
            score = _with_marks_and_comments(score, decisions[question], scheme)
        by_question[question] = score
    return by_question


def marks_and_comments(student: Student, submission_id: str) -> dict[str, list[AnswerDecision]]:
    """Return the marks and comments that may bear on one of a student's submissions, by question and oldest first.

    Those are the ones on that submission, and on the student's other versions that have not been removed. A 0 that was
    given for an unreadable answer in another version is left out.
    """
    version_ids = {submission_id, *(version.id for version in student.versions)}
    by_question: dict[str, list[AnswerDecision]] = defaultdict(list)
    for decision in student.decisions:
        if not isinstance(decision, AnswerDecision) or decision.submission not in version_ids:
            continue
        if not _is_zero_for_another_file(decision, submission_id):
            by_question[decision.question].append(decision)
    return by_question


def _with_marks_and_comments(
    score: QuestionScore, decisions: list[AnswerDecision], scheme: MarkingScheme
) -> QuestionScore:
    """Return the score with its marks and comments filled in.

    `decisions` are the marks and comments on this question in all the student's versions. The score gets the marks on
    its own answer. If that answer was never marked, the score gets the marks on the answer that was marked last. The
    comments are chosen in the same way.

    The student is shown the first comment that stands, is on this very answer, and is not by an *outvoted* marker. A
    marker is outvoted if they disagreed with another marker, and their mark is not the mark that counts.
    """
    all_marks = [decision for decision in decisions if isinstance(decision, Mark)]
    all_comments = [decision for decision in decisions if isinstance(decision, Comment)]
    # A mark that ticks items of the rubric gets what those are worth now, since the rubric may have changed.
    marks = [scheme.with_present_points(mark) for mark in _on_nearest_answer(score, all_marks)]
    comments = standing(_on_nearest_answer(score, all_comments))
    outvoted = _outvoted_markers(marks)
    showable = (
        comment.text for comment in comments if score.is_subject_of(comment) and comment.marker_id not in outvoted
    )
    return replace(
        score,
        all_opinions=tuple(filter(score.is_subject_of, decisions)),
        marks=tuple(standing(marks)),
        comments=tuple(comments),
        comment=next(showable, ""),
    )


def _on_nearest_answer(score: QuestionScore, decisions: list[D]) -> list[D]:
    """Return the decisions on the score's own answer. If it has none, return those on the answer last decided on.

    `decisions` are those on one question in all of a student's versions, oldest first.
    """
    on_this_answer = list(filter(score.is_subject_of, decisions))
    if on_this_answer or not decisions:
        return on_this_answer
    last = decisions[-1]
    return [decision for decision in decisions if _is_about(decision, last.submission, last.answer_digest)]


def _outvoted_markers(marks: list[Mark]) -> set[str]:
    """Return the markers who once disagreed with another, and whose last mark differs from the one that counts.

    Say that Ann gave 2 and Bob gave 1, and the instructor chose 2. Then Bob is outvoted, and his comment is not shown,
    since it would explain a mark that the student did not get. `marks` are all the marks on one answer, oldest
    first.

    `mark.marker_id` identifies an assistant who marked apart, in a packet or a CSV file. It is empty for a mark that
    was given on the marking screen or in the formgrader, whose user sees the other marks and so is never outvoted.
    """
    if len(marks) <= 1:
        return set()
    standing_now = standing(marks)
    if not standing_now:
        return set()
    contested: set[str] = set()  # the markers whose mark stood beside another, at any point in the list
    # A disagreement that was settled is missing from `standing_now`. So look at what stood after each mark was given.
    for count in range(2, len(marks) + 1):
        standing_then = standing(marks[:count])
        if len(standing_then) > 1:
            contested.update(mark.marker_id for mark in standing_then)
    counting = standing_now[0]
    last_marks = {mark.marker_id: mark for mark in marks if mark.marker_id in contested}
    return {marker for marker, mark in last_marks.items() if marker and not mark.agrees(counting)}


def _disagreement(marks: list[Mark]) -> Flag:
    """Return the flag for marks on one answer that differ in their points, or else only in the items that they tick."""
    who_gave_what = [message("mark.gave", by=mark.by, via=mark.via, points=_points_given(mark)) for mark in marks]
    points_are_equal = len(set(map(_points_given, marks))) == 1
    key = "doubt.other-items" if points_are_equal else "doubt.disagreement"
    return Flag.with_key(key, marks[0].question, marks=who_gave_what)


def _points_given(mark: Mark) -> float:
    """Return what a mark comes to: its points plus any extra credit.

    If the mark gives only extra credit, its points are what the grader had given when the mark was entered, or else 0.
    """
    points = (mark.automatic or 0) if mark.points is None else mark.points
    return points + (mark.extra or 0)


def _is_about(decision: AnswerDecision, submission_id: str, answer_digest: str) -> bool:
    """Tell whether a decision was made on this submission, or on the same answer in another.

    An empty digest stands for an answer that could not be read, which is never the same as another.
    """
    is_same_answer = decision.answer_digest != "" and decision.answer_digest == answer_digest
    return decision.submission == submission_id or is_same_answer


def _is_zero_for_another_file(decision: AnswerDecision, submission_id: str) -> bool:
    """Tell whether this is a 0 for an unreadable answer in another version. Such a 0 says nothing of this version."""
    answer_was_unreadable = decision.answer_digest == ""
    is_zero = isinstance(decision, Mark) and decision.points == 0
    return is_zero and answer_was_unreadable and decision.submission != submission_id
