"""Recognises an answer that prints its result and returns nothing."""

import re

import numpy as np

from olsgrade.attempts.attempt import Attempt
from olsgrade.grading import trial
from olsgrade.grading.expected import Close, Word
from olsgrade.grading.student import Verdict
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")
NAME = "_olsgrade_printed"
CATCHER = """
def {name}(*args):
    import contextlib, io
    with contextlib.redirect_stdout(io.StringIO()) as text:
        {function}(*args)
    return text.getvalue()
"""
MAX_PROBES = 24
MOSTLY = 0.4  # a fixed number of decimals shows nothing of small data


def is_right(attempt: Attempt, verdicts: list[Verdict]) -> bool:
    """It prints the right word or, on many cases, the right numbers among others: in order, and to three digits."""
    if any(each.reply.value is not None for each in verdicts):
        return False
    cases = [each for each in verdicts if isinstance(each.expected, Close | Word) and not each.case.degenerate]
    cases = cases[:: len(cases) // MAX_PROBES + 1]
    try:
        attempt.remote(wire.Run(0, 1, CATCHER.format(name=NAME, function=attempt.suite.name)))
        texts = [trial.hurried(attempt.remote)(wire.Call(NAME, each.call.args)).value for each in cases]
    except StoppedError:
        return False
    shown = [(str(text), case.expected) for text, case in zip(texts, cases, strict=True)]
    words = {right.word for _, right in shown if isinstance(right, Word)}
    if words:
        return all(_words_in(text, words) == {right.word} for text, right in shown if isinstance(right, Word))
    return sum(_has_numbers(text, right) for text, right in shown if isinstance(right, Close)) > MOSTLY * len(cases)


def _words_in(text: str, words: set[str]) -> set[str]:
    return {word for word in words if re.search(rf"\b{re.escape(word)}\b", text)}


def _has_numbers(text: str, expected: Close) -> bool:
    right = expected.value.ravel()
    if (right == right.round()).all():  # whole numbers turn up by chance
        return False
    numbers = map(float, NUMBER.findall(text))
    slack = 1e-3 * np.abs(right).max()
    return all(any(abs(number - entry) <= slack for number in numbers) for entry in right)
