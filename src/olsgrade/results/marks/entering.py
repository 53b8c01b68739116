"""The one rule for entering a mark, a comment or a rubric item, whichever way it comes.

1. It is about the answer that its author saw. If the student has changed that answer since, they are flagged.
2. An author whose later word is here already changes nothing. Nor does one who repeats their last word, unless it
   was overruled before they did.
3. It overrules its author's own word, and what that author saw. Beside anything else, it is kept and does not count.
   Marks that then differ flag the student.
"""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import msgspec
from msgspec.structs import replace

from olsgrade.common.errors import UserError
from olsgrade.results.decisions.base import new_id, now, user
from olsgrade.results.decisions.on_marks import Comment, Mark, MarkerDecision, RubricItem, Said, standing
from olsgrade.results.marks.marking_scheme import MarkingScheme
from olsgrade.results.marks.scores import QuestionScore

Id = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{1,32}$")]
Points = Annotated[float, msgspec.Meta(ge=-1000, le=1000)]


class ManualMark(msgspec.Struct, frozen=True, omit_defaults=True):
    """A mark by hand: ticks and an adjustment, or points outright. With neither, there is no such mark."""

    ticks: tuple[Id, ...] | None = None
    adjustment: Points = 0
    points: Points | None = None

    @staticmethod
    def from_mark(mark: Mark) -> "ManualMark":
        return ManualMark(points=mark.points) if mark.ticks is None else ManualMark(mark.ticks, mark.adjustment)


@dataclass(frozen=True)
class MarkSource:
    """Who says it, and what they knew."""

    via: str
    saw: Callable[[MarkerDecision], bool]
    marker: str = ""  # for one who works away from the folder, and so may say the same thing again
    by: str = field(default_factory=user)
    at: datetime.datetime = field(default_factory=now)
    id: str = field(default_factory=new_id)  # of the decision


def mark(score: QuestionScore, given: ManualMark, author: MarkSource, scheme: MarkingScheme) -> list[Mark]:
    """Any extra credit stays."""
    if given.ticks is None and given.points is not None and not 0 <= given.points <= score.out_of:
        raise UserError(f"The points for {score.question} must be from 0 to {score.out_of:g}.")
    if given.ticks is not None and not set(given.ticks) <= scheme.items(score.question).keys():
        raise UserError(f"It ticks an item that the rubric of {score.question} does not have.")
    extra = score.mark.extra if score.mark and not score.is_stale else None
    return mark_with_extra(score, given, extra, author, scheme)


def mark_with_extra(
    score: QuestionScore, given: ManualMark, extra: float | None, author: MarkSource, scheme: MarkingScheme
) -> list[Mark]:
    """Points that stay the same keep the ticks behind them."""
    if given.ticks is None and score.mark and score.mark.points == given.points:
        given = ManualMark.from_mark(score.mark)
    new = Mark(
        submission=score.submission,
        question=score.question,
        answer=score.answer,
        points=given.points,
        ticks=None if given.ticks is None else tuple(sorted(set(given.ticks))),
        adjustment=given.adjustment,
        lost_ticks=tuple(_lost(score.question, given, author, scheme)) if author.marker else (),
        extra=extra,
        automatic=score.automatic,
        out_of=score.out_of,
    )
    said = [each for each in score.said if isinstance(each, Mark)]
    return _entered(scheme.reweighed(new), author, said, score.marks)


def comment(score: QuestionScore, text: str, author: MarkSource) -> list[Comment]:
    new = Comment(submission=score.submission, question=score.question, answer=score.answer, text=text)
    return _entered(new, author, [each for each in score.said if isinstance(each, Comment)], score.comments)


def item(new: RubricItem, author: MarkSource, scheme: MarkingScheme) -> list[RubricItem]:
    said = scheme.said[new.question].get(new.item, [])
    return _entered(new, author, said, standing(said))


def _lost(question: str, given: ManualMark, author: MarkSource, scheme: MarkingScheme) -> Iterator[str]:
    """One who works away from the folder cannot know that someone else has removed an item."""
    for tick in given.ticks or ():
        now = scheme.items(question)[tick]
        if not now.text and now.marker != author.marker:
            yield next((each.text for each in reversed(scheme.said[question][tick]) if each.text), "?")


def _entered(new: Said, author: MarkSource, said: Sequence[Said], stands: Sequence[Said]) -> list[Said]:
    """`said` is all that was said on the matter, and `stands` is what is not overruled."""
    own = [each for each in said if author.marker and each.marker == author.marker]
    if own:
        last_word = own[-1]
        was_overruled = any(last_word.id in other.overrules and other.at < author.at for other in said)
        if last_word.at > author.at or (last_word.agrees(new) and not was_overruled):
            return []
    own_ids = {each.id for each in own}
    seen = [each for each in stands if author.saw(each)]
    overruled = [each.id for each in stands if each.id in own_ids or any(each.agrees(other) for other in seen)]
    if new.withdraws and not overruled:
        return []
    signature = {"by": author.by, "at": author.at, "via": author.via, "id": author.id, "marker": author.marker}
    return [replace(new, overrules=tuple(overruled), **signature)]
