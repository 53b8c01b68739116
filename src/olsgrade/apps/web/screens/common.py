"""What all screens share: the results folder that an address is about, and the ways to answer a GET and a POST.

The *page* is the instructor's whole web app, and a *screen* is one view of it. An address under `/a/<name>` is about
the results folder of that name, which is kept in `g.name`. Any other is about the whole course.

A folder's *log* lists its decisions, and a *step* is all that the instructor did in one go. A *notice* is the outcome
of a step, which the next screen shows. A *job* is a long step that runs in the background.
"""

import contextlib
from collections.abc import Iterable
from typing import Any

from babel import Locale
from flask import Blueprint, Response, current_app, g, jsonify, render_template
from markupsafe import Markup
from werkzeug.exceptions import HTTPException, NotFound

from olsgrade.apps.web import plain_words
from olsgrade.apps.web.background_jobs import BackgroundJob, LongStep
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
from olsgrade.teaching.steps import status
from olsgrade.teaching.steps.course_results import CourseResults
from olsgrade.teaching.steps.grade import GradingOptions
from olsgrade.teaching.steps.session import ResultsSession

REVISION_LENGTH = 16  # characters of a digest

of_course = Blueprint("course", __name__)
of_assignment = Blueprint("assignment", __name__, url_prefix="/a/<name>")


@of_assignment.url_value_preprocessor
def _take_name_from_address(endpoint: str | None, values: dict[str, Any] | None) -> None:
    """Move the `<name>` of the address to `g.name`, so that no screen needs a parameter for it."""
    g.name = (values or {}).pop("name")


@of_assignment.url_defaults
def _put_name_in_address(endpoint: str, values: dict[str, Any]) -> None:
    """Let `url_for` link to the current results folder, unless it is given another name."""
    values.setdefault("name", g.get("name"))


def server_state() -> ServerState:
    """Return what the server keeps between requests."""
    state: ServerState = current_app.extensions["olsgrade"]
    return state


def course_results() -> CourseResults:
    """Return the course that the page is for, with all its results folders."""
    return server_state().course_results


def current_session() -> ResultsSession:
    """Return the session of the results folder that the address names, and answer 404 if the name is unknown.

    `sessions` has every assignment's name, even before the assignment's folder exists.
    """
    # The session is looked up once for each request, and then kept in `g`.
    session: ResultsSession | None = g.get("results_session") or course_results().sessions.get(g.name)
    if session is None:
        if g.name not in server_state().jobs:
            raise NotFound
        # Only the made-up sample class can have a job but no entry in `sessions`: the job has yet to make the folder.
        session = course_results().demo
    g.results_session = session
    return session


def current_folder() -> ResultsFolder | None:
    """Return the results folder that the address names, to read. None if there is none yet, or it cannot be read."""
    if g.get("name") and opening.holds_results(current_session().path):
        with contextlib.suppress(UserError), current_session().reading() as folder:
            return folder
    return None


def revision() -> str:
    """Return a text that changes whenever anything changes that a form on this screen may rest on.

    A form that was shown at an earlier revision is *stale*. A screen about the whole course rests on the term's
    settings, and one about a results folder rests on its decisions and its submissions.
    """
    if not g.get("name"):
        return files.digest(course_results().notes.term_settings)[:REVISION_LENGTH]
    folder = current_folder()
    if folder is None or not (folder.log or folder.submissions):
        return "0"  # the same for a folder that is missing and for one that is still empty
    # `Step` and `StepOutcome` entries only mark the start and the end of a step, and are not counted. The reason is
    # that a mark from nbgrader's gradebook shows in `folder.log` at once, but gets these two entries only when olsgrade
    # stores the mark later. Counting them would make open forms stale although no mark has changed.
    decision_count = sum(not isinstance(decision, Step | StepOutcome) for decision in folder.log)
    return files.digest(folder.register.id, decision_count, len(folder.register.submissions))[:REVISION_LENGTH]


