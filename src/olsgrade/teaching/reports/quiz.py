"""The quiz's pages to print, its key, and what the feedback and the class report show of it."""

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
from olsgrade.teaching.reports.grades_csv import line
from olsgrade.teaching.reports.rendering import release, render

BLANK_SHEET = "answers.csv"
STEP = 5  # percent, to which homework marks are rounded in the plot


def place_of(folder: ResultsFolder, quiz: int) -> Path:
    return folder.path / "quiz" / f"resit-{quiz}" if quiz else folder.path / "quiz"


def write_pages(folder: ResultsFolder, quizzes: Quizzes, quiz: int, to_print: list[QuizPage]) -> None:
    """Write these pages to print, and the key and a blank answer sheet for the whole quiz."""
    pages, place = quizzes.pages_of(quiz), place_of(folder, quiz)
    for name, shown in (("sheets.html", to_print), ("key.html", pages)):
        files.write(place / name, render(f"quiz/{name}", name=folder.register.assignment, pages=shown).encode())
    files.write(place / KEY, _answer_table(pages, is_key=True))
    if not _is_filled_in(place / BLANK_SHEET):
        files.write(place / BLANK_SHEET, _answer_table(pages, is_key=False))


def _answer_table(pages: list[QuizPage], is_key: bool) -> bytes:
    rows = [list(COLUMNS)]
    for page in pages:
        for number, answer in page.key.items():
            rows.append([as_text(page.printed_id), str(number), answer if is_key else ""])
    return "".join(map(line, rows)).encode()


def _is_filled_in(sheet: Path) -> bool:
    """Tell whether the instructor has typed in the blank sheet itself, which must then be left alone."""
    rows = sheet.read_bytes().splitlines()[1:] if sheet.exists() else []
    return not all(row.endswith(b",") for row in rows)


def publish(folder: ResultsFolder, quizzes: Quizzes) -> dict[str, QuizAttempt]:
    """Returns what each student's feedback shows. A team's is read by all its members, so they get pages apart."""
    on_their_own, apart = {}, {}
    for person in quizzes.people.all if quizzes.released else ():
        if not (attempt := quizzes.shown_to(person)):
            continue
        if person.student and person.has_own_feedback:
            on_their_own[person.student.id] = attempt
        else:
            apart[folder.path / "quiz" / "feedback" / f"{person.key}.html"] = attempt
    for path in set(folder.path.glob("quiz/feedback/*.html")) - apart.keys():
        path.unlink()
    for path, attempt in apart.items():
        _, _, wording, words = translations.for_language(folder, attempt.page.language)
        page = functools.partial(render, "quiz/feedback.html", attempt=attempt)
        with worded(wording):
            files.refresh(path, files.digest(release(), words, attempt)[:32], page)
    return on_their_own


def against_homework(folder: ResultsFolder, quizzes: Quizzes) -> Counter[tuple[int, int]]:
    """How many students have each pair of percentages: on the exercises, and on the quiz. It names nobody."""
    exercises = [name for name, each in folder.lesson.questions.items() if not each.kind.is_by_hand]
    most = sum(folder.lesson.points[name] for name in exercises)
    found = Counter[tuple[int, int]]()
    for person in quizzes.people.all if quizzes.is_sat and most else ():
        on_the_quiz, final = quizzes.outcome(person).points, folder.final(person.student) if person.student else None
        if on_the_quiz is not None and final and final.total is not None:
            share = min(sum(final.scores[name].points or 0 for name in exercises) / most, 1)
            found[STEP * round(100 * share / STEP), round(100 * on_the_quiz / quizzes.maximum)] += 1
    return found
