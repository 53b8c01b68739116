"""Finds out what is wrong with a failing answer."""

from dataclasses import dataclass

import numpy as np

from olsgrade.attempts.attempt import Attempt
from olsgrade.diagnosis import effort, form, matching, patterns, printed, repair
from olsgrade.diagnosis.form import Leniency
from olsgrade.diagnosis.matching import Match
from olsgrade.diagnosis.repair import Repair
from olsgrade.grading.expected import Close
from olsgrade.grading.student import Verdict
from olsgrade.grading.suite import Check, Suite
from olsgrade.sandbox import wire
from olsgrade.words.messages import Message

LUCK_TRIALS = 6
NEAR = 1e-3  # three digits


@dataclass
class Diagnosis:
    suite: Suite
    leniency: Leniency
    forms: list[Message]  # its faults of form
    verdicts: list[Verdict]  # on the method, with the form put right
    failures: list[tuple[Check, Verdict]]  # likewise
    is_idle: bool = False
    is_constant: bool = False  # so even the checks that it passes show nothing
    mistake: Match | None = None
    pattern: Message | None = None  # how every result relates to the right one
    repair: Repair | None = None
    only_prints: bool = False  # the right result

    @property
    def right(self) -> float:
        """The share of the cases on which the method is right to three digits, and not by luck."""
        cases = [each for each in self.verdicts if np.any(getattr(each.expected, "value", True))]
        telling = [each for each in cases if matching.is_telling(self.suite, each)]
        luck = _luck([each for each in cases if not form.is_plot(each.expected)])  # labels are right for any case
        beyond_luck = (_share_right(cases) - luck) / (1 - luck) if luck < 1 else 0
        return min(beyond_luck, _share_right(telling or cases))


def diagnose(attempt: Attempt) -> Diagnosis:
    leniency = form.leniency_for(attempt.trial.verdicts)
    mended = {id(verdict): leniency.mend(verdict) for verdict in attempt.trial.verdicts}
    verdicts = [verdict for verdict, _ in mended.values()]
    forms = list(dict.fromkeys(fault for _, faults in mended.values() for fault in faults))
    failures = [(check, mended[id(verdict)][0]) for check, verdict in attempt.trial.failures]
    found = Diagnosis(attempt.suite, leniency, forms, verdicts, [each for each in failures if each[1].fault])
    if not found.failures:
        return found
    found.mistake = matching.mistake(attempt.suite, leniency, verdicts)
    stale = patterns.stale(verdicts)
    found.is_idle = not stale and effort.is_idle(attempt)
    if found.is_idle:  # unless one slip makes it so, as `==` for `=` can
        found.repair = repair.whole(attempt, leniency, found.failures)
        found.is_idle = found.repair is None
        found.is_constant = found.is_idle and effort.is_constant(attempt)
        found.mistake = found.mistake if found.is_idle else None
        return found
    has_share = found.mistake is not None and found.mistake.method.keeps is not None
    is_drawn = all(isinstance(each.reply.value, wire.Drawing) for each in verdicts)  # its faults say what is amiss
    if not (has_share or is_drawn):
        found.pattern = stale or patterns.relation(verdicts)
        found.repair = repair.find(attempt, leniency, found.failures)
    if found.repair is None and found.mistake is None:
        found.only_prints = printed.is_right(attempt, verdicts)
    return found


def _luck(verdicts: list[Verdict]) -> float:
    """How often a result would also be right for another case."""
    shifts = {len(verdicts) * part // LUCK_TRIALS for part in range(1, LUCK_TRIALS)} - {0}
    pairs = [(verdicts[index - shift], each) for shift in shifts for index, each in enumerate(verdicts)]
    return sum(one.expected.fault(other.reply) is None for one, other in pairs) / (len(pairs) or 1)


def _share_right(verdicts: list[Verdict]) -> float:
    return sum(each.fault is None or is_near(each) for each in verdicts) / (len(verdicts) or 1)


def is_near(verdict: Verdict) -> bool:
    got, right = wire.numbers(verdict.reply.value), verdict.expected
    if got is None or not isinstance(right, Close) or got.shape != right.shape:
        return False
    return bool(np.linalg.norm(got - right.value) <= NEAR * np.linalg.norm(right.value))
