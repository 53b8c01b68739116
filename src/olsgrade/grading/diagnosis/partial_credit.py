"""The share of an exercise's points that a wrong answer keeps.

This is the rule in docs/grading.md, under "Partial credit", and "line 4" below means that line of the rule. Students
read the same rule in the messages `rule.*`. Line 1, that the checks passed count if they earn more than the share, is
applied by `ExerciseResult.with_share`.

An answer's *method* is its computation, and its *form* is how it hands back the result. `diagnosis.failures` are the
calls that are wrong even with the form put right, so the method is right if there are none. A *repair* is one small
edit that makes the answer right. An *idle* answer computes nothing, as `return 0` does.
"""

from typing import NamedTuple

from olsgrade.common.messages import Message, Words, key_of, message
from olsgrade.grading.diagnosis.diagnose import Diagnosis
from olsgrade.grading.diagnosis.partly_right import Tally
from olsgrade.grading.diagnosis.repair import Repair
from olsgrade.grading.findings import ExerciseResult


class Credit(NamedTuple):
    """A share of the points, from 0 to 1, with the reason for it."""

    share: float
    reason: Words  # completes "It keeps 50% of the points, because ..."
    keeps_points_of_checks: bool = (
        True  # it still gets the points of the checks that it passes, which a mere guess does not
    )
    is_unexplained: bool = False  # we found no reason for a share, so the marking screen lists it for a person


# Line 2.
ONE_SLIP = Credit(0.75, Message("reason.one-slip"))
# Line 3.
ONE_DETAIL = Credit(2 / 3, Message("reason.one-detail"))
ONE_EDIT = Credit(0.5, Message("reason.one-edit"))
# Line 4. Each row has the least fraction of cases that must be right, the share for that, and the fraction in words.
SHARES_FOR_RIGHT_CASES = [
    (3 / 4, 0.75, Message("part.three-quarters")),
    (1 / 3, 0.5, Message("part.third")),
    (1 / 10, 1 / 3, Message("part.tenth")),
]
SHARE_FOR_HALF_RIGHT = 1 / 3
# Line 6. A fault of form costs a quarter of what the method earns.
FORM_FACTOR = 0.75
ONLY_FORM = Credit(FORM_FACTOR, Message("reason.form"))
# Line 7.
EARLIER_CALLS = Credit(2 / 3, Message("reason.earlier-calls"))
# Line 8.
DOES_NOT_RUN = Credit(0, Message("reason.does-not-run"), is_unexplained=True)
# For an exercise that gives no partial credit.
TURNED_OFF = Credit(0, Message("reason.turned-off"))


def credit(diagnosis: Diagnosis, is_allowed: bool) -> Credit:
    """Return the share that a wrong answer keeps.

    It starts as what the method earns. It is capped at two thirds if the results depend on earlier calls (line 7), and
    then loses a quarter for a fault of form (line 6).

    `is_allowed` is false for an exercise that gives no partial credit. Then only the checks that pass earn points.
    """
    is_method_right = not diagnosis.failures
    earned = Credit(1, reason="") if is_method_right else _credit_for_wrong_method(diagnosis)
    # A guess, such as `return 0`, loses even the points of the checks that it passes. `TURNED_OFF` would give those
    # points back, so a guess keeps its own credit of 0.
    is_more_than_a_guess = earned.keeps_points_of_checks
    if not is_allowed and is_more_than_a_guess:
        return TURNED_OFF

    if diagnosis.depends_on_earlier_calls:  # line 7
        if earned.share > EARLIER_CALLS.share:
            earned = EARLIER_CALLS
    elif is_method_right:  # this answer is wrong, so with a right method the fault must be in its form (line 6)
        return ONLY_FORM

    # A repair such as adding a `return` earns `ONLY_FORM`. Form costs only once, so no second quarter comes off that.
    has_paid_for_form = earned == ONLY_FORM
    if diagnosis.form_faults and earned.share > 0 and not has_paid_for_form:  # line 6, on top of another fault
        return Credit(earned.share * FORM_FACTOR, message("reason.less-form", reason=earned.reason))
    return earned


def minus_quarter_for_form(without_the_fault: ExerciseResult) -> Credit:
    """Return three quarters of what an answer would earn without its fault of form, such as a missing `return`.

    `without_the_fault` is the result of grading the answer with that fault mended. It earned either the points of the
    checks that it passed or its share, whichever is more. Form costs only once (line 6), so if that share has already
    lost a quarter for another fault of form, it is returned as it is.
    """
    share = without_the_fault.share or 0
    reason = without_the_fault.reason
    share_for_checks = without_the_fault.points_of_checks / without_the_fault.max_score
    if share_for_checks > share:
        return Credit(share_for_checks * FORM_FACTOR, message("reason.less-form", reason=Message("reason.checks")))
    has_paid_for_form = key_of(reason) in ("reason.form", "reason.less-form")
    if has_paid_for_form:
        return Credit(share, reason)
    return Credit(share * FORM_FACTOR, message("reason.less-form", reason=reason))


def may_earn_more(diagnosis: Diagnosis, earned: Credit) -> bool:
    """Tell whether the search for a repair ran out of time, when finishing it might have given a higher share.

    A person must then look at the answer. No repair earns more than a slip of the pen does.
    """
    return diagnosis.is_cut_short and earned != TURNED_OFF and earned.share < ONE_SLIP.share


