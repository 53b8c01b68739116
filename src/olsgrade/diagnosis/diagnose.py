"""Finds out what is wrong with a failing answer."""

from dataclasses import dataclass

import numpy as np

from olsgrade.diagnosis import effort, form, matching, repair
from olsgrade.diagnosis.form import Reading
from olsgrade.diagnosis.repair import Repair
from olsgrade.grading.attempt import Attempt
from olsgrade.grading.catalogue import Method
from olsgrade.grading.expected import Close
from olsgrade.grading.student import Verdict
from olsgrade.grading.suite import Check
from olsgrade.sandbox import wire

NEAR = 1e-3  # three digits


@dataclass
class Diagnosis:
    reading: Reading
    forms: list[str]  # its faults of form
    verdicts: list[Verdict]  # on the method, with the form put right
    failures: list[tuple[Check, Verdict]]  # likewise
    is_idle: bool = False
    mistake: Method | None = None
    repair: Repair | None = None

    @property
    def right(self) -> float:
        """The share of the cases on which the method is right to three digits. A result of zeros shows nothing."""
        telling = [each for each in self.verdicts if np.any(getattr(each.expected, "value", True))]
        return sum(each.fault is None or _is_near(each) for each in telling) / (len(telling) or 1)


def diagnose(attempt: Attempt) -> Diagnosis:
    reading = form.reading_of(attempt.trial.verdicts)
    mended = {id(verdict): reading.mend(verdict) for verdict in attempt.trial.verdicts}
    forms = list(dict.fromkeys(fault for _, faults in mended.values() for fault in faults))
    failures = [(check, mended[id(verdict)][0]) for check, verdict in attempt.trial.failures]
    found = Diagnosis(
        reading, forms, [each for each, _ in mended.values()], [each for each in failures if each[1].fault]
    )
    if found.failures:
        found.mistake = matching.mistake(attempt.suite, found.verdicts)
        found.is_idle = effort.is_idle(attempt)
    has_share = found.mistake is not None and found.mistake.keeps is not None
    if found.failures and not has_share and not found.is_idle:
        found.repair = repair.find(attempt, reading, found.failures)
    return found


def _is_near(verdict: Verdict) -> bool:
    got, right = wire.numbers(verdict.reply.value), verdict.expected
    if got is None or not isinstance(right, Close) or got.shape != right.shape:
        return False
    return bool(np.linalg.norm(got - right.value) <= NEAR * np.linalg.norm(right.value))
