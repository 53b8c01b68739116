"""Finds out what is wrong with a failing answer. `partial_credit.py` says what that is worth."""

from dataclasses import dataclass

from olsgrade.common.messages import Message
from olsgrade.grading.diagnosis import known_mistakes, non_attempts, partly_right, patterns, repair, result_form
from olsgrade.grading.diagnosis.edits import all_edits
from olsgrade.grading.diagnosis.known_mistakes import Match
from olsgrade.grading.diagnosis.partly_right import Tally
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
    depends_on_earlier_calls: bool
    idleness: Message | None = None  # how it computes nothing
    computes: bool = False  # its code has arithmetic, so even an idle answer may be a real attempt
    mistake: Match | None = None
    tally: Tally | None = None  # of the cases on which the method is right
    repair: Repair | None = None
    is_cut_short: bool = False  # the search for a repair ran out of time
    pattern: Message | None = None  # how every result relates to the right one, which earns nothing


def diagnose(attempt: Attempt) -> Diagnosis:
    """Return all that can be found out about a wrong answer."""
    suite, leniency = attempt.suite, result_form.leniency_for(attempt.suite_run.verdicts)
    mended = {id(verdict): leniency.mend(verdict) for verdict in attempt.suite_run.verdicts}
    verdicts = [verdict for verdict, _ in mended.values()]
    forms = list(dict.fromkeys(fault for _, faults in mended.values() for fault in faults))
    failures = [(check, mended[id(verdict)][0]) for check, verdict in attempt.suite_run.failures]
    failures = [(check, verdict) for check, verdict in failures if verdict.fault]
    found = Diagnosis(suite, leniency, forms, verdicts, failures, attempt.depends_on_earlier_calls)
    if not failures:
        return found
    found.mistake = known_mistakes.mistake(suite, leniency, verdicts)
    found.idleness = non_attempts.idleness(attempt)
    found.computes = non_attempts.has_arithmetic(attempt)
    if all(isinstance(verdict.reply.value, wire.Drawing) for verdict in verdicts):  # its faults say what is amiss
        return found
    has_own_share = found.mistake and found.mistake.method.keeps is not None and not found.idleness
    if not has_own_share and not result_form.is_plot(verdicts[0].expected):
        found.tally = partly_right.tally(suite, verdicts, len(attempt.suite_run.cases))
        found.pattern = patterns.relation(verdicts)
    try:
        kinds = all_edits.LOOSE_ENDS if has_own_share else all_edits.KINDS
        found.repair = repair.find(attempt, leniency, verdicts, kinds)
    except OutOfTimeError:
        found.is_cut_short = True
    if found.repair:
        found.forms = [form for form in forms if form in found.repair.forms]  # one slip costs once
    if found.idleness and found.repair:  # one slip made it so, as `==` for `=` can
        found.idleness = found.mistake = None
    return found
