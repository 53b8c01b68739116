"""The share of its points that a wrong answer keeps. The messages `rule.*` state this rule to students."""

from typing import NamedTuple

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.diagnosis.diagnose import Diagnosis
from olsgrade.grading.diagnosis.partly_right import Tally
from olsgrade.grading.diagnosis.repair import Repair


class Credit(NamedTuple):
    share: float
    reason: Words  # completes "It keeps 50% of the points, because ..."
    keeps_floor: bool = True  # the points of the checks that it passes
    is_unexplained: bool = False  # we found no ground for a share, so a person should look


DOES_NOT_RUN = Credit(0, Message("reason.does-not-run"), is_unexplained=True)
IDLE = Credit(0, Message("reason.idle"), keeps_floor=False)
TURNED_OFF = Credit(0, Message("reason.turned-off"))
FORM = 0.75  # of what the method earns
ONLY_FORM = Credit(FORM, Message("reason.form"))
ONE_SLIP = Credit(FORM, Message("reason.one-slip"))
ONE_HABIT = Credit(2 / 3, Message("reason.one-detail"))
EARLIER_CALLS = Credit(2 / 3, Message("reason.earlier-calls"))
ONE_EDIT = Credit(0.5, Message("reason.one-edit"))
# By the least part of the cases on which it must be right.
OFTEN_RIGHT = {
    3 / 4: (0.75, Message("part.three-quarters")),
    1 / 3: (0.5, Message("part.third")),
    1 / 10: (1 / 3, Message("part.tenth")),
}


def credit(found: Diagnosis, is_allowed: bool) -> Credit:
    """Return the share that the rule gives to an answer with this diagnosis."""
    earned = _for_method(found) if found.failures else Credit(1, "")
    if earned.keeps_floor and not is_allowed:
        return TURNED_OFF
    if found.depends_on_earlier_calls and earned.share > EARLIER_CALLS.share:
        earned = EARLIER_CALLS
    if not found.failures and not found.depends_on_earlier_calls:
        return ONLY_FORM
    if found.forms and earned.share and earned != ONLY_FORM:
        return Credit(earned.share * FORM, message("reason.less-form", reason=earned.reason))
    return earned


def is_open(found: Diagnosis, earned: Credit) -> bool:
    """A search that was cut short might have found more."""
    return found.is_cut_short and earned != TURNED_OFF and earned.share < FORM


def _for_method(found: Diagnosis) -> Credit:
    """Return the highest share for which there is a ground. A known mistake's share takes the place of the count."""
    if found.idleness:
        return IDLE._replace(is_unexplained=found.computes)
    earned = [_for_repair(found.repair)] if found.repair else []
    if found.mistake and (keeps := found.mistake.method.keeps) is not None:
        earned.insert(0, Credit(keeps, Message("reason.mistake")))
    else:
        by_cases = _for_cases(found, found.tally) if found.tally else _for_plot(found)
        earned.append(by_cases)
        if found.forms and (by_cases.keeps_floor or found.repair):
            earned.append(_for_checks(found))
    return max(earned, key=lambda credit: credit.share)


def _for_cases(found: Diagnosis, tally: Tally) -> Credit:
    """Return the share for the cases that are right. If all of those are easy, even its checks earn nothing."""
    key = "tally.guess" if tally.is_guess else "tally.with-easy"
    numbers = {"right": tally.right, "cases": tally.cases, "easy": tally.easy}
    plain = message("tally.plain", **numbers)
    counted = message(key, **numbers, rest=tally.right - tally.easy, others=tally.cases - tally.easy)
    counted = counted if tally.easy else plain
    for least, (share, part) in OFTEN_RIGHT.items():
        if tally.share >= least:
            return Credit(share, message("reason.tally", tally=counted, part=part))
    if 2 * tally.right >= tally.cases and not tally.is_guess:
        return Credit(1 / 3, message("reason.tally", tally=plain, part=Message("part.half")))
    shows_something = bool(tally.share or found.mistake)
    return Credit(0, message("reason.seldom-right", tally=counted), shows_something, is_unexplained=True)


def _for_plot(found: Diagnosis) -> Credit:
    """Return no share, since each check of a plot is about one part of it, and says what is amiss."""
    if any(not verdict.fault for verdict in found.verdicts):
        return Credit(0, "")
    return Credit(0, Message("reason.other-plot"), keeps_floor=False, is_unexplained=True)


def _for_repair(repair: Repair) -> Credit:
    kind = repair.edit.kind
    if kind.is_form:
        return ONLY_FORM
    if kind.is_slip:
        return ONE_SLIP
    return ONE_HABIT if kind.habit else ONE_EDIT


def _for_checks(found: Diagnosis) -> Credit:
    """Those that it would pass with its form put right."""
    failed = {check for check, _ in found.failures}
    points = sum(check.points for check in found.suite.checks if check not in failed)
    return Credit(points / found.suite.points, Message("reason.checks"))
