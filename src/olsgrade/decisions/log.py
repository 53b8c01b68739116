"""All of a folder's decisions, in the order in which they were entered."""

from olsgrade.decisions.base import Decision
from olsgrade.decisions.on_class import AboutTheClass, Choice, DaysLate, Move, Removal
from olsgrade.decisions.on_marks import AboutMarks, OnAnswer, Settlement
from olsgrade.decisions.on_roster import AboutTheRoster
from olsgrade.files import Stored

AnyDecision = AboutMarks | AboutTheClass | AboutTheRoster


class Decisions(Stored, frozen=True, kw_only=True):
    decisions: list[AnyDecision]


def subjects(decision: Decision) -> list[str]:
    """The submissions that a decision is about."""
    if isinstance(decision, OnAnswer | Settlement | Choice | DaysLate):
        return [decision.submission]
    return decision.submissions if isinstance(decision, Move | Removal) else []
