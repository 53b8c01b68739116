"""Makes the pages of a quiz on paper, and enters the answers. The rules are in `docs/quiz.md`.

Each person gets a page of their own, with questions on the code that they handed in. A spare page has no owner until
someone takes it. The parameter `quiz` is a number: 0 is the first quiz, 1 its first resit, and so on.
"""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import LISTED, Message, listing, message, sentences, worded
from olsgrade.grading.course import Assignment
from olsgrade.results.decisions.base import new_id
from olsgrade.results.decisions.on_quizzes import QuestionDropped, QuizPagesAdded, QuizReleased
from olsgrade.results.people.persons import Person
from olsgrade.results.people.submissions import Submission
from olsgrade.results.storage import translations
from olsgrade.results.storage.folder import ResultsFolder, store_copy
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.teaching.quiz import answer_entry, spare_pages
from olsgrade.teaching.quiz.pages import QUESTIONS_PER_PAGE, QuizPage, QuizPages
from olsgrade.teaching.quiz.quiz_marks import ABSENT, Quizzes
from olsgrade.teaching.reports import quiz as quiz_reports
from olsgrade.teaching.steps import quiz_export
from olsgrade.teaching.steps.grade import GradingOptions
from olsgrade.teaching.steps.session import ResultsSession

# Each language gets MIN_SPARES spare pages, and 3 more for every 100 students.
MIN_SPARES = 3
SPARES_PER_STUDENT = 0.03
# The flags that leave in doubt whose a submission is.
OWNER_FLAGS = ("doubt.claimants", "doubt.folder-name", "doubt.namesakes", "doubt.section", "doubt.unknown-place")


@dataclass(frozen=True)
class QuizOptions:
    """What the instructor typed."""

    answers: Sequence[Path] = ()  # CSV files of answers
    drop: Sequence[str] = ()  # the numbers of questions that are not to count
    restore: Sequence[str] = ()  # the numbers of dropped questions that are to count again
    spares: Sequence[str] = ()  # who took which spare page, each like `spare-1=s004`
    release: bool | None = None  # whether the students' feedback shows the quiz. None leaves that as it is


class _PageToMake(NamedTuple):
    label: str
    person: Person | None  # None for a spare page
    language: str  # empty for that of most of the class


def write(
    session: ResultsSession, assignment: Assignment, run: GradingOptions, quiz: int = 0, students: Sequence[str] = ()
) -> list[Message]:
    """Make a page for each person who has none, and write the files to print. No page is ever made again.

    If `students` names anyone, only their pages are made and printed. Otherwise spare pages are made too, once.
    """
    with session.changing() as folder:
        quizzes = Quizzes(folder)
        next_quiz = quizzes.count  # the quizzes so far are numbered from 0
        if quiz > next_quiz:
            raise UserError(f"There is no quiz before resit {quiz}. The next one is number {next_quiz}.")
        if not folder.final_marks or not all(final.has_record for final in folder.final_marks):
            raise UserError("Grade the class first. The quiz is on the code that they handed in.")
        to_make = _pages_to_make(folder, quizzes, quiz, students)
        added = list(_make_pages(folder, assignment, run, quiz, to_make)) if to_make else []
        if added:
            copy_name = store_copy(folder.storage_path, "pages.json", msgspec.json.encode(QuizPages(pages=added)))
            folder.decide([QuizPagesAdded(quiz=quiz, copy_name=copy_name, via="quiz")])

        quizzes = Quizzes(folder)  # now with the new pages
        all_pages = quizzes.pages_of(quiz)
        named_people = map(quizzes.people.named, students)
        named_pages = [page for person in named_people for page in quizzes.pages_of_person(person, quiz)]
        quiz_reports.write_pages(folder, quizzes, quiz, named_pages or all_pages)
        # The instructor is told whose new page has no question on code. A spare page has nobody's code to ask about.
        personal_pages = (page for page in added if not page.is_spare)
        without_code = [page.label for page in personal_pages if not any(question.code for question in page.questions)]
        place = quiz_reports.folder_for(folder, quiz)
        return [
            message("quiz.added", added=len(added), pages=len(all_pages)),
            *listing("quiz.without-code", without_code, most=LISTED),
            message("quiz.files", sheets=str(place / "sheets.html"), key=str(place / "key.html")),
        ]


