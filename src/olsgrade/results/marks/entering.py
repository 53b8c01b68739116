"""The one rule for entering a mark, a comment or a rubric item, whichever way it comes.

Each of those is an *opinion*, and it *stands* until another overrules it. `docs/people.md` has the rules, under "Which
mark counts":

1. A mark belongs to the answer that the marker saw. If the student changes that answer, they are flagged.
2. A marker can change their own mark, and any mark that they could see. Any other mark stays, and goes on counting. If
   the two differ, the student is flagged.
3. An old file changes nothing. That is one that repeats its marker's last opinion, or is older than that opinion.

The functions here write nothing. Each returns a list with the decision to enter, or an empty list if nothing changes.
"""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import msgspec
from msgspec.structs import replace

from olsgrade.common.errors import UserError
from olsgrade.results.decisions.base import new_id, now, user
from olsgrade.results.decisions.on_marks import Comment, Mark, MarkerDecision, Opinion, RubricItem, standing
from olsgrade.results.marks.marking_scheme import MarkingScheme
from olsgrade.results.marks.scores import QuestionScore

Id = Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{1,32}$")]
Points = Annotated[float, msgspec.Meta(ge=-1000, le=1000)]


class ManualMark(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a marker gives: ticks in the rubric with an adjustment, or points outright.

    One that has neither ticks nor points withdraws the mark.
    """

    ticks: tuple[Id, ...] | None = None  # the ids of the rubric's items
    adjustment: Points = 0
    points: Points | None = None

    @staticmethod
    def from_mark(mark: Mark) -> "ManualMark":
        """Return what the marker gave in a stored mark: its ticks if it used the rubric, and otherwise its points."""
        if mark.ticks is None:
            return ManualMark(points=mark.points)
        return ManualMark(mark.ticks, mark.adjustment)


@dataclass(frozen=True)
class MarkSource:
    """Who gives an opinion, when, and what they could see."""

    via: str  # the command, file or page that it comes through
    saw: Callable[[MarkerDecision], bool]  # tells whether the marker could see an earlier opinion
    # The id of a marker who sends in files, and so may send the same opinion again. It is empty for anyone else.
    marker: str = ""
    by: str = field(default_factory=user)  # the marker's name
    at: datetime.datetime = field(default_factory=now)
    id: str = field(default_factory=new_id)  # the id that the decision gets


def mark(score: QuestionScore, given: ManualMark, author: MarkSource, scheme: MarkingScheme) -> list[Mark]:
    """Return the decision that gives an answer this mark, and keeps any extra credit that the answer has.

    Raises UserError if the points are not from 0 to the question's maximum, or if a tick is for an unknown item.
    """
    if given.ticks is not None:
        if not set(given.ticks).issubset(scheme.items_with_removed(score.question)):
            raise UserError(f"It ticks an item that the rubric of {score.question} does not have.")
    elif given.points is not None and not 0 <= given.points <= score.out_of:
        raise UserError(f"The points for {score.question} must be from 0 to {score.out_of:g}.")
    extra = score.mark.extra if score.mark and not score.is_stale else None  # a stale mark is on an earlier answer
    return mark_with_extra(score, given, extra, author, scheme)


def mark_with_extra(
    score: QuestionScore, given: ManualMark, extra: float | None, author: MarkSource, scheme: MarkingScheme
) -> list[Mark]:
    """Return the decision that gives an answer this mark and this extra credit. The points are not checked.

    Points that only repeat those of the present mark keep its ticks. So a CSV file that says 2 does not wipe out the
    rubric's items that add up to 2.
    """
    if given.ticks is None and score.mark and score.mark.points == given.points:
        given = ManualMark.from_mark(score.mark)
    new = Mark(
        submission=score.submission,
        question=score.question,
        answer_digest=score.answer_digest,
        points=given.points,
        ticks=None if given.ticks is None else tuple(sorted(set(given.ticks))),
        adjustment=given.adjustment,
        lost_ticks=tuple(_lost_ticks(score.question, given, author, scheme)),
        extra=extra,
        automatic=score.automatic,
        out_of=score.out_of,
    )
    # These include the marks that were overruled, whereas `score.marks` has only those that stand.
    earlier_marks = [decision for decision in score.all_opinions if isinstance(decision, Mark)]
    with_points = scheme.with_present_points(new)  # adds up what the ticks are worth, if there are any
    return _to_enter(with_points, author, earlier_marks, stands=score.marks)


def comment(score: QuestionScore, text: str, author: MarkSource) -> list[Comment]:
    """Return the decision that gives an answer this comment. An empty text withdraws the comment."""
    new = Comment(submission=score.submission, question=score.question, answer_digest=score.answer_digest, text=text)
    earlier_comments = [decision for decision in score.all_opinions if isinstance(decision, Comment)]
    return _to_enter(new, author, earlier_comments, stands=score.comments)


def item(new: RubricItem, author: MarkSource, scheme: MarkingScheme) -> list[RubricItem]:
    """Return the decision that adds, changes or removes an item of a rubric.

    Each opinion on an item is a *wording* of it, with a text and points. A wording without a text removes the item.
    """
    earlier_wordings = scheme.wordings[new.question].get(new.item_id, [])
    return _to_enter(new, author, earlier_wordings, standing(earlier_wordings))


def _lost_ticks(question: str, given: ManualMark, author: MarkSource, scheme: MarkingScheme) -> Iterator[str]:
    """Yield the text of each item that the marker ticked, but that someone else has removed from the rubric.

    The texts are stored with the mark, so that a flag can quote them. Only a marker who sends in files can tick such an
    item unawares, because they work offline.
    """
    if not author.marker:  # they send in no files
        return
    for item_id in given.ticks or ():
        present_wording = scheme.items_with_removed(question)[item_id]
        is_removed = not present_wording.text
        if is_removed and present_wording.marker_id != author.marker:
            earlier_texts = [wording.text for wording in scheme.wordings[question][item_id] if wording.text]
            yield earlier_texts[-1] if earlier_texts else "?"  # "?" if the removal is all that we have of the item


def _to_enter(new: Opinion, author: MarkSource, earlier: Sequence[Opinion], stands: Sequence[Opinion]) -> list[Opinion]:
    """Apply rules 2 and 3: return the new opinion, signed by its author and naming those that it overrules.

    `earlier` has all the earlier opinions on the same matter, oldest first. `stands` has the earlier opinions that
    nobody has overruled yet. The new opinion overrules a standing opinion in three cases:

    - The standing opinion is the author's own.
    - The author saw the standing opinion.
    - The author saw another standing opinion that says the same. Say that two assistants each gave 2 points. If the
      instructor sees only one of those marks and gives 1 point, both marks are overruled.

    The result is empty for an opinion from an old file, and for a withdrawal that has nothing to withdraw.
    """
    # Only a marker who sends in files has an id by which their own opinions can be told.
    own = [opinion for opinion in earlier if author.marker and opinion.marker_id == author.marker]
    if own and _is_old_news(new, author, own_last=own[-1], earlier=earlier):  # rule 3
        return []
    own_ids = {opinion.id for opinion in own}
    seen = list(filter(author.saw, stands))
    # Rule 2. An opinion agrees with itself, so `agrees` finds the seen opinions as well as those that say the same.
    overruled = tuple(opinion.id for opinion in stands if opinion.id in own_ids or any(map(opinion.agrees, seen)))
    if new.withdraws and not overruled:
        return []
    signed = replace(
        new,
        id=author.id,
        by=author.by,
        at=author.at,
        via=author.via,
        marker_id=author.marker,
        overrules=overruled,
    )
    return [signed]


def _is_old_news(new: Opinion, author: MarkSource, own_last: Opinion, earlier: Sequence[Opinion]) -> bool:
    """Tell whether `new` changes nothing, because it is older than, or repeats, its marker's last opinion `own_last`.

    A repeat does count if it was made after someone overruled `own_last`. Say that an assistant gave 2 points, the
    instructor corrected the mark to 1, and the assistant now sends in 2 again. If the second 2 dates from before the
    correction, it is old news. If it dates from after the correction, the assistant insists, and the 2 is entered.
    """
    if own_last.at > author.at:  # `author.at` is the time of `new`, which is not signed yet
        return True
    follows_a_correction = any(own_last.id in opinion.overrules and opinion.at < author.at for opinion in earlier)
    return own_last.agrees(new) and not follows_a_correction
