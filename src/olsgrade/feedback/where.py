"""Says on which kind of input an answer goes wrong. The claim must also hold on cases that did not suggest it."""

from collections.abc import Iterable

from olsgrade.grading.student import Verdict

MIN_CASES = 3
MOSTLY = 0.6


def suspects(verdicts: list[Verdict]) -> list[str]:
    """The traits that every failing case has, and with which most cases fail. The narrowest comes first."""
    failing = [set(each.case.traits) for each in verdicts if each.fault]
    if len(failing) < MIN_CASES or len(verdicts) - len(failing) < MIN_CASES:
        return []
    counts = {
        trait: sum(trait in each.case.traits for each in verdicts) for trait in sorted(set.intersection(*failing))
    }
    telling = (trait for trait, count in counts.items() if len(failing) >= MOSTLY * count and count < len(verdicts))
    return sorted(telling, key=counts.__getitem__)


def sentence(traits: list[str], fresh: Iterable[Verdict]) -> str:
    """`fresh` is read only for as long as some trait still holds."""
    seen = []
    for verdict in fresh if traits else ():
        seen.append(verdict)
        traits = [trait for trait in traits if trait in verdict.case.traits or not verdict.fault]
        if not traits:
            break
    confirmed = [trait for trait in traits if trait in suspects(seen)]
    return f"On all the inputs that we tried, it goes wrong only when {confirmed[0]}." if confirmed else ""
