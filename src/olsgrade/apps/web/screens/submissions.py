"""Handing out, taking in and grading, and the deadline."""

import functools
from collections.abc import Iterable
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from flask import Response, g, jsonify, request, url_for

from olsgrade.apps.web import forms
from olsgrade.apps.web.background_jobs import BackgroundJob
from olsgrade.apps.web.screens.common import current_session, done, grading, of_assignment, screen, server, start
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
    return screen("take_in.html", sheets=registry.GRADE_SHEETS)


@of_assignment.post("/hand-out")
def hand_out() -> Response:
    assignment = server().course_results.assignment_of(current_session())
    language = forms.text("language") if forms.text("language") in assignment.course.languages else ENGLISH
    archive = server().scratch / (
        f"{assignment.name}.zip" if language == ENGLISH else f"{assignment.name}-{language}.zip"
    )
    job = BackgroundJob(
        functools.partial(_release, archive, language, forms.is_ticked("single_file")),
        current_session().path,
        assignment,
        GradingOptions(Isolation.NONE),
    )
    job.wait()
    if job.has_failed:
        raise UserError(str(job.said[0]))
    return done(job.said, url_for(".take_in"), url_for("course.download", file=archive.name))


def _release(
    archive: Path,
    language: str,
    single_file: bool,
    session: ResultsSession,
    assignment: Assignment,
    run: GradingOptions,
) -> Iterable[Words]:
    """It runs no student's code."""
    return handing_out.release(assignment.course, [assignment.name], archive, language, single_file)


@of_assignment.post("/upload")
def upload() -> Response:
    run = grading()
    uploads.keep(current_session(), forms.save_files, forms.student_id("student") if forms.text("student") else None)
    return start(uploads.grade_all, run)


@of_assignment.post("/notebook")
def choose_notebook() -> Response:
    run = grading()
    uploads.keep_part(current_session(), forms.student_id("student"), request.form.getlist("copy"))
    return start(uploads.grade_all, run)


@of_assignment.post("/grade")
def grade() -> Response:
    return start(uploads.grade_all, grading(), url_for(".take_in"))


@of_assignment.get("/progress")
def progress() -> Response:
    job = server().running(g.name)
    return jsonify({"done": job.done, "total": job.total} if job else None)


@of_assignment.get("/deadline")
def deadline() -> str:
    if not opening.holds_results(current_session().path):
        return _deadline_screen(ClassList([], []), inherited_deadline.policy_for(current_session().path, g.name), [])
    with current_session().reading() as folder:
        return _deadline_screen(
            folder.class_list, inherited_deadline.policy(folder), summary.about_time(folder.class_list, folder.finals)
        )


def _deadline_screen(class_list: ClassList, inherited: list[Deadline], about_time: Iterable[Words]) -> str:
    shown = inherited[0] if inherited else class_list.deadline
    return screen(
        "deadline.html",
        class_list=class_list,
        deadline=shown,
        due=f"{shown.due.astimezone(ZoneInfo(shown.zone)):%Y-%m-%dT%H:%M}" if shown.due else "",
        has_zone=bool(shown.due) or inherited_deadline.is_inherited(shown),
        zones=ZONES,
        extensions=deadlines.extensions(class_list),
        about_time=about_time,
    )


@of_assignment.post("/deadline")
def set_deadline() -> Response:
    if forms.is_ticked("remove"):
        return done(deadlines.change(current_session(), DeadlineOptions(due="none")))
    if not forms.text("due"):
        raise UserError("Give the due date, with its time.")
    penalty, grace = forms.number("penalty") or 0, forms.number("grace") or 0
    return done(
        deadlines.change(current_session(), DeadlineOptions(forms.text("due"), forms.text("zone"), penalty, grace))
    )


@of_assignment.post("/extension")
def extend() -> Response:
    return done(
        deadlines.change(
            current_session(), DeadlineOptions(extend=[f"{forms.student_id('student')}={forms.text('days')}"])
        )
    )


@of_assignment.post("/days-late")
def days_late() -> Response:
    with forms.files_for_now() as paths:
        return done(deadlines.change(current_session(), DeadlineOptions(late_from=paths[0])))


@of_assignment.post("/resit")
def start_resit() -> Response:
    course_results = server().course_results
    assignment = course_results.assignment_of(current_session())
    name = assignment.name + RESIT
    with course_results.session_at(course_results.course.results / name).changing(assignment):
        return jsonify(go=url_for(".take_in", name=name))
