"""Turns a change on the page that `olsgrade mark` serves into decisions. It never overrules what was not on view."""

from msgspec.structs import replace

from olsgrade.decisions.log import AnyDecision
from olsgrade.decisions.on_marks import Share, Undo
from olsgrade.errors import UserError
from olsgrade.marking.board import given_in
from olsgrade.marking.changes import AnyChange, SetComment, SetItem, SetMark, SetShare, Settle
from olsgrade.marking.draft import Draft
from olsgrade.marks import corrections, final
from olsgrade.results.folder import Folder

VIA = "the marking page"


def decisions_for(folder: Folder, change: AnyChange) -> list[AnyDecision]:
    draft = Draft(folder)
    if draft.has(f"{change.id}/0"):
        return []  # it was stored, and only our reply was lost
    found: list[AnyDecision] = [Undo(change=change.undoes, via=VIA)] if change.undoes else _read(draft, change)
    return [*draft.decisions, *(replace(each, token=f"{change.id}/{number}") for number, each in enumerate(found))]


def whose_pages(folder: Folder, change: AnyChange) -> list[str] | None:
    """The students whom the change concerns. None is everyone."""
    if isinstance(change, SetItem | SetShare):
        return None
    submissions = [change.submission] if isinstance(change, Settle) else [each.submission for each in change.targets]
    return [folder.roll.owners[each] for each in submissions if each in folder.roll.owners]


def _read(draft: Draft, change: AnyChange) -> list[AnyDecision]:
    match change:
        case SetMark():
            scores = [draft.score(change.question, each) for each in change.targets]
            _check("mark", all(given_in(each) in (change.before, change.after) for each in scores))
            return [draft.mark(each, change.after, VIA) for each in scores]
        case SetComment():
            scores = [draft.score(change.question, each) for each in change.targets]
            _check("comment", all(each.comment in (change.before, change.after) for each in scores))
            return [each.commented(change.after, VIA) for each in scores]
        case SetItem():
            _check("rubric item", draft.wording(change.question, change.item) in (change.before, change.after))
            return [draft.item(change, VIA)]
        case SetShare():
            return [Share(question=change.question, mistake=change.mistake, share=change.after, via=VIA)]
        case Settle():
            student = draft.student(change.submission)
            _check("student's work", bool(student.versions) and student.current.id == change.submission)
            _, standing = final.final_in(draft.folder, student)
            _check("student's work", {each.cause for each in standing.doubts} <= set(change.causes))
            return corrections.resolve(standing, change.drops_old_marks, VIA)


def _check(what: str, is_as_seen: bool) -> None:
    if not is_as_seen:
        raise UserError(f"The {what} was changed elsewhere meanwhile. Look at it again.")
