"""Finds out what is wrong with a failing answer. `partial_credit.py` says what that is worth."""

from dataclasses import dataclass

from olsgrade.common.messages import Message
from olsgrade.grading.diagnosis import known_mistakes, non_attempts, partly_right, patterns, repair, result_form
from olsgrade.grading.diagnosis.known_mistakes import Match
from olsgrade.grading.diagnosis.repair import OutOfTimeError, Repair
from olsgrade.grading.diagnosis.result_form import Leniency
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites.suite import Check, Suite
from olsgrade.sandbox import wire


@dataclass
class Diagnosis:
    suite: Suite
    leniency: Leniency
    forms: list[Message]  # its faults of form
    verdicts: list[Verdict]  # on the method, with the form put right
    failures: list[tuple[Check, Verdict]]  # likewise
    idleness: Message | None = None  # how it computes nothing
    mistake: Match | None = None
    right: float = 0  # the share of the cases on which the method is right, and not by luck
    repair: Repair | None = None
    is_cut_short: bool = False  # the search for a repair ran out of time
    pattern: Message | None = None  # how every result relates to the right one, which earns nothing


def diagnose(attempt: Attempt) -> Diagnosis:
    suite, leniency = attempt.suite, result_form.leniency_for(attempt.suite_run.verdicts)
    mended = {id(verdict): leniency.mend(verdict) for verdict in attempt.suite_run.verdicts}
    verdicts = [verdict for verdict, _ in mended.values()]
    forms = list(dict.fromkeys(fault for _, faults in mended.values() for fault in faults))
    failures = [(check, mended[id(verdict)][0]) for check, verdict in attempt.suite_run.failures]
    found = Diagnosis(suite, leniency, forms, verdicts, [each for each in failures if each[1].fault])
    if not found.failures:
        return found
    stale = patterns.stale(verdicts)
    found.mistake = known_mistakes.mistake(suite, leniency, verdicts)
    found.idleness = None if stale else non_attempts.idleness(attempt)
    if found.mistake and found.mistake.method.keeps is not None and not found.idleness:
        return found
    found.right = partly_right.share_right(suite, verdicts, len(attempt.suite_run.cases))
    if all(isinstance(each.reply.value, wire.Drawing) for each in verdicts):  # its faults say what is amiss
        return found
    found.pattern = stale or patterns.relation(verdicts)
    try:
        found.repair = repair.find(attempt, leniency, verdicts)
    except OutOfTimeError:
        found.is_cut_short = True
    if found.idleness and found.repair:  # one slip made it so, as `==` for `=` can
        found.idleness = found.mistake = None
    return found
