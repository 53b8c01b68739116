"""What all screens share: the assignment that an address is about, and the two kinds of answer."""

import contextlib
from collections.abc import Iterable
from typing import Any

from babel import Locale
from flask import Blueprint, Response, abort, current_app, g, jsonify, render_template
from markupsafe import Markup
from werkzeug.exceptions import HTTPException

from olsgrade.apps.web import plain_words
from olsgrade.apps.web.background_jobs import BackgroundJob, LongStep
from olsgrade.apps.web.plain_words import ON_THE_PAGE
from olsgrade.apps.web.server_state import Notice, ServerState
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH, Words, shown, worded
from olsgrade.grading import languages
from olsgrade.results.decisions.on_history import Step, StepOutcome
from olsgrade.results.storage import opening
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.sandbox.confinement import isolation
from olsgrade.teaching.reports import step_history
from olsgrade.teaching.reports.rendering import prose
from olsgrade.teaching.reports.step_history import StepReport
from olsgrade.teaching.steps import status
from olsgrade.teaching.steps.grade import GradingOptions
from olsgrade.teaching.steps.session import ResultsSession

of_course = Blueprint("course", __name__)
of_assignment = Blueprint("assignment", __name__, url_prefix="/a/<name>")


@of_assignment.url_value_preprocessor
def _take_name(endpoint: str | None, values: dict[str, Any] | None) -> None:
    g.name = (values or {}).pop("name")


@of_assignment.url_defaults
def _give_name(endpoint: str, values: dict[str, Any]) -> None:
    values.setdefault("name", g.get("name"))


def server() -> ServerState:
    found: ServerState = current_app.extensions["olsgrade"]
    return found


def current_session() -> ResultsSession:
    if "results_session" not in g:
        g.results_session = server().course_results.sessions.get(g.name) or (
            server().course_results.demo if g.name in server().jobs else abort(404)
        )
    found: ResultsSession = g.results_session
    return found


@of_course.app_template_global()
def languages_of(stage: status.AssignmentStatus) -> dict[str, str]:
    """The name of each language that the assignment has, by its code."""
    course = server().course_results.course
    others = (each for each in course.languages if languages.file_of(course, each, stage.assignment).is_file())
    return {each: Locale(ENGLISH).languages.get(each, each) for each in (ENGLISH, *others)}


def screen(template: str, **values: object) -> str:
    """Render a screen, with the notice of whatever was done last."""
    name = g.get("name", "")
    stage = status.stage(server().course_results, name, current_session()) if name else None
    notice = server().notice(name)
    with worded(ON_THE_PAGE):
        steps = _steps_after(notice.log_length) if notice and stage and not stage.problem else []
        values |= {"stage": stage, "job": server().running(name), "notice": notice, "new_steps": steps}
        return render_template(template, revision=revision(), **values)


def open_folder() -> ResultsFolder | None:
    """Return the results folder that the address is about. None if there is none yet, or it cannot be read."""
    if g.get("name") and opening.holds_results(current_session().path):
        with contextlib.suppress(UserError), current_session().reading() as folder:
            return folder
    return None


def revision() -> str:
    """Return a text that changes with anything that a form on this screen may rest on."""
    if not g.get("name"):
        return files.digest(server().course_results.notes.term_settings)[:16]
    folder = open_folder()
    if folder is None or not (folder.log or folder.submissions):
        return "0"
    # What waits in nbgrader's gradebook counts the same before and after it is entered as a step.
    decided = sum(not isinstance(decision, Step | StepOutcome) for decision in folder.log)
    return files.digest(folder.register.id, decided, len(folder.register.submissions))[:16]


@of_course.app_template_filter()
def plain(words: Words) -> Markup:
    """Return a message or an error as HTML, in a lecturer's words."""
    return prose(in_plain_words(shown(words)))


def in_plain_words(text: str) -> str:
    if "lesson" not in g:
        g.lesson = None
        with contextlib.suppress(UserError, HTTPException):
            g.lesson = folder.lesson if (folder := open_folder()) else None
    course = server().course_results.course
    return plain_words.plain(text, (course.root, course.results.parent, server().scratch), g.lesson)


def _steps_after(log_length: int) -> list[StepReport]:
    """Describe the steps that were taken since the log had this length."""
    folder = open_folder()
    if folder is None:
        return []
    steps = [decision for decision in folder.log[log_length:] if isinstance(decision, Step)]
    return step_history.reports(folder, steps[-1:])


def done(said: Iterable[Words], go_to: str = "", download: str = "") -> Response:
    """Without an address, the browser loads its screen again."""
    server().notices[g.get("name", "")] = Notice(list(said), g.log_length, download=download)
    return jsonify(go=go_to)


def grading() -> GradingOptions:
    """Return how the page grades. It refuses if student code cannot be confined."""
    return GradingOptions(isolation.for_students(server().is_unconfined))


def start(step: LongStep, run: GradingOptions, go_to: str = "") -> Response:
    server().jobs[g.name] = BackgroundJob(
        step, current_session().path, server().course_results.assignment_of(current_session()), run, g.log_length
    )
    return jsonify(go=go_to)
