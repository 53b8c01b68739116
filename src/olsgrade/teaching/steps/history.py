"""Lists the steps that were taken in a results folder, undoes the last ones, and does them again.

A step is all that the instructor did in one go. Nothing is ever deleted: an `Undo` is added to the log, and its
`undone_id` is the id of what it takes back. `folder.log` has every decision, and `folder.decisions` only those in
force. `LISTED` is the most steps that a command describes.

The `Undo`s of one command have ids like `BATCH/STEP`, and `change_of` gives the `BATCH`. So a redo is a single `Undo`
of that batch.
"""

from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, listing, message
from olsgrade.results.decisions.base import new_id
from olsgrade.results.decisions.on_history import Step, Undo, change_of
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import step_history
from olsgrade.teaching.steps.session import ResultsSession


def show(session: ResultsSession) -> list[Message]:
    """List the latest steps that can be undone, newest first."""
    with session.reading() as folder:
        newest_first = standing_steps(folder)[::-1]
        reports = step_history.reports(folder, newest_first[:LISTED])
    return listing("history.steps", (report.title for report in reports)) or [Message("history.empty")]


def undo(session: ResultsSession, back_to: str = "") -> list[Message]:
    """Undo the last step. If `back_to` is the id of a step, undo that one and all that came after it."""
    with session.changing() as folder:
        newest_first = standing_steps(folder)[::-1]
        step_ids = [step.id for step in newest_first]
        if not step_ids or (back_to and back_to not in step_ids):
            raise UserError("There is no step to undo. What an earlier release entered is not in the history.")
        count = step_ids.index(back_to) + 1 if back_to else 1  # `back_to` itself is undone too
        to_undo = newest_first[:count]
        about_steps = _describe(folder, to_undo, is_undo=True)
        batch = new_id()
        folder.add_to_log([Undo(undone_id=step.id, id=f"{batch}/{step.id}") for step in to_undo])
        return [*about_steps, *session.finish_step()]


def redo(session: ResultsSession) -> list[Message]:
    """Bring back the steps that the last undo took back."""
    with session.changing() as folder:
        undos = last_undo(folder)
        if not undos:
            raise UserError("There is nothing to do again. That is possible only until the next step is taken.")
        undone_ids = {undo.undone_id for undo in undos}
        steps = [step for step in step_history.steps_in(folder) if step.id in undone_ids]
        batch = change_of(undos[0])  # they are all of one batch
        folder.add_to_log([Undo(undone_id=batch)])
        return [*_describe(folder, steps, is_undo=False), *session.finish_step()]


def standing_steps(folder: ResultsFolder) -> list[Step]:
    """Return the steps that were not undone, oldest first."""
    return [decision for decision in folder.decisions if isinstance(decision, Step)]


def last_undo(folder: ResultsFolder) -> list[Undo]:
    """Return the `Undo`s that a redo would take back: those of the latest batch that was not redone.

    Only the undos and redos at the very end of the log are looked at, so there are none once a new step was taken.
    After undo A, undo B and a redo, which takes back B, the result is the batch A.
    """
    step_ids = {step.id for step in step_history.steps_in(folder)}
    not_redone: list[Undo] = []  # newest first
    for decision in reversed(folder.log):
        # `decision.step` is the id of the step that a decision is part of. This module's `Undo`s are part of no step.
        # An `Undo` from the marking screen is part of a step, so it ends the search like any other new decision.
        if not isinstance(decision, Undo) or decision.step:
            break
        undoes_a_step = decision.undone_id in step_ids  # a redo undoes a batch instead
        if undoes_a_step and folder.is_in_force(decision.id):  # a redo takes the `Undo` out of force
            not_redone.append(decision)
    return [undo for undo in not_redone if change_of(undo) == change_of(not_redone[0])]  # the newest batch


def _describe(folder: ResultsFolder, steps: list[Step], is_undo: bool) -> list[Message]:
    """Return messages that say which steps are undone, or else redone, and which marks that moves."""
    lines = []
    for report in step_history.reports(folder, steps[:LISTED]):
        lines.append(message("history.undone" if is_undo else "history.redone", step=report.title))
        lines += report.marks(backwards=is_undo)
        was_export = any(deed.key == "deed.export" for deed in report.deeds)
        if is_undo and was_export:
            lines.append(Message("history.lms-keeps"))
    if len(steps) > LISTED:
        lines.append(message("list.rest", count=len(steps) - LISTED))
    return lines
