"""All of a folder's decisions, in the order in which they were entered."""

from olsgrade.files import Stored
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.classroom import AboutTheClass, Choice, DaysLate, Move, Removal
from olsgrade.results.decisions.marking import AboutMarks, OnAnswer, Settlement
from olsgrade.results.decisions.roster import AboutTheRoster

AnyDecision = AboutMarks | AboutTheClass | AboutTheRoster


class Decisions(Stored, frozen=True, kw_only=True):
    decisions: list[AnyDecision]


def subjects(decision: Decision) -> list[str]:
    """The submissions that a decision is about."""
    if isinstance(decision, OnAnswer | Settlement | Choice | DaysLate):
        return [decision.submission]
    return decision.submissions if isinstance(decision, Move | Removal) else []
