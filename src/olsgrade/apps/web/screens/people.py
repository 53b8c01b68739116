"""The class: who needs attention, the roster, and each student."""

import functools
import io
from collections import defaultdict

from flask import Response, request, send_file, url_for

from olsgrade.apps.web import forms
from olsgrade.apps.web.screens.common import current_session, done, of_assignment, screen
from olsgrade.common.errors import DamagedError, UserError
from olsgrade.common.messages import Message
from olsgrade.grading.notebook import cells
from olsgrade.grading.notebook.answers import Answers
from olsgrade.grading.notebook.cells import UnreadableError
from olsgrade.results.marks.final_mark import FinalMark
from olsgrade.results.people import ids
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.marking import answer_changes
from olsgrade.teaching.reports import student_history, summary
from olsgrade.teaching.steps import deadline, mark, regrade, roster, students

CONTEXT_LINES = 3  # that are shown around each change in an answer

# By the control in `controls.html`, the flags that it settles. Any other flag is about a mark.
SETTLES = {
    "days": "days-unknown maybe-later newer-upload no-time not-listed other-zone unread-time",
    "notebooks": "several-notebooks section",
    "upload": "no-notebook other-file file-missing notebook-missing several-notebooks test-needs-module",
    "versions": "later-version newer-upload unknown-place",
    "namesakes": "namesakes",
    "rename": "claimants folder-name",
    "zero": "no-notebook",
    "remove": "draft unknown-status no-notebook",
    "extension": "former-extension",
    "regrade": "crashed no-record old-edition our-fault our-fault-on package-missing newer-function newer-syntax"
    " unknown-function test-needs-module",
    "download": "maybe-later newer-upload not-listed",
}


def controls_for(final: FinalMark) -> list[str]:
    keys = {flag.key.removeprefix("doubt.") for flag in final.flags}
    return [control for control, settled in SETTLES.items() if not keys.isdisjoint(settled.split())]


def answered_in(folder: ResultsFolder, copy: str) -> int:
    """How many exercises a kept notebook has an answer to."""
    try:
        return sum(map(bool, Answers(folder.lesson, cells.read(folder.read_copy(copy)), {}).copies.values()))
    except (UnreadableError, DamagedError):
        return 0


@of_assignment.context_processor
def _for_controls() -> dict[str, object]:
    return {
        "controls_for": controls_for,
        "answered_in": answered_in,
        "changed_answer": functools.partial(answer_changes.changed_lines, context=CONTEXT_LINES),
        "fall_of": summary.fall_of,
    }


@of_assignment.get("/attention")
def attention() -> str:
    with current_session().reading() as folder:
        about = [
            *summary.second_thoughts(folder),
            *summary.about_the_roster(folder),
            *summary.about_leaks(folder),
        ]
        return screen(
            "attention.html",
            folder=folder,
            class_list=folder.class_list,
            would_fall=summary.would_fall(folder),
            about=[said for said in about if said.key != "closing.would-fall"],
        )


@of_assignment.post("/regrade")
def keep_or_lower() -> Response:
    return done(regrade.keep_or_lower(current_session(), forms.text("student") or None, forms.text("do") == "keep"))


@of_assignment.get("/students")
def everyone() -> str:
    with current_session().reading() as folder:
        class_list = folder.class_list
        listed = sorted(class_list.everyone.values(), key=lambda student: ids.natural_order(student.id))
        without_work = [enrolment for enrolment in class_list.roster.enrolments if enrolment.student_id is None]
        without_work.sort(key=lambda enrolment: ids.natural_order(enrolment.roster_row.id))
        enrolments_of = defaultdict(list)
        for enrolment in class_list.roster.enrolments:
            enrolments_of[enrolment.student_id].append(enrolment)
        return screen(
            "students.html",
            folder=folder,
            class_list=class_list,
            students=listed,
            without_work=without_work,
            enrolments_of=enrolments_of,
        )


@of_assignment.get("/student")
def student() -> str:
    with current_session().reading() as folder:
        found = folder.class_list.student(request.args["id"], removed_too=True)
        decided = list(student_history.decided(folder, found))
        return screen("student.html", folder=folder, class_list=folder.class_list, student=found, decided=decided)


@of_assignment.get("/copy/<submission>/<int:place>")
def kept_file(submission: str, place: int) -> Response:
    with current_session().reading() as folder:
        version = folder.class_list.submissions.get(submission)
        if version is None or place >= len(version.files):
            raise UserError("There is no such file in this results folder.")
        file = version.files[place]
        name = "".join(filter(str.isprintable, file.name.rpartition("/")[2]))
        return send_file(io.BytesIO(folder.read_copy(file.copy)), "application/octet-stream", True, name or file.copy)


@of_assignment.post("/student")
def correct() -> Response:
    who = request.form["student"]
    with current_session().changing() as folder:
        found = folder.class_list.student(who, removed_too=True)
        said = _correct(who, request.form["do"], forms.whole_number("version"))
        is_on_their_screen = forms.is_ticked("follow")
        owner = folder.class_list.owners[found.history[-1].id]
        return done(said, url_for(".student", id=owner) if is_on_their_screen else "")


def _correct(who: str, how: str, version: int | None) -> list[Message]:
    match how:
        case "stand" | "drop":
            return mark.resolve(current_session(), who, drop_old_marks=how == "drop")
        case "zero":
            return mark.zero(current_session(), who)
        case "days":
            return deadline.change(
                current_session(), deadline.DeadlineOptions(late=[f"{who}={forms.text('days') or deadline.WITHDRAW}"])
            )
        case "choose":
            return students.choose(current_session(), who, version or 0)
        case "rename":
            return students.rename(current_session(), who, version, forms.student_id("id"))
        case "merge":
            return students.merge(current_session(), who, version, forms.student_id("id"))
        case "remove":
            return students.remove(current_session(), who, version)
    raise UserError(f"There is no such step as {how!r}.")


@of_assignment.post("/roster")
def take_roster() -> Response:
    with forms.files_for_now() as paths:
        given = roster.GivenSheet(paths[0], forms.text("column") or None, *map(forms.is_ticked, ("trust", "replace")))
        return done(roster.change(current_session(), given, roster.AbsenceOptions()))


@of_assignment.post("/attendance")
def attendance() -> Response:
    how = request.form["do"]
    named = (
        [forms.student_id("student")] if how == each else []
        for each in ("zero", "no-zero", "excuse", "no-excuse", "add")
    )
    return done(roster.change(current_session(), None, roster.AbsenceOptions(how == "zero-absent", *named)))
