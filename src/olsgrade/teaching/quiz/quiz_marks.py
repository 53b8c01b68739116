"""Where the quizzes stand: a pure function of the stored pages and the decisions about them."""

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
from olsgrade.teaching.quiz.pages import LENGTH, QuizPage, QuizPages

ABSENT = OutgoingMark(None, Message("outcome.no-quiz"))
LAST_FORMAT_WITH_OWN_RULE = 3  # until then, a quiz's resit always replaced the first sitting


class QuizAttempt(NamedTuple):
    """One page, with what was written on it."""

    page: QuizPage
    answers: dict[int, str]
    counted: list[int]  # the questions that are not dropped

    @property
    def is_excused(self) -> bool:
        return EXCUSED in self.answers.values()

    @property
    def lacking(self) -> list[int]:
        return [] if self.is_excused else [each for each in self.counted if each not in self.answers]

    @property
    def right(self) -> int:
        return sum(self.answers.get(each) == self.page.numbered[each].answer for each in self.counted)

    @property
    def has_mark(self) -> bool:
        return not self.is_excused and not self.lacking


class Quizzes:
    def __init__(self, folder: ResultsFolder) -> None:
        self._folder = folder
        self.name = f"{folder.title}-quiz"
        self.pages: dict[str, QuizPage] = {}
        self.answers: dict[str, dict[int, str]] = defaultdict(dict)  # by page
        self.answered_by_name: set[str] = set()  # the pages whose answers were given for a student
        self.dropped: set[int] = set()
        self.released: set[int] = set()
        self.under_old_rule: set[int] = set()  # the resits that were made to replace the first sitting
        self._spares: dict[str, SpareTaken] = {}
        for decision in folder.decisions:
            match decision:
                case QuizPagesAdded():
                    added = _pages(folder.read_copy(decision.copy))
                    self.pages |= {page.id: page for page in added.pages}
                    if decision.quiz and added.format <= LAST_FORMAT_WITH_OWN_RULE:
                        self.under_old_rule.add(decision.quiz)
                case QuizAnswers():
                    self._enter(decision)
                case SpareTaken():
                    self._spares[decision.page] = decision
                case QuestionDropped():
                    (self.dropped.add if decision.is_dropped else self.dropped.discard)(decision.question)
                case QuizReleased():
                    (self.released.add if decision.is_released else self.released.discard)(decision.quiz)

    @functools.cached_property
    def people(self) -> People:
        return People(self._folder.class_list)

    @property
    def count(self) -> int:
        return max((page.quiz + 1 for page in self.pages.values()), default=0)

    @property
    def is_sat(self) -> bool:
        return any(self.answers.values())

    @property
    def maximum(self) -> int:
        """That of the first quiz. A resit's mark is scaled to it."""
        return len(self.counted(0))

    def name_of(self, quiz: int) -> str:
        """Return the name of a quiz's marks in the term's table, and in an LMS."""
        return self.name + {0: "", 1: RESIT}.get(quiz, f"{RESIT}-{quiz}")

    def counted(self, quiz: int) -> list[int]:
        return [each for each in range(LENGTH * quiz + 1, LENGTH * (quiz + 1) + 1) if each not in self.dropped]

    def pages_of(self, quiz: int) -> list[QuizPage]:
        """The spare ones last."""
        return sorted((each for each in self.pages.values() if each.quiz == quiz), key=lambda each: not each.owner)

    def attempt(self, page: QuizPage) -> QuizAttempt:
        return QuizAttempt(page, self.answers[page.id], self.counted(page.quiz))

    def person_of(self, page: QuizPage) -> Person | None:
        owner = self._spares[page.id].owner if page.id in self._spares else page.owner
        return self.people.owning(owner) if owner else None

    def theirs(self, person: Person, quiz: int) -> list[QuizPage]:
        """A spare page that they took goes before their own."""
        return sorted(
            (each for each in self._by_person[person] if each.quiz == quiz), key=lambda each: bool(each.owner)
        )

    def attempts(self, person: Person, among: Container[int] | None = None) -> list[QuizAttempt]:
        """Of the last quiz that they sat, or the last among some. More than one is a flag."""
        pages = (each for each in self._by_person[person] if among is None or each.quiz in among)
        sat = [self.attempt(each) for each in pages if self.answers[each.id]]
        sat = [each for each in sat if not each.is_excused] or sat
        return [each for each in sat if each.page.quiz == max(one.page.quiz for one in sat)]

    def outcome(self, person: Person, quiz: int = 0) -> OutgoingMark:
        """Return the person's mark on one quiz, out of the first quiz's maximum. The term decides which counts."""
        sat, excused = self.attempts(person, {quiz}), OutgoingMark(None, roster.EXCUSED, is_exempt=True)
        if not sat:
            return excused if person.is_exempt and not quiz else ABSENT
        if sat[0].is_excused:
            return excused
        if len(sat) > 1:
            return OutgoingMark(None, message("outcome.two-pages", pages=(each.page.label for each in sat)))
        if sat[0].lacking:
            return OutgoingMark(None, message("outcome.quiz-lacking", questions=map(str, sat[0].lacking)))
        return OutgoingMark(sat[0].right * self.maximum / len(sat[0].counted), is_earned=True)

    def shown_to(self, person: Person) -> QuizAttempt | None:
        """What their feedback has of the quiz."""
        sat = self.attempts(person, self.released)
        return sat[0] if len(sat) == 1 and sat[0].has_mark else None

    def _enter(self, entry: QuizAnswers) -> None:
        entered = self.answers[entry.page] | entry.answers
        self.answers[entry.page] = {number: text for number, text in entered.items() if text is not None}
        if entry.is_by_name:
            self.answered_by_name.add(entry.page)
        if not self.answers[entry.page]:
            self.answered_by_name.discard(entry.page)

    @functools.cached_property
    def _by_person(self) -> dict[Person | None, list[QuizPage]]:
        found = defaultdict(list)
        for page in self.pages.values():
            found[self.person_of(page)].append(page)
        return found


@functools.lru_cache(maxsize=32)
def _pages(data: bytes) -> QuizPages:
    return files.decoded(Path("copies"), data, QuizPages)
