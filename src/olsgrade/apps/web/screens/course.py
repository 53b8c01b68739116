"""The first screen, and the term's table."""

from collections import Counter

from flask import Response, g, jsonify, request, send_from_directory, url_for

from olsgrade.apps.web import forms
from olsgrade.apps.web.background_jobs import BackgroundJob
from olsgrade.apps.web.screens.common import done, of_course, screen, server
from olsgrade.authoring.demo import grade_sample_class, remove_sample_class
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message
from olsgrade.sandbox.confinement import isolation
from olsgrade.teaching.reports.class_figures import BINS
from olsgrade.teaching.steps import grade, status
from olsgrade.teaching.steps import term as terms
from olsgrade.teaching.steps.course_results import DEMO

TABLE = "term.csv"


@of_course.get("/")
def first() -> str:
    stages = status.stages(server().course_results)
    is_empty = not any(each.students or each.is_interrupted or each.problem for each in stages)
    busy = {each.name for each in stages if server().running(each.name)}
    return screen("course.html", stages=stages, is_empty=is_empty, busy=busy)


@of_course.post("/sample")
def sample() -> Response:
    course_results, g.name = server().course_results, DEMO
    if "closed-form" not in course_results.course.names:
        raise UserError("The sample class is for closed-form, which this course no longer has.")
    if not server().running(g.name):
        run = grade.GradingOptions(isolation.for_our_own())
        server().jobs[g.name] = BackgroundJob(
            grade_sample_class, course_results.demo.path, course_results.course.assignment("closed-form"), run
        )
    return jsonify(go=url_for("assignment.take_in"))


@of_course.get("/term")
def term() -> str:
    whole, term_weights = terms.read(server().course_results.term_sessions), server().course_results.notes.term_weights
    rows = whole.rows(term_weights)
    marks = [row.mark for row in rows if row.mark is not None]
    counts = Counter(min(int(round(mark / term_weights.out_of * BINS, 9)), BINS - 1) for mark in marks)
    bins = [
        (term_weights.out_of * each / BINS, term_weights.out_of * (each + 1) / BINS, counts[each])
        for each in range(BINS)
    ]
    return screen("term.html", term=whole, term_weights=term_weights, rows=rows, bins=bins)


@of_course.post("/term")
def weigh() -> Response:
    course_results = server().course_results
    fields = (name for name in request.form if name.startswith("weight-"))
    weights = [f"{name.removeprefix('weight-')}={forms.text(name)}" for name in fields]
    term_weights = terms.term_weights(weights, forms.whole_number("drop") or 0, forms.number("out-of") or 0)
    terms.write(course_results.term_sessions, server().scratch / TABLE, term_weights)
    course_results.note_term_weights(term_weights)
    return done([], download=url_for(".download", file=TABLE) if forms.is_ticked("download") else "")


@of_course.get("/download/<file>")
def download(file: str) -> Response:
    return send_from_directory(server().scratch, file, as_attachment=True)


@of_course.post("/sample/remove")
def remove_sample() -> Response:
    if server().running(DEMO):
        raise UserError("The sample class is still being graded. Wait for that to finish.")
    remove_sample_class(server().course_results.demo)
    server().forget(DEMO)
    return done([Message("demo.removed")], url_for(".first"))
