"""Records who took a spare page of the quiz, which is a page with no name on it for a student who has none.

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
    before = Quizzes(draft)
    label, _, student_id = (part.strip() for part in text.partition("="))
    spares = [page for page in before.pages_of(quiz) if page.is_spare]
    spare = next((page for page in spares if page.label == label.lower()), None)
    if spare is None:
        raise UserError(f"This quiz has no spare page {label!r}. Write it like spare-1=s004.")
    previous_taker = before.person_of(spare)
    taker = before.people.named(student_id) if student_id else None
    # Up to two people are affected, and we note which pages each has before the change. The previous taker comes first,
    # so that their answers have left the spare page when those of the new taker move to it.
    old_pages_by_person = {person: before.pages_of_person(person, quiz) for person in (previous_taker, taker) if person}
    # A person's `page_owner` is the set of ids by which a page is tied to them.
    draft.assume([SpareTaken(page=spare.id, owner=taker.page_owner if taker else None, via="quiz")])
    messages = []
    for person, old_pages in old_pages_by_person.items():
        if old_pages:
            messages += _move_answers(draft, person, old_pages[0])  # a spare page that they had, or else their own
    return messages


def _move_answers(draft: ResultsFolder, person: Person, old_page: QuizPage) -> list[Message]:
    """Move a person's answers from their old page to the one that is now theirs. Return a message if any moved.

    Answers that were entered for a spare page itself, and not under a student's name, stay with that page. If the new
    page has answers too, both sets stay where they are, and the person has no mark until the instructor settles it.
    Raise UserError if an answer does not fit the new page's question, as a letter does not where a number is asked for.
    """
    quizzes = Quizzes(draft)
    answers = quizzes.answers[old_page.id]
    is_own_page = not old_page.is_spare  # its answers can only have been entered under its student's name
    were_entered_by_name = is_own_page or old_page.id in quizzes.answered_by_name
    # `person` is from before the spare page changed hands, so they are looked up anew.
    their_pages = quizzes.pages_of_person(quizzes.people.named(person.id), old_page.quiz)
    if not (answers and were_entered_by_name and their_pages):
        return []
    new_page = their_pages[0]  # a spare page that they took, or else their own
    if quizzes.answers[new_page.id]:  # as it has if it is still the old page
        return []
    moved = {number: answer_entry.stored_answer(new_page, number, text) for number, text in answers.items()}
    withdrawal = QuizAnswers(page=old_page.id, answers=dict.fromkeys(answers, None), via="quiz")
    draft.assume([withdrawal, QuizAnswers(page=new_page.id, answers=moved, is_by_name=True, via="quiz")])
    return [message("quiz.moved", who=person.label, page=new_page.label)]
