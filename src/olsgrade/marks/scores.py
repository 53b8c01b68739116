"""Where each of a student's questions stands: the engine's points, and what markers said of them."""

import dataclasses
from collections import defaultdict
from dataclasses import dataclass
from typing import TypeVar

from olsgrade.decisions.on_marks import Comment, Mark, OnAnswer
from olsgrade.grading.findings import Doubt
from olsgrade.marks.records import Record
from olsgrade.marks.scheme import Scheme
from olsgrade.people.roll import Student

D = TypeVar("D", bound=OnAnswer)


@dataclass(frozen=True)
class Score:
    """Where one question stands."""

    question: str
    submission: str
    answer: str
    out_of: float
    automatic: float | None
    mark: Mark | None = None
    comment: str = ""
    old_comment: bool = False  # there is one, but on an answer that has changed since
    rivals: tuple[Mark, ...] = ()  # other markers' marks that differ from `mark`
    other_comments: tuple[Comment, ...] = ()  # other markers' comments, which the student is not shown

    @property
    def points(self) -> float | None:
        if self.mark is None:
            return self.automatic
        base = self.automatic if self.mark.points is None else self.mark.points
        return None if base is None else base + (self.mark.extra or 0)

    @property
    def is_stale(self) -> bool:
        """The mark was given on an answer that has changed since."""
        return self.mark is not None and not self.is_subject_of(self.mark)

    @property
    def is_by_hand(self) -> bool:
        return self.mark is not None and self.mark.points is not None and not self.is_stale

    @property
    def doubt(self) -> Doubt | None:
        """Why the mark needs another look."""
        mark, name = self.mark, self.question
        step = "Change it, keep it with `olsgrade resolve`, or drop it with `olsgrade resolve --drop-old-marks`."
        if mark is None:
            return None
        if self.is_stale:
            return Doubt(f"The mark on {name} is from an older submission, and the answer has changed.", step)
        if self.rivals:
            said = " and ".join(f"{each.by} gave {each.points:g}" for each in (mark, *self.rivals))
            for_what = ", for other rubric items" if all(each.points == mark.points for each in self.rivals) else ""
            step = "Choose on the marking page, or keep the first mark with `olsgrade resolve`."
            return Doubt(f"Markers disagree on {name}: {said}{for_what}.", step)
        if mark.out_of != self.out_of:
            return Doubt(f"The mark on {name} was given out of {mark.out_of:g}, not {self.out_of:g}.", step)
        if mark.points is None or self.automatic is None or self.points is None:
            return None
        has_risen = mark.automatic is None or self.automatic > mark.automatic
        if has_risen and self.automatic > self.points:
            return Doubt(f"The mark on {name}, {self.points:g}, is now below the automatic {self.automatic:g}.", step)
        return None

    def is_subject_of(self, decision: OnAnswer) -> bool:
        return decision.submission == self.submission or (decision.answer != "" and decision.answer == self.answer)

    def marked(self, points: float | None, via: str, extra: float | None = None) -> Mark:
        """A mark that keeps its points keeps the ticks behind them too."""
        same = self.mark if self.mark and self.mark.points == points else None
        return Mark(
            submission=self.submission,
            question=self.question,
            answer=self.answer,
            points=points,
            ticks=same.ticks if same else None,
            adjustment=same.adjustment if same else 0,
            extra=extra,
            automatic=self.automatic,
            out_of=self.out_of,
            via=via,
        )

    def commented(self, text: str, via: str) -> Comment:
        return Comment(submission=self.submission, question=self.question, answer=self.answer, text=text, via=via)


def scores(maxima: dict[str, float], scheme: Scheme, student: Student, record: Record) -> dict[str, Score]:
    automatic = record.automatic() | {each.name: scheme.applied(each).score for each in record.findings.exercises}
    answers = record.answers()
    versions = {record.submission, *(each.id for each in student.versions)}
    said: dict[str, list[OnAnswer]] = defaultdict(list)
    for each in student.decisions:
        if isinstance(each, OnAnswer) and each.submission in versions:
            said[each.question].append(scheme.reweighed(each) if isinstance(each, Mark) else each)
    found = {}
    for name, out_of in maxima.items():
        bare = Score(name, record.submission, answers.get(name, ""), out_of, automatic.get(name))
        found[name] = _with(bare, said[name]) if name in said else bare
    return found


def _with(bare: Score, said: list[OnAnswer]) -> Score:
    marks = [each for each in said if isinstance(each, Mark)]
    comments = [each for each in said if isinstance(each, Comment)]
    mark, comment = _last(bare, marks), _last(bare, comments)
    mark = None if mark is None or mark.withdraws else mark
    text = comment.text if comment else ""
    is_current = comment is not None and bare.is_subject_of(comment)
    return dataclasses.replace(
        bare,
        mark=mark,
        comment=text if is_current else "",
        old_comment=bool(text) and not is_current,
        rivals=tuple(each for each in _asides(bare, marks) if mark and _disagree(mark, each)),
        other_comments=tuple(each for each in _asides(bare, comments) if each.text not in ("", text)),
    )


def _last(score: Score, said: list[D]) -> D | None:
    """The last word on this very answer or, failing that, on an earlier one."""
    on_question = [each for each in said if not each.aside]
    on_answer = [each for each in on_question if score.is_subject_of(each)]
    return (on_answer or on_question)[-1] if on_question else None


def _asides(score: Score, said: list[D]) -> list[D]:
    """What packets said of this answer without overruling it. A decision in the folder itself settles them."""
    by_marker: dict[str, D] = {}
    for each in filter(score.is_subject_of, said):
        by_marker = by_marker | {each.marker: each} if each.marker else {}
    return [each for each in by_marker.values() if each.aside]


def _disagree(mark: Mark, other: Mark) -> bool:
    if mark.points is None or other.points is None:
        return False
    have_ticks = mark.ticks is not None and other.ticks is not None
    return mark.points != other.points or (have_ticks and mark.ticks != other.ticks)
