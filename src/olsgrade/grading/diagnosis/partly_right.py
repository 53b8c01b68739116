"""Measures on how many of the cases a wrong answer is right, leaving out what proves nothing."""

import math
from typing import NamedTuple

import numpy as np

from olsgrade.grading.diagnosis import known_mistakes
from olsgrade.grading.expected import Close
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites.suite import Suite
from olsgrade.sandbox import wire

LUCK_TRIALS = 6
BEYOND_LUCK = 2.5  # standard deviations
POOR = 0.25  # the most that a known mistake keeps if it misses the main idea
NEAR = 1e-3  # three digits


class Tally(NamedTuple):
    """The numbers that the student is shown, from which the share follows."""

    cases: int
    right: int
    easy: int  # of those that are right: how many an answer without the method gets right too
    is_guess: bool  # it is right only on trivial cases, or no more often than its results are for other cases

    @property
    def share(self) -> float:
        """The part of the cases that are right, once the easy ones are left out."""
        return (self.right - self.easy) / (self.cases - self.easy or 1)


def tally(suite: Suite, verdicts: list[Verdict], cases: int) -> Tally:
    """Count the cases on which the answer is right. Those that were not tried, after several hangs, are not right."""
    cases = max(cases, len(verdicts))
    right = [verdict for verdict in verdicts if _is_right(verdict)]
    luck = _luck(verdicts)
    lucky = round(luck * len(verdicts))
    is_beyond_luck = len(right) - lucky > BEYOND_LUCK * math.sqrt(lucky * (1 - luck))
    proves_nothing = all(verdict.reply.raised or _is_trivial(verdict) for verdict in right)
    if proves_nothing or not is_beyond_luck:
        return Tally(cases, len(right), easy=len(right), is_guess=True)
    easy = sum(_is_easy(suite, verdict) for verdict in right)
    return Tally(cases, len(right), max(lucky, easy), is_guess=False)


def is_near(verdict: Verdict) -> bool:
    """Right to three digits. A count is never nearly right."""
    got, right = wire.numbers(verdict.reply.value), verdict.expected
    if got is None or not isinstance(right, Close) or right.is_count or got.shape != right.shape:
        return False
    return bool(np.linalg.norm(got - right.value) <= NEAR * np.linalg.norm(right.value))


def _is_easy(suite: Suite, verdict: Verdict) -> bool:
    """Tell whether the case is trivial, or a mistake that misses the main idea gets it right."""
    poor = (mistake for mistake in suite.exercise.mistakes if mistake.keeps is not None and mistake.keeps <= POOR)
    return _is_trivial(verdict) or not all(known_mistakes.fails(mistake, verdict) for mistake in poor)


def _is_trivial(verdict: Verdict) -> bool:
    """Tell whether the input is empty or has one row or column, or the right answer is 0."""
    is_empty = verdict.case.has_empty or "" in verdict.case.args.values()
    is_zero = isinstance(verdict.expected, Close) and not verdict.expected.value.any()
    return is_empty or is_zero or verdict.case.degenerate


def _is_right(verdict: Verdict) -> bool:
    return verdict.fault is None or is_near(verdict)


def _luck(verdicts: list[Verdict]) -> float:
    """How often a result would also be right for another case."""
    shifts = {len(verdicts) * part // LUCK_TRIALS for part in range(1, LUCK_TRIALS)} - {0}
    pairs = [(verdicts[index - shift], each) for shift in shifts for index, each in enumerate(verdicts)]
    return sum(one.expected.fault(other.reply) is None for one, other in pairs) / (len(pairs) or 1)
