"""Says on which kind of input an answer goes wrong. The claim must also hold on cases that did not suggest it."""

from collections.abc import Iterable

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.student import Verdict

MIN_CASES = 3
MOSTLY = 0.6


def suspects(verdicts: list[Verdict]) -> list[Words]:
    """The traits that every failing case has, and with which most cases fail. The narrowest comes first."""
    failing = [each.case.traits for each in verdicts if each.fault]
    if len(failing) < MIN_CASES or len(verdicts) - len(failing) < MIN_CASES:
        return []
    shared = (trait for trait in failing[0] if all(trait in traits for traits in failing))
    counts = {trait: sum(trait in each.case.traits for each in verdicts) for trait in shared}
    telling = (trait for trait, count in counts.items() if len(failing) >= MOSTLY * count and count < len(verdicts))
    return sorted(telling, key=counts.__getitem__)


def claim(traits: list[Words], fresh: Iterable[Verdict]) -> Message | None:
    """`fresh` is read only for as long as some trait still holds."""
    seen = []
    for verdict in fresh if traits else ():
        seen.append(verdict)
        traits = [trait for trait in traits if trait in verdict.case.traits or not verdict.fault]
        if not traits:
            break
    confirmed = [trait for trait in traits if trait in suspects(seen)]
    return message("said.only-when", trait=confirmed[0]) if confirmed else None
