"""Turns a change on the page that `olsgrade mark` serves into decisions."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from olsgrade.common.errors import UserError
from olsgrade.results.decisions.log import AnyDecision
from olsgrade.results.decisions.on_history import Undo
from olsgrade.results.decisions.on_marks import Comment, Mark, MarkerDecision, MistakeShare, Resolution, RubricItem
from olsgrade.results.marks import corrections
from olsgrade.results.marks.entering import ManualMark, MarkSource
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.marking import board, unexplained
from olsgrade.teaching.marking.changes import AnyChange, LetStand, SetComment, SetItem, SetMark, SetShare, Settle
from olsgrade.teaching.marking.pending_marks import PendingMarks, wording

VIA = "the marking page"


def decisions_for(folder: ResultsFolder, change: AnyChange) -> list[AnyDecision]:
    if folder.has(f"{change.id}/0"):
        return []  # it was stored, and only our reply was lost
    if change.undoes:
        return [Undo(change=change.undoes, via=VIA, id=f"{change.id}/0")]
    pending = PendingMarks(folder)

    def author(number: int) -> MarkSource:
        return MarkSource(VIA, lambda earlier: _was_on_view(earlier, change), id=f"{change.id}/{number}")

    match change:
        case SetMark() | SetComment():
            for number, target in enumerate(change.targets):
                pending.enter(pending.score(change.question, target), change.after, author(number))
        case SetItem():
            pending.item(change, author(0))
        case SetShare():
            pending.add([_share(folder, change)])
        case Settle():
            pending.add(_numbered(_settle(pending, change), change))
        case LetStand():
            pending.add(_numbered(_let_stand(pending, change), change))
    return pending.decisions


def _numbered(decisions: Iterable[AnyDecision], change: AnyChange) -> list[AnyDecision]:
    """Give the decisions the ids by which the change is undone."""
    return [replace(decision, id=f"{change.id}/{number}") for number, decision in enumerate(decisions)]


def _let_stand(pending: PendingMarks, change: LetStand) -> Iterator[Resolution]:
    for question, targets in change.answers.items():
        for target in targets:
            score = pending.score(question, target)
            yield Resolution(submission=score.submission, flags=[unexplained.identity(question, score.answer)], via=VIA)


def _was_on_view(earlier: MarkerDecision, change: AnyChange) -> bool:
    match earlier, change:
        case Mark(), SetMark():
            return ManualMark.from_mark(earlier) in (change.before, *change.offered)
        case Comment(), SetComment():
            return earlier.text in (change.before, *change.offered)
        case RubricItem(), SetItem():
            return wording(earlier) == change.before or bool(earlier.marker)  # the page lists packets' objections
    return False


def _share(folder: ResultsFolder, change: SetShare) -> MistakeShare:
    made = (final.mistakes.get(change.question) for final in folder.finals)
    if not any(mistake and mistake.key == change.mistake for mistake in made):
        raise UserError("No answer has that mistake any more. Look at it again.")
    return MistakeShare(
        question=change.question, mistake=change.mistake, share=change.after, via=VIA, id=f"{change.id}/0"
    )


def _settle(pending: PendingMarks, change: Settle) -> list[AnyDecision]:
    """Only what the instructor saw can be let stand."""
    folder, student = pending.folder, pending.student(change.submission)
    if student.versions and student.current.id == change.submission:
        final = folder.final(folder.class_list.owner(change.submission))
        if {board.flag_text(each).id for each in final.flags} <= set(change.causes):
            return corrections.resolve(final, folder.scheme, change.drops_old_marks, VIA)
    raise UserError("The student's work was changed elsewhere meanwhile. Look at it again.")
