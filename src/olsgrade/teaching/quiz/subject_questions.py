"""Makes the quiz questions that come from the course's author: those on the subject, and those on a known mistake.

A *prompt* is a function in the author's `quiz.py` that draws the numbers for one question. For a question on the
subject it returns an `Ask`, with the answer. For a question on a mistake it names an `exercise`, and returns the
arguments of a call. `require(...)` raises UnfairError if its condition is false, and the numbers are then drawn again.

A page has `QUESTIONS_PER_PAGE` questions. Some may be on the student's own code, and those are made elsewhere.
`in_print` gives a value as the page prints it, and `datum` puts a name to that. A `Method` is one way to answer an
exercise: it is either *sound*, or a known mistake.
"""

import contextlib
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from olsgrade.common.messages import Message, message, translated
from olsgrade.grading.author_errors import UnusableError
from olsgrade.grading.case import UnfairError, require
from olsgrade.grading.catalogue import Method
from olsgrade.grading.course import QUIZ, Assignment
from olsgrade.grading.quiz_prompts import Ask, Prompt, Quiz
from olsgrade.grading.suites.suite import Suite
from olsgrade.teaching.quiz.pages import (
    LARGEST_NUMBER,
    LETTERS,
    QUARTERS,
    QUESTIONS_PER_PAGE,
    QuizPage,
    QuizQuestion,
    datum,
    in_print,
)

MAX_DRAWS = 2000
MISTAKE_OPTIONS = 4  # how many mistakes a question offers to choose from
POSITION_OF_MISTAKE = 2  # counted from 0, so it is the third question


def shortage(assignment: Assignment, quiz: Quiz) -> str:
    """Return the text that tells the author how many prompts to add for a quiz, or "" if there are enough."""
    count = len(quiz.on_the_subject) + len(quiz.on_mistakes)
    if count >= QUESTIONS_PER_PAGE:
        return ""
    return (
        f"{assignment.name} has too few questions for a quiz. A page without a student's code takes "
        f"{QUESTIONS_PER_PAGE}, so add {QUESTIONS_PER_PAGE - count} to {assignment.suites_folder / QUIZ}, with "
        "@quiz.question or @quiz.mistakes. See docs/exercises.md, under 'Questions for the quiz'."
    )


def prompts_for(quiz: Quiz, printed: Sequence[QuizPage], rng: Generator) -> list[Prompt]:
    """Choose the prompt for each of the five questions, at random but once for the whole class.

    The third question is on a mistake and the others are on the subject, if the author wrote enough of each kind.

    New pages must match any that are `printed` already. So we find the prompt behind each question of the last printed
    page, and keep that prompt in its position. No prompt is found for a question on code, or if the author has removed
    the prompt. Such a position gets the first unused prompt.
    """
    on_the_subject = [quiz.on_the_subject[index] for index in rng.permutation(len(quiz.on_the_subject))]
    on_mistakes = [quiz.on_mistakes[index] for index in rng.permutation(len(quiz.on_mistakes))]
    unused = [  # in order of preference
        *on_the_subject[:POSITION_OF_MISTAKE],
        *on_mistakes[:1],  # the third question
        *on_the_subject[POSITION_OF_MISTAKE:],
        *on_mistakes[1:],  # only reached if there are too few on the subject
    ]
    kept_by_position = {}
    printed_questions = printed[-1].questions if printed else []
    for position, question in enumerate(printed_questions):
        for prompt in unused:
            if _is_drawn_from(question, prompt):
                kept_by_position[position] = prompt
                unused.remove(prompt)
                break
    return [kept_by_position.get(position) or unused.pop(0) for position in range(QUESTIONS_PER_PAGE)]


def _is_drawn_from(question: QuizQuestion, prompt: Prompt) -> bool:
    """Tell whether a printed question is one that this prompt gives."""
    if prompt.exercise:  # only a prompt on a mistake names one
        return question.kind == "mistake" and question.source == prompt.exercise
    return question.kind == "subject" and question.source == prompt.name


def question_from(prompt: Prompt, suites: Mapping[str, Suite], rng: Generator) -> QuizQuestion:
    """Draw one student's question from a prompt of either kind."""
    return on_a_mistake(prompt, suites, rng) if prompt.exercise else on_the_subject(prompt, rng)


def on_the_subject(prompt: Prompt, rng: Generator) -> QuizQuestion:
    """Return a question on the subject, drawing its numbers again until they make a fair one."""
    return _first_fair(prompt, lambda: _draw_on_the_subject(prompt, rng))


