"""Finds out what is wrong with a failing answer. `partial_credit.py` then says what share of the points that is worth.

We tell an answer's *form* from its *method*. A fault of form is in how the result is handed back, such as a vector of
shape (n, 1) in place of (n,). The method is the computation, and it is judged once the form has been put right. A
*verdict* is the outcome of one call on one test case, and its `fault` is None if the result was right. A *repair* is
one small edit that makes the student's code right on all cases. An *idle* answer computes nothing, as `return 0` does.
"""

from dataclasses import dataclass

from olsgrade.common.messages import Message
from olsgrade.grading.diagnosis import known_mistakes, non_attempts, partly_right, patterns, repair, result_form
from olsgrade.grading.diagnosis.edits import all_edits
from olsgrade.grading.diagnosis.known_mistakes import MistakeMatch
from olsgrade.grading.diagnosis.partly_right import Tally
from olsgrade.grading.diagnosis.repair import OutOfTimeError, Repair
from olsgrade.grading.diagnosis.result_form import Leniency
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites.suite import Check, Suite
from olsgrade.sandbox import wire


@dataclass
class Diagnosis:
    """All that was found out about a wrong answer. A field is None if nothing was found, or it was not looked for."""

    suite: Suite
    leniency: Leniency  # puts the form of this answer's results right
    form_faults: list[Message]
    verdicts: list[Verdict]  # on all calls, with the form put right
    failures: list[tuple[Check, Verdict]]  # those that are still wrong then. If there are none, the method is right
    depends_on_earlier_calls: bool
    why_idle: Message | None = None  # set only for an idle answer, to the sentence that tells the student so
    has_arithmetic: bool = False  # its code has an operator such as `+`, so even if idle it may be a real attempt
    known_mistake: MistakeMatch | None = None
    tally: Tally | None = None  # of the cases on which the method is right
    repair: Repair | None = None
    is_cut_short: bool = False  # the search for a repair ran out of time
    pattern: Message | None = None  # how every result relates to the right one. It is only feedback, and earns nothing

    @property
    def mistake_share(self) -> float | None:
        """The share of the points that the known mistake keeps. None without such a mistake, or if it has no share."""
        return self.known_mistake.method.keeps if self.known_mistake else None

    @property
    def returns_nothing(self) -> bool:
        """Whether some call fails by returning None.

        A call that draws the requested plot but returns None does not count. Putting its form right has already
        replaced the None with the plot.
        """
        return any(verdict.reply.value is None and not verdict.reply.raised for _, verdict in self.failures)


def diagnose(attempt: Attempt) -> Diagnosis:
    """Return all that can be found out about a wrong answer: first about its form, and then about its method."""
    diagnosis = _diagnose_form(attempt)
    if not diagnosis.failures:
        return diagnosis
    verdicts = diagnosis.verdicts
    diagnosis.known_mistake = known_mistakes.mistake(attempt.suite, diagnosis.leniency, verdicts)
    diagnosis.why_idle = non_attempts.idleness(attempt)
    diagnosis.has_arithmetic = non_attempts.has_arithmetic(attempt)
    if all(isinstance(verdict.reply.value, wire.Drawing) for verdict in verdicts):
        return diagnosis  # it always draws a plot, and the failing checks already say what is wrong with that

    # A known mistake may fix the share of the points, but not for an idle answer whose results happen to match it.
    has_fixed_share = diagnosis.mistake_share is not None and not diagnosis.why_idle
    asks_for_a_plot = result_form.is_plot(verdicts[0].expected)  # the first case stands for them all
    # Right cases are not counted where they earn nothing: the share is fixed, or a plot earns only by its checks.
    if not has_fixed_share and not asks_for_a_plot:
        diagnosis.tally = partly_right.tally(attempt.suite, verdicts, case_count=len(attempt.suite_run.cases))
        diagnosis.pattern = patterns.relation_to_right_results(verdicts)
    # A fixed share can be raised only by mending a slip of the pen or a forgotten line (a "loose end").
    edit_kinds = all_edits.SLIPS_AND_LOOSE_ENDS if has_fixed_share else all_edits.KINDS
    try:
        diagnosis.repair = repair.find(attempt, diagnosis.leniency, verdicts, edit_kinds)
    except OutOfTimeError:
        diagnosis.is_cut_short = True

    if diagnosis.repair:
        # One slip costs once, so a fault of form that the same edit mends is dropped.
        diagnosis.form_faults = [fault for fault in diagnosis.form_faults if fault in diagnosis.repair.form_faults_left]
        if diagnosis.why_idle:
            # It was a real attempt after all. One slip made it compute nothing, as `==` for `=` can.
            diagnosis.why_idle = None
            diagnosis.known_mistake = None  # the slip gave those results, so they matched the mistake by chance
    return diagnosis


def _diagnose_form(attempt: Attempt) -> Diagnosis:
    """Start a diagnosis with the answer's faults of form, and with its verdicts once those are put right."""
    leniency = result_form.leniency_for(attempt.suite_run.verdicts)
    # Each verdict is mended once, and kept under the `id()` of the original. Every verdict in the run's `failures` is
    # also in its `verdicts`, as the very same object, so that `id()` finds the mended one.
    mended_by_id = {}
    form_faults = []
    for verdict in attempt.suite_run.verdicts:
        mended, faults = leniency.mend(verdict)
        mended_by_id[id(verdict)] = mended
        form_faults += faults
    mended_failures = [(check, mended_by_id[id(verdict)]) for check, verdict in attempt.suite_run.failures]
    return Diagnosis(
        attempt.suite,
        leniency,
        form_faults=list(dict.fromkeys(form_faults)),
        verdicts=list(mended_by_id.values()),
        failures=[(check, verdict) for check, verdict in mended_failures if verdict.fault],
        depends_on_earlier_calls=attempt.depends_on_earlier_calls,
    )
