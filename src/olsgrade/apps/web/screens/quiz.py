"""The quiz's screen: its pages, a row of answers for each, and its marks. `docs/quiz.md` has the rules.

Each student sits the quiz on a printed *page* of their own. A *spare* page is one that anybody can be given. Quizzes
are numbered: the first is 0, and its resits are 1, 2 and so on.
"""

import functools

from flask import Response, jsonify, request, send_from_directory, url_for

from olsgrade.apps.web import forms
from olsgrade.apps.web.screens.common import (
    current_session,
    grading_options,
    of_assignment,
    render_screen,
    respond_with_notice,
    start_job,
)
from olsgrade.common.errors import UserError
from olsgrade.results.decisions.on_quizzes import EXCUSED
from olsgrade.teaching.quiz.pages import QUESTIONS_PER_PAGE, QuizPage
from olsgrade.teaching.quiz.quiz_marks import QuizAttempt, Quizzes
from olsgrade.teaching.steps import quiz as steps
from olsgrade.teaching.steps import quiz_export

# The parts of a typed row, as regular expressions for the browser. A dash is a blank answer.
LETTER = r"[A-Fa-f\-]"
NUMBER = r"[\-+−\d.,]+"
SEPARATOR = "[ ,;]+"
ONE_WORD = "[A-Za-z]{6,7}"  # "excused" or "absent", in place of all the answers
ALL_BLANK = f"-{{{QUESTIONS_PER_PAGE}}}"  # a dash for each question, with nothing between: "-----"


def row_of(attempt: QuizAttempt) -> dict[str, str]:
    """Return the two fields that the screen shows for a page, like `{"row": "A - 3.5 C B", "mark": "3 of 5"}`.

    A dash is a blank answer, and an answer that has not been entered is left out. An excused student's row is
    "excused". The mark is empty if the student is excused, or if an answer that counts has not been entered yet.
    """
    entered_numbers = [number for number in attempt.page.questions_by_number if number in attempt.answers]
    answers = [attempt.answers[number] or "-" for number in entered_numbers]
    out_of = len(attempt.counted_questions)  # the questions that were not dropped
    mark = f"{attempt.right_count} of {out_of}" if attempt.has_mark else ""
    return {"row": EXCUSED if attempt.is_excused else " ".join(answers), "mark": mark}


def pattern_of(page: QuizPage) -> str:
    """Return the regular expression that a typed row of answers to this page must match.

    A row such as "A - 3.5 C B" has a letter for each question with options, and a number for any other. The rows
    "excused", "absent", "-----" and "" match too. The browser uses the pattern to catch a slip before the row is sent.
    The server checks the row again.
    """
    answers = SEPARATOR.join(LETTER if question.options else NUMBER for question in page.questions)
    return rf"\s*({answers}|{ONE_WORD}|{ALL_BLANK})?\s*"


@of_assignment.get("/quiz")
def quiz() -> str:
    """Show the first quiz, or the resit that the address asks for, with those of its exports that are up to date."""
    number = request.args.get("resit", default=0, type=int)
    with current_session().reading() as folder:
        quizzes = Quizzes(folder)
        exports = quiz_export.exports_in_force(folder, quizzes)
        return render_screen(
            "quiz.html",
            class_list=folder.class_list,
            quizzes=quizzes,
            number=number,
            row_of=row_of,
            pattern_of=pattern_of,
            remarks=steps.standing(folder, number),  # how many have a mark, and what is left to do
            exports=[export.written for export in exports if export.quiz == number and export.is_up_to_date(quizzes)],
        )


@of_assignment.post("/quiz/pages")
def write_quiz() -> Response:
    """Start making the quiz's pages in the background, for the students that the form lists or else for everyone."""
    typed_ids = forms.text("students").split(",")
    student_ids = [typed.strip() for typed in typed_ids if typed.strip()]
    write_pages = functools.partial(steps.write, quiz=_quiz_number(), students=student_ids)
    return start_job(write_pages, grading_options(), go_to=url_for(".quiz", resit=_quiz_number()))


@of_assignment.post("/quiz/row")
def enter_row() -> Response:
    """Store the row of answers that was typed for one page, and send back the row and its mark as they now stand."""
    page_id = request.form["page"]
    with current_session().changing() as folder:
        page = Quizzes(folder).pages.get(page_id)
        if page is None:
            raise UserError("This quiz has no such page.")
        steps.enter(current_session(), page_id, forms.text("row"), via="the instructor's page")
        attempt = Quizzes(folder).attempt(page)  # read anew, so that it has the row that was just stored
        return jsonify(fields=row_of(attempt))


@of_assignment.post("/quiz")
def change_quiz() -> Response:
    """Drop or restore a question, say who took a spare page, or show the quiz on the feedback or take it off."""
    spare_page = forms.text("spare")
    show_on_feedback = forms.text("release")  # "yes", "no", or empty to leave it as it is
    options = steps.QuizOptions(
        drop=request.form.getlist("drop"),
        restore=request.form.getlist("restore"),
        spares=[f"{spare_page}={forms.text('student')}"] if spare_page else [],  # like "spare-1=s004"
        release=(show_on_feedback == "yes") if show_on_feedback else None,
    )
    return respond_with_notice(steps.change(current_session(), options, _quiz_number()))


@of_assignment.post("/quiz/answers")
def import_answers() -> Response:
    """Enter the students' answers from the uploaded CSV files."""
    with forms.temporary_files() as paths:
        return respond_with_notice(steps.change(current_session(), steps.QuizOptions(answers=paths)))


@of_assignment.post("/quiz/export")
def export_quiz() -> Response:
    """Fill in the uploaded grade sheet with the quiz's marks."""
    options = forms.export_options()
    with forms.temporary_files() as paths:
        sheet = paths[0]  # `temporary_files` refuses a form without a file
        messages = quiz_export.export(current_session(), sheet, options, _quiz_number())
    folder = current_session().read_without_lock()
    exports = quiz_export.exports_in_force(folder, Quizzes(folder))
    # The screen already says how to upload the filled-in sheet to the LMS, so the notice does not repeat that.
    how_to_upload = exports[-1].written.upload_instructions if exports else []
    return respond_with_notice(message for message in messages if message not in how_to_upload)


@of_assignment.get("/quiz/files/<path:file>")
def quiz_file(file: str) -> Response:
    """Send a file from the results folder's `quiz/`, such as the pages to print or the key."""
    return send_from_directory(current_session().path / "quiz", file)


def _quiz_number() -> int:
    """Return which quiz the form is about: 0 for the first, or else the number of a resit."""
    return forms.whole_number("resit") or 0
