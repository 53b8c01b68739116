"""Works out each person's mark on an assignment's quizzes, from the stored pages and the instructor's decisions.

The rules are in docs/quiz.md. Each right answer earns one point. Quiz 0 is the first sitting, with the questions 1 to
5, and quiz 1 is the first resit, with 6 to 10. A *spare* page has no `owner` printed on it, and the instructor says who
took it. A *dropped* question counts for nobody. Nothing here writes anything.
"""

import functools
from collections import defaultdict
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from olsgrade.common import files
from olsgrade.common.messages import Message, message
from olsgrade.results.decisions.on_quizzes import (
    EXCUSED,
    QuestionDropped,
    QuizAnswers,
    QuizPagesAdded,
    QuizReleased,
    SpareTaken,
)
from olsgrade.results.marks.outgoing_marks import OutgoingMark
from olsgrade.results.people import roster
from olsgrade.results.people.persons import People, Person
from olsgrade.results.storage.folder import RESIT, ResultsFolder
from olsgrade.teaching.quiz.pages import QUESTIONS_PER_PAGE, QuizPage, QuizPages

ABSENT = OutgoingMark(None, Message("outcome.no-quiz"))
EXCUSED_FROM_QUIZ = OutgoingMark(None, roster.EXCUSED, is_exempt=True)
LAST_FORMAT_WITH_OLD_RULE = 3  # up to this stored format, a quiz's resit always replaced the first sitting


class QuizAttempt(NamedTuple):
    """One page, with what was written on it."""

    page: QuizPage
    answers: dict[int, str]  # by the question's number. "" was left blank, and a missing one has not been entered
    counted_questions: list[int]  # the numbers of the questions that are not dropped

    @property
    def is_excused(self) -> bool:
        """Whether `excused` was entered in place of any answer."""
        return EXCUSED in self.answers.values()

    @property
    def not_entered(self) -> list[int]:
        """The numbers of the questions that count, but for which no answer has been entered yet."""
        return [number for number in self.counted_questions if number not in self.answers]

    @property
    def right_count(self) -> int:
        """How many of the questions that count have the right answer."""
        return sum(
            self.answers.get(number) == self.page.questions_by_number[number].answer
            for number in self.counted_questions
        )

    @property
    def has_mark(self) -> bool:
        """Whether all answers that count have been entered, and the student is not excused."""
        return not self.is_excused and not self.not_entered


