"""The screens for marking, for other markers, for the reports, and for handing marks back to the LMS.

The marking screen is a script that fetches the *board*, which lists the questions, answers and marks, and that sends
each *change* that a marker makes. A *packet* is that screen as one file, for another marker.
"""

from pathlib import Path

import msgspec
from flask import Response, g, render_template, request, send_from_directory
from werkzeug.security import safe_join

from olsgrade.apps.web import forms
from olsgrade.apps.web.marking_session import MarkingSession
from olsgrade.apps.web.plain_words import ON_THE_PAGE
from olsgrade.apps.web.screens.common import (
    course_results,
    current_session,
    of_assignment,
    render_screen,
    respond_with_notice,
    server_state,
)
from olsgrade.common.errors import UserError
from olsgrade.common.messages import worded
from olsgrade.results.lms import registry
from olsgrade.teaching.marking import page
from olsgrade.teaching.marking.changes import AnyChange
from olsgrade.teaching.reports import summary
from olsgrade.teaching.steps import downloads, export, mark, roster, status, stored_sheets

MB = 1 << 20
MAX_CHANGE_MB = 1


@of_assignment.get("/marking")
def marking() -> bytes:
    """Show the marking screen. It starts empty, and fetches the board itself."""
    marking_session = _marking_session()
    script_data = {"journal": marking_session.journal_key}  # under this key the browser keeps its unsent changes
    return page.html(marking_session.assignment, script_data, is_packet=False, menu=_menu_html())


@of_assignment.get("/board")
def board() -> Response:
    """Send the board as JSON, or only its revision if the marking screen has seen that revision already."""
    with worded(ON_THE_PAGE):  # messages come out in the page's words, and not the terminal's
        update = _marking_session().board(request.args.get("seen", ""))
    return Response(msgspec.json.encode(update), mimetype="application/json")


@of_assignment.get("/content")
def content() -> Response:
    """Send the HTML of one student's answer to one question. It goes as plain text, so a browser does not run it."""
    html = _marking_session().answer_html(request.args["submission"], request.args["question"])
    return Response(html, mimetype="text/plain")


@of_assignment.post("/change")
def change() -> Response:
    """Store one change that the marking screen sends as JSON, unless it is too large."""
    if (request.content_length or 0) > MAX_CHANGE_MB * MB:
        raise UserError(f"A change can have at most {MAX_CHANGE_MB} MB.")
    _marking_session().change(msgspec.json.decode(request.get_data(), type=AnyChange))
    return Response("Stored.", mimetype="text/plain")


@of_assignment.get("/packets")
def packets() -> str:
    """Show the screen for other markers, with a link to each packet that has been made."""
    names = [path.name for path in current_session().path.glob("marking/packet-*.html")]
    names.sort(key=lambda name: (len(name), name))  # so that packet-10 comes after packet-9
    return render_screen("packets.html", packets=names)


@of_assignment.post("/packets")
def pack() -> Response:
    """Split the unmarked answers into packets: by whole questions, or with a share of every question in each."""
    by_question = forms.text("by") != "share"
    return respond_with_notice(mark.pack(current_session(), forms.whole_number("count") or 1, by_question=by_question))


@of_assignment.post("/marks")
def import_marks() -> Response:
    """Enter the marks in the uploaded files, which other markers sent back or which are CSV files."""
    with forms.temporary_files() as paths:
        return respond_with_notice(mark.import_marks(current_session(), paths))


@of_assignment.get("/hand-back")
def hand_back() -> str:
    """Show the screen for handing marks back, with the files of the last export and the grade sheet to fill in."""
    with current_session().reading() as folder:
        lms_names = roster.lms_names(folder.class_list)  # the LMSs from which the class's work was downloaded
        sheet_kinds = [kind for kind in registry.GRADE_SHEETS if kind.lms in lms_names]  # their grade sheets' formats
        sheets_newest_first = stored_sheets.all_stored(folder)  # the grade sheets that were uploaded earlier
        return render_screen(
            "hand_back.html",
            last_export=folder.export_history.last_homework_files,
            sheet_kinds=sheet_kinds,
            stored_sheet=next(iter(sheets_newest_first), None),
            remarks=summary.marks_to_reconsider(folder),  # marks that one may want to change before they go out
        )


@of_assignment.post("/hand-back")
def export_marks() -> Response:
    """Fill in the LMS's grade sheet and pack the feedback, and note that those files have yet to be downloaded.

    If no grade sheet is uploaded with the form, any that were uploaded earlier are used again.
    """
    session = current_session()
    options = forms.export_options(is_trusted=forms.is_ticked("trust"))
    if forms.has_files():
        with forms.temporary_files() as paths:
            messages = export.export(session, paths[0], options)
    else:
        messages = export.export(session, path=None, choices=options)
    # The export has noted in the results folder which files it wrote, and how to upload them to the LMS.
    last_export = session.read_without_lock().export_history.last_homework_files
    file_names = last_export.files if last_export else []
    downloads.set_awaited(session.path, file_names)
    # The screen already has the instructions next to the files, so the notice at its top leaves them out.
    how_to_upload = last_export.upload_instructions if last_export else []
    return respond_with_notice(message for message in messages if message not in how_to_upload)


@of_assignment.get("/files/<any(export, marking):part>/<file>")
def written_file(part: str, file: str) -> Response:
    """Send a file from the results folder's `export/` or `marking/`. An exported one then counts as downloaded."""
    results = current_session().path
    response = send_from_directory(results / part, file, as_attachment=True)
    if part == "export":
        still_to_download = [name for name in downloads.awaited(results) if name != file]
        downloads.set_awaited(results, still_to_download)  # this replaces the stored list of awaited files
    return response


@of_assignment.get("/report/grades.csv")
def grades_csv() -> Response:
    """Send the results folder's table of all marks."""
    return send_from_directory(current_session().path, "grades.csv", as_attachment=True)


@of_assignment.get("/report/index.html")
@of_assignment.get("/report/feedback/<file>")
def report(file: str = "") -> str:
    """Show a student's feedback page or, without `file`, the class report: the stored file, with a menu added."""
    name = f"feedback/{file}" if file else "index.html"
    path = safe_join(str(current_session().path), name)  # None if the name leads out of the results folder
    if path is None or not Path(path).is_file():
        raise UserError("This page has not been written yet. It comes when the grading is done.")
    return Path(path).read_text("utf-8").replace("<body>", f"<body>{_menu_html()}", 1)


def _marking_session() -> MarkingSession:
    """Return the marking screen's session for the results folder that the address names."""
    return server_state().marking_session(current_session())


def _menu_html() -> str:
    """Return the current assignment's menu, to put above a page that does not have the screens' own layout."""
    stage = status.stage(course_results(), g.name, current_session())  # how far the work on the assignment has got
    return render_template("menu.html", stage=stage)
