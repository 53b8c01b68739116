"""Puts the screens together, and answers for a step that is refused."""

import jinja2
import msgspec
from flask import Flask, Response, g, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from olsgrade.apps.web import forms, plain_words
from olsgrade.apps.web.marking_session import UnavailableError
from olsgrade.apps.web.plain_words import about_error
from olsgrade.apps.web.screens import common, course, history, marks, people, quiz, submissions  # noqa: F401 - each adds its addresses
from olsgrade.apps.web.server_state import ServerState
from olsgrade.common.errors import ChoiceError, UserError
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
# These only add work or make a file, and so rest on nothing that a screen showed.
NEVER_STALE = ("assignment.upload", "assignment.grade", "assignment.hand_out", "course.sample")
MARKING_CHANGE = "assignment.change"  # each says what its marker saw, and `marks/entering.py` judges that


class StaleError(UserError):
    """The form is from a screen that no longer shows what is stored."""


def create(server: ServerState) -> Flask:
    app = Flask("olsgrade.apps.web")
    app.config |= {"MAX_FORM_PARTS": 2 * forms.MAX_FILES + 100, "MAX_CONTENT_LENGTH": forms.MAX_UPLOAD}
    app.extensions["olsgrade"] = server
    assert app.jinja_loader and TEMPLATES.loader
    app.jinja_loader = jinja2.ChoiceLoader([app.jinja_loader, TEMPLATES.loader])
    app.jinja_options = {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= TEMPLATES.filters
    app.jinja_env.globals |= {"max_upload": forms.MAX_UPLOAD, "max_files": forms.MAX_FILES}
    app.jinja_env.tests["warning"] = plain_words.is_warning
    app.register_blueprint(common.of_course)
    app.register_blueprint(common.of_assignment)
    app.before_request(_wait_for_turn)
    app.before_request(_refuse_a_stale_form)
    app.after_request(_with_headers)
    app.teardown_request(_end_turn)
    for kind in (*STATUSES, HTTPException):
        app.register_error_handler(kind, _refusal)
    return app


def _wait_for_turn() -> None:
    if request.endpoint not in NEED_NO_TURN:
        g.has_turn = common.server().turn.acquire()


def _refuse_a_stale_form() -> None:
    """Every form comes with the revision of its screen, so that none can undo what was done elsewhere since."""
    if request.method != "POST" or request.endpoint in (None, MARKING_CHANGE):
        return
    if g.get("name") and common.server().running(g.name):
        raise UserError("Grading is still under way. Wait for it to finish, and try again.")
    if request.endpoint not in NEVER_STALE and request.form.get("seen") != common.revision():
        raise StaleError("This was changed elsewhere since you opened this screen. Look again, and then try again.")
    folder = common.open_folder()
    g.log_length = len(folder.log) if folder else 0


def _end_turn(error: BaseException | None) -> None:
    if g.pop("has_turn", False):
        common.server().turn.release()


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    if request.method == "POST" and response.is_json and "fields" in response.get_json():  # its screen stays open
        response.headers["Revision"] = common.revision()
    return response


def _refusal(error: Exception) -> Response:
    """Answer a request that failed. A form gets JSON, the marking screen gets the sentence, and a browser a page."""
    if isinstance(error, RequestEntityTooLarge):
        status, text = 413, f"Give at most {forms.MAX_FILES} files at a time. Put more than that in a zip."
    elif isinstance(error, HTTPException):
        status, text = error.code or 500, error.description or ""
    else:
        status = next(code for kind, code in STATUSES.items() if isinstance(error, kind))
        text = common.in_plain_words(error.question if isinstance(error, ChoiceError) else about_error(error))
    if request.accept_mimetypes.best == "application/json":
        choice = {"field": error.field, "choices": error.choices} if isinstance(error, ChoiceError) else {}
        return make_response(jsonify(text=text, is_stale=isinstance(error, StaleError), **choice), status)
    if request.accept_mimetypes.best != "text/html":
        return Response(text, status, mimetype="text/plain")
    return Response(render_template("refusal.html", text=text, stage=None, job=None, notice=None, revision=""), status)
