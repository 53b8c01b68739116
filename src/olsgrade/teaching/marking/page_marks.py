"""Turns a change on the instructor's marking page into decisions, which is how a results folder stores it.

One change may give several decisions, as when one mark goes to several identical answers. Their ids are the change's id
with "/0", "/1" and so on. By those, a change is entered once and is undone as a whole. The rules are under "Which mark
counts" in docs/people.md. A flag is a doubt that a person must look at, and a resolution settles flags.
"""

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
from olsgrade.teaching.marking.changes import (
    AnyChange,
    LetStand,
    SetComment,
    SetItem,
    SetMark,
    SetShare,
    Settle,
    wording_of,
)
from olsgrade.teaching.marking.pending_marks import PendingMarks

VIA = "the marking page"  # what these decisions are said to have come through


def decisions_for(folder: ResultsFolder, change: AnyChange) -> list[AnyDecision]:
    """Return the decisions that a change stands for, without entering them. Raise UserError if it must be refused."""
    if folder.is_in_force(f"{change.id}/0"):
        return []  # it was stored before, and only our reply to the page was lost
    if change.undoes:  # the id of an earlier change, which this one takes back
        return _numbered([Undo(undone_id=change.undoes, via=VIA)], change)
    pending = PendingMarks(folder)  # gathers decisions without saving them
    match change:
        case SetMark() | SetComment():
            # `change.after` is the new mark or comment, and each target is an answer that gets it.
            for number, target in enumerate(change.targets):
                score = pending.score(change.question, target)  # the marks and comments that the answer has so far
                pending.enter(score, change.after, _source(change, number))
        case SetItem():  # an item of a rubric
            pending.enter_item(change, _source(change, number=0))
        case SetShare():
            pending.add(_numbered([_share(folder, change)], change))
        case Settle():
            pending.add(_numbered(_settle(pending, change), change))
        case LetStand():
            pending.add(_numbered(_let_stand(pending, change), change))
    return pending.decisions


def _numbered(decisions: Iterable[AnyDecision], change: AnyChange) -> list[AnyDecision]:
    """Return copies of the decisions with the ids "<the change's id>/0", "<the change's id>/1" and so on."""
    return [replace(decision, id=f"{change.id}/{number}") for number, decision in enumerate(decisions)]


def _source(change: AnyChange, number: int) -> MarkSource:
    """Return the origin of one of a change's decisions: the marking page, and the id "<the change's id>/<number>".

    Its `saw` tells which earlier decisions were on view on the page. The new decision may replace only those.
    """
    return MarkSource(VIA, saw=lambda earlier: _was_on_view(earlier, change), id=f"{change.id}/{number}")


def _was_on_view(earlier: MarkerDecision, change: AnyChange) -> bool:
    """Tell whether the page showed an earlier mark, comment or rubric item when the change was made.

    A change replaces only what its marker saw. That is the old value (`change.before`), and any rival marks or comments
    that the page showed beside it (`change.offered`).
    """
    match earlier, change:
        case Mark(), SetMark():
            return ManualMark.from_mark(earlier) in (change.before, *change.offered)
        case Comment(), SetComment():
            return earlier.text in (change.before, *change.offered)
        case RubricItem(), SetItem():
            # Only an edit that an assistant sent in from a packet has a `marker_id`. The page shows all such edits,
            # even those that lost to someone else's wording.
            is_from_a_packet = bool(earlier.marker_id)
            return is_from_a_packet or wording_of(earlier) == change.before
    return False


def _share(folder: ResultsFolder, change: SetShare) -> MistakeShare:
    """Return the decision that every answer with one mistake keeps a share of the points, such as 0.5 for half.

    `change.mistake` is that mistake's key, and `change.after` is the share. Raise UserError if nobody made the mistake.
    """
    # For each student, the mistake that the grader found in this question, or None.
    mistakes_made = (final.mistakes.get(change.question) for final in folder.final_marks)
    if not any(mistake and mistake.key == change.mistake for mistake in mistakes_made):
        raise UserError("No answer has that mistake any more. Look at it again.")
    return MistakeShare(question=change.question, mistake=change.mistake, share=change.after, via=VIA)


def _settle(pending: PendingMarks, change: Settle) -> list[AnyDecision]:
    """Return the decisions that settle a student's flags, by keeping the marks in doubt or by dropping them.

    The instructor can only settle what they saw, which was the submission `change.submission`. So raise UserError if
    another version of the student's work counts now, or if there is a new flag.
    """
    folder = pending.folder
    student = pending.student(change.submission)  # raises if the folder has no such submission
    is_in_class = bool(student.versions)  # a removed student has none
    is_same_version = is_in_class and student.counting_version.id == change.submission
    if is_same_version:
        stored_student = folder.class_list.owner(change.submission)  # the folder's own object, as `student` is a copy
        final = folder.final_mark(stored_student)
        shown_flag_ids = change.causes
        saw_all_flags = all(board.flag_text(flag).id in shown_flag_ids for flag in final.flags)
        if saw_all_flags:
            return corrections.resolve(final, folder.marking_scheme, change.drops_old_marks, VIA)
    raise UserError("The student's work was changed elsewhere meanwhile. Look at it again.")


def _let_stand(pending: PendingMarks, change: LetStand) -> Iterator[Resolution]:
    """Yield a resolution for each of the change's answers, to say that a person let its automatic mark stand.

    These answers are *unexplained*: they are wrong, and the grader found no reason to give partial credit.
    """
    for question, targets in change.answers.items():
        for target in targets:
            score = pending.score(question, target)
            # A resolution lists flags by name. An unexplained answer has no flag, so we make up a name for it.
            flag_name = unexplained.identity(question, score.answer_digest)
            yield Resolution(submission=score.submission, flags=[flag_name], via=VIA)
