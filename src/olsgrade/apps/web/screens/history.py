"""The history of a results folder, with undo."""

from flask import Response

from olsgrade.apps.web import forms
from olsgrade.apps.web.screens.common import current_session, done, of_assignment, open_folder, screen
from olsgrade.teaching.reports import step_history
from olsgrade.teaching.steps import history

STEPS_SHOWN = 100


@of_assignment.get("/history")
def steps() -> str:
    folder = open_folder()
    last_first = step_history.steps_in(folder)[::-1] if folder else []
    return screen(
        "history.html",
        reports=step_history.reports(folder, last_first[:STEPS_SHOWN]) if folder else [],
        earlier=max(len(last_first) - STEPS_SHOWN, 0),
        can_redo=bool(folder and history.last_undo(folder)),
    )


@of_assignment.post("/undo")
def undo() -> Response:
    return done(history.undo(current_session(), forms.text("step")))


@of_assignment.post("/redo")
def redo() -> Response:
    return done(history.redo(current_session()))
