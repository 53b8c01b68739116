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
from olsgrade.teaching.quiz.pages import LENGTH, LETTERS, QuizPage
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
        typed = [ABSENT] * LENGTH
    elif typed == [BLANK * LENGTH]:
        typed = [BLANK] * LENGTH
    elif len(typed) == 1 and typed[0].casefold() in (ABSENT, EXCUSED):
        typed *= LENGTH
    if len(typed) != LENGTH:
        raise UserError(f"Type {LENGTH} answers with spaces between them, and - for one that was left blank.")
    changed = {}
    for number, text in zip(page.numbered, typed, strict=True):
        answer = stored_answer(page, number, text)
        if answer != quizzes.answers[page.id].get(number):
            changed[number] = answer
    return [QuizAnswers(page=page.id, answers=changed, via=via)] if changed else []


def from_csv(quizzes: Quizzes, decisions: Sequence[Decision], path: Path) -> tuple[list[QuizAnswers], list[Message]]:
    """Read a file of answers. Return the decisions to store, and remarks for the instructor. A bad row refuses it all.

    An answer that is the same as when a file last gave it is passed over. So importing a file again cannot undo a
    correction that was made since. `decisions` are all the earlier ones, which show what files have said.
    """
    entries = _read_file(quizzes, path)
    remarks = _check_for_the_key(quizzes, entries, path)
    last_imported = _last_imported_answers(decisions)
    new_entries = []
    # Two lists of places, such as "spare-1: 3", to tell the instructor about.
    replaced = []  # where the file has a new answer, which overwrites the stored one
    corrected_since = []  # where it repeats an old answer, and the stored correction stays
    for entry in entries:
        current = quizzes.answers[entry.page]
        imported = last_imported[entry.page]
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


def _last_imported_answers(decisions: Sequence[Decision]) -> dict[str, dict[int, str | None]]:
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
        page = _page_named(quizzes, student, quiz=(number - 1) // LENGTH)  # the questions 1 to 5 are quiz 0
        if page.id not in entries_by_page:
            # This matters for a spare page, which a row names either by its label, as in "spare-1", or by its taker.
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

    `name` is the label of a spare page, such as `spare-1`, or else stands for a student. If it could be both, the
    student is meant. A page's `printed_id` is that label, or the id that its student had when it was printed.
    """
    pages_by_printed_id = {page.printed_id: page for page in quizzes.pages_of(quiz)}
    # A spare page. Its label is in lower case, and may be typed with capitals too.
    labelled_page = pages_by_printed_id.get(name.lower())
    is_id_of_a_student = quizzes.people.with_id(name) is not None
    if labelled_page and labelled_page.is_spare and not is_id_of_a_student:
        return labelled_page
    # A student. A printed id must be typed exactly.
    person = _person_named(quizzes, name, printed_page=pages_by_printed_id.get(name))
    return _page_they_sat(quizzes.pages_of_person(person, quiz), name)


def _person_named(quizzes: Quizzes, name: str, printed_page: QuizPage | None) -> Person:
    """Return the student whom a row means by `name`. Raise UserError if that is nobody, or could be either of two.

    `printed_page` is the page on which `name` is printed, if there is one. Ids can change after printing, so that page
    says who is meant. Without it, `name` is a student's name or any id that they have now.
    """
    person_with_id = quizzes.people.with_id(name)
    person_on_page = quizzes.person_of(printed_page) if printed_page and not printed_page.is_spare else None
    if person_on_page and person_with_id and person_on_page is not person_with_id:
        raise UserError(
            f"{name} is printed on the page of {person_on_page.id}, and has since become another student's id. "
            "Name each by their other id, or type their answers on the Quiz screen."
        )
    return person_on_page or quizzes.people.named(name)


def _page_they_sat(pages: list[QuizPage], name: str) -> QuizPage:
    """Return the one of a student's pages that a row with this `name` is about. Raise UserError if that is unclear.

    That is a spare page that they took, which comes first in `pages`. Otherwise it is their only page, or else the one
    on which `name` is printed.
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
    """Raise UserError if the file is the key itself. Return a warning if it looks like a copy that was typed over.

    A page is *perfect* if the file has all its answers right. Nobody can have written those on a spare page that nobody
    took, so a file *comes from the key* if two or more such pages are perfect.

    1. It is the key itself if all its pages are perfect, and it either comes from the key or has the key's file name.
    2. Any other file that comes from the key was typed over. The warning lists the students with a perfect page, since
       their rows may be left over from the key.
    """
    perfect_pages = []
    for entry in entries:
        page = quizzes.pages[entry.page]
        if entry.answers == page.key:
            perfect_pages.append(page)
    untaken_spares = [page for page in perfect_pages if page.is_spare and not quizzes.person_of(page)]
    comes_from_the_key = len(untaken_spares) > 1
    if len(perfect_pages) == len(entries) and (comes_from_the_key or path.name == KEY):  # rule 1
        raise UserError(f"{path.name} is the key, which would give everyone full marks. Fill in answers.csv instead.")
    if not comes_from_the_key:
        return []
    # Rule 2.
    return listing("quiz.copy-of-key", [page.label for page in perfect_pages if not page.is_spare], most=LISTED)


def question_number(quizzes: Quizzes, text: str) -> int:
    """Return the number of a question as it was typed. Raise UserError if no quiz so far has such a question."""
    last_number = LENGTH * quizzes.count
    number = numerals.read(text, usual_decimal_mark=".")  # a spreadsheet may write 3 as "3.0". 3.5 is in no `range`
    if number is None or number.value not in range(1, last_number + 1):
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
    question = page.numbered[number]
    answer = question.read(written)  # here None means the wrong kind of answer, and not `absent`
    if answer is None:
        wanted = f"a letter from A to {LETTERS[len(question.options) - 1]}" if question.options else "a number"
        raise UserError(f"Question {number} takes {wanted}, and not {written!r}. For anything else, enter -.")
    return answer
