"""Records who took a spare page of the quiz. That is a page without a name, for a student who has no page.

Answers that were entered under a student's name move to the page that they really sat. Nothing is saved here: the
decisions are only *assumed* by a draft of the results folder, and the caller saves them all or none. See docs/quiz.md,
under "Entering answers".
"""

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.results.decisions.on_quizzes import QuizAnswers, SpareTaken
from olsgrade.results.people.persons import Person
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.quiz import answer_entry
from olsgrade.teaching.quiz.pages import QuizPage
from olsgrade.teaching.quiz.quiz_marks import Quizzes


def give(draft: ResultsFolder, text: str, quiz: int) -> list[Message]:
    """Give a spare page of this quiz to a student, and return a message for each person whose answers then moved.

    `text` is like `spare-1=s004`. With `spare-1=`, the page goes back to being nobody's.
    """
    before = Quizzes(draft)  # the pages, their takers and their answers, as they are before this change
    label, _, student_id = (part.strip() for part in text.partition("="))
    spares = [page for page in before.pages_of(quiz) if page.is_spare]
    spare = next((page for page in spares if page.label == label.lower()), None)
    if spare is None:
        raise UserError(f"This quiz has no spare page {label!r}. Write it like spare-1=s004.")
    previous_taker = before.person_of(spare)
    taker = before.people.named(student_id) if student_id else None
    # The order matters: the previous taker's answers must leave the spare page before the new taker's can move to it.
    old_pages_by_person = {person: before.pages_of_person(person, quiz) for person in (previous_taker, taker) if person}
    new_owner = taker.page_owner if taker else None  # the ids by which a page is tied to the taker
    draft.assume([SpareTaken(page=spare.id, owner=new_owner, via="quiz")])  # changes the draft, and saves nothing
    messages = []
    for person, old_pages in old_pages_by_person.items():
        if old_pages:
            old_page = old_pages[0]  # a spare page that they had, or else their own
            messages += _move_answers(draft, person, old_page)
    return messages


def _move_answers(draft: ResultsFolder, person: Person, old_page: QuizPage) -> list[Message]:
    """Move a person's answers from their old page to the one that is now theirs. Return a message if any moved.

    Nothing moves in these cases:

    - The answers were entered under a spare page's label, such as `spare-1`, and so belong to that page.
    - The person has no page now.
    - Their page has answers already. Either it is still the old page, or the instructor must say which answers count.

    Raise UserError if an answer does not fit the new page's question, as a letter does not where a number is asked for.
    """
    quizzes = Quizzes(draft)
    answers = quizzes.answers[old_page.id]
    belong_to_the_spare = old_page.is_spare and old_page.id not in quizzes.answered_by_name
    same_person = quizzes.people.named(person.id)  # `person` is an object of an earlier `Quizzes`, so look them up anew
    their_pages = quizzes.pages_of_person(same_person, old_page.quiz)
    if not answers or belong_to_the_spare or not their_pages:
        return []
    new_page = their_pages[0]  # a spare page that they took, or else their own
    if quizzes.answers[new_page.id]:
        return []
    moved = {number: answer_entry.stored_answer(new_page, number, text) for number, text in answers.items()}
    withdrawal = QuizAnswers(page=old_page.id, answers=dict.fromkeys(answers, None), via="quiz")  # None erases one
    # What files last said moves along, so that importing an old file again still undoes no correction. The present
    # answers then take its place, with None for any that was withdrawn since.
    imported = answer_entry.last_imported_answers(draft.decisions)[old_page.id]
    if imported:
        draft.assume([QuizAnswers(page=new_page.id, answers=imported, is_from_file=True, via="quiz")])
    present = dict.fromkeys(imported, None) | moved
    draft.assume([withdrawal, QuizAnswers(page=new_page.id, answers=present, is_by_name=True, via="quiz")])
    return [message("quiz.moved", who=person.label, page=new_page.label)]
