"""Makes a quiz's pages, and enters the answers."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, listing, message, sentences, worded
from olsgrade.grading.course import Assignment
from olsgrade.results.decisions.base import new_id
from olsgrade.results.decisions.log import AnyDecision
from olsgrade.results.decisions.on_quizzes import QuestionDropped, QuizPagesAdded, QuizReleased
from olsgrade.results.people.persons import Person
from olsgrade.results.people.submissions import Submission
from olsgrade.results.storage import translations
from olsgrade.results.storage.folder import ResultsFolder, store_copy
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.teaching.quiz import answer_entry, spare_pages
from olsgrade.teaching.quiz.pages import LENGTH, QuizPage, QuizPages
from olsgrade.teaching.quiz.quiz_marks import ABSENT, Quizzes
from olsgrade.teaching.reports import quiz as printing
from olsgrade.teaching.steps import quiz_export
from olsgrade.teaching.steps.grade import GradingOptions
from olsgrade.teaching.steps.session import ResultsSession

SPARES, MORE_SPARES = 3, 0.03  # in each language, and so many more for each student
ABOUT_THE_OWNER = ("doubt.claimants", "doubt.folder-name", "doubt.namesakes", "doubt.section", "doubt.unknown-place")


@dataclass(frozen=True)
class QuizOptions:
    """What the instructor typed. A spare is like `spare-1=s004`."""

    answers: Sequence[Path] = ()
    drop: Sequence[str] = ()
    restore: Sequence[str] = ()
    spares: Sequence[str] = ()
    release: bool | None = None


def write(
    session: ResultsSession, assignment: Assignment, run: GradingOptions, quiz: int = 0, students: Sequence[str] = ()
) -> list[Message]:
    """Add a page for each student who has none, or only for those who are named. No page is ever made again."""
    with session.changing() as folder:
        quizzes = Quizzes(folder)
        if quiz > quizzes.count:
            raise UserError(f"There is no quiz before resit {quiz}. The next one is number {quizzes.count}.")
        if not folder.finals or not all(each.has_record for each in folder.finals):
            raise UserError("Grade the class first. The quiz is on the code that they handed in.")
        named = dict.fromkeys(map(quizzes.people.named, students))
        lacking = [person for person in named or quizzes.people.all if not quizzes.theirs(person, quiz)]
        has_spares = any(not page.owner for page in quizzes.pages_of(quiz))
        spares = 0 if named or has_spares else SPARES + int(MORE_SPARES * len(lacking))
        added = list(_pages(folder, assignment, run, quiz, lacking, spares)) if lacking else []
        if added:
            copy = store_copy(folder.parts, "pages.json", msgspec.json.encode(QuizPages(pages=added)))
            folder.decide([QuizPagesAdded(quiz=quiz, copy=copy, via="quiz")])
        quizzes, place = Quizzes(folder), printing.place_of(folder, quiz)
        of_the_named = [page for who in students for page in quizzes.theirs(quizzes.people.named(who), quiz)]
        printing.write_pages(folder, quizzes, quiz, of_the_named or quizzes.pages_of(quiz))
        without_code = [
            page.label for page in added if page.owner and not any(problem.code for problem in page.problems)
        ]
        return [
            message("quiz.added", added=len(added), pages=len(quizzes.pages_of(quiz))),
            *listing("quiz.without-code", without_code, most=LISTED),
            message("quiz.files", sheets=str(place / "sheets.html"), key=str(place / "key.html")),
        ]


def change(session: ResultsSession, typed: QuizOptions, quiz: int = 0) -> list[Message]:
    """All of it, or nothing."""
    with session.changing() as folder:
        quizzes, said = quiz_export.quizzes_with(folder, quiz), list[Message]()
        supposed = ResultsFolder(folder.path)  # each part sees those before it
        supposed.assume(_about_questions(quizzes, typed))
        for text in typed.spares:
            said += spare_pages.give(supposed, text, quiz)
        for path in typed.answers:
            answered, remarks = answer_entry.from_csv(Quizzes(supposed), supposed.decisions, path)
            supposed.assume(answered)
            said += [message("quiz.entered", count=len(answered)), *remarks]
        if typed.release is not None:
            supposed.assume([QuizReleased(quiz=quiz, is_released=typed.release, via="quiz")])
        folder.decide(supposed.decisions)
        return [*said, *session.publish(), *standing(folder, quiz)]


def enter(session: ResultsSession, page: str, row: str, via: str) -> None:
    with session.changing() as folder:
        quizzes = Quizzes(folder)
        if folder.decide(answer_entry.from_typed_row(quizzes, quizzes.pages[page], row, via)):
            session.publish()


def standing(folder: ResultsFolder, quiz: int = 0) -> list[Message]:
    """Say how many have a mark for this quiz, and what is still open."""
    quizzes = Quizzes(folder)
    outcomes = {each: quizzes.outcome(each, quiz) for each in quizzes.people.all}
    in_doubt = (
        message("list.because", who=person.label, reason=outcome.reason)
        for person, outcome in outcomes.items()
        if outcome.points is None and not outcome.is_exempt and outcome != ABSENT
    )
    unclaimed = (page for page in quizzes.pages.values() if quizzes.answers[page.id] and not quizzes.person_of(page))
    apart = (each.label for each in outcomes if quizzes.shown_to(each) and not each.has_own_feedback)
    marked = sum(each.points is not None for each in outcomes.values())
    return [
        message("quiz.marked", marked=marked, students=len(outcomes), most=quizzes.maximum),
        *listing("quiz.in-doubt", in_doubt, most=LISTED),
        *listing("quiz.unclaimed", (page.label for page in unclaimed)),
        *listing("quiz.pages-apart", apart, most=LISTED, folder=str(folder.path / "quiz")),
        *[Message("quiz.out-of-date")] * quiz_export.is_out_of_date(folder, quizzes),
    ]


def _pages(
    folder: ResultsFolder, assignment: Assignment, run: GradingOptions, quiz: int, people: list[Person], spares: int
) -> Iterator[QuizPage]:
    from olsgrade.teaching.quiz.page_maker import PageMaker  # slow to import

    case_set = folder.case_set()
    if case_set is None:
        raise UserError("This folder has no saved cases. Grade it again first.")
    title = "quiz.title-of-resit" if quiz else "quiz.title"
    everyone: list[tuple[str, Person | None, str]] = [
        (each.label, each, folder.final(each.student).language if each.student else "") for each in people
    ]
    of_spares = (language for language in translations.in_use(folder) for _ in range(spares))
    everyone += [(f"spare-{number}", None, language) for number, language in enumerate(of_spares, 1)]
    with contextlib.closing(Sandbox(run.isolation, [assignment.course.root, folder.path])) as sandbox:
        secret = files.digest(case_set.seed, folder.register.id, quiz)
        maker = PageMaker(assignment, case_set, sandbox, secret, Quizzes(folder).pages_of(quiz))
        sandbox.probe()
        for done, (label, person, known) in enumerate(everyone):
            run.progress(done, len(everyone))
            language, _, wording, _ = translations.for_language(folder, known)
            work = _own_work(folder, person)
            programs = maker.programs_in(folder.files(work), folder.record_or_blank(work).findings) if work else {}
            with worded(wording):
                heading = str(message(title, name=assignment.name, number=quiz))
                rules = sentences([Message("quiz.rules"), *[Message("quiz.rules-of-spare")] * (not person)])
                problems = maker.problems(label, programs)
            yield QuizPage(new_id(), quiz, label, person.owner if person else None, language, heading, rules, problems)


def _own_work(folder: ResultsFolder, person: Person | None) -> Submission | None:
    """Return the version that counts, unless it could not be graded or there is a flag about whose it is."""
    if person is None or person.student is None:
        return None
    final = folder.final(person.student)
    is_in_doubt = any(flag.key in ABOUT_THE_OWNER for flag in final.flags)
    return person.student.current if final.language and not is_in_doubt else None


def _about_questions(quizzes: Quizzes, typed: QuizOptions) -> list[AnyDecision]:
    numbers = {
        answer_entry.question_number(quizzes, each): each in typed.drop for each in (*typed.drop, *typed.restore)
    }
    dropped = {each for each in quizzes.dropped | numbers.keys() if numbers.get(each, True)}
    if LENGTH in Counter((each - 1) // LENGTH for each in dropped).values():
        raise UserError("One question must be left. To leave the whole quiz out of the term, give it the weight 0.")
    return [QuestionDropped(question=each, is_dropped=is_dropped, via="quiz") for each, is_dropped in numbers.items()]
