"""Says who took a spare page. Answers that were entered under a student's name go to the page that they sat."""

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.results.decisions.on_quizzes import QuizAnswers, SpareTaken
from olsgrade.results.people.persons import Person
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.quiz import answer_entry
from olsgrade.teaching.quiz.pages import QuizPage
from olsgrade.teaching.quiz.quiz_marks import Quizzes


def give(supposed: ResultsFolder, text: str, quiz: int) -> list[Message]:
    """Have the folder assume a text like `spare-1=s004`, or `spare-1=` for nobody. Returns whose answers moved."""
    before = Quizzes(supposed)
    label, _, who = (part.strip() for part in text.partition("="))
    spare = next((page for page in before.pages_of(quiz) if not page.owner and page.label == label.lower()), None)
    if spare is None:
        raise UserError(f"This quiz has no spare page {label!r}. Write it like spare-1=s004.")
    taker = before.people.named(who) if who else None
    # Whoever had it goes first, so that it is empty for the next.
    old_pages = {person: before.theirs(person, quiz) for person in (before.person_of(spare), taker) if person}
    supposed.assume([SpareTaken(page=spare.id, owner=taker.owner if taker else None, via="quiz")])
    return [said for person, pages in old_pages.items() if pages for said in _move_answers(supposed, person, pages[0])]


def _move_answers(supposed: ResultsFolder, person: Person, old_page: QuizPage) -> list[Message]:
    """Move the person's answers to the page that is now theirs. If that has answers too, both stay, and are flagged."""
    quizzes = Quizzes(supposed)
    answers = quizzes.answers[old_page.id]
    are_theirs = old_page.owner or old_page.id in quizzes.answered_by_name
    new_page = next(iter(quizzes.theirs(quizzes.people.named(person.id), old_page.quiz)), old_page)
    if not answers or not are_theirs or quizzes.answers[new_page.id]:
        return []
    moved = {number: answer_entry.answer_in(new_page, number, text) for number, text in answers.items()}
    withdrawal = QuizAnswers(page=old_page.id, answers=dict.fromkeys(answers), via="quiz")
    supposed.assume([withdrawal, QuizAnswers(page=new_page.id, answers=moved, is_by_name=True, via="quiz")])
    return [message("quiz.moved", who=person.label, page=new_page.label)]
