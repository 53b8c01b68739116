"""The questions of a lesson, and what differs between their kinds.

A kind also has a class of result in `grading/findings.py`, and a template in `reports/templates/kinds/`.
"""

from dataclasses import dataclass

CHECK_PREFIX = "check_"  # the cell that carries an exercise's points in nbgrader is check_<function>


@dataclass(frozen=True)
class Kind:
    name: str
    is_code: bool  # else the answer is Markdown
    is_by_hand: bool  # a person marks it with a rubric, so having no points yet is no fault
    points_prefix: str  # before the question's name, it gives the cell that carries its points


EXERCISE = Kind("exercise", is_code=True, is_by_hand=False, points_prefix=CHECK_PREFIX)
TEST = Kind("exercise", is_code=True, is_by_hand=False, points_prefix="")  # a test cell, as nbgrader has them
WRITTEN = Kind("written", is_code=False, is_by_hand=True, points_prefix="")


@dataclass(frozen=True)
class Question:
    name: str  # the tag of its answer cell, or of the test cell
    kind: Kind
    points: float
    title: str
