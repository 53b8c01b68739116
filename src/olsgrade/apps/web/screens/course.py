"""The screens about the whole course: the overview of its assignments, and the term's table.

The *sample class* is a set of made-up notebooks, with which an instructor can try the page. `docs/term.md` has the
rules of the term's mark, which is a student's weighted mean over the assignments. A *results folder* holds one class's
work and marks for one assignment, or for its resit.
"""

import contextlib

from flask import Response, g, jsonify, request, send_from_directory, url_for

from olsgrade.apps.web import forms
from olsgrade.apps.web.background_jobs import BackgroundJob
from olsgrade.apps.web.screens.common import course_results, of_course, render_screen, respond_with_notice, server_state
from olsgrade.authoring.demo import grade_sample_class, remove_sample_class
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message
from olsgrade.sandbox.confinement import isolation
from olsgrade.teaching.reports.class_figures import BINS, bar_counts
from olsgrade.teaching.reports.term_table import Term
from olsgrade.teaching.steps import grade, status
from olsgrade.teaching.steps import term as terms
from olsgrade.teaching.steps.course_results import DEMO

TERM_FILE = "term.csv"
ALL_THAT_COUNT = ()  # with no results folder named, the term takes all that count
SAMPLE_ASSIGNMENT = "closed-form"
WEIGHT_FIELD = "weight-"  # the start of a field's name, before that of an assignment


@of_course.get("/")
def overview() -> str:
    """Show the first screen, which says where each assignment stands and what comes next."""
    stages = status.stages(course_results())  # a stage says how far the work in one results folder has got
    # Work has come in if a folder has graded students, has work whose grading was broken off, or cannot be read.
    has_work = any(stage.students or stage.is_interrupted or stage.problem for stage in stages)
    being_graded = {stage.name for stage in stages if server_state().running_job(stage.name)}
    return render_screen("course.html", stages=stages, is_empty=not has_work, being_graded=being_graded)


@of_course.post("/sample")
def grade_sample() -> Response:
    """Start making and grading the sample class in the background, unless that is under way, and go to its screen."""
    g.name = DEMO  # the name of the sample class's results folder, which `url_for` then puts in the address
    course = course_results().course
    if SAMPLE_ASSIGNMENT not in course.names:
        raise UserError("The sample class is for closed-form, which this course no longer has.")
    if not server_state().running_job(DEMO):
        options = grade.GradingOptions(isolation.for_our_own())  # the notebooks are ours, so a sandbox is optional
        server_state().jobs[DEMO] = BackgroundJob(
            grade_sample_class, course_results().demo.path, course.assignment(SAMPLE_ASSIGNMENT), options
        )
    return jsonify(go=url_for("assignment.take_in"))  # the form's script sends the browser to the address in `go`


@of_course.post("/sample/remove")
def remove_sample() -> Response:
    """Delete the sample class's results folder, unless it is still being graded."""
    if server_state().running_job(DEMO):
        raise UserError("The sample class is still being graded. Wait for that to finish.")
    remove_sample_class(course_results().demo)
    server_state().forget(DEMO)
    return respond_with_notice([Message("demo.removed")], go_to=url_for(".overview"))


@of_course.get("/term")
def term() -> str:
    """Show the term's table, with its settings and a histogram of the marks.

    The marks stay blank while the instructor has yet to give an assignment's weight, or to say which mark counts after
    a resit. If the results folders cannot be combined into one table, the screen shows why in place of the table.
    """
    settings = course_results().notes.term_settings
    problem = ""
    with contextlib.ExitStack() as open_folders:
        folders = terms.folders_of(course_results(), settings, open_folders)  # grouped by whether they count
        try:
            table = Term(folders.counted)
        except UserError as error:
            table = Term([])  # an empty table
            problem = str(error)
    without_weight = settings.without_weight(table.assignments)  # the assignments that still need one
    rows = table.rows(settings)  # one for each student
    if without_weight or table.lacks_resit_rule(settings):
        rows = [row._replace(mark=None, mark_resit=None) for row in rows]  # the term's mark, before and after resits
    marks = [row.mark for row in rows if row.mark is not None]
    # A folder like `hw1`, which has its assignment's name, counts by default. For a folder like `hw1-old`, the
    # instructor must choose. The screen lists such optional folders, with buttons to count them or leave them out.
    choice_by_name: dict[str, bool] = settings.folders
    counted_by_choice = [folder.path.name for folder in folders.counted if folder.path.name in choice_by_name]
    optional_folders = sorted([*counted_by_choice, *folders.left_out, *folders.undecided])
    return render_screen(
        "term.html",
        term=table,
        problem=problem,
        settings=settings,
        rows=rows,
        bins=_histogram(marks, settings.out_of),
        without_weight=without_weight,
        other_folders=optional_folders,
    )


