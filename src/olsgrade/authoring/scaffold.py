"""Starts an exercise, and its assignment if that is new. What it writes works as it is, and is there to be edited."""

import copy
import keyword
import re
from typing import Any

from olsgrade.authoring.handout import solution_file
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.grading.course import Assignment
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.notebook.set_up import MARKER

INTRODUCTION = """\
# {assignment}

Run the cells in order. In each answer cell, replace the placeholder with your code. Then run the self-check below it.

| | Exercise | Points |
|:--|:--|--:|
| | **Total** | **0** |"""
SET_UP = f"import matplotlib.pyplot as plt\nimport numpy as np\n\n{MARKER}"
TASK = "### Exercise 1: `{name}` (1 point)\n\nReturn twice `x`, which is a vector."
ANSWER = """\
def {name}(x):
    ### BEGIN SOLUTION
    return 2 * x
    ### END SOLUTION"""
SELF_CHECK = """\
@selfcheck("{name}")
def _examples():
    selfcheck_equal({name}, [1, 3], expected=[2, 6])"""
SUITE = '''\
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from olsgrade.toolkit import Exercise, assert_agrees

exercise = Exercise()


@exercise.sound
def plain(x):
    return 2 * x


@pytest.mark.points(1)
@given(x=arrays(float, st.integers(1, 8), elements=st.floats(-100, 100)))
@example(x=np.zeros(3))
def test_values(student, reference, x):
    """Gives the right values."""
    assert_agrees(student.{name}(x), reference(x))
'''


def add(assignment: Assignment, name: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", assignment.name):
        raise UserError(f"{assignment.name!r} cannot name an assignment. Use letters, digits, - and _.")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,50}", name) or keyword.iskeyword(name):
        raise UserError(f"{name!r} cannot name a function. Use a letter, and then letters, digits and _.")
    test = assignment.suites / f"test_{name}.py"
    is_new = not assignment.solution.exists()
    content = _new_lesson(assignment.name) if is_new else copy.deepcopy(solution_file.read(assignment).notebook)
    new = [
        _cell("markdown", f"task_{name}", TASK.format(name=name)),
        _cell("code", name, ANSWER.format(name=name), solution=True),
        _cell("code", CHECK_PREFIX + name, SELF_CHECK.format(name=name), grade=True, locked=True, points=1),
    ]
    taken = {tag for cell in content["cells"] for tag in (cell.get("id"), _role(cell).get("grade_id"))}
    if test.exists() or test.with_name("catalogue").joinpath(f"{name}.py").exists():
        raise UserError(f"{assignment.suites} already has a file for {name}. Edit that, or choose another name.")
    if taken & {cell["id"] for cell in new}:
        raise UserError(f"{assignment.solution} already has a cell for {name}. Choose another name.")
    position = _after_last_question(content["cells"])
    content["cells"][position:position] = new
    files.write(assignment.solution, solution_file.encoded(content))
    files.write(test, SUITE.format(name=name).encode())


def _after_last_question(cells: list[dict[str, Any]]) -> int:
    """And after the code that follows it, short of the list of what is done."""
    position = max((number for number, cell in enumerate(cells, 1) if _role(cell).get("grade")), default=0)
    while position < len(cells) and "show_progress()" not in "".join(cells[position]["source"]):
        if cells[position]["cell_type"] != "code" and any(_role(cell).get("grade") for cell in cells):
            break
        position += 1
    return position


def _new_lesson(assignment: str) -> dict[str, Any]:
    cells = [
        _cell("markdown", "introduction", INTRODUCTION.format(assignment=assignment)),
        _cell("code", "setup", SET_UP, locked=True),
        _cell("code", "progress", "show_progress()", locked=True),
    ]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _cell(kind: str, tag: str, text: str, **role: Any) -> dict[str, Any]:
    cell: dict[str, Any] = {"cell_type": kind, "id": tag, "metadata": {}, "source": text}
    if kind == "code":
        usual = {
            "grade": False,
            "grade_id": tag,
            "locked": False,
            "schema_version": 3,
            "solution": False,
            "task": False,
        }
        cell |= {"execution_count": None, "metadata": {"nbgrader": usual | role}, "outputs": []}
    return cell


def _role(cell: dict[str, Any]) -> dict[str, Any]:
    return dict(cell["metadata"].get("nbgrader", {}))
