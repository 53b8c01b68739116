"""The screens for handing an assignment out, for taking work in and grading it, and for the deadline.

A *job* is a long step that runs in a process of its own. An assignment that has no deadline yet *inherits* the time
zone, the penalty and the grace of an earlier one. `docs/people.md` has the rules of lateness.
"""

import functools
from collections.abc import Iterable
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from flask import Response, g, jsonify, request, url_for

from olsgrade.apps.web import forms
from olsgrade.apps.web.background_jobs import BackgroundJob
from olsgrade.apps.web.screens.common import (
    course_results,
    current_session,
    grading_options,
    of_assignment,
    render_screen,
    respond_with_notice,
    server_state,
    start_job,
)
from olsgrade.authoring import release as handing_out
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH, Words
from olsgrade.grading.course import Assignment
from olsgrade.results.decisions.on_class import Deadline
from olsgrade.results.lms import registry
from olsgrade.results.people.class_list import ClassList
from olsgrade.results.storage import opening
from olsgrade.results.storage.folder import RESIT
from olsgrade.sandbox.confinement.isolation import Isolation
from olsgrade.teaching.reports import summary
from olsgrade.teaching.steps import deadline as deadlines
from olsgrade.teaching.steps import inherited_deadline, uploads
from olsgrade.teaching.steps.deadline import DeadlineOptions
from olsgrade.teaching.steps.grade import GradingOptions
from olsgrade.teaching.steps.session import ResultsSession

ZONES = sorted(available_timezones())


@of_assignment.get("/")
def take_in() -> str:
    """Show an assignment's first screen, on which the class's work is uploaded."""
    return render_screen("take_in.html", sheets=registry.GRADE_SHEETS)


@of_assignment.post("/hand-out")
def hand_out() -> Response:
    """Make the zip that is handed out to students, in the chosen language, and download it.

    A job makes the zip, since a new process sees what was edited in the course after the server started. The request
    waits for that job to end.
    """
    assignment = course_results().assignment_of(current_session())
    language = forms.text("language")
    if language not in assignment.course.languages:  # these are the languages that the course is translated into
        language = ENGLISH
    zip_name = f"{assignment.name}.zip" if language == ENGLISH else f"{assignment.name}-{language}.zip"
    zip_path = server_state().download_folder / zip_name
    make_zip = functools.partial(_make_hand_out, zip_path, language, forms.is_ticked("single_file"))
    no_isolation = GradingOptions(Isolation.NONE)  # no student's code is run
    job = BackgroundJob(make_zip, current_session().path, assignment, no_isolation)
    job.wait()
    if job.has_failed:
        raise UserError(str(job.messages[0]))  # a failed job's only message is its error
    zip_address = url_for("course.download", file=zip_name)
    return respond_with_notice(job.messages, go_to=url_for(".take_in"), download=zip_address)


def _make_hand_out(
    zip_path: Path,
    language: str,
    single_file: bool,
    session: ResultsSession,
    assignment: Assignment,
    options: GradingOptions,
) -> Iterable[Words]:
    """Release the assignment and zip it for the students, and return the messages about that.

    With `single_file`, the self-checks go inside the notebook. Every job is given a `session` and `options`, which
    this one does not need.
    """
    return handing_out.release(assignment.course, [assignment.name], zip_path, language, single_file)


@of_assignment.post("/upload")
def upload() -> Response:
    """Keep the uploaded files in the results folder, and start grading. If the form names a student, all are theirs."""
    options = grading_options()  # first, so that nothing is kept if this machine cannot grade
    student_id = forms.student_id("student") if forms.text("student") else None
    uploads.keep(current_session(), forms.save_files, student_id)  # it calls `save_files` with the folder to save in
    return start_job(uploads.grade_all, options)


@of_assignment.post("/notebook")
def choose_notebook() -> Response:
    """Make a new submission from those of a student's files that the instructor has ticked, and start grading.

    This is how the instructor picks the notebook that counts, if a student handed in several.
    """
    options = grading_options()  # first, so that nothing is kept if this machine cannot grade
    ticked_files = request.form.getlist("copy")  # the names under which the results folder stores those files
    uploads.keep_part(current_session(), forms.student_id("student"), ticked_files)
    return start_job(uploads.grade_all, options)