def change(session: ResultsSession, typed: QuizOptions, quiz: int = 0) -> list[Message]:
    """Enter all that the instructor typed about a quiz, or none of it if any is refused.

    Each part is first tried on `trial`, a copy of the folder in memory, so that it is checked against the parts before
    it. `trial.assume` adds decisions to that copy, and writes nothing.
    """
    with session.changing() as folder:
        quizzes = quiz_export.quizzes_including(folder, quiz)
        trial = ResultsFolder(folder.path)
        trial.assume(_drops_and_restores(quizzes, typed))
        remarks = []
        for spare in typed.spares:
            remarks += spare_pages.give(trial, spare, quiz)  # this adds its decisions to `trial` itself
        for path in typed.answers:
            answers, about_file = answer_entry.from_csv(Quizzes(trial), trial.decisions, path)
            trial.assume(answers)
            remarks += [message("quiz.entered", count=len(answers)), *about_file]
        if typed.release is not None:
            trial.assume([QuizReleased(quiz=quiz, is_released=typed.release, via="quiz")])
        folder.decide(trial.decisions)  # only those that the folder lacks are added
        return [*remarks, *session.publish(), *standing(folder, quiz)]


def enter(session: ResultsSession, page: str, row: str, via: str) -> None:
    """Enter the answers of the page with this id, which were typed as one row of text. `via` names the screen."""
    with session.changing() as folder:
        quizzes = Quizzes(folder)
        new_decision_count = folder.decide(answer_entry.from_typed_row(quizzes, quizzes.pages[page], row, via))
        if new_decision_count:
            session.publish()


def standing(folder: ResultsFolder, quiz: int = 0) -> list[Message]:
    """Return messages that say how many people have a mark for this quiz, and what the instructor still has to do."""
    quizzes = Quizzes(folder)
    people = quizzes.people.all
    marked_count = 0
    in_doubt = []
    for person in people:
        mark = quizzes.mark_of(person, quiz)
        if mark.points is not None:
            marked_count += 1
        elif not mark.is_exempt and mark != ABSENT:  # they sat it, but have two pages or answers still to be entered
            in_doubt.append(message("list.because", who=person.label, reason=mark.reason))
    # These pages have answers but no owner, as when the instructor has not yet said who took a spare page.
    unclaimed = (page for page in quizzes.pages.values() if quizzes.answers[page.id] and not quizzes.person_of(page))
    # A released quiz is shown on the feedback page. Whoever shares that page, or has none, gets a separate page.
    with_separate_page = (person.label for person in people if quizzes.shown_to(person) and not person.has_own_feedback)
    return [
        message("quiz.marked", marked=marked_count, students=len(people), most=quizzes.maximum),
        *listing("quiz.in-doubt", in_doubt, most=LISTED),
        *listing("quiz.unclaimed", (page.label for page in unclaimed)),
        *listing("quiz.pages-apart", with_separate_page, most=LISTED, folder=str(folder.path / "quiz")),
        *quiz_export.out_of_date_warning(folder, quizzes),
    ]


def _pages_to_make(folder: ResultsFolder, quizzes: Quizzes, quiz: int, students: Sequence[str]) -> list[_PageToMake]:
    """Return a page to make for each person who has none. If `students` names anyone, only they are considered.

    Spare pages are added in each of the class's languages, unless students are named, the quiz has spare pages
    already, or nobody needs a page.
    """
    named = dict.fromkeys(map(quizzes.people.named, students))  # each person only once
    to_make = []
    for person in named or quizzes.people.all:
        has_page = quizzes.pages_of_person(person, quiz)
        if not has_page:
            # `person.student` holds their submissions. It is None if no work is known to be theirs.
            language = folder.final_mark(person.student).language if person.student else ""
            to_make.append(_PageToMake(person.label, person, language))
    has_spares = any(page.is_spare for page in quizzes.pages_of(quiz))
    if named or has_spares or not to_make:
        return to_make
    spares_per_language = MIN_SPARES + int(SPARES_PER_STUDENT * len(to_make))
    language_of_each_spare = [language for language in translations.in_use(folder) for _ in range(spares_per_language)]
    return to_make + [
        _PageToMake(f"spare-{number}", person=None, language=language)
        for number, language in enumerate(language_of_each_spare, start=1)
    ]


