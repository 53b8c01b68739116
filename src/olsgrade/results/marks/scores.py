"""Where each of a student's questions stands: the engine's points, and what markers said of them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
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
    """Where one question stands."""

    question: str
    submission: str
    answer: str
    out_of: float
    automatic: float | None
    share: float | None = None  # the instructor's, for its mistake
    is_unexplained: bool = False  # it is wrong, and neither the engine nor the instructor gave it a share
    said: tuple[AnswerDecision, ...] = ()  # all that was said of this very answer
    marks: tuple[Mark, ...] = ()  # those that stand on this answer or, failing that, on an earlier one
    comments: tuple[Comment, ...] = ()  # likewise
    comment: str = ""  # the one that the student is shown

    @property
    def mark(self) -> Mark | None:
        """The one that counts."""
        return self.marks[0] if self.marks else None

    @property
    def rivals(self) -> list[Mark]:
        return [each for each in self.marks[1:] if not each.agrees(self.marks[0])]

    @property
    def other_comments(self) -> list[str]:
        return [each.text for each in self.comments if self.is_subject_of(each) and each.text != self.comment]

    @property
    def earlier_comment(self) -> str:
        """The comment on an earlier answer, if this one has none. It goes along when that answer's mark is kept."""
        is_earlier = self.comments and not self.is_subject_of(self.comments[0])
        return self.comments[0].text if is_earlier else ""

    @property
    def points(self) -> float | None:
        if not self.marks:
            return self.automatic
        mark = self.marks[0]
        base = self.automatic if mark.points is None else mark.points
        return None if base is None else base + (mark.extra or 0)

    @property
    def is_stale(self) -> bool:
        """The mark was given on an answer that has changed since."""
        return bool(self.marks) and not self.is_subject_of(self.marks[0])

    @property
    def is_by_hand(self) -> bool:
        return bool(self.marks) and self.marks[0].points is not None and not self.is_stale

    @property
    def flag(self) -> Flag | None:
        """Why the mark needs another look."""
        mark, name = self.mark, self.question
        if mark is None:
            return None
        if self.is_stale:
            return Flag.with_key("doubt.stale-mark", name)
        if rivals := self.rivals:
            given = [message("mark.gave", by=each.by, via=each.via, points=_worth(each)) for each in (mark, *rivals)]
            is_same_points = all(_worth(each) == _worth(mark) for each in rivals)
            return Flag.with_key("doubt.other-items" if is_same_points else "doubt.disagreement", name, marks=given)
        if mark.lost_ticks:
            return Flag.with_key("doubt.removed-item", name, by=mark.by, ticked=mark.lost_ticks, points=_worth(mark))
        if mark.out_of != self.out_of:
            return Flag.with_key("doubt.other-maximum", name, then=mark.out_of, now=self.out_of)
        if mark.points is None or self.automatic is None or self.points is None:
            return None
        has_risen = mark.automatic is None or self.automatic > mark.automatic
        if has_risen and self.automatic > self.points:
            return Flag.with_key("doubt.below-automatic", name, points=self.points, automatic=self.automatic)
        return None

    def is_subject_of(self, decision: AnswerDecision) -> bool:
        return _is_on(decision, self.submission, self.answer)


def scores(
    maxima: Mapping[str, float], scheme: MarkingScheme, student: Student, record: Record
) -> dict[str, QuestionScore]:
    results, said = record.findings.by_name, said_of(student, record.submission)
    found = {}
    for name, out_of in maxima.items():
        if result := results.get(name):
            automatic = scheme.applied(result).score
            share = scheme.share(result)
            is_unexplained = result.is_unexplained and share is None
            bare = QuestionScore(name, record.submission, result.digest, out_of, automatic, share, is_unexplained)
        else:
            bare = QuestionScore(name, record.submission, "", out_of, None)
        found[name] = _with(bare, said[name], scheme) if name in said else bare
    return found


def said_of(student: Student, submission: str) -> dict[str, list[AnswerDecision]]:
    """By question. What was said of a version that has been removed is left out."""
    versions = {submission, *(each.id for each in student.versions)}
    said: dict[str, list[AnswerDecision]] = defaultdict(list)
    for each in student.decisions:
        if isinstance(each, AnswerDecision) and each.submission in versions and not _gave_way(each, submission):
            said[each.question].append(each)
    return said


def _with(bare: QuestionScore, said: list[AnswerDecision], scheme: MarkingScheme) -> QuestionScore:
    marks = [scheme.reweighed(each) for each in _latest_on(bare, (each for each in said if isinstance(each, Mark)))]
    comments = standing(_latest_on(bare, (each for each in said if isinstance(each, Comment))))
    outvoted = _outvoted(marks)
    shown = (each.text for each in comments if bare.is_subject_of(each) and each.marker not in outvoted)
    on_answer = tuple(filter(bare.is_subject_of, said))
    return replace(
        bare, said=on_answer, marks=tuple(standing(marks)), comments=tuple(comments), comment=next(shown, "")
    )


def _latest_on(score: QuestionScore, opinions: Iterable[D]) -> list[D]:
    """Those on this very answer or, failing that, on the last earlier one that has any."""
    said = list(opinions)
    on_answer = list(filter(score.is_subject_of, said))
    return on_answer or [each for each in said if _is_on(each, said[-1].submission, said[-1].answer)]


def _outvoted(marks: list[Mark]) -> set[str]:
    """The markers whose mark met another's, and is not the one that counts. Their comment would explain that mark."""
    if len(marks) < 2 or not (counting := standing(marks)):
        return set()
    moments = (standing(marks[:count]) for count in range(2, len(marks) + 1))
    contested = {each.marker for moment in moments if len(moment) > 1 for each in moment}
    last_words = {each.marker: each for each in marks if each.marker}
    return {marker for marker, each in last_words.items() if marker in contested and not each.agrees(counting[0])}


def _is_on(decision: AnswerDecision, submission: str, answer: str) -> bool:
    return decision.submission == submission or (decision.answer != "" and decision.answer == answer)


def _worth(mark: Mark) -> float:
    return ((mark.automatic or 0) if mark.points is None else mark.points) + (mark.extra or 0)


def _gave_way(decision: AnswerDecision, submission: str) -> bool:
    """Tell whether this is the 0 for an earlier file that could not be read, which says nothing of a later one."""
    is_zero_for_a_file = isinstance(decision, Mark) and decision.answer == "" and decision.points == 0
    return is_zero_for_a_file and decision.submission != submission
