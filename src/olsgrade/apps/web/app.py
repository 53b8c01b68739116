"""Puts the screens together, and answers for a step that is refused."""

import jinja2
import msgspec
from flask import Flask, Response, g, render_template, request
from werkzeug.exceptions import HTTPException

from olsgrade.apps.web import forms
from olsgrade.apps.web.marking_session import UnavailableError
from olsgrade.apps.web.screens import common, course, marks, people, quiz, submissions  # noqa: F401 - each adds its addresses
from olsgrade.apps.web.server_state import ServerState
from olsgrade.common.errors import UserError
from olsgrade.teaching.reports.rendering import TEMPLATES

HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
# The marking screen drops a change that gets 400 or 409, and offers it again after 503.
STATUSES = {msgspec.DecodeError: 400, UserError: 409, UnavailableError: 503, OSError: 503}
NEED_NO_TURN = ("static", "assignment.progress")


def create(server: ServerState) -> Flask:
    app = Flask("olsgrade.apps.web")
    app.config |= {"MAX_FORM_PARTS": 2 * forms.MAX_FILES + 100, "MAX_CONTENT_LENGTH": forms.MAX_UPLOAD}
    app.extensions["olsgrade"] = server
    assert app.jinja_loader and TEMPLATES.loader
    app.jinja_loader = jinja2.ChoiceLoader([app.jinja_loader, TEMPLATES.loader])
    app.jinja_options = {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= TEMPLATES.filters
    app.jinja_env.globals["max_upload"] = forms.MAX_UPLOAD
    app.register_blueprint(common.of_course)
    app.register_blueprint(common.of_assignment)
    app.before_request(_wait_for_turn)
    app.after_request(_with_headers)
    app.teardown_request(_end_turn)
    for kind in (*STATUSES, HTTPException):
        app.register_error_handler(kind, _refusal)
    return app


def _wait_for_turn() -> None:
    if request.endpoint not in NEED_NO_TURN:
        g.has_turn = common.server().turn.acquire()


def _end_turn(error: BaseException | None) -> None:
    if g.pop("has_turn", False):
        common.server().turn.release()


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _refusal(error: Exception) -> Response:
    """A script gets the sentence alone."""
    if isinstance(error, HTTPException):
        status, text = error.code or 500, error.description or ""
    else:
        status, text = next(code for kind, code in STATUSES.items() if isinstance(error, kind)), str(error)
    if request.accept_mimetypes.best != "text/html":
        return Response(text, status, mimetype="text/plain")
    return Response(render_template("refusal.html", text=text, stage=None, job=None, notice=None), status)