def _make_pages(
    folder: ResultsFolder, assignment: Assignment, run: GradingOptions, quiz: int, to_make: list[_PageToMake]
) -> Iterator[QuizPage]:
    """Yield each new page, with its questions. The students' code is run in the sandbox to find the right answers."""
    from olsgrade.teaching.quiz.page_maker import PageMaker  # slow to import

    case_set = folder.case_set()
    if case_set is None:
        raise UserError("This folder has no saved cases. Grade it again first.")
    title_key = "quiz.title-of-resit" if quiz else "quiz.title"
    secret_seed = files.digest(case_set.seed, folder.register.id, quiz)
    hidden_from_code = [assignment.course.root, folder.path]
    with contextlib.closing(Sandbox(run.isolation, hidden_from_code)) as sandbox:
        earlier_pages = Quizzes(folder).pages_of(quiz)  # the new pages must ask about the same topics as these
        maker = PageMaker(assignment, case_set, sandbox, secret_seed, printed=earlier_pages)
        sandbox.probe()  # raises UserError if confinement does not work on this machine
        for done, (label, person, language) in enumerate(to_make):
            run.progress(done, len(to_make))
            translation = translations.for_language(folder, language)
            work = _own_work(folder, person)  # if this is None, the page gets no questions on the person's code
            programs = maker.programs_in(folder.files(work), folder.record_or_blank(work).findings) if work else {}
            rule_keys = ["quiz.rules"] if person else ["quiz.rules", "quiz.rules-of-spare"]
            with worded(translation.wording):  # inside this block, messages are in the page's language
                heading = str(message(title_key, name=assignment.name, number=quiz))
                rules = sentences(map(Message, rule_keys))
                questions = maker.questions_for(label, programs)
            owner = person.page_owner if person else None
            yield QuizPage(new_id(), quiz, label, owner, translation.language, heading, rules, questions)


def _own_work(folder: ResultsFolder, person: Person | None) -> Submission | None:
    """Return the person's submission that counts. It is None if they have no notebook that is theirs beyond doubt."""
    if person is None or person.student is None:
        return None
    final = folder.final_mark(person.student)
    has_notebook = bool(final.language)  # the language is empty if no notebook could be read
    is_owner_in_doubt = any(flag.key in OWNER_FLAGS for flag in final.flags)
    return person.student.counting_version if has_notebook and not is_owner_in_doubt else None


def _drops_and_restores(quizzes: Quizzes, typed: QuizOptions) -> list[QuestionDropped]:
    """Return the decisions that drop or restore the typed questions. One that was typed for both is dropped.

    Raise an error if that would leave a quiz without any question.
    """
    to_drop = [answer_entry.question_number(quizzes, text) for text in typed.drop]
    to_restore = [answer_entry.question_number(quizzes, text) for text in typed.restore]
    is_dropped_by_number = {number: number in to_drop for number in to_drop + to_restore}
    # `quizzes.dropped` has the numbers that were dropped before. What was typed now overrides that.
    afterwards = dict.fromkeys(quizzes.dropped, True) | is_dropped_by_number
    # Quiz 0 has the numbers 1 to 5, quiz 1 has 6 to 10, and so on.
    dropped_per_quiz = Counter(
        (number - 1) // QUESTIONS_PER_PAGE for number, is_dropped in afterwards.items() if is_dropped
    )
    if QUESTIONS_PER_PAGE in dropped_per_quiz.values():  # all the questions of some quiz
        raise UserError("One question must be left. To leave the whole quiz out of the term, give it the weight 0.")
    return [
        QuestionDropped(question=number, is_dropped=is_dropped, via="quiz")
        for number, is_dropped in is_dropped_by_number.items()
    ]
