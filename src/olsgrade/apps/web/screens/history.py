"""The history of a results folder, with undo. A *step* is all that the instructor did in one go."""

from flask import Response

from olsgrade.apps.web import forms
from olsgrade.apps.web.screens.common import (
    current_folder,
    current_session,
    of_assignment,
    render_screen,
    respond_with_notice,
)
from olsgrade.teaching.reports import step_history
from olsgrade.teaching.steps import history

STEPS_SHOWN = 100


@of_assignment.get("/history")
def steps() -> str:
    """Show the latest steps, the newest first, and how many earlier ones are left out."""
    folder = current_folder()
    if folder is None:
        return render_screen("history.html", reports=[], earlier=0, can_redo=False)
    newest_first = step_history.steps_in(folder)[::-1]
    return render_screen(
        "history.html",
        reports=step_history.reports(folder, newest_first[:STEPS_SHOWN]),  # what each step did, by whom and when
        earlier=len(newest_first[STEPS_SHOWN:]),
        can_redo=bool(history.last_undo(folder)),
    )


@of_assignment.post("/undo")
def undo() -> Response:
    """Take back the step that the form names, and all later ones."""
    return respond_with_notice(history.undo(current_session(), forms.text("step")))


@of_assignment.post("/redo")
def redo() -> Response:
    """Bring back what was last undone."""
    return respond_with_notice(history.redo(current_session()))
