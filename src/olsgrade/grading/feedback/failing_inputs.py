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

    A trait fits if every failing case has it, and most cases that have it fail. Each fresh verdict costs a call of the
    student's function, so we stop reading `fresh_verdicts` as soon as no trait is left.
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
    fresh_suspects = _suspect_traits(tried)
    confirmed = [trait for trait in traits if trait in fresh_suspects]
    # `traits` has the rarest trait first, and the rarest trait tells the student the most.
    return message("said.only-when", trait=confirmed[0]) if confirmed else None


def _suspect_traits(verdicts: list[Verdict]) -> list[Words]:
    """Return the traits that every failing case has, and with which most cases fail. The rarest comes first.

    A trait that all cases have says nothing, and is left out. There are none if too few cases fail, or too few pass.
    """
    failing = [verdict.case for verdict in verdicts if verdict.fault]
    passing_count = len(verdicts) - len(failing)
    if len(failing) < MIN_CASES or passing_count < MIN_CASES:
        return []
    shared_traits = [trait for trait in failing[0].traits if all(trait in case.traits for case in failing)]
    case_counts = {}  # for each suspect trait, the number of cases that have it
    for trait in shared_traits:
        case_count = sum(trait in verdict.case.traits for verdict in verdicts)  # all the failing cases are among these
        mostly_fails = len(failing) >= MIN_FAILING_FRACTION * case_count
        if mostly_fails and case_count < len(verdicts):
            case_counts[trait] = case_count
    return sorted(case_counts, key=lambda trait: case_counts[trait])