def render_screen(template: str, **values: object) -> str:
    """Render a screen from its template and these values, with the notice of whatever was done last.

    Every template also gets the running `job`, the `new_steps` that the notice is about, the `revision`, and `stage`.
    That last one says where the assignment stands, and is None on a screen about the whole course.
    """
    name = g.get("name", "")
    stage = status.stage(course_results(), name, current_session()) if name else None
    notice = server_state().take_notice(name)
    with worded(plain_words.ON_THE_PAGE):  # this wording hides folders, and leaves out some messages
        has_readable_folder = stage and not stage.problem  # `problem` says why the folder cannot be read
        new_steps = _last_step_since(notice.log_length) if notice and has_readable_folder else []
        job = server_state().running_job(name)
        return render_template(
            template, stage=stage, job=job, notice=notice, new_steps=new_steps, revision=revision(), **values
        )


def _last_step_since(log_length: int) -> list[step_history.StepReport]:
    """Describe the last step that was taken since the log had this length. The list has one report, or none."""
    folder = current_folder()
    if folder is None:
        return []
    steps = [decision for decision in folder.log[log_length:] if isinstance(decision, Step)]
    last_step_if_any = steps[-1:]
    return step_history.reports(folder, last_step_if_any)


def respond_with_notice(messages: Iterable[Words], go_to: str = "", download: str = "") -> Response:
    """Answer a form whose step has succeeded, and keep the step's messages for the next screen to show.

    The browser goes to the address `go_to`, or else loads its screen again. It also fetches any `download` address.
    """
    name = g.get("name", "")
    # `g.log_length` is the length of the log before the step, which `app.py` notes for every form.
    server_state().notices[name] = Notice(list(messages), g.log_length, download=download)
    return jsonify(go=go_to)


def start_job(step: LongStep, options: GradingOptions, go_to: str = "") -> Response:
    """Start a long step on the current results folder in the background, and answer the form at once.

    The browser goes to the address `go_to`, or else loads its screen again.
    """
    session = current_session()
    assignment = course_results().assignment_of(session)
    # `app.py` has set `g.log_length` to the log's present length, by which a later screen finds what the job added.
    server_state().jobs[g.name] = BackgroundJob(step, session.path, assignment, options, g.log_length)
    return jsonify(go=go_to)


def grading_options() -> GradingOptions:
    """Return the options with which the page grades, and raise `UserError` if student code cannot be confined."""
    return GradingOptions(isolation.for_students(server_state().is_unconfined))


@of_course.app_template_global()
def languages_of(stage: status.AssignmentStatus) -> dict[str, str]:
    """Return the languages in which an assignment can be handed out, like `{"en": "English", "nl": "Dutch"}`."""
    course = course_results().course
    translated = [code for code in course.languages if languages.file_of(course, code, stage.assignment).is_file()]
    english_names = Locale(ENGLISH).languages  # of all languages, by code
    return {code: english_names.get(code, code) for code in (ENGLISH, *translated)}


@of_course.app_template_filter()
def plain(words: Words) -> Markup:
    """Return a message or an error as HTML, without the options and folders that only the terminal shows."""
    return prose(in_plain_words(shown(words)))  # `shown` makes a text of it, and `prose` makes that HTML


def in_plain_words(text: str) -> str:
    """Reword a text for the page, so that "/tmp/x/b.csv gives no maximum (--max)" becomes "b.csv gives no maximum".

    If the address names a results folder that can be read, a written question's name such as `why_qr` also gives way to
    its title.
    """
    if "lesson" not in g:  # it is looked up once for each request
        g.lesson = None
        with contextlib.suppress(UserError, HTTPException):
            if folder := current_folder():
                g.lesson = folder.lesson
    course = course_results().course
    known_folders = (course.root, course.results.parent, server_state().download_folder)
    return plain_words.plain(text, known_folders, g.lesson)
