"""Marking, packets for other markers, the reports, and handing back."""

import contextlib
from pathlib import Path

import msgspec
from flask import Response, g, render_template, request, send_from_directory
from werkzeug.security import safe_join

from olsgrade.apps.web import forms
from olsgrade.apps.web.plain_words import ON_THE_PAGE
from olsgrade.apps.web.screens.common import current_session, done, of_assignment, screen, server
from olsgrade.common.errors import UserError
from olsgrade.common.messages import worded
from olsgrade.results.lms import registry
from olsgrade.teaching.marking import page
from olsgrade.teaching.marking.changes import AnyChange
from olsgrade.teaching.reports import summary
from olsgrade.teaching.steps import downloads, export, mark, roster, status, stored_sheets

MAX_CHANGE = 1 << 20


@of_assignment.get("/marking")
def marking() -> bytes:
    marking_session = server().marking_session(current_session())
    return page.html(marking_session.assignment, {"journal": marking_session.journal}, is_packet=False, menu=_menu())


@of_assignment.get("/board")
def board() -> Response:
    with worded(ON_THE_PAGE):
        found = server().marking_session(current_session()).board(request.args.get("seen", ""))
    return Response(msgspec.json.encode(found), mimetype="application/json")


@of_assignment.get("/content")
def content() -> Response:
    html = server().marking_session(current_session()).content(request.args["submission"], request.args["question"])
    return Response(html, mimetype="text/plain")


@of_assignment.post("/change")
def change() -> Response:
    if (request.content_length or 0) > MAX_CHANGE:
        raise UserError(f"A change can have at most {MAX_CHANGE >> 20} MB.")
    server().marking_session(current_session()).change(msgspec.json.decode(request.get_data(), type=AnyChange))
    return Response("Stored.", mimetype="text/plain")


@of_assignment.get("/packets")
def packets() -> str:
    found = sorted(current_session().path.glob("marking/packet-*.html"), key=lambda path: (len(path.name), path.name))
    return screen("packets.html", packets=[path.name for path in found])


@of_assignment.post("/packets")
def pack() -> Response:
    return done(mark.pack(current_session(), forms.whole_number("count") or 1, by_question=forms.text("by") != "share"))


@of_assignment.post("/marks")
def import_marks() -> Response:
    with forms.files_for_now() as paths:
        return done(mark.import_marks(current_session(), paths))


@of_assignment.get("/hand-back")
def hand_back() -> str:
    with current_session().reading() as folder:
        kinds = [kind for kind in registry.GRADE_SHEETS if kind.lms in roster.sources(folder.class_list)]
        about = summary.second_thoughts(folder)
        kept = next(iter(stored_sheets.all_stored(folder)), None)
        return screen("hand_back.html", last=folder.exported.files, kinds=kinds, kept=kept, about=about)


@of_assignment.post("/hand-back")
def send() -> Response:
    choices = export.ExportOptions(forms.text("column") or None, forms.number("max"), forms.is_ticked("trust"))
    with forms.files_for_now() if forms.has_files() else contextlib.nullcontext([None]) as paths:
        said = export.export(current_session(), paths[0], choices)
    last = current_session().glance().exported.files
    downloads.expect(current_session().path, last.files if last else [])
    return done(each for each in said if not last or each not in last.steps)  # those stand beside the files


@of_assignment.get("/files/<any(export, marking):part>/<file>")
def written_file(part: str, file: str) -> Response:
    results = current_session().path
    response = send_from_directory(results / part, file, as_attachment=True)
    if part == "export":
        downloads.expect(results, [name for name in downloads.awaited(results) if name != file])
    return response


@of_assignment.get("/report/grades.csv")
def table() -> Response:
    return send_from_directory(current_session().path, "grades.csv", as_attachment=True)


@of_assignment.get("/report/index.html")
@of_assignment.get("/report/feedback/<file>")
def report(file: str = "") -> str:
    """The page as it was published, under our menu."""
    path = Path(safe_join(str(current_session().path), f"feedback/{file}" if file else "index.html") or "")
    if not path.is_file():
        raise UserError("This page has not been written yet. It comes when the grading is done.")
    return path.read_text("utf-8").replace("<body>", f"<body>{_menu()}", 1)


def _menu() -> str:
    return render_template("menu.html", stage=status.stage(server().course_results, g.name, current_session()))
