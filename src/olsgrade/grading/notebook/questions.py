"""The questions of a lesson, and what differs between their kinds.

A kind also has a class of result in `grading/findings.py`, and a template in `teaching/reports/templates/kinds/`.
"""

from dataclasses import dataclass

CHECK_PREFIX = "check_"  # the self-check cell check_<function> carries that exercise's points for nbgrader


@dataclass(frozen=True)
class Kind:
    """A kind of question: an exercise with a hidden suite, one of nbgrader's test cells, or a written question."""

    name: str  # of its class of result and of its template, which exercises and test cells share
    is_code: bool  # otherwise the answer is Markdown
    is_by_hand: bool  # a person marks it with a rubric, so having no points yet is no fault
    points_prefix: str  # the cell that carries a question's points has the tag `points_prefix + question.name`


EXERCISE = Kind("exercise", is_code=True, is_by_hand=False, points_prefix=CHECK_PREFIX)
TEST = Kind("exercise", is_code=True, is_by_hand=False, points_prefix="")
WRITTEN = Kind("written", is_code=False, is_by_hand=True, points_prefix="")


@dataclass(frozen=True)
class Question:
    """One thing in a lesson that earns points."""

    name: str  # the tag of its answer cell, or of the test cell
    kind: Kind
    points: float
    title: str
