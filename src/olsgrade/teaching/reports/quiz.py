"""Writes the quiz's pages to print and its key, and works out what the feedback and the class report show of it.

The parameter `quiz` is a number: 0 is the first quiz, 1 its first resit, and so on. An attempt is a page with the
answers that were written on it. The feedback shows a quiz only once the instructor has released it.
"""

import functools
from collections import Counter
from pathlib import Path

from olsgrade.common import files
from olsgrade.common.messages import worded
from olsgrade.common.tables import as_text
from olsgrade.results.storage import translations
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.quiz.answer_entry import COLUMNS, KEY
from olsgrade.teaching.quiz.pages import QuizPage
from olsgrade.teaching.quiz.quiz_marks import QuizAttempt, Quizzes
from olsgrade.teaching.reports.class_figures import exercise_maxima
from olsgrade.teaching.reports.grades_csv import csv_line
from olsgrade.teaching.reports.rendering import code_digest, render

BLANK_SHEET = "answers.csv"
PLOT_STEP = 5  # percent, to which homework marks are rounded in the plot


def folder_for(folder: ResultsFolder, quiz: int) -> Path:
    """Return where a quiz's files go in the results folder: `quiz/`, or for a resit `quiz/resit-1/` and so on."""
    first_quiz = folder.path / "quiz"
    return first_quiz / f"resit-{quiz}" if quiz else first_quiz


def write_pages(folder: ResultsFolder, quizzes: Quizzes, quiz: int, to_print: list[QuizPage]) -> None:
    """Write the pages in `to_print` as one file to print. Write the key and a blank answer sheet for the whole quiz."""
    all_pages = quizzes.pages_of(quiz)
    place = folder_for(folder, quiz)
    name = folder.register.assignment
    files.write(place / "sheets.html", render("quiz/sheets.html", name=name, pages=to_print).encode())
    files.write(place / "key.html", render("quiz/key.html", name=name, pages=all_pages).encode())
    files.write(place / KEY, _answer_table(all_pages, is_key=True))
    if not _is_filled_in(place / BLANK_SHEET):
        files.write(place / BLANK_SHEET, _answer_table(all_pages, is_key=False))


def _answer_table(pages: list[QuizPage], is_key: bool) -> bytes:
    """Return a CSV file with a row for each question on each page. Only the key has the right answers filled in.

    `as_text` keeps a spreadsheet from running a student's id as a formula.
    """
    lines = [csv_line(COLUMNS)]
    for page in pages:
        for number, answer in page.key.items():
            lines.append(csv_line([as_text(page.printed_id), str(number), answer if is_key else ""]))
    return "".join(lines).encode()


def _is_filled_in(sheet: Path) -> bool:
    """Tell whether the instructor has typed answers in the blank sheet itself, which must then be left alone."""
    rows_below_header = sheet.read_bytes().splitlines()[1:] if sheet.exists() else []
    return any(not row.endswith(b",") for row in rows_below_header)  # the answer follows the last comma


def publish(folder: ResultsFolder, quizzes: Quizzes) -> dict[str, QuizAttempt]:
    """Return, by student id, the released attempts that are to be shown on the students' ordinary feedback pages.

    Someone without work has no such page, and a team's page is read by all its members. The attempts of those people
    are not returned, but written to separate pages in `quiz/feedback/`. Any other page in that folder is removed.
    """
    on_own_feedback = {}
    on_separate_page = {}
    people = quizzes.people.all if quizzes.released else []
    for person in people:
        attempt = quizzes.shown_to(person)
        if attempt is None:
            continue
        if person.student and person.has_own_feedback:
            on_own_feedback[person.student.id] = attempt
        else:
            on_separate_page[folder.path / "quiz" / "feedback" / f"{person.safe_id}.html"] = attempt

    for path in set(folder.path.glob("quiz/feedback/*.html")) - on_separate_page.keys():
        path.unlink()
    for path, attempt in on_separate_page.items():
        translation = translations.for_language(folder, attempt.page.language)
        # `refresh` only writes the page if this digest has changed. `code_digest` covers olsgrade's own code.
        digest = files.digest(code_digest(), translation.digest, attempt)[:32]
        with worded(translation.wording):
            files.refresh(path, digest, functools.partial(render, "quiz/feedback.html", attempt=attempt))
    return on_own_feedback


def against_homework(folder: ResultsFolder, quizzes: Quizzes) -> Counter[tuple[int, int]]:
    """Count the people who have each pair of percentages: on the homework's exercises, and on the first quiz.

    The counts are for the class report's plot, which names nobody. Whoever lacks either mark is left out.
    """
    maxima = exercise_maxima(folder.lesson)
    homework_maximum = sum(maxima.values())
    counts = Counter[tuple[int, int]]()
    if not quizzes.has_answers or not homework_maximum:
        return counts
    for person in quizzes.people.all:
        quiz_points = quizzes.mark_of(person, quiz=0).points
        final = folder.final_mark(person.student) if person.student else None
        # There is no total until every exercise has points.
        if quiz_points is None or final is None or final.total_before_penalty is None:
            continue
        exercise_points = sum(final.scores[name].points or 0 for name in maxima)
        share = min(exercise_points / homework_maximum, 1)  # extra credit may take the points above the maximum
        homework_percent = PLOT_STEP * round(100 * share / PLOT_STEP)
        quiz_percent = round(100 * quiz_points / quizzes.maximum)
        counts[homework_percent, quiz_percent] += 1
    return counts
