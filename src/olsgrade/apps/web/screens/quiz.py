"""The quiz: its pages, a row of answers for each, and its marks."""

import functools

from flask import Response, jsonify, request, send_from_directory, url_for

from olsgrade.apps.web import forms
from olsgrade.apps.web.screens.common import current_session, done, grading, of_assignment, screen, start
from olsgrade.common.errors import UserError
from olsgrade.results.decisions.on_quizzes import EXCUSED
from olsgrade.teaching.quiz.pages import LENGTH, QuizPage
from olsgrade.teaching.quiz.quiz_marks import QuizAttempt, Quizzes
from olsgrade.teaching.steps import quiz as steps
from olsgrade.teaching.steps import quiz_export
from olsgrade.teaching.steps.export import ExportOptions


def row_of(attempt: QuizAttempt) -> dict[str, str]:
    """As a row of the screen shows it."""
    written = [attempt.answers[each] or "-" for each in attempt.page.numbered if each in attempt.answers]
    mark = f"{attempt.right} of {len(attempt.counted)}" if attempt.has_mark else ""
    return {"row": EXCUSED if attempt.is_excused else " ".join(written), "mark": mark}


def pattern_of(page: QuizPage) -> str:
    """So that the browser holds a slip back while its row still has the focus. `entering` has the last word."""
    answers = ("[A-Fa-f\\-]" if each.options else r"[\-+−\d.,]+" for each in page.problems)
    return rf"\s*({'[ ,;]+'.join(answers)}|[A-Za-z]{{6,7}}|-{{{LENGTH}}})?\s*"


@of_assignment.get("/quiz")
def quiz() -> str:
    with current_session().reading() as folder:
        quizzes, last = Quizzes(folder), folder.exported.quiz_files
        return screen(
            "quiz.html",
            class_list=folder.class_list,
            quizzes=quizzes,
            number=request.args.get("resit", 0, int),
            row_of=row_of,
            pattern_of=pattern_of,
            about=steps.standing(folder, request.args.get("resit", 0, int)),
            last=None if quiz_export.is_out_of_date(folder, quizzes) else last,
        )


@of_assignment.post("/quiz/pages")
def write_quiz() -> Response:
    students = [who.strip() for who in forms.text("students").split(",") if who.strip()]
    write = functools.partial(steps.write, quiz=_number(), students=students)
    return start(write, grading(), url_for(".quiz", resit=_number()))


@of_assignment.post("/quiz/row")
def enter_row() -> Response:
    page = request.form["page"]
    with current_session().changing() as folder:
        before = Quizzes(folder)
        if page not in before.pages:
            raise UserError("This quiz has no such page.")
        steps.enter(current_session(), page, forms.text("row"), "the instructor's page")
        return jsonify(fields=row_of(Quizzes(folder).attempt(before.pages[page])))


@of_assignment.post("/quiz")
def change_quiz() -> Response:
    spares = [f"{forms.text('spare')}={forms.text('student')}"] if forms.text("spare") else []
    release = forms.text("release") == "yes" if forms.text("release") else None
    typed = steps.QuizOptions((), request.form.getlist("drop"), request.form.getlist("restore"), spares, release)
    return done(steps.change(current_session(), typed, _number()))


@of_assignment.post("/quiz/answers")
def import_answers() -> Response:
    with forms.files_for_now() as paths:
        return done(steps.change(current_session(), steps.QuizOptions(answers=paths)))


@of_assignment.post("/quiz/export")
def export_quiz() -> Response:
    choices = ExportOptions(forms.text("column") or None, forms.number("max"))
    with forms.files_for_now() as paths:
        said = quiz_export.export(current_session(), paths[0], choices, _number())
    last = current_session().glance().exported.quiz_files
    return done(line for line in said if not last or line not in last.steps)  # those stand beside the file


@of_assignment.get("/quiz/files/<path:file>")
def quiz_file(file: str) -> Response:
    return send_from_directory(current_session().path / "quiz", file)


def _number() -> int:
    return forms.whole_number("resit") or 0