@of_assignment.post("/grade")
def grade() -> Response:
    """Start grading whatever needs it: uploads that are still waiting, and work that was graded with older tests."""
    return start_job(uploads.grade_all, grading_options(), go_to=url_for(".take_in"))


@of_assignment.get("/progress")
def progress() -> Response:
    """Send how far the running job is, as JSON. That is `null` if no job is running."""
    job = server_state().running_job(g.name)
    return jsonify({"done": job.done, "total": job.total} if job else None)


@of_assignment.get("/deadline")
def deadline() -> str:
    """Show the screen with the deadline, the extensions and the excused students.

    If the assignment has no results folder yet, the screen is shown for a class without students.
    """
    session = current_session()
    if not opening.holds_results(session.path):
        empty_class = ClassList(submissions=[], decisions=[])
        inherited = inherited_deadline.policy_for(session.path, assignment=g.name)
        return _deadline_screen(empty_class, inherited, remarks=[])
    with session.reading() as folder:
        inherited = inherited_deadline.policy(folder)  # an empty list if the folder has a deadline of its own
        remarks = summary.lateness_warnings(folder.class_list, folder.final_marks)
        return _deadline_screen(folder.class_list, inherited, remarks)


def _deadline_screen(class_list: ClassList, inherited: list[Deadline], remarks: Iterable[Words]) -> str:
    """Render the deadline's screen, with the form filled in from the inherited deadline or else the class's own.

    `inherited` has one deadline, or none if there is nothing to inherit or the class has its own. `remarks` are
    messages about lateness, to show under the form.
    """
    shown = inherited[0] if inherited else class_list.deadline
    # The form shows the time zone only if the deadline has a due date or is inherited, as even the class's stored one
    # may be. Otherwise the zone's field is left empty, and the browser fills in its own zone.
    has_zone = bool(shown.due) or inherited_deadline.is_inherited(shown)
    return render_screen(
        "deadline.html",
        class_list=class_list,
        deadline=shown,
        due=f"{shown.due.astimezone(ZoneInfo(shown.zone)):%Y-%m-%dT%H:%M}" if shown.due else "",
        has_zone=has_zone,
        zones=ZONES,
        extensions=deadlines.extensions(class_list),
        remarks=remarks,
    )


@of_assignment.post("/deadline")
def set_deadline() -> Response:
    """Set the due date with its zone, penalty and grace, or remove the deadline. An empty penalty or grace is 0."""
    if forms.is_ticked("remove"):
        return _change_deadline(DeadlineOptions(due="none"))  # this word removes the deadline
    if not forms.text("due"):
        raise UserError("Give the due date, with its time.")
    penalty = forms.number("penalty") or 0
    grace = forms.number("grace") or 0
    return _change_deadline(DeadlineOptions(forms.text("due"), forms.text("zone"), penalty, grace))


@of_assignment.post("/extension")
def extend() -> Response:
    """Give one student an extension of so many days. 0 days takes an extension back."""
    student_id = forms.student_id("student")
    return _change_deadline(DeadlineOptions(extend=[f"{student_id}={forms.text('days')}"]))


@of_assignment.post("/days-late")
def days_late() -> Response:
    """Enter the days late of many students, from the uploaded CSV file."""
    with forms.temporary_files() as paths:
        return _change_deadline(DeadlineOptions(late_from=paths[0]))


def _change_deadline(options: DeadlineOptions) -> Response:
    """Store a change to the deadline, the extensions or the days late, and answer the form with what it did."""
    return respond_with_notice(deadlines.change(current_session(), options))


@of_assignment.post("/resit")
def start_resit() -> Response:
    """Make the results folder for this assignment's resit, unless it exists already, and go to its screen."""
    assignment = course_results().assignment_of(current_session())
    resit_name = assignment.name + RESIT  # such as "closed-form-resit"
    resit_session = course_results().session_at(course_results().course.results / resit_name)
    with resit_session.changing(assignment):  # given an assignment, this makes the folder if it is missing
        return jsonify(go=url_for(".take_in", name=resit_name))
