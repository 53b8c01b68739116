"""Questions on the subject and on a mistake, from what the author wrote."""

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
from olsgrade.teaching.quiz.pages import LARGEST, LENGTH, LETTERS, QuizPage, QuizQuestion, datum, in_print

TRIES = 2000
OPTIONS = 4
PLACE_OF_THE_MISTAKE = 2  # the third question


def shortage(assignment: Assignment, quiz: Quiz) -> str:
    """Say what the author must add before there can be a quiz. Empty if there are enough questions."""
    count = len(quiz.on_the_subject) + len(quiz.on_mistakes)
    if count >= LENGTH:
        return ""
    return (
        f"{assignment.name} has too few questions for a quiz. A page without a student's code takes {LENGTH}, so add "
        f"{LENGTH - count} to {assignment.suites / QUIZ}, with @quiz.question or @quiz.mistakes. "
        "See docs/exercises.md, under 'Questions for the quiz'."
    )


def prompts_for(quiz: Quiz, printed: Sequence[QuizPage], rng: Generator) -> list[Prompt]:
    """Choose the author's question for each number, for the whole class. Those of the last printed page stay."""
    on_the_subject = [quiz.on_the_subject[number] for number in rng.permutation(len(quiz.on_the_subject))]
    on_mistakes = [quiz.on_mistakes[number] for number in rng.permutation(len(quiz.on_mistakes))]
    ranked = [*on_the_subject[:PLACE_OF_THE_MISTAKE], *on_mistakes[:1], *on_the_subject[PLACE_OF_THE_MISTAKE:]]
    ranked += on_mistakes[1:]
    kept = {}
    for place, question in enumerate(printed[-1].problems if printed else ()):
        same = [prompt for prompt in ranked if _origin_of(prompt) == (question.kind, question.source)]
        if same:
            kept[place] = same[0]
            ranked.remove(same[0])
    return [kept.get(place) or ranked.pop(0) for place in range(LENGTH)]


def question_from(prompt: Prompt, suites: Mapping[str, Suite], rng: Generator) -> QuizQuestion:
    return on_a_mistake(prompt, suites, rng) if prompt.exercise else on_the_subject(prompt, rng)


def on_the_subject(prompt: Prompt, rng: Generator) -> QuizQuestion:
    return _first_fair(prompt, lambda: _asking(prompt, prompt.draw(rng), rng))


def on_a_mistake(prompt: Prompt, suites: Mapping[str, Suite], rng: Generator) -> QuizQuestion:
    """The options are chosen before the one that fits, so nothing about them gives that away."""
    if prompt.exercise not in suites:
        raise UnusableError(f"{prompt.name} is about {prompt.exercise}, which is no exercise here.")
    exercise = suites[prompt.exercise].exercise
    known = {each.name: each for each in exercise.mistakes}
    if len(set(prompt.mistakes)) < OPTIONS or not known.keys() >= set(prompt.mistakes):
        raise UnusableError(f"{prompt.name} must name {OPTIONS} or more of these mistakes: {', '.join(known)}.")
    chosen = [known[name] for name in rng.choice(sorted(set(prompt.mistakes)), OPTIONS, replace=False)]
    fitting, right = int(rng.integers(OPTIONS)), exercise.sound_methods[0]

    def draw() -> QuizQuestion:
        arguments = prompt.draw(rng)
        results = [_result(each, arguments) for each in (*chosen, right)]
        require(len(set(map(in_print, results))) == len(results))
        call = f"{prompt.exercise}({', '.join(right.parameters)})"
        return QuizQuestion(
            "mistake",
            prompt.exercise,
            str(message("quiz.which-mistake", task=prompt.text, call=call)),
            LETTERS[fitting],
            [*map(datum, right.parameters, arguments), datum(str(Message("quiz.result")), results[fitting])],
            [each.mistake.title for each in chosen],
        )

    return _first_fair(prompt, draw)


def _origin_of(prompt: Prompt) -> tuple[str, str]:
    """Return the kind and the source that the prompt's questions have."""
    return ("mistake", prompt.exercise) if prompt.exercise else ("subject", prompt.name)


def _first_fair(prompt: Prompt, draw: Callable[[], QuizQuestion]) -> QuizQuestion:
    for _ in range(TRIES):
        with contextlib.suppress(UnfairError):
            return draw()
    raise UnusableError(f"{prompt.name} drew no numbers that make a fair question, in {TRIES} tries.")


def _asking(prompt: Prompt, ask: object, rng: Generator) -> QuizQuestion:
    if not isinstance(ask, Ask):
        raise UnusableError(f"{prompt.name} must return Ask(answer, ...).")
    data = [datum(name, value) for name, value in ask.shown.items()]
    options, answer = list(map(in_print, ask.options)), in_print(ask.answer)
    if not options:
        require(isinstance(ask.answer, numbers.Real) and answer.removeprefix("-").isdecimal())
        require(abs(int(answer)) <= LARGEST)
        return QuizQuestion("subject", prompt.name, translated(prompt.text), answer, data)
    if answer not in options or not 1 < len(options) <= len(LETTERS):
        raise UnusableError(f"{prompt.name} must give 2 to {len(LETTERS)} options, with its answer among them.")
    require(len(set(options)) == len(options))
    rng.shuffle(options)
    return QuizQuestion("subject", prompt.name, translated(prompt.text), LETTERS[options.index(answer)], data, options)


def _result(method: Method, arguments: tuple[Any, ...]) -> object:
    """Only one in quarters, which a student can reach by hand and tell from the others."""
    try:
        with np.errstate(all="ignore"):
            result = method.function(*(np.copy(each) if isinstance(each, np.ndarray) else each for each in arguments))
    except (ArithmeticError, ValueError):
        raise UnfairError from None
    parts = [np.asarray(each, float) for each in (result if isinstance(result, tuple) else [result])]
    require(all(np.allclose(4 * each, np.round(4 * each), 0, 1e-9) and np.all(abs(each) <= LARGEST) for each in parts))
    return tuple(parts) if isinstance(result, tuple) else parts[0]
