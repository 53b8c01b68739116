"""What all screens share: the assignment that an address is about, and the two kinds of answer."""

from collections.abc import Iterable
from typing import Any

from babel import Locale
from flask import Blueprint, Response, abort, current_app, g, jsonify, render_template

from olsgrade.apps.web.background_jobs import BackgroundJob, Step
from olsgrade.apps.web.server_state import Notice, ServerState
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH, Wording, Words, worded
from olsgrade.grading import languages
from olsgrade.sandbox.confinement import isolation
from olsgrade.teaching.steps import status
from olsgrade.teaching.steps.grade import GradingOptions
from olsgrade.teaching.steps.session import ResultsSession

# The messages that the screens leave out, because they show the same in their own way.
LEFT_OUT = """
    closing.files closing.flagged closing.nobody closing.unmarked deadline.extensions quiz.files release.done
    roster.absent roster.in-doubt roster.strays
"""
ON_THE_PAGE = Wording(dict.fromkeys(LEFT_OUT.split(), ""), hides_folders=True)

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
    name = g.get("name", "")
    stage = status.stage(server().course_results, name, current_session()) if name else None
    with worded(ON_THE_PAGE):
        return render_template(
            template, stage=stage, job=server().running(name), notice=server().notice(name), **values
        )


def done(said: Iterable[Words], go_to: str = "", download: str = "") -> Response:
    """Without an address, the browser loads its screen again."""
    server().notices[g.get("name", "")] = Notice(list(said), download=download)
    return jsonify(go=go_to)


def grading() -> GradingOptions:
    """Refuses if the session is busy, or if student code cannot be confined."""
    if server().running(g.name):
        raise UserError("Grading is still under way. Wait for it to finish.")
    return GradingOptions(isolation.for_students(server().is_unconfined))


def start(step: Step, run: GradingOptions, go_to: str = "") -> Response:
    server().jobs[g.name] = BackgroundJob(
        step, current_session().path, server().course_results.assignment_of(current_session()), run
    )
    return jsonify(go=go_to)
