"""Turns the answers that an instructor types, or that a CSV file has, into decisions."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from olsgrade.common import tables
from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, listing, message
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_quizzes import EXCUSED, QuizAnswers
from olsgrade.results.lms import numerals
from olsgrade.teaching.quiz.pages import LENGTH, LETTERS, QuizPage
from olsgrade.teaching.quiz.quiz_marks import Quizzes

COLUMNS = ("student", "question", "answer")
KEY = "key.csv"
BLANK = "-"  # the student wrote nothing
ABSENT = "absent"  # in place of an answer, it withdraws what was entered


def from_typed_row(quizzes: Quizzes, page: QuizPage, row: str, via: str) -> list[QuizAnswers]:
    """Read all five answers, parted by spaces. An empty row withdraws them."""
    written = row.replace(";", " ").replace(", ", " ").split() or [ABSENT]
    if written == [BLANK * LENGTH]:
        written = [BLANK] * LENGTH
    if len(written) == 1 and written[0].casefold() in (ABSENT, EXCUSED):
        written *= LENGTH
    if len(written) != LENGTH:
        raise UserError(f"Type {LENGTH} answers with spaces between them, and - for one that was left blank.")
    answers = {number: answer_in(page, number, text) for number, text in zip(page.numbered, written, strict=True)}
    changed = {number: text for number, text in answers.items() if quizzes.answers[page.id].get(number) != text}
    return [QuizAnswers(page=page.id, answers=changed, via=via)] if changed else []


def from_csv(quizzes: Quizzes, decisions: Sequence[Decision], path: Path) -> tuple[list[QuizAnswers], list[Message]]:
    """Read all the rows, or none. A cell that repeats what a file last said cannot undo a later correction."""
    in_file = _in_file(quizzes, path)
    said = _cautions(quizzes, in_file, path)
    from_files = [decision for decision in decisions if isinstance(decision, QuizAnswers) and decision.is_from_file]
    last_said = {(entry.page, number): text for entry in from_files for number, text in entry.answers.items()}
    news, passed_over, replaced = [], [], []
    for entry in in_file:
        label, now = quizzes.pages[entry.page].label, quizzes.answers[entry.page]
        fresh = {
            number: text for number, text in entry.answers.items() if last_said.get((entry.page, number), ...) != text
        }
        differing = [number for number, text in entry.answers.items() if now.get(number) != text]
        passed_over += [f"{label}: {number}" for number in differing if number not in fresh]
        replaced += [f"{label}: {number}" for number in differing if number in fresh and number in now]
        if fresh:
            news.append(replace(entry, answers=fresh))
    if not news:
        said.append(message("import.nothing-new" if in_file else "import.nothing-said", file=path.name))
    return news, [*said, *listing("import.replaced", replaced), *listing("quiz.passed-over", passed_over)]


def page_of(quizzes: Quizzes, who: str, quiz: int) -> QuizPage:
    """Find the page that a row of a file is about: by a spare page's label, the printed id, or any id of a student."""
    with_this_id = quizzes.people.with_id(who)
    printed = {page.printed_id: page for page in quizzes.pages_of(quiz)}
    spare = printed.get(who.lower())
    if spare and not spare.owner and not with_this_id:
        return spare
    by_print = quizzes.person_of(printed[who]) if who in printed and printed[who].owner else None
    if by_print and with_this_id and by_print is not with_this_id:
        raise UserError(
            f"{who} is printed on the page of {by_print.id}, and has since become another student's id. "
            "Name each by their other id, or type their answers on the Quiz screen."
        )
    pages = quizzes.theirs(by_print or quizzes.people.named(who), quiz)
    if not pages:
        raise UserError(f"{who} has no page in this quiz. Add the missing pages, or say which spare one they took.")
    if len(pages) > 1 and pages[0].owner:
        pages = [page for page in pages if page.owner and page.owner.id == who]
    if not pages:
        raise UserError(f"{who} has several pages. Name them by the id that is printed on the one that they sat.")
    return pages[0]


def _in_file(quizzes: Quizzes, path: Path) -> list[QuizAnswers]:
    """Return what the file says of each page. An empty cell says nothing."""
    table = tables.read(path, lambda row: all(tables.find(row, title) is not None for title in COLUMNS))
    if table is None:
        raise UserError(f"{path} needs a header row with the columns student, question and answer, as answers.csv has.")
    found: dict[str, QuizAnswers] = {}

    def read_row(row: list[str]) -> None:
        who, question, written = (tables.unguarded(table.cell(row, title)) for title in COLUMNS)
        if not written:
            return
        number = question_number(quizzes, question)
        page = page_of(quizzes, who, (number - 1) // LENGTH)
        if page.id not in found:
            is_by_name = who.lower() != page.label
            found[page.id] = QuizAnswers(
                page=page.id, answers={}, is_from_file=True, is_by_name=is_by_name, via=path.name
            )
        answer = answer_in(page, number, written)
        if found[page.id].answers.setdefault(number, answer) != answer:
            raise UserError(f"An earlier row gives {who} another answer to question {number}.")

    tables.read_rows(path, table, read_row)
    return list(found.values())


def _cautions(quizzes: Quizzes, in_file: list[QuizAnswers], path: Path) -> list[Message]:
    """Refuse the key itself, and warn of a copy that was typed over. Both have the spare pages all right."""
    all_right = [quizzes.pages[entry.page] for entry in in_file if entry.answers == quizzes.pages[entry.page].key]
    has_key_of_spares = sum(not page.owner and not quizzes.person_of(page) for page in all_right) > 1
    if len(all_right) == len(in_file) and (has_key_of_spares or path.name == KEY):
        raise UserError(f"{path.name} is the key, which would give everyone full marks. Fill in answers.csv instead.")
    students = [page.label for page in all_right if page.owner]
    return listing("quiz.copy-of-key", students, most=LISTED) if has_key_of_spares else []


def question_number(quizzes: Quizzes, text: str) -> int:
    most, number = LENGTH * quizzes.count, numerals.read(text, ".")
    if number is None or number.value not in range(1, most + 1):
        raise UserError(f"There is no question {text!r}. They are numbered from 1 to {most}.")
    return int(number.value)


def answer_in(page: QuizPage, number: int, written: str) -> str | None:
    """Read one answer, in the form in which it is stored."""
    if written.casefold() in (ABSENT, EXCUSED):
        return EXCUSED if written.casefold() == EXCUSED else None
    problem = page.numbered[number]
    if (answer := problem.read(written)) is None:
        wanted = f"a letter from A to {LETTERS[len(problem.options) - 1]}" if problem.options else "a number"
        raise UserError(f"Question {number} takes {wanted}, and not {written!r}. For anything else, enter -.")
    return answer
