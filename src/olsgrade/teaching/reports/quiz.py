"""The quiz's pages to print, its key, and what the feedback and the class report show of it."""

import functools
from collections import Counter
from pathlib import Path

from olsgrade.common import files
from olsgrade.common.messages import worded
from olsgrade.common.tables import as_text
from olsgrade.results.storage import translations
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.quiz.quiz_marks import QuizAttempt, Quizzes
from olsgrade.teaching.reports.grades_csv import line
from olsgrade.teaching.reports.rendering import release, render

STEP = 5  # percent, to which homework marks are rounded in the plot


def place_of(folder: ResultsFolder, quiz: int) -> Path:
    return folder.path / "quiz" / f"resit-{quiz}" if quiz else folder.path / "quiz"


def write_pages(folder: ResultsFolder, quizzes: Quizzes, quiz: int) -> None:
    pages, place = quizzes.pages_of(quiz), place_of(folder, quiz)
    for name in ("sheets.html", "key.html"):
        files.write(place / name, render(f"quiz/{name}", name=folder.register.assignment, pages=pages).encode())
    rows = [
        [as_text(page.owner.id if page.owner else page.label), str(number), problem.answer]
        for page in pages
        for number, problem in page.numbered.items()
    ]
    files.write(place / "key.csv", "".join(map(line, [["student", "question", "answer"], *rows])).encode())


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
