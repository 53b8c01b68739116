"""The first screen, and the term's table."""

import contextlib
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
from olsgrade.teaching.reports.term_table import Term
from olsgrade.teaching.steps import grade, status
from olsgrade.teaching.steps import term as terms
from olsgrade.teaching.steps.course_results import DEMO
from olsgrade.teaching.steps.export import ExportOptions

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
    """Show the term's table. If the folders that count do not fit together, that choice can still be changed."""
    course_results, problem = server().course_results, ""
    settings = course_results.notes.term_settings
    with contextlib.ExitStack() as reading:
        folders = terms.folders_of(course_results, settings, reading)
        try:
            whole = Term(folders.counted)
        except UserError as error:
            whole, problem = Term([]), str(error)
    without_weight = settings.without_weight(whole.assignments)
    rows = whole.rows(settings)
    if without_weight or whole.lacks_resit_rule(settings):
        rows = [row._replace(mark=None, mark_resit=None) for row in rows]
    others = [folder.path.name for folder in folders.counted if folder.path.name in settings.folders]
    return screen(
        "term.html",
        term=whole,
        problem=problem,
        settings=settings,
        rows=rows,
        bins=_spread([row.mark for row in rows if row.mark is not None], settings.out_of),
        without_weight=without_weight,
        other_folders=sorted([*others, *folders.left_out, *folders.undecided]),
    )


def _spread(marks: list[float], out_of: float) -> list[tuple[float, float, int]]:
    """Return the low end, the high end and the number of marks of each bar of the histogram."""
    counts = Counter(min(int(round(mark / out_of * BINS, 9)), BINS - 1) for mark in marks)
    return [(out_of * bar / BINS, out_of * (bar + 1) / BINS, counts[bar]) for bar in range(BINS)]


@of_course.post("/term")
def weigh() -> Response:
    course_results = server().course_results
    fields = (name for name in request.form if name.startswith("weight-"))
    typed = terms.TermOptions(
        weights=[f"{name.removeprefix('weight-')}={forms.text(name)}" for name in fields],
        drop_lowest=forms.whole_number("drop") or 0,
        out_of=forms.number("out-of") or 0,
        is_last_counted=forms.text("resit") == "last" if forms.text("resit") else None,
    )
    terms.write(course_results, (), server().scratch / TABLE, typed)
    course_results.note_term_settings(typed.over(course_results.notes.term_settings))
    return done([], download=url_for(".download", file=TABLE) if forms.is_ticked("download") else "")


@of_course.post("/term/folder")
def count_folder() -> Response:
    course_results, folder = server().course_results, [forms.text("folder")]
    typed = terms.TermOptions(count=folder) if forms.text("do") == "count" else terms.TermOptions(leave_out=folder)
    course_results.note_term_settings(typed.over(course_results.notes.term_settings))
    return done([])


@of_course.post("/term/export")
def export_term() -> Response:
    choices = ExportOptions(forms.text("column") or None, forms.number("max"))
    with forms.files_for_now() as paths:
        sheet = terms.TermExport(paths[0], choices, is_of_resit=forms.text("period") == "resit")
        said = terms.write(server().course_results, (), server().scratch / TABLE, terms.TermOptions(), sheet)
    filled = sheet.target(server().scratch)
    about_the_export = said[[line.key for line in said].index("term.file") + 1 :]
    return done(about_the_export, download=url_for(".download", file=filled.name) if filled.exists() else "")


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
