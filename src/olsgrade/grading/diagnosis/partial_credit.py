"""The share of its points that a wrong answer keeps. The messages `rule.*` state this rule to students."""

from typing import NamedTuple

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.diagnosis import partly_right, result_form
from olsgrade.grading.diagnosis.diagnose import Diagnosis
from olsgrade.grading.diagnosis.repair import Repair


class Credit(NamedTuple):
    share: float
    reason: Words  # completes "It keeps 50% of the points, because ..."
    keeps_floor: bool = True  # the points of the checks that it passes


NOTHING_FOUND = Credit(0, "")
NO_METHOD = Credit(0, Message("reason.no-method"), keeps_floor=False)
IDLE = Credit(0, Message("reason.idle"), keeps_floor=False)
TURNED_OFF = Credit(0, Message("reason.turned-off"))
FORM = 0.75  # of what the method earns
ONLY_FORM = Credit(FORM, Message("reason.form"))
ONE_HABIT = Credit(2 / 3, Message("reason.one-detail"))
ONE_EDIT = Credit(0.5, Message("reason.one-edit"))
# By the least share of the cases on which it must be right.
OFTEN_RIGHT = {
    3 / 4: Credit(0.75, Message("reason.mostly-right")),
    1 / 3: Credit(0.5, Message("reason.often-right")),
    partly_right.LEAST: Credit(1 / 3, Message("reason.sometimes-right")),
}


def credit(found: Diagnosis, is_allowed: bool) -> Credit:
    """An answer with none of the method does not even earn the checks that it happens to pass."""
    earned = _for_method(found) if found.failures else Credit(1, "")
    if earned.keeps_floor and not is_allowed:
        return TURNED_OFF
    if not found.failures:
        return ONLY_FORM
    if found.forms and earned.share and earned != ONLY_FORM:
        return Credit(earned.share * FORM, message("reason.less-form", reason=earned.reason))
    return earned


def is_open(found: Diagnosis, earned: Credit) -> bool:
    """A search that was cut short might have found more."""
    return found.is_cut_short and earned != TURNED_OFF and earned.share < FORM


def _for_method(found: Diagnosis) -> Credit:
    if found.idleness:
        return IDLE
    if found.mistake and (keeps := found.mistake.method.keeps) is not None:
        return Credit(keeps, Message("reason.mistake"))
    earned = [each for least, each in OFTEN_RIGHT.items() if found.right >= least]
    if found.repair:
        earned.append(_for_repair(found.repair))
    if not (earned or found.right or found.mistake or _draws_something(found)):
        return NO_METHOD
    if found.forms:
        earned.append(_for_checks(found))
    return max([NOTHING_FOUND, *earned], key=lambda each: each.share)


def _for_repair(repair: Repair) -> Credit:
    if repair.edit.kind.is_form:
        return ONLY_FORM
    return ONE_HABIT if repair.edit.kind.habit else ONE_EDIT


def _for_checks(found: Diagnosis) -> Credit:
    """Those that it would pass with its form put right."""
    failed = {check for check, _ in found.failures}
    points = sum(check.points for check in found.suite.checks if check not in failed)
    return Credit(min(points / found.suite.points, FORM), Message("reason.checks"))


def _draws_something(found: Diagnosis) -> bool:
    return any(result_form.is_plot(each.expected) and not each.fault for each in found.verdicts)