def _histogram(marks: list[float], out_of: float) -> list[tuple[float, float, int]]:
    """Return the low end, the high end and the number of marks of each of `BINS` equal bars from 0 to `out_of`."""
    counts = bar_counts(marks, out_of)
    return [(out_of * bar / BINS, out_of * (bar + 1) / BINS, counts[bar]) for bar in range(BINS)]


@of_course.post("/term")
def apply_term_settings() -> Response:
    """Write term.csv with the weights and rules in the form, store those, and download the file if that was asked.

    The table is written first, so that settings which it refuses are not stored.
    """
    weight_fields = [field for field in request.form if field.startswith(WEIGHT_FIELD)]
    weights = [f"{field.removeprefix(WEIGHT_FIELD)}={forms.text(field)}" for field in weight_fields]  # like "hw1=2"
    resit_rule = forms.text("resit")  # which mark counts after a resit: "higher" or "last". Empty if there is no resit
    # An option that is None keeps its stored value.
    options = terms.TermOptions(
        weights=weights,
        drop_lowest=forms.whole_number("drop") or 0,
        out_of=forms.number("out-of") or 0,  # an empty field becomes 0, which `terms.write` refuses
        is_last_counted=(resit_rule == "last") if resit_rule else None,
    )
    terms.write(course_results(), ALL_THAT_COUNT, server_state().download_folder / TERM_FILE, options)
    _store_term_settings(options)
    address = url_for(".download", file=TERM_FILE) if forms.is_ticked("download") else ""
    return respond_with_notice(messages=[], download=address)


@of_course.post("/term/folder")
def count_folder() -> Response:
    """Store the instructor's choice on whether one results folder counts for the term's mark or is left out."""
    folder_name = forms.text("folder")
    if forms.text("do") == "count":
        _store_term_settings(terms.TermOptions(count=[folder_name]))
    else:
        _store_term_settings(terms.TermOptions(leave_out=[folder_name]))
    return respond_with_notice(messages=[])


def _store_term_settings(options: terms.TermOptions) -> None:
    """Store the term's settings with these options applied. Whatever the options leave out stays as it is."""
    stored = course_results().notes.term_settings
    course_results().note_term_settings(options.over(stored))


@of_course.post("/term/export")
def export_term() -> Response:
    """Fill in the uploaded grade sheet of the LMS with the term's marks, and download the result."""
    options = forms.export_options()
    download_folder = server_state().download_folder
    with forms.temporary_files() as paths:
        export = terms.TermExport(paths[0], options, is_of_resit=forms.text("period") == "resit")
        as_stored = terms.TermOptions()  # empty options, so that the stored settings apply
        # This writes both term.csv and the filled sheet.
        messages = terms.write(course_results(), ALL_THAT_COUNT, download_folder / TERM_FILE, as_stored, export)
    # The first messages are about term.csv, and end with the key "term.file". Show only the rest, about the sheet.
    last_about_table = [message.key for message in messages].index("term.file")
    about_sheet = messages[last_about_table + 1 :]
    filled_sheet = export.target(download_folder)  # its path. No file is written if there was no mark to fill in
    address = url_for(".download", file=filled_sheet.name) if filled_sheet.exists() else ""
    return respond_with_notice(about_sheet, download=address)


@of_course.get("/download/<file>")
def download(file: str) -> Response:
    """Send a file that was made only to be downloaded, such as term.csv or a hand-out."""
    return send_from_directory(server_state().download_folder, file, as_attachment=True)