def _credit_for_wrong_method(diagnosis: Diagnosis) -> Credit:
    """Return the highest share that a wrong method can claim, before `credit` takes off a quarter for its form.

    One candidate is the share for a repair. Another is the fixed share of a known mistake or, without such a share, the
    share for the cases that are right. In a tie, the first candidate gives the reason that the student reads.
    """
    if diagnosis.why_idle:  # the answer is idle (line 8). If it has arithmetic, a person should look at it
        return Credit(0, Message("reason.idle"), keeps_points_of_checks=False, is_unexplained=diagnosis.has_arithmetic)

    candidates = [_credit_for_repair(diagnosis.repair)] if diagnosis.repair else []
    if diagnosis.form_faults and ONLY_FORM in candidates:
        return ONLY_FORM  # any other share has yet to lose its quarter for the form, and so would end up lower
    if diagnosis.mistake_share is not None:
        # Line 5. A known mistake goes first, so that it wins a tie with a repair.
        candidates.insert(0, Credit(diagnosis.mistake_share, Message("reason.mistake")))
    else:
        if diagnosis.tally:  # the count of right cases (line 4), which is made for every answer but a plot
            for_cases = _credit_for_right_cases(diagnosis, diagnosis.tally)
        else:
            for_cases = _credit_for_plot(diagnosis)
        candidates.append(for_cases)
        # A fault of form may have failed checks that the method would pass. So the points of the checks are a candidate
        # too, unless the answer is a guess. An answer with a repair is never a guess.
        is_more_than_a_guess = for_cases.keeps_points_of_checks or diagnosis.repair
        if diagnosis.form_faults and is_more_than_a_guess:
            candidates.append(_credit_for_checks(diagnosis))
    return max(candidates, key=lambda candidate: candidate.share)


def _credit_for_repair(repair: Repair) -> Credit:
    """Return the share of an answer that one edit makes right, which depends on the kind of edit (lines 2, 3 and 6)."""
    kind = repair.edit.kind
    if kind.is_form:  # the edit only changes how the result is handed back, as by adding a `return`
        return ONLY_FORM
    if kind.is_slip:  # the edit mends a slip of the pen, such as a misspelt name
        return ONE_SLIP
    if kind.mistake_key:  # the edit mends a detail that we can name, such as rounding
        return ONE_DETAIL
    return ONE_EDIT


def _credit_for_right_cases(diagnosis: Diagnosis, tally: Tally) -> Credit:
    """Return the share that line 4 gives for the cases on which the answer is right.

    An *easy* case is one that an answer without the method gets right too. The first of these that applies counts:

    1. With its easy cases left out, it is right often enough for a row of `SHARES_FOR_RIGHT_CASES`.
    2. With its easy cases counted, it is right on half of all cases, and the tally does not put that down to guessing.
       The share is then `SHARE_FOR_HALF_RIGHT`.
    3. It has no share. If it is right only on easy cases and makes no known mistake, it also loses the points of the
       checks that it passes (line 8).
    """
    # `plain_count` tells the student "it is right on 50 of our 100 cases". If some of those 50 cases are easy,
    # `count_without_easy` adds "Without 20 easy ones that is 30 of 80".
    plain_count = message("tally.plain", right=tally.right, cases=tally.cases, easy=tally.easy)
    count_without_easy = plain_count
    if tally.easy:
        count_without_easy = message(
            "tally.guess" if tally.is_guess else "tally.with-easy",
            **plain_count.fields,
            rest=tally.right - tally.easy,
            others=tally.cases - tally.easy,
        )

    for least_fraction, share, fraction_in_words in SHARES_FOR_RIGHT_CASES:
        if tally.fraction_right >= least_fraction:  # a fraction of the cases that are not easy
            return Credit(share, message("reason.tally", tally=count_without_easy, part=fraction_in_words))
    is_right_on_half = tally.right >= tally.cases / 2  # here the easy cases do count
    if is_right_on_half and not tally.is_guess:
        return Credit(SHARE_FOR_HALF_RIGHT, message("reason.tally", tally=plain_count, part=Message("part.half")))

    shows_some_method = tally.fraction_right > 0 or diagnosis.known_mistake is not None
    reason = message("reason.seldom-right", tally=count_without_easy)
    return Credit(0, reason, keeps_points_of_checks=shows_some_method, is_unexplained=True)


def _credit_for_plot(diagnosis: Diagnosis) -> Credit:
    """Return a share of 0 for a wrong plot, which keeps only the points of the checks that it passes.

    A plot needs no share, since each of its parts has a check of its own. `diagnosis.verdicts` has the outcomes of all
    checks on all their cases. If every outcome is a fault, the plot earns nothing and is listed for a person.
    """
    if all(verdict.fault for verdict in diagnosis.verdicts):
        return Credit(0, Message("reason.other-plot"), keeps_points_of_checks=False, is_unexplained=True)
    return Credit(0, reason="")


def _credit_for_checks(diagnosis: Diagnosis) -> Credit:
    """Return, as a share, the points of the checks that the answer would pass with its form put right.

    Line 6 needs this, since a fault of form may cost only a quarter of what the answer would earn without it.
    """
    failed_checks = {check for check, _ in diagnosis.failures}
    points = sum(check.points for check in diagnosis.suite.checks if check not in failed_checks)
    return Credit(points / diagnosis.suite.points, Message("reason.checks"))
