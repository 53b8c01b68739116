"""Decisions about the history itself: the steps that the instructor took, and which of them were undone.

A *step* is all that the instructor did in one go, such as an upload. Its decisions have its id in their field `step`.
A *change* is smaller: it is what one key or click on the marking screen entered. Its decisions have the ids
`CHANGE/0`, `CHANGE/1` and so on. Either can be undone. An undo deletes nothing, but is one more decision in the log.

A `msgspec.field(name=...)` gives the name under which that field is stored.
"""

from collections.abc import Sequence
from typing import Literal, TypeVar

import msgspec

from olsgrade.results.decisions.base import Decision

D = TypeVar("D", bound=Decision)


class Standing(msgspec.Struct, frozen=True, array_like=True):
    """Where one student's mark stands."""

    state: Literal["final", "so-far", "excused", "none"]  # "so-far" while an answer is unmarked or a flag is open
    points: float = 0


class MovedMark(msgspec.Struct, frozen=True, array_like=True):
    """One student's mark before and after a step."""

    who: str  # the student's id and name
    before: Standing
    after: Standing


class Step(Decision, frozen=True, kw_only=True, tag="step"):
    """The start of a step in the log. All that the step enters has the same `step` as this decision."""


class StepOutcome(Decision, frozen=True, kw_only=True, tag="outcome"):
    """The marks that a step moved."""

    moved: list[MovedMark]


class GraderVersion(Decision, frozen=True, kw_only=True, tag="grader"):
    """The hidden tests and the lesson that the class is graded with from now on."""

    version: str  # a digest of the hidden tests, the engine and the seed
    handout_copy: str = msgspec.field(name="lesson")  # the name in copies/ of the notebook that was handed out


class Undo(Decision, frozen=True, kw_only=True, tag="undo"):
    """Takes back all the decisions of a step or of a change. An undo can itself be undone."""

    undone_id: str = msgspec.field(name="change")  # the id of the step or the change


AboutTheHistory = Step | StepOutcome | GraderVersion | Undo


def undone_in(log: Sequence[Decision]) -> set[str]:
    """Return the ids of the steps and changes that stand undone.

    An undo that was itself undone has no effect. Only a later undo can undo it, so the log is read from its end.
    """
    undone: set[str] = set()
    for decision in reversed(log):
        if isinstance(decision, Undo) and not _is_undone(decision, undone):
            undone.add(decision.undone_id)
    return undone


def in_force(log: Sequence[D]) -> list[D]:
    """Return the decisions that were not undone."""
    undone = undone_in(log)
    if not undone:  # only a shortcut
        return list(log)
    return [decision for decision in log if not _is_undone(decision, undone)]


def change_of(decision: Decision) -> str:
    """Return the id of the change that a decision is part of: `3f9a` for the decision `3f9a/1`."""
    return decision.id.partition("/")[0]


def _is_undone(decision: Decision, undone: set[str]) -> bool:
    """Tell whether the decision's step or its change is among the `undone` ids."""
    return decision.step in undone or change_of(decision) in undone
