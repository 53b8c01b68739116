"""Lists the steps that were taken, takes the last ones back, and does them again."""

from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, listing, message
from olsgrade.results.decisions.base import new_id
from olsgrade.results.decisions.on_history import Step, Undo, change_of
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.reports import step_history
from olsgrade.teaching.steps.session import ResultsSession


def show(session: ResultsSession) -> list[Message]:
    """List the steps that can be undone, the last one first."""
    with session.reading() as folder:
        reports = step_history.reports(folder, standing_steps(folder)[::-1][:LISTED])
    return listing("history.steps", (report.title for report in reports)) or [Message("history.empty")]


def undo(session: ResultsSession, back_to: str = "") -> list[Message]:
    """Take back the last step. With the id of a step, take back that one and all that came after it."""
    with session.changing() as folder:
        steps = standing_steps(folder)
        ids = [step.id for step in steps]
        if not steps or (back_to and back_to not in ids):
            raise UserError("There is no step to undo. What an earlier release entered is not in the history.")
        last_first = steps[ids.index(back_to) if back_to else -1 :][::-1]
        said = _described(folder, last_first, is_undo=True)
        batch = new_id()
        folder.add_to_log([Undo(change=step.id, id=f"{batch}/{step.id}") for step in last_first])
        return [*said, *session.close()]


def redo(session: ResultsSession) -> list[Message]:
    """Bring back what the last undo took back."""
    with session.changing() as folder:
        undos = last_undo(folder)
        if not undos:
            raise UserError("There is nothing to do again. That is possible only until the next step is taken.")
        undone = {undo.change for undo in undos}
        steps = [step for step in step_history.steps_in(folder) if step.id in undone]
        folder.add_to_log([Undo(change=change_of(undos[0]))])
        return [*_described(folder, steps, is_undo=False), *session.close()]


def standing_steps(folder: ResultsFolder) -> list[Step]:
    """Return the steps that were not undone, the oldest first."""
    return [decision for decision in folder.decisions if isinstance(decision, Step)]


def last_undo(folder: ResultsFolder) -> list[Undo]:
    """Return the decisions of the last undo that still stands. There are none once a new step has been taken."""
    steps = {step.id for step in step_history.steps_in(folder)}
    undos: list[Undo] = []
    for decision in reversed(folder.log):
        if not isinstance(decision, Undo) or decision.step:
            break
        if decision.change in steps and folder.has(decision.id):
            undos.append(decision)
    return [undo for undo in undos if change_of(undo) == change_of(undos[0])]


def _described(folder: ResultsFolder, steps: list[Step], is_undo: bool) -> list[Message]:
    said = []
    for report in step_history.reports(folder, steps[:LISTED]):
        said += [message("history.undone" if is_undo else "history.redone", step=report.title), *report.marks(is_undo)]
        if is_undo and any(deed.key == "deed.export" for deed in report.deeds):
            said.append(Message("history.lms-keeps"))
    rest = [message("list.rest", count=len(steps) - LISTED)] if len(steps) > LISTED else []
    return [*said, *rest]
