"""Says on which kind of input an answer goes wrong, from the traits of the cases that it passed and failed."""

import itertools

import numpy as np

from olsgrade.feedback import patterns
from olsgrade.grading.trial import Trial

MIN_CASES = 2
LARGE = 1e-2  # relative error


def sentence(trial: Trial) -> str:
    wrong = [set(verdict.case.traits) for verdict in trial.verdicts if verdict.fault]
    # Where the right answer is all zeros, many a wrong method finds it too.
    telling = (each for each in trial.verdicts if np.any(getattr(each.expected, "value", True)))
    right = [set(verdict.case.traits) for verdict in telling if not verdict.fault]
    if len(wrong) < MIN_CASES or trial.stops:
        return ""
    return (len(right) >= MIN_CASES and _wrong_or_right(wrong, right)) or _large_or_tiny(trial)


def _large_or_tiny(trial: Trial) -> str:
    """A small constant in the code spoils every result a little, and some a lot."""
    found = patterns.misses(trial.verdicts)
    large, tiny = ([set(m.case.traits) for m in found if (m.error > LARGE) == side] for side in (True, False))
    for count in (1, 2) if min(len(large), len(tiny)) >= MIN_CASES else ():
        if traits := _telling_apart(large, tiny, count):
            return f"On our cases the error is large only when {', or when '.join(traits)}."
    return ""


def _wrong_or_right(wrong: list[set[str]], right: list[set[str]]) -> str:
    for count in (1, 2):
        for verb, these, others in (("goes wrong", wrong, right), ("is right", right, wrong)):
            # Luck can make a wrong method right here and there, so that side must be explained by one trait.
            if (these is wrong or count == 1) and (traits := _telling_apart(these, others, count)):
                return f"On our cases it {verb} only when {', or when '.join(traits)}."
    if len(wrong) < len(right):
        counts = {
            trait: sum(trait in case for case in wrong) for trait in sorted(set.union(*wrong) - set.union(*right))
        }
        if counts and max(counts.values()) >= max(2 * MIN_CASES, len(wrong) / 4):
            return f"It is right on most of our cases, but never when {max(counts, key=counts.__getitem__)}."
    return ""


def _telling_apart(these: list[set[str]], others: list[set[str]], count: int) -> tuple[str, ...]:
    """So many traits that each of `these` has one of them, and few of the `others` do."""
    if count > 1 and len(these) < 3 * count:
        return ()
    choices = itertools.combinations(sorted(set.union(*these)), count)
    covering = (traits for traits in choices if all(case.intersection(traits) for case in these))
    exceptions = {traits: sum(bool(case.intersection(traits)) for case in others) for traits in covering}
    best = min(exceptions, key=exceptions.__getitem__, default=())
    return best if best and exceptions[best] <= min(2 * len(these), len(others) / 3) / count else ()
