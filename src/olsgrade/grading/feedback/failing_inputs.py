"""Finds the kind of input on which an answer goes wrong, for the sentence "it goes wrong only when ...".

Each test case has *traits* that can complete that sentence, such as "X has more columns than rows". The hidden cases
suggest a trait, and the claim is made only if it also holds on fresh cases. A *verdict* is the outcome of one call on
one case, and its `fault` is None if the result was right.
"""

from collections.abc import Iterable

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.student import Verdict

MIN_CASES = 3  # that must fail, and also that must pass
MIN_FAILING_FRACTION = 0.6  # of the cases with a trait


def claim(hidden_verdicts: list[Verdict], fresh_verdicts: Iterable[Verdict]) -> Message | None:
    """Return the sentence that says on which inputs the answer goes wrong, or None if no trait fits both sets of cases.

    Each fresh verdict costs a call, so they are read only for as long as some trait still fits.
    """
    traits = _suspect_traits(hidden_verdicts)
    if not traits:
        return None
    tried = []
    for verdict in fresh_verdicts:
        tried.append(verdict)
        if verdict.fault:  # a failure rules out each trait that its case lacks
            traits = [trait for trait in traits if trait in verdict.case.traits]
        if not traits:
            return None
    # A trait must also be a suspect by the fresh cases alone, which takes enough of them that fail and that pass.
    confirmed = [trait for trait in traits if trait in _suspect_traits(tried)]
    return message("said.only-when", trait=confirmed[0]) if confirmed else None  # the rarest says the most


def _suspect_traits(verdicts: list[Verdict]) -> list[Words]:
    """Return the traits that every failing case has, and with which most cases fail. The rarest comes first.

    A trait that all cases have says nothing, and is left out.
    """
    failing = [verdict.case for verdict in verdicts if verdict.fault]
    passing_count = len(verdicts) - len(failing)
    if len(failing) < MIN_CASES or passing_count < MIN_CASES:
        return []
    cases_by_suspect = {}
    for trait in failing[0].traits:  # a trait of every failing case is also one of the first
        cases_with_trait = sum(trait in verdict.case.traits for verdict in verdicts)
        is_in_every_failure = all(trait in case.traits for case in failing)
        # This is only used if every failing case has the trait, so `failing` are the cases with the trait that fail.
        mostly_fails = len(failing) >= MIN_FAILING_FRACTION * cases_with_trait
        if is_in_every_failure and mostly_fails and cases_with_trait < len(verdicts):
            cases_by_suspect[trait] = cases_with_trait
    return sorted(cases_by_suspect, key=lambda trait: cases_by_suspect[trait])
