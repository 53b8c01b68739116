"""Where each of a student's questions stands: the engine's points, and what markers said of them."""

import dataclasses
from dataclasses import dataclass
from typing import TypeVar

from olsgrade.grading.findings import Doubt
from olsgrade.results.decisions.marking import Comment, Mark, OnAnswer
from olsgrade.results.records import Record
from olsgrade.results.roll import Student
from olsgrade.results.scheme import Scheme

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
        return Mark(
            submission=self.submission,
            question=self.question,
            answer=self.answer,
            points=points,
            extra=extra,
            automatic=self.automatic,
            out_of=self.out_of,
            via=via,
        )

    def commented(self, text: str, via: str) -> Comment:
        return Comment(submission=self.submission, question=self.question, answer=self.answer, text=text, via=via)


def scores(maxima: dict[str, float], scheme: Scheme, student: Student, record: Record) -> dict[str, Score]:
    automatic = record.automatic() | {each.name: scheme.points(each) for each in record.findings.exercises}
    answers = record.answers()
    versions = {record.submission, *(each.id for each in student.versions)}
    said = [each for each in student.decisions if isinstance(each, OnAnswer) and each.submission in versions]
    found = {}
    for name, out_of in maxima.items():
        bare = Score(name, record.submission, answers.get(name, ""), out_of, automatic.get(name))
        mark = _last(Mark, bare, said)
        comment = _last(Comment, bare, said)
        text = comment.text if comment else ""
        is_current = comment is not None and bare.is_subject_of(comment)
        found[name] = dataclasses.replace(
            bare,
            mark=None if mark is None or mark.withdraws else mark,
            comment=text if is_current else "",
            old_comment=bool(text) and not is_current,
        )
    return found


def _last(kind: type[D], score: Score, said: list[OnAnswer]) -> D | None:
    """The last word on this very answer or, failing that, on an earlier one."""
    on_question = [each for each in said if isinstance(each, kind) and each.question == score.question]
    on_answer = [each for each in on_question if score.is_subject_of(each)]
    return (on_answer or on_question)[-1] if on_question else None
