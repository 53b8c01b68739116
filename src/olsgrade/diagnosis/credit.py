"""The share of its points that a wrong answer keeps. `docs/marking.md` and the notebooks state this rule."""

from typing import NamedTuple

from olsgrade.diagnosis.diagnose import Diagnosis


class Credit(NamedTuple):
    share: float
    reason: str  # completes "It keeps 50% of the points, because ..."


NONE = Credit(0, "")
FORM = 0.75  # of what the method earns
ONLY_FORM = Credit(FORM, "the method is right and only the form is wrong")
ONE_EDIT = Credit(0.5, "one small edit makes it right")
HALF_MENDED = Credit(1 / 3, "one small edit mends most of what it gets wrong")
# By the least share of the cases on which it must be right to three digits.
OFTEN_RIGHT = {
    0.75: Credit(0.75, "it is right to three digits on at least three quarters of our cases"),
    0.35: Credit(0.5, "it is right to three digits on more than a third of our cases"),
    0.1: Credit(1 / 3, "it is right to three digits on at least a tenth of our cases"),
}


def credit(found: Diagnosis) -> Credit:
    if not found.failures or (found.repair and found.repair.edit.is_form and not found.repair.failing):
        return ONLY_FORM
    share, reason = _for_method(found)
    if found.forms and share:
        return Credit(share * FORM, f"{reason}, less a quarter for the form")
    return Credit(share, reason)


def _for_method(found: Diagnosis) -> Credit:
    if found.is_idle:
        return NONE
    if found.mistake and found.mistake.keeps is not None:
        return Credit(found.mistake.keeps, "that is the share for this mistake")
    earned = [NONE, *(each for least, each in OFTEN_RIGHT.items() if found.right >= least)]
    if found.repair:
        earned.append(HALF_MENDED if found.repair.failing else ONE_EDIT)
    return max(earned, key=lambda each: each.share)
