"""The share of its points that a wrong answer keeps. `docs/marking.md` and the notebooks state this rule."""

from typing import NamedTuple

from olsgrade.diagnosis.diagnose import Diagnosis
from olsgrade.diagnosis.repair import Repair
from olsgrade.words.messages import Message, Words, message


class Credit(NamedTuple):
    share: float
    reason: Words  # completes "It keeps 50% of the points, because ..."
    keeps_floor: bool = True  # the points of the checks that it passes


NONE = Credit(0, "")
CONSTANT = Credit(0, Message("reason.constant"), keeps_floor=False)
FORM = 0.75  # of what the method earns
ONLY_FORM = Credit(FORM, Message("reason.form"))
ONE_DETAIL = Credit(2 / 3, Message("reason.one-detail"))
TWO_DETAILS = Credit(0.5, Message("reason.two-details"))
PRINTED = Credit(2 / 3, Message("reason.printed"))
ONE_EDIT = Credit(0.5, Message("reason.one-edit"))
PATTERN = Credit(0.5, Message("reason.pattern"))
ONE_STEP = Credit(0.4, Message("reason.one-step"))
HALF_MENDED = Credit(1 / 3, Message("reason.half-mended"))
# By the least share of the cases on which it must be right to three digits.
OFTEN_RIGHT = {
    0.75: Credit(0.75, Message("reason.mostly-right")),
    0.35: Credit(0.5, Message("reason.often-right")),
    0.1: Credit(1 / 3, Message("reason.sometimes-right")),
}


def credit(found: Diagnosis) -> Credit:
    if not found.failures:
        return ONLY_FORM
    if found.is_constant:
        return CONSTANT
    earned = _for_method(found)
    if found.forms and earned.share and earned != ONLY_FORM:
        return Credit(earned.share * FORM, message("reason.less-form", reason=earned.reason))
    return earned


def _for_method(found: Diagnosis) -> Credit:
    if found.is_idle:
        return NONE
    if found.mistake and (keeps := found.mistake.method.keeps) is not None:
        return Credit(keeps, Message("reason.mistake")) if keeps else NONE
    right = found.right
    earned = [NONE, *(each for least, each in OFTEN_RIGHT.items() if right >= least)]
    if found.only_prints:
        earned.append(PRINTED)
    if found.pattern:
        earned.append(PATTERN)
    if found.repair:
        earned.append(_for_repair(found.repair))
    return max(earned, key=lambda each: each.share)


def _for_repair(repair: Repair) -> Credit:
    if repair.failing:
        return HALF_MENDED
    if repair.mistake_left:
        share = FORM * (repair.mistake_left.keeps or 0)
        return Credit(share, Message("reason.mistake-left"))
    if repair.second_edit:
        return TWO_DETAILS
    if not repair.is_small:
        return ONE_STEP
    if repair.edit.kind.is_form:
        return ONLY_FORM
    return ONE_DETAIL if repair.edit.kind.habit else ONE_EDIT