def on_a_mistake(prompt: Prompt, suites: Mapping[str, Suite], rng: Generator) -> QuizQuestion:
    """Return a question that shows a call with a wrong result, and asks which of four known mistakes gives that result.

    First four mistakes are drawn as the options, and then one of the four is drawn to be the answer. So each option is
    as likely to be right as any other, whatever it says.
    """
    if prompt.exercise not in suites:
        raise UnusableError(f"{prompt.name} is about {prompt.exercise}, which is no exercise here.")
    exercise = suites[prompt.exercise].exercise
    catalogued = {mistake.name: mistake for mistake in exercise.mistakes}
    names = set(prompt.mistakes)
    if len(names) < MISTAKE_OPTIONS or not names.issubset(catalogued):
        raise UnusableError(
            f"{prompt.name} must name {MISTAKE_OPTIONS} or more of these mistakes: {', '.join(catalogued)}."
        )
    options = [catalogued[name] for name in rng.choice(sorted(names), MISTAKE_OPTIONS, replace=False)]
    answer_index = int(rng.integers(MISTAKE_OPTIONS))
    right_method = exercise.sound_methods[0]
    call = f"{prompt.exercise}({', '.join(right_method.parameters)})"  # such as `gram(X)`

    def draw() -> QuizQuestion:
        """Draw a question. Raise UnfairError unless the options and the right method all give different results."""
        arguments = prompt.draw(rng)
        # The right method comes last, so that an option's index is also that of its result.
        results = [_result_by_hand(method, arguments) for method in (*options, right_method)]
        require(_are_distinct(list(map(in_print, results))))
        shown_arguments = map(datum, right_method.parameters, arguments)
        shown_result = datum(str(Message("quiz.result")), results[answer_index])
        return QuizQuestion(
            kind="mistake",
            source=prompt.exercise,
            text=str(message("quiz.which-mistake", task=prompt.text, call=call)),
            answer=LETTERS[answer_index],
            data=[*shown_arguments, shown_result],
            options=[option.mistake.title for option in options],
        )

    return _first_fair(prompt, draw)


def _first_fair(prompt: Prompt, draw: Callable[[], QuizQuestion]) -> QuizQuestion:
    """Call `draw` until it returns a question without raising UnfairError. If it never does, blame the prompt."""
    for _ in range(MAX_DRAWS):
        with contextlib.suppress(UnfairError):
            return draw()
    raise UnusableError(f"{prompt.name} drew no numbers that make a fair question, in {MAX_DRAWS} tries.")


def _draw_on_the_subject(prompt: Prompt, rng: Generator) -> QuizQuestion:
    """Draw a prompt's numbers once, and return the question. Any options are shuffled, and the answer is then a letter.

    Raise UnfairError if two options print alike or, without options, if the answer is not a small whole number. Raise
    UnusableError if the author's function returns something that can never make a question.
    """
    ask = prompt.draw(rng)
    if not isinstance(ask, Ask):
        raise UnusableError(f"{prompt.name} must return Ask(answer, ...).")
    data = [datum(name, value) for name, value in ask.shown.items()]
    options = list(map(in_print, ask.options))
    answer = in_print(ask.answer)
    if options:
        if answer not in options or not 1 < len(options) <= len(LETTERS):
            raise UnusableError(f"{prompt.name} must give 2 to {len(LETTERS)} options, with its answer among them.")
        require(_are_distinct(options))
        rng.shuffle(options)
        answer = LETTERS[options.index(answer)]
    else:
        # `answer` is the printed text, in which 2.0 has become "2".
        is_whole_number = isinstance(ask.answer, numbers.Real) and answer.removeprefix("-").isdecimal()
        require(is_whole_number and abs(int(answer)) <= LARGEST_NUMBER)
    return QuizQuestion("subject", prompt.name, translated(prompt.text), answer, data, options)


def _result_by_hand(method: Method, arguments: tuple[Any, ...]) -> object:
    """Return a method's result for these arguments, as an array of floats or a tuple of those.

    Raise UnfairError if the method fails, or unless all the numbers are small multiples of 0.25. Only such a result can
    be reached by hand, and told from the others.
    """
    copies = [np.copy(argument) if isinstance(argument, np.ndarray) else argument for argument in arguments]
    try:
        with np.errstate(all="ignore"):
            result = method.function(*copies)  # a mistake may change its arguments
    except (ArithmeticError, ValueError):
        raise UnfairError from None
    parts = result if isinstance(result, tuple) else [result]
    arrays = [np.asarray(part, float) for part in parts]
    for array in arrays:
        quarters = QUARTERS * array  # a multiple of 0.25 becomes a whole number
        require(np.allclose(quarters, np.round(quarters), rtol=0, atol=1e-9))
        require(np.all(abs(array) <= LARGEST_NUMBER))
    return tuple(arrays) if isinstance(result, tuple) else arrays[0]


def _are_distinct(texts: list[str]) -> bool:
    return len(set(texts)) == len(texts)
