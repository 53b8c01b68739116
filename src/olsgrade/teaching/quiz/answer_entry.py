"""Turns the quiz answers that an instructor types, or that a CSV file has, into decisions to store.

This follows docs/quiz.md, under "Entering answers". A `QuizAnswers` decision holds answers for one page, by the
question's number. In it, "" is an answer that the student left blank, and None withdraws what was entered before. A
*spare* page has no owner printed on it, and is known by a label such as `spare-1`.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from olsgrade.common import tables
from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, listing, message
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_quizzes import EXCUSED, QuizAnswers
from olsgrade.results.lms import numerals
from olsgrade.results.people.persons import Person
from olsgrade.teaching.quiz.pages import LETTERS, QUESTIONS_PER_PAGE, QuizPage
from olsgrade.teaching.quiz.quiz_marks import Quizzes

COLUMNS = ("student", "question", "answer")
KEY = "key.csv"  # the file with the right answers
BLANK = "-"  # the student wrote nothing
ABSENT = "absent"  # in place of an answer, it withdraws what was entered


def from_typed_row(quizzes: Quizzes, page: QuizPage, row: str, via: str) -> list[QuizAnswers]:
    """Read a page's five answers from one row such as "12 -3 B - 7". Return one decision, or none if nothing changes.

    The decision holds only the answers that differ from the stored ones. `-----` is a blank page. `excused` or `absent`
    alone stands for all five, and an empty row means `absent`. `via` says where the row was typed, for the history.
    """
    typed = row.replace(";", " ").replace(", ", " ").split()  # a comma without a space is a decimal one, as in "2,5"
    if not typed:
        typed = [ABSENT] * QUESTIONS_PER_PAGE
    elif typed == [BLANK * QUESTIONS_PER_PAGE]:
        typed = [BLANK] * QUESTIONS_PER_PAGE
    elif len(typed) == 1 and typed[0].casefold() in (ABSENT, EXCUSED):
        typed *= QUESTIONS_PER_PAGE
    if len(typed) != QUESTIONS_PER_PAGE:
        raise UserError(
            f"Type {QUESTIONS_PER_PAGE} answers with spaces between them, and - for one that was left blank."
        )
    changed = {}
    for number, text in zip(page.questions_by_number, typed, strict=True):
        answer = stored_answer(page, number, text)
        if answer != quizzes.answers[page.id].get(number):
            changed[number] = answer
    return [QuizAnswers(page=page.id, answers=changed, via=via)] if changed else []


def from_csv(quizzes: Quizzes, decisions: Sequence[Decision], path: Path) -> tuple[list[QuizAnswers], list[Message]]:
    """Read a file of answers. Return the decisions to store, and remarks for the instructor.

    We skip an answer if an earlier import last gave the same answer for that page and question. So importing a file
    again does not undo a correction that was typed in between. The earlier imports are found in `decisions`.

    Raise UserError if any row is bad, or if the file is our own file of the right answers.
    """
    entries = _read_file(quizzes, path)  # one for each page, with the file's answers for it
    remarks = _check_for_the_key(quizzes, entries, path)
    last_imported = last_imported_answers(decisions)
    new_entries = []
    # Two lists of places, such as "spare-1: 3", to tell the instructor about.
    replaced = []  # where the file has a new answer, which overwrites the stored one
    corrected_since = []  # where it repeats an old answer, and the stored correction stays
    for entry in entries:
        current = quizzes.answers[entry.page]  # what is stored now, by the question's number
        imported = last_imported[entry.page]  # what a file last said, by the question's number
        new_answers = {}
        for number, answer in entry.answers.items():
            place = f"{quizzes.pages[entry.page].label}: {number}"
            repeats_last_import = number in imported and imported[number] == answer
            if repeats_last_import:
                if current.get(number) != answer:
                    corrected_since.append(place)
            else:
                new_answers[number] = answer
                if number in current and current[number] != answer:
                    replaced.append(place)
        if new_answers:
            new_entries.append(replace(entry, answers=new_answers))
    if not new_entries:
        remarks.append(message("import.nothing-new" if entries else "import.nothing-said", file=path.name))
    # `listing` gives a list with one remark that names the places, or with no remark if there are none.
    return new_entries, remarks + listing("import.replaced", replaced) + listing("quiz.passed-over", corrected_since)


def last_imported_answers(decisions: Sequence[Decision]) -> dict[str, dict[int, str | None]]:
    """Return the last answer that any imported file gave to each question, by page and then by number."""
    last_imported: dict[str, dict[int, str | None]] = defaultdict(dict)
    for decision in decisions:
        if isinstance(decision, QuizAnswers) and decision.is_from_file:
            last_imported[decision.page] |= decision.answers
    return last_imported


def _read_file(quizzes: Quizzes, path: Path) -> list[QuizAnswers]:
    """Return the answers in a CSV file, as one entry for each page that it mentions. An empty answer is skipped."""
    table = tables.read(path, is_header=lambda row: all(tables.find(row, title) is not None for title in COLUMNS))
    if table is None:
        raise UserError(f"{path} needs a header row with the columns student, question and answer, as answers.csv has.")
    entries_by_page: dict[str, QuizAnswers] = {}

    def read_row(row: list[str]) -> None:
        """Add the row's answer to the entry for its page. Raise UserError if an earlier row contradicts it."""
        # `unguarded` drops the apostrophe that our own tables put before a cell that looks like a formula.
        student, question, written = (tables.unguarded(table.cell(row, title)) for title in COLUMNS)
        if not written:
            return
        number = question_number(quizzes, question)
        page = _page_named(quizzes, student, quiz=(number - 1) // QUESTIONS_PER_PAGE)  # the questions 1 to 5 are quiz 0
        if page.id not in entries_by_page:
            # A row names either a student or a spare page, such as "spare-1". We store which, because answers that
            # are entered by name move with the student if the instructor later gives that student another page.
            is_by_name = student.lower() != page.label
            entries_by_page[page.id] = QuizAnswers(
                page=page.id, answers={}, is_from_file=True, is_by_name=is_by_name, via=path.name
            )
        answers = entries_by_page[page.id].answers
        answer = stored_answer(page, number, written)
        if number in answers and answers[number] != answer:
            raise UserError(f"An earlier row gives {student} another answer to question {number}.")
        answers[number] = answer

    tables.read_rows(path, table, read_row)
    return list(entries_by_page.values())


def _page_named(quizzes: Quizzes, name: str, quiz: int) -> QuizPage:
    """Return the page of this quiz that a row of a file is about. Raise UserError if there is none, or any doubt.

    `name` is the row's cell in the student column. It is a student's id or name, or the label of a spare page, such as
    `spare-1`. If it is both a label and a student's id, the student is meant.
    """
    # A page's `printed_id` is the id that its student had when it was printed, or the label of a spare page.
    pages_by_printed_id = {page.printed_id: page for page in quizzes.pages_of(quiz)}
    # First try `name` as a spare page's label, which is in lower case but may be typed with capitals.
    labelled_page = pages_by_printed_id.get(name.lower())
    is_id_of_a_student = quizzes.people.with_id(name) is not None
    if labelled_page and labelled_page.is_spare and not is_id_of_a_student:
        return labelled_page
    # `name` is no spare page's label, so it means a student. Unlike a label, a student's printed id is case-sensitive.
    person = _person_named(quizzes, name, printed_page=pages_by_printed_id.get(name))
    return _page_they_sat(quizzes.pages_of_person(person, quiz), name)


def _person_named(quizzes: Quizzes, name: str, printed_page: QuizPage | None) -> Person:
    """Return the student whom a row means by `name`. Raise UserError if that is nobody, or could be either of two.

    `printed_page` is the page on which `name` is printed as the id, if there is one. That page's student is meant, even
    if their id has changed since. Without such a page, `name` is looked up among the present ids and names.
    """
    person_with_id = quizzes.people.with_id(name)  # whoever has this id now, if anyone
    person_on_page = None
    if printed_page and not printed_page.is_spare:
        person_on_page = quizzes.person_of(printed_page)
    if person_on_page and person_with_id and person_on_page is not person_with_id:
        raise UserError(
            f"{name} is printed on the page of {person_on_page.id}, and has since become another student's id. "
            "Name each by their other id, or type their answers on the Quiz screen."
        )
    return person_on_page or quizzes.people.named(name)


def _page_they_sat(pages: list[QuizPage], name: str) -> QuizPage:
    """Return which of a student's pages in one quiz they wrote on. Raise UserError if that is unclear.

    `name` is what the file's row calls the student. If they took a spare page, it comes first in `pages`, and is the
    result. Otherwise the result is their only page, or else the one on which `name` is printed.
    """
    if not pages:
        raise UserError(f"{name} has no page in this quiz. Add the missing pages, or say which spare one they took.")
    if pages[0].is_spare or len(pages) == 1:
        return pages[0]
    for page in pages:  # two ids turned out to be one student's, and each got a page
        if page.printed_id == name:
            return page
    raise UserError(f"{name} has several pages. Name them by the id that is printed on the one that they sat.")


def _check_for_the_key(quizzes: Quizzes, entries: list[QuizAnswers], path: Path) -> list[Message]:
    """Guard against importing the key, which is our own file of the right answers.

    Raise UserError if the file is the key itself. If the instructor seems to have typed the students' answers into a
    copy of the key, return a warning. The warning lists the students whose answers are all right, since their rows may
    be left over from the key.
    """
    perfect_pages = []
    for entry in entries:
        page = quizzes.pages[entry.page]
        if entry.answers == page.key:  # the page's right answers
            perfect_pages.append(page)
    # Nobody wrote on a spare page that was not taken. So right answers on several such pages must come from the key.
    perfect_untaken_spares = [page for page in perfect_pages if page.is_spare and not quizzes.person_of(page)]
    comes_from_the_key = len(perfect_untaken_spares) > 1
    all_are_perfect = len(perfect_pages) == len(entries)
    if all_are_perfect and (comes_from_the_key or path.name == KEY):
        raise UserError(f"{path.name} is the key, which would give everyone full marks. Fill in answers.csv instead.")
    if not comes_from_the_key:
        return []
    perfect_students = [page.label for page in perfect_pages if not page.is_spare]
    return listing("quiz.copy-of-key", perfect_students, most=LISTED)  # one warning, or none if nobody is listed


def question_number(quizzes: Quizzes, text: str) -> int:
    """Return the number of a question as it was typed. Raise UserError if no quiz so far has such a question."""
    # The numbers run on from one quiz to its resits: 1 to 5, 6 to 10, and so on.
    last_number = QUESTIONS_PER_PAGE * quizzes.count
    number = numerals.read(text, usual_decimal_mark=".")  # as a float, since a spreadsheet may write 3 as "3.0"
    if number is None or number.value not in range(1, last_number + 1):  # this admits 3.0, but not 3.5
        raise UserError(f"There is no question {text!r}. They are numbered from 1 to {last_number}.")
    return int(number.value)


def stored_answer(page: QuizPage, number: int, written: str) -> str | None:
    """Return an answer as it is stored: a letter, a number, "" for a blank, "excused", or None for `absent`.

    Raise UserError if it is not the kind of answer that this question of the page takes.
    """
    if written.casefold() == ABSENT:
        return None
    if written.casefold() == EXCUSED:
        return EXCUSED
    question = page.questions_by_number[number]
    answer = question.read(written)  # such as "B" for "b", "3" for "+3,0", and "" for "-"
    if answer is None:  # it is the wrong kind of answer
        wanted = f"a letter from A to {LETTERS[len(question.options) - 1]}" if question.options else "a number"
        raise UserError(f"Question {number} takes {wanted}, and not {written!r}. For anything else, enter -.")
    return answer
