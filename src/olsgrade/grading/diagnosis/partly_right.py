"""Counts the test cases on which a wrong answer is right, and how many of those are too easy to prove anything.

This is line 4 of the rule in docs/grading.md, which explains it under "Easy cases". A *verdict* is the outcome of one
call on one case: `reply` is what the answer gave, `expected` judges a reply, and `fault` is None if it was right.
"""

import math
from typing import NamedTuple

import numpy as np

from olsgrade.grading.diagnosis import known_mistakes
from olsgrade.grading.expected import Close
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites.suite import Suite
from olsgrade.sandbox import wire

LUCK_SPACING = 6  # to estimate luck, each result is tried on the cases that lie 1/6, 2/6, ... 5/6 of the list away
DEVIATIONS_BEYOND_LUCK = 2.5  # by so many standard deviations, an answer must be right more often than by luck
POOR_SHARE = 0.25  # a known mistake that keeps no more than this share of the points misses the main idea
THREE_DIGITS = 1e-3  # as a relative error


class Tally(NamedTuple):
    """The counts of cases from which an answer's share of the points follows. The student is shown them."""

    cases: int
    right: int
    easy: int  # of the right ones, how many an answer without the method would get right too
    is_guess: bool  # it is right only on trivial cases, or hardly more often than by luck

    @property
    def fraction_right(self) -> float:
        """The fraction of the cases that are right, once the easy ones are left out.

        With 50 of 100 right, and 20 of those easy, it is 30 of 80.
        """
        cases_left = self.cases - self.easy
        return (self.right - self.easy) / cases_left if cases_left else 0


def tally(suite: Suite, verdicts: list[Verdict], case_count: int) -> Tally:
    """Count the cases on which the answer is right to three digits, and the easy ones among those.

    `case_count` includes any cases that were not tried after several hangs, and those count as wrong. If the answer is
    no better than a guess, all its right cases count as easy.
    """
    case_count = max(case_count, len(verdicts))  # a check may make several calls on one case
    right = [verdict for verdict in verdicts if verdict.fault is None or is_right_to_three_digits(verdict)]

    # The answer is a guess if luck explains its right cases, or if each of them can be got right without the method.
    chance = _chance_of_being_right_by_luck(verdicts)
    right_by_luck = round(chance * len(verdicts))
    standard_deviation = math.sqrt(right_by_luck * (1 - chance))  # of a binomial count
    is_beyond_luck = len(right) - right_by_luck > DEVIATIONS_BEYOND_LUCK * standard_deviation
    # A reply that `raised` is right only where the task asks for an exception, and raising one needs no method.
    proves_nothing = all(verdict.reply.raised or _is_trivial(verdict) for verdict in right)
    if proves_nothing or not is_beyond_luck:
        return Tally(case_count, len(right), easy=len(right), is_guess=True)

    # Cases that luck would get right are easy too. They may overlap with those that `_is_easy` finds, so the two counts
    # are not added, and the larger one is taken.
    easy_count = sum(_is_easy(suite, verdict) for verdict in right)
    return Tally(case_count, len(right), easy=max(right_by_luck, easy_count), is_guess=False)


def is_right_to_three_digits(verdict: Verdict) -> bool:
    """Tell whether the result is within 0.1% of the right numbers. A count, such as a rank, is never nearly right."""
    expected = verdict.expected
    if not isinstance(expected, Close) or expected.is_count:  # `Close` expects numbers near its `value`
        return False
    result = wire.numbers(verdict.reply.value)
    if result is None or result.shape != expected.shape:
        return False
    error = np.linalg.norm(result - expected.value)
    return bool(error <= THREE_DIGITS * np.linalg.norm(expected.value))


def _is_easy(suite: Suite, verdict: Verdict) -> bool:
    """Tell whether the case is trivial, or a known mistake that misses the main idea gets it right too."""
    if _is_trivial(verdict):
        return True
    for mistake in suite.exercise.mistakes:
        # `keeps` is the share of the points that the suite's author gave this mistake, or None if they gave none.
        misses_main_idea = mistake.keeps is not None and mistake.keeps <= POOR_SHARE
        if misses_main_idea and known_mistakes.is_right_on(mistake, verdict):
            return True
    return False


def _is_trivial(verdict: Verdict) -> bool:
    """Tell whether the input is empty, the right answer is 0, or an input has a single row or column."""
    is_empty = verdict.case.has_empty or "" in verdict.case.args.values()  # `has_empty` overlooks empty strings
    is_zero = isinstance(verdict.expected, Close) and not verdict.expected.value.any()
    return is_empty or is_zero or verdict.case.degenerate


def _chance_of_being_right_by_luck(verdicts: list[Verdict]) -> float:
    """Return how often the answer's result for one case would also be right for another case, from 0 to 1.

    For a function that returns one of three words, this is about a third. For one that returns floats, it is about 0.
    """
    # With 60 verdicts, the distances are 10, 20, 30, 40 and 50. At a distance of 0, a case would meet its own result.
    distances = {len(verdicts) * part // LUCK_SPACING for part in range(1, LUCK_SPACING)} - {0}
    hits = []
    for distance in distances:
        for index, verdict in enumerate(verdicts):
            other_case = verdicts[index - distance]  # a negative index wraps round
            hits.append(other_case.expected.fault(verdict.reply) is None)
    return sum(hits) / len(hits) if hits else 0
