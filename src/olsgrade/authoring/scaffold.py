"""The work of `olsgrade add`: starts an exercise, and its assignment if that is new.

An exercise is three cells in the solution's notebook: the task, the answer, and a self-check with visible examples. Its
hidden tests are a *suite*, in a file of their own. What is written here works as it is, and is there to be edited.
"""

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
# `MARKER` is a comment line. In the hand-out, the code that loads the self-checks is put there.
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
    """Add a sample exercise on a function of this name: three cells in the solution, and a suite.

    Raise `UserError` if the name, or that of the assignment, is not allowed or is already in use.
    """
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", assignment.name):
        raise UserError(f"{assignment.name!r} cannot name an assignment. Use letters, digits, - and _.")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,50}", name) or keyword.iskeyword(name):
        raise UserError(f"{name!r} cannot name a function. Use a letter, and then letters, digits and _.")
    if assignment.solution_path.exists():
        notebook = copy.deepcopy(solution_file.read(assignment).notebook)  # the original is cached, and must not change
    else:
        notebook = _new_lesson(assignment.name)
    cells = notebook["cells"]
    new_cells = [
        _markdown_cell(f"task_{name}", TASK.format(name=name)),
        _code_cell(name, ANSWER.format(name=name), solution=True),
        _code_cell(CHECK_PREFIX + name, SELF_CHECK.format(name=name), grade=True, locked=True, points=1),
    ]
    suite_path = assignment.suites_folder / f"test_{name}.py"
    # A suite may keep the exercise's sound methods and known mistakes in a second file, in `catalogue/`.
    if suite_path.exists() or (assignment.suites_folder / "catalogue" / f"{name}.py").exists():
        raise UserError(f"{assignment.suites_folder} already has a file for {name}. Edit that, or choose another name.")
    # A new cell's ID serves both as Jupyter's `id` and as nbgrader's `grade_id`, so it must be free as either.
    ids_in_use = {tag for cell in cells for tag in (cell.get("id"), _nbgrader_metadata(cell).get("grade_id"))}
    if any(cell["id"] in ids_in_use for cell in new_cells):
        raise UserError(f"{assignment.solution_path} already has a cell for {name}. Choose another name.")
    position = _position_for_new_exercise(cells)
    cells[position:position] = new_cells
    files.write(assignment.solution_path, solution_file.encoded(notebook))
    files.write(suite_path, SUITE.format(name=name).encode())


def _position_for_new_exercise(cells: list[dict[str, Any]]) -> int:
    """Return the index at which a new exercise goes: after the other exercises, and before the lesson's ending.

    The ending starts at the first text cell or call of `show_progress()` after the last graded cell. If no cell is
    graded yet, text cells are skipped, since they may be the introduction. Without an ending, the exercise goes last.
    """
    graded_indices = [index for index, cell in enumerate(cells) if _nbgrader_metadata(cell).get("grade")]
    position = max(graded_indices) + 1 if graded_indices else 0
    for cell in cells[position:]:
        starts_closing_text = graded_indices and cell["cell_type"] != "code"
        if starts_closing_text or "show_progress()" in "".join(cell["source"]):
            break
        position += 1
    return position


def _new_lesson(name: str) -> dict[str, Any]:
    """Return a notebook with an introduction, a set-up cell and a cell that shows progress, but no exercise yet."""
    cells = [
        _markdown_cell("introduction", INTRODUCTION.format(assignment=name)),
        _code_cell("setup", SET_UP, locked=True),
        _code_cell("progress", "show_progress()", locked=True),
    ]
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _markdown_cell(cell_id: str, text: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "id": cell_id, "metadata": {}, "source": text}


def _code_cell(cell_id: str, code: str, **role: Any) -> dict[str, Any]:
    """Return a code cell with nbgrader's metadata. `role` has what differs from the defaults, such as `locked=True`."""
    defaults = {
        "grade": False,
        "grade_id": cell_id,
        "locked": False,
        "schema_version": 3,
        "solution": False,
        "task": False,
    }
    return {
        "cell_type": "code",
        "id": cell_id,
        "metadata": {"nbgrader": defaults | role},
        "source": code,
        "execution_count": None,
        "outputs": [],
    }


def _nbgrader_metadata(cell: dict[str, Any]) -> Any:
    return cell["metadata"].get("nbgrader", {})