class Quizzes:
    """Where the quiz of one results folder and its resits stand, after all the decisions so far."""

    def __init__(self, folder: ResultsFolder) -> None:
        """Replay the folder's decisions about quizzes, oldest first, so that a later one overrides an earlier one."""
        self._folder = folder
        self.name = f"{folder.standard_name}-quiz"
        self.pages: dict[str, QuizPage] = {}  # by id
        self.answers: dict[str, dict[int, str]] = defaultdict(dict)  # by the page's id, then the question's number
        self.answered_by_name: set[str] = set()  # the pages whose answers were entered under a student's name
        self.dropped: set[int] = set()  # numbers of questions
        self.released: set[int] = set()  # the quizzes that students' feedback shows
        self.under_old_rule: set[int] = set()  # the resits from when a resit always replaced the first sitting
        self._spares_taken: dict[str, SpareTaken] = {}  # by the page's id
        for decision in folder.decisions:
            match decision:
                case QuizPagesAdded():
                    self._add_pages(decision)
                case QuizAnswers():
                    self._enter_answers(decision)
                case SpareTaken():
                    self._spares_taken[decision.page] = decision
                case QuestionDropped(is_dropped=True):
                    self.dropped.add(decision.question)
                case QuestionDropped():
                    self.dropped.discard(decision.question)
                case QuizReleased(is_released=True):
                    self.released.add(decision.quiz)
                case QuizReleased():
                    self.released.discard(decision.quiz)

    @functools.cached_property
    def people(self) -> People:
        return People(self._folder.class_list)

    @property
    def count(self) -> int:
        """How many quizzes have pages: 1 for the first sitting alone, 2 with one resit, and so on."""
        return max((page.quiz + 1 for page in self.pages.values()), default=0)

    @property
    def has_answers(self) -> bool:
        """Whether any answer has been entered for any page."""
        return any(self.answers.values())

    @property
    def maximum(self) -> int:
        """The most points on the first quiz, which is 5 less its dropped questions. A resit's mark is scaled to it."""
        return len(self.counted_questions(quiz=0))

    def name_of(self, quiz: int) -> str:
        """Return the name of a quiz's marks in the term's table, and in an LMS.

        For example, the quizzes 0, 1 and 2 are `remedies-quiz`, `remedies-quiz-resit` and `remedies-quiz-resit-2`.
        """
        if quiz == 0:
            return self.name
        return f"{self.name}{RESIT}" if quiz == 1 else f"{self.name}{RESIT}-{quiz}"

    def counted_questions(self, quiz: int) -> list[int]:
        """Return the numbers of this quiz's questions that are not dropped."""
        first = QUESTIONS_PER_PAGE * quiz + 1
        return [number for number in range(first, first + QUESTIONS_PER_PAGE) if number not in self.dropped]

    def pages_of(self, quiz: int) -> list[QuizPage]:
        """Return all the pages of one quiz, with the spare ones last."""
        pages = [page for page in self.pages.values() if page.quiz == quiz]
        return sorted(pages, key=lambda page: page.is_spare)

    def attempt(self, page: QuizPage) -> QuizAttempt:
        """Return a page together with the answers that have been entered for it so far."""
        return QuizAttempt(page, self.answers[page.id], self.counted_questions(page.quiz))

    def person_of(self, page: QuizPage) -> Person | None:
        """Return the person whom a page was printed for, or who took it as a spare. None if it is nobody's."""
        # `owner` holds the ids that the person had when they got the page, or is None if the page is an unused spare.
        # `with_page_owner` finds the person from those ids, even if the person has been renamed since.
        owner = self._spares_taken[page.id].owner if page.id in self._spares_taken else page.owner
        return self.people.with_page_owner(owner) if owner else None

    def pages_of_person(self, person: Person, quiz: int) -> list[QuizPage]:
        """Return a person's pages in one quiz. A spare page that they took comes before their own."""
        pages = [page for page in self._pages_by_person[person] if page.quiz == quiz]
        return sorted(pages, key=lambda page: not page.is_spare)  # False sorts first

    def attempts(self, person: Person, among: Container[int] | None = None) -> list[QuizAttempt]:
        """Return a person's pages that have answers, in the last quiz that they sat.

        `among` has the numbers of the quizzes to look at, or is None for all. A page that says `excused` is used only
        if all the person's pages with answers say so.

        The list usually has one attempt, or none. It has more if there are answers on several pages of that quiz, such
        as the person's own and a spare. The instructor must then say which counts.
        """
        pages = [page for page in self._pages_by_person[person] if among is None or page.quiz in among]
        answered = [self.attempt(page) for page in pages if self.answers[page.id]]
        not_excused = [attempt for attempt in answered if not attempt.is_excused]
        candidates = not_excused or answered
        last_quiz = max((attempt.page.quiz for attempt in candidates), default=None)
        return [attempt for attempt in candidates if attempt.page.quiz == last_quiz]

    def mark_of(self, person: Person, quiz: int = 0) -> OutgoingMark:
        """Return a person's mark on one quiz, or else the reason why they have none.

        The mark is scaled to the first quiz's maximum. So 3 right of the 4 that count on a resit give 3.75, if the
        first quiz is out of 5. An `OutgoingMark` has the points or, if those are None, the reason.
        """
        attempts = self.attempts(person, among={quiz})
        if not attempts:
            # Being excused from the assignment excuses a person from the first sitting, but not from a resit.
            return EXCUSED_FROM_QUIZ if person.is_exempt and quiz == 0 else ABSENT
        attempt = attempts[0]
        if attempt.is_excused:  # then all are, since `attempts` gives an excused one only if there is no other kind
            return EXCUSED_FROM_QUIZ
        if len(attempts) > 1:  # they have answers on several pages
            return OutgoingMark(None, message("outcome.two-pages", pages=(rival.page.label for rival in attempts)))
        if attempt.not_entered:
            return OutgoingMark(None, message("outcome.quiz-lacking", questions=map(str, attempt.not_entered)))
        points = attempt.right_count * self.maximum / len(attempt.counted_questions)
        return OutgoingMark(points, is_earned=True)  # earned by work, unlike a 0 that is given for handing in nothing

    def shown_to(self, person: Person) -> QuizAttempt | None:
        """Return the attempt that a person's feedback shows: the last that they sat, among the released quizzes.

        Return None if there is no such attempt, or it has no mark yet, or they have answers on two pages.
        """
        attempts = self.attempts(person, among=self.released)
        return attempts[0] if len(attempts) == 1 and attempts[0].has_mark else None

    def _add_pages(self, decision: QuizPagesAdded) -> None:
        """Add the pages from the file that the decision names, which the results folder keeps in its `copies/`.

        In older releases, a resit always replaced the first sitting. We know such a resit by its file's format, and add
        it to `under_old_rule`, so that the term's table makes the instructor choose which sitting counts.
        """
        stored = _decode_pages(self._folder.read_copy(decision.copy_name))
        self.pages |= {page.id: page for page in stored.pages}
        is_resit = decision.quiz > 0
        if is_resit and stored.format <= LAST_FORMAT_WITH_OLD_RULE:
            self.under_old_rule.add(decision.quiz)

    def _enter_answers(self, decision: QuizAnswers) -> None:
        """Lay a decision's answers over those that its page has already. None withdraws an answer.

        Also keep `answered_by_name` up to date. Answers that were entered under a student's name, and not under a spare
        page's label, must move with the student if the instructor later gives that student another page.
        """
        merged = self.answers[decision.page] | decision.answers
        answers = {number: answer for number, answer in merged.items() if answer is not None}
        self.answers[decision.page] = answers
        if not answers:
            self.answered_by_name.discard(decision.page)
        elif decision.is_by_name:
            self.answered_by_name.add(decision.page)

    @functools.cached_property
    def _pages_by_person(self) -> dict[Person | None, list[QuizPage]]:
        """Each person's pages in all quizzes. Those that are nobody's are under None."""
        pages_by_person = defaultdict(list)
        for page in self.pages.values():
            pages_by_person[self.person_of(page)].append(page)
        return pages_by_person


@functools.lru_cache(maxsize=32)
def _decode_pages(data: bytes) -> QuizPages:
    """Decode a stored file of pages. The result is cached, since `Quizzes` is built anew for each screen and report."""
    return files.decoded(Path("copies"), data, QuizPages)  # the path only names the place in an error message
