"""Puts the instructor's page together as a Flask application, guards its forms, and answers for a failed request.

Requests are handled one at a time, each in its *turn*. A *revision* is a digest of what is stored. Each screen puts its
revision in its forms, as the field `seen`, and a form whose revision is no longer the present one is *stale*.
"""

from http import HTTPStatus

import jinja2
import msgspec
from flask import Flask, Response, g, jsonify, make_response, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from olsgrade.apps.web import forms, plain_words
from olsgrade.apps.web.marking_session import UnavailableError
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
MAX_FORM_PARTS = 2 * forms.MAX_FILES + 100  # each file comes with the time it was saved, and a form has other fields
# The marking screen drops a change that gets 400 or 409, and offers it again after 503.
STATUS_BY_ERROR = {msgspec.DecodeError: 400, UserError: 409, UnavailableError: 503, OSError: 503}

# These are Flask's endpoints: a blueprint's name and a function's.
NEED_NO_TURN = ("static", "assignment.progress")
# These only add work or make a file, and so rest on nothing that a screen showed.
NEVER_STALE = ("assignment.upload", "assignment.grade", "assignment.hand_out", "course.grade_sample")
# A change from the marking screen says which mark its marker saw, and `marks/entering.py` judges whether it is stale.
MARKING_CHANGE = "assignment.change"


class StaleError(UserError):
    """The form is from a screen that no longer shows what is stored."""


def create(state: ServerState) -> Flask:
    """Return the Flask application with all the screens, for the course that `state` holds."""
    app = Flask("olsgrade.apps.web")
    app.config |= {"MAX_FORM_PARTS": MAX_FORM_PARTS, "MAX_CONTENT_LENGTH": forms.MAX_UPLOAD}
    app.extensions["olsgrade"] = state

    # The screens also use the styles and the filters of the reports.
    assert app.jinja_loader and TEMPLATES.loader
    app.jinja_loader = jinja2.ChoiceLoader([app.jinja_loader, TEMPLATES.loader])
    app.jinja_options = {"undefined": jinja2.StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters |= TEMPLATES.filters
    app.jinja_env.globals |= {"max_upload": forms.MAX_UPLOAD, "max_files": forms.MAX_FILES}
    app.jinja_env.tests["warning"] = plain_words.is_warning

    app.register_blueprint(common.of_course)
    app.register_blueprint(common.of_assignment)
    app.before_request(_wait_for_turn)
    app.before_request(_admit_form)
    app.after_request(_add_headers)
    app.teardown_request(_end_turn)
    for error_class in (*STATUS_BY_ERROR, HTTPException):
        app.register_error_handler(error_class, _error_response)
    return app


def _wait_for_turn() -> None:
    """Wait until no other request is being handled, unless this one touches no results folder."""
    if request.endpoint not in NEED_NO_TURN:
        g.has_turn = common.server_state().turn.acquire()


def _admit_form() -> None:
    """Refuse a form that is stale, or that is about a class that is being graded.

    A results folder has a log of all that the instructor has decided, such as marks and extensions. For a form that
    passes, note the length of that log, so that the next screen can show what the form added to it.
    """
    is_known_address = request.endpoint is not None
    is_form = request.method == "POST" and is_known_address and request.endpoint != MARKING_CHANGE
    if not is_form:
        return
    folder_name = g.get("name")  # the results folder in the address. None if the form is about the whole course
    if folder_name and common.server_state().running_job(folder_name):
        raise UserError("Grading is still under way. Wait for it to finish, and try again.")
    can_be_stale = request.endpoint not in NEVER_STALE
    if can_be_stale and request.form.get("seen") != common.revision():
        raise StaleError("This was changed elsewhere since you opened this screen. Look again, and then try again.")
    folder = common.current_folder()
    g.log_length = len(folder.log) if folder else 0


def _end_turn(error: BaseException | None) -> None:
    """Let the next request in, if this one had the turn."""
    if g.pop("has_turn", False):
        common.server_state().turn.release()


def _add_headers(response: Response) -> Response:
    """Add the security headers to a response, and the new revision if the browser will stay on the same screen.

    After most forms, the browser loads a screen anew, and so gets the new revision. After saving a row of quiz answers,
    the browser stays, and only copies the response's `fields` into the form. Without the `Revision` header, the next
    form from that screen would be stale.
    """
    response.headers.update(HEADERS)
    is_answer_to_form = request.method == "POST" and response.is_json
    if is_answer_to_form and "fields" in response.get_json():
        response.headers["Revision"] = common.revision()
    return response


def _error_response(error: Exception) -> Response:
    """Answer a request that failed, in the format that it asks for.

    A form's script asks for JSON, and a browser that follows a link asks for HTML. The marking screen gets plain text.
    """
    status, text = _status_and_text(error)
    if request.accept_mimetypes.best == "application/json":
        # A `ChoiceError` asks for the value of one field, and the form then offers the choices.
        choice = {"field": error.field, "choices": error.choices} if isinstance(error, ChoiceError) else {}
        return make_response(jsonify(text=text, is_stale=isinstance(error, StaleError), **choice), status)
    if request.accept_mimetypes.best == "text/html":
        # The layout of every screen needs the last four values, which are empty for an error.
        page = render_template("refusal.html", text=text, stage=None, job=None, notice=None, revision="")
        return Response(page, status)
    return Response(text, status, mimetype="text/plain")


def _status_and_text(error: Exception) -> tuple[int, str]:
    """Return the HTTP status for an error, and the sentence that tells the instructor about it."""
    if isinstance(error, RequestEntityTooLarge):
        return error.code, f"Give at most {forms.MAX_FILES} files at a time. Put more than that in a zip."
    if isinstance(error, HTTPException):
        return error.code or HTTPStatus.INTERNAL_SERVER_ERROR, error.description or ""
    # Any other error that gets here is of a class in `STATUS_BY_ERROR`, since `create` registers no others.
    status = next(code for error_class, code in STATUS_BY_ERROR.items() if isinstance(error, error_class))
    # A `ChoiceError`'s whole text also lists the choices, which the form shows by itself.
    text = error.question if isinstance(error, ChoiceError) else plain_words.about_error(error)
    return status, common.in_plain_words(text)
