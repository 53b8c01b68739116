"""Decisions about the history itself: the steps that the instructor took, and which of them were undone."""

from collections.abc import Sequence
from typing import Literal, TypeVar

import msgspec

from olsgrade.results.decisions.base import Decision

State = Literal["final", "so-far", "excused", "none"]
D = TypeVar("D", bound=Decision)


class Standing(msgspec.Struct, frozen=True, array_like=True):
    """Where one student's mark stands."""

    state: State
    points: float = 0


class MovedMark(msgspec.Struct, frozen=True, array_like=True):
    who: str  # the student's id and name
    before: Standing
    after: Standing


class Step(Decision, frozen=True, kw_only=True, tag="step"):
    """The start of something that was done in one go. All that it enters has this decision's `step`."""


class StepOutcome(Decision, frozen=True, kw_only=True, tag="outcome"):
    """The marks that a step moved."""

    moved: list[MovedMark]


class GraderVersion(Decision, frozen=True, kw_only=True, tag="grader"):
    """From now on, the class is graded with this version and this lesson."""

    version: str
    lesson: str  # its name in copies/


class Undo(Decision, frozen=True, kw_only=True, tag="undo"):
    """Takes back the decisions whose step is `change`, or whose id is `CHANGE/...`. An undo can itself be undone."""

    change: str


AboutTheHistory = Step | StepOutcome | GraderVersion | Undo


def undone_in(log: Sequence[Decision]) -> set[str]:
    """Return the ids of the steps and changes that stand undone."""
    undone: set[str] = set()
    for decision in reversed(log):
        if isinstance(decision, Undo) and not _is_undone(decision, undone):
            undone.add(decision.change)
    return undone


def in_force(log: Sequence[D]) -> list[D]:
    """Return the decisions that were not undone."""
    undone = undone_in(log)
    return [decision for decision in log if not _is_undone(decision, undone)] if undone else list(log)


def change_of(decision: Decision) -> str:
    """Return the id that the decisions of one change share, such as those of one key on the marking screen."""
    return decision.id.partition("/")[0]


def _is_undone(decision: Decision, undone: set[str]) -> bool:
    return decision.step in undone or change_of(decision) in undone
