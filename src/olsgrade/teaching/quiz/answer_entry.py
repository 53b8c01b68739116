"""Turns the answers that an instructor types, or that a CSV file has, into decisions."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from olsgrade.common import tables
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, listing
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_quizzes import EXCUSED, QuizAnswers
from olsgrade.results.lms import numerals
from olsgrade.teaching.quiz.pages import LENGTH, LETTERS, QuizPage
from olsgrade.teaching.quiz.quiz_marks import Quizzes

COLUMNS = ("student", "question", "answer")
ABSENT = "absent"  # in place of an answer, it withdraws what was entered


def from_typed_row(quizzes: Quizzes, page: QuizPage, row: str, via: str) -> list[QuizAnswers]:
    """All five answers, parted by spaces. An empty row withdraws them."""
    written = row.replace(";", " ").replace(", ", " ").split() or [ABSENT]
    if len(written) == 1 and written[0].casefold() in (ABSENT, EXCUSED):
        written *= LENGTH
    if len(written) != LENGTH:
        raise UserError(f"Type {LENGTH} answers with spaces between them, and - for one that was left blank.")
    answers = {number: _read(page, number, text) for number, text in zip(page.numbered, written, strict=True)}
    changed = {number: text for number, text in answers.items() if quizzes.answers[page.id].get(number) != text}
    return [QuizAnswers(page=page.id, answers=changed, via=via)] if changed else []


def from_csv(quizzes: Quizzes, decisions: Sequence[Decision], path: Path) -> tuple[list[QuizAnswers], list[Message]]:
    """All the rows, or none. A cell that repeats what a file last said cannot undo a later correction."""
    from_files = [each for each in decisions if isinstance(each, QuizAnswers) and each.is_from_file]
    before = {(each.page, number): text for each in from_files for number, text in each.answers.items()}
    news, passed_over = [], []
    for page_id, answers in _in_file(quizzes, path).items():
        page, now = quizzes.pages[page_id], quizzes.answers[page_id]
        repeats = {number for number, text in answers.items() if before.get((page_id, number), ...) == text}
        passed_over += [f"{page.label}: {number}" for number in repeats if now.get(number) != answers[number]]
        fresh = {number: text for number, text in answers.items() if number not in repeats}
        news += [QuizAnswers(page=page_id, answers=fresh, is_from_file=True, via=path.name)] if fresh else []
    return news, listing("quiz.passed-over", passed_over)


def page_of(quizzes: Quizzes, who: str, quiz: int) -> QuizPage:
    spares = {page.label: page for page in quizzes.pages_of(quiz) if not page.owner} if "spare" in who.lower() else {}
    if who.lower() in spares and not quizzes.people.with_id(who):
        return spares[who.lower()]
    printed = (page.owner for page in quizzes.pages_of(quiz) if page.owner and page.owner.id == who)
    by_print = None if quizzes.people.with_id(who) else next(map(quizzes.people.owning, printed), None)
    pages = quizzes.theirs(by_print or quizzes.people.named(who), quiz)
    if not pages:
        raise UserError(f"{who} has no page in this quiz. Add the missing pages, or say which spare one they took.")
    if len(pages) > 1 and pages[0].owner:
        pages = [each for each in pages if each.owner and each.owner.id == who]
    if not pages:
        raise UserError(f"{who} has several pages. Name them by the id that is printed on the one that they sat.")
    return pages[0]


def _in_file(quizzes: Quizzes, path: Path) -> dict[str, dict[int, str | None]]:
    """By page. A page whose cells are all empty was not sat."""
    table = tables.read(path, lambda row: all(tables.find(row, title) is not None for title in COLUMNS))
    if table is None:
        raise UserError(f"{path} needs a header row with the columns student, question and answer, as key.csv has.")
    found: dict[str, dict[int, str | None]] = defaultdict(dict)
    sat = set()

    def read_row(row: list[str]) -> None:
        who, question, written = (tables.unguarded(table.cell(row, title)) for title in COLUMNS)
        number = question_number(quizzes, question)
        page = page_of(quizzes, who, (number - 1) // LENGTH)
        answer = _read(page, number, written)
        if found[page.id].setdefault(number, answer) != answer:
            raise UserError(f"An earlier row gives {who} another answer to question {number}.")
        if written:
            sat.add(page.id)

    tables.read_rows(path, table, read_row)
    return {page: answers for page, answers in found.items() if page in sat}


def question_number(quizzes: Quizzes, text: str) -> int:
    most, number = LENGTH * quizzes.count, numerals.read(text, ".")
    if number is None or number.value not in range(1, most + 1):
        raise UserError(f"There is no question {text!r}. They are numbered from 1 to {most}.")
    return int(number.value)


def _read(page: QuizPage, number: int, written: str) -> str | None:
    if written.casefold() in (ABSENT, EXCUSED):
        return EXCUSED if written.casefold() == EXCUSED else None
    problem = page.numbered[number]
    if (answer := problem.read(written)) is None:
        wanted = f"a letter from A to {LETTERS[len(problem.options) - 1]}" if problem.options else "a number"
        raise UserError(f"Question {number} takes {wanted}, and not {written!r}. For anything else, enter -.")
    return answer
