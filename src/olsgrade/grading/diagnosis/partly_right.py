"""Measures on how many of the cases a wrong answer is right, leaving out what proves nothing."""

import math

import numpy as np

from olsgrade.grading.diagnosis import known_mistakes, result_form
from olsgrade.grading.expected import Close
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites.suite import Suite
from olsgrade.sandbox import wire

LUCK_TRIALS = 6
BEYOND_LUCK = 2.5  # standard deviations
TRIVIAL, POOR = 0.1, 0.25  # what such mistakes keep
LEAST = 0.1  # of the cases, for any share
NEAR = 1e-3  # three digits


def share_right(suite: Suite, verdicts: list[Verdict], cases: int) -> float:
    """Beyond luck, and of the cases that poor mistakes fail. A third of those that trivial ones fail is `LEAST`."""
    if result_form.is_plot(verdicts[0].expected):  # each of its checks is about a part of one and the same plot
        return 0
    counted = [each for each in verdicts if np.any(getattr(each.expected, "value", True))]
    if not any(_is_right(each) and not each.reply.raised for each in counted):
        return 0
    share, luck = _share(counted), _luck(counted)
    if share - luck <= BEYOND_LUCK * math.sqrt(luck * (1 - luck) / len(counted)):
        return 0
    beyond_trivial, beyond_poor = (_share(_harder(suite, counted, keeps)) for keeps in (TRIVIAL, POOR))
    tried = min(len(verdicts) / cases, 1)  # after several hangs, the rest are not
    return tried * min((share - luck) / (1 - luck), max(beyond_poor, LEAST * (beyond_trivial >= 1 / 3)))


def is_near(verdict: Verdict) -> bool:
    """Right to three digits. A count is never nearly right."""
    got, right = wire.numbers(verdict.reply.value), verdict.expected
    if got is None or not isinstance(right, Close) or right.is_count or got.shape != right.shape:
        return False
    return bool(np.linalg.norm(got - right.value) <= NEAR * np.linalg.norm(right.value))


def _harder(suite: Suite, verdicts: list[Verdict], keeps: float) -> list[Verdict]:
    """The cases with several rows and columns that are failed by every mistake which keeps this much or less."""
    mistakes = [each for each in suite.exercise.mistakes if each.keeps is not None and each.keeps <= keeps]
    proper = (each for each in verdicts if not each.case.degenerate)
    return [each for each in proper if all(known_mistakes.fails(mistake, each) for mistake in mistakes)] or verdicts


def _is_right(verdict: Verdict) -> bool:
    return verdict.fault is None or is_near(verdict)


def _share(verdicts: list[Verdict]) -> float:
    return sum(map(_is_right, verdicts)) / len(verdicts)


def _luck(verdicts: list[Verdict]) -> float:
    """How often a result would also be right for another case."""
    shifts = {len(verdicts) * part // LUCK_TRIALS for part in range(1, LUCK_TRIALS)} - {0}
    pairs = [(verdicts[index - shift], each) for shift in shifts for index, each in enumerate(verdicts)]
    return sum(one.expected.fault(other.reply) is None for one, other in pairs) / (len(pairs) or 1)
