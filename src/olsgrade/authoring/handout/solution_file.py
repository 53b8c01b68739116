"""Reads the instructor's notebook of a lesson, and brings the parts that `olsgrade release` writes in it up to date.

A cell's `tag` is its nbgrader ID, and its `number` counts from 1. An exercise `gram` has an answer cell with the ID
`gram`, a self-check of visible examples with the ID `check_gram`, and a hidden *suite* in `test_gram.py`. The suite
sets its points and its barred functions. docs/lessons.md has the rules.
"""

import copy
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import nbformat

from olsgrade.authoring.handout import points_and_bars, points_tables, set_up_cell
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.grading import languages
from olsgrade.grading.course import Assignment
from olsgrade.grading.notebook import cells
from olsgrade.grading.notebook.cells import UnreadableError
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.suites.suite import Suite

# The arguments of a call such as `wait_for("gram")`, which holds a cell up until the student has solved that exercise.
WAITING = re.compile(r"^.*?\b(?:wait_for|exercises_pass)\(([^)]*)\)", re.MULTILINE)
QUOTED_NAME = re.compile(r"[\"'](\w+)[\"']")
FIRST_MINOR_WITH_IDS = 5  # cells have ids from version 4.5 of the notebook format


def read(assignment: Assignment) -> Lesson:
    """Return the assignment's solution. Raise `UserError` if it is missing or damaged, or uses an nbgrader ID twice."""
    path = assignment.solution_path
    if not path.is_file():
        raise UserError(f"{path} is missing. Restore it, or delete {assignment.suites_folder} to drop the assignment.")
    try:
        content = with_ids(cells.parse(path.read_bytes()))
        solution = Lesson(assignment.name, encoded(content))
        nbformat.validate(nbformat.from_dict(solution.notebook), relax_add_props=True)  # unknown keys are allowed
    except UnreadableError as error:
        raise UserError(f"{path} {error}. Restore it from a backup, or finish the merge that left it so.") from error
    except (AttributeError, KeyError, TypeError, ValueError, nbformat.ValidationError) as error:
        cause = str(error).partition("\n")[0][:200]  # the start of its first line, since it may quote a whole cell
        raise UserError(f"{path} has a damaged cell ({cause}). Put it right in JupyterLab, and save.") from error
    tags = [cell.tag for cell in solution.cells]
    for tag in solution.nbgrader_metadata:
        if tags.count(tag) > 1:
            raise UserError(f"{path} has several cells with the ID {tag}. Give each its own, or delete the copy.")
    return solution


def refreshed(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> Lesson:
    """Return a copy of the solution with the suites' points and barred functions written into it.

    The line that loads the self-checks is renewed too. Raise `UserError` if the cells and the suites do not match.
    """
    _require_matching_cells(assignment, solution, suites)
    content = copy.deepcopy(solution.notebook)
    for name, suite in suites.items():
        self_check = solution.by_tag[CHECK_PREFIX + name]  # nbgrader has an exercise's points on this cell
        points = int(suite.points) if suite.points.is_integer() else round(suite.points, 10)  # 3 and not 3.0
        content["cells"][self_check.number - 1]["metadata"]["nbgrader"]["points"] = points
    # Each step below rewrites some cells, and works on what the one before it has written. In turn, they renew the
    # points in the headings, the lists of barred functions, the table of exercises and the line that loads the checks.
    lesson = Lesson(solution.name, encoded(content))
    lesson = _with_texts(lesson, points_and_bars.updated_headings(lesson))
    with languages.as_written(assignment.course, lesson):  # so that a new label is in the lesson's language
        lesson = _with_texts(lesson, points_and_bars.updated_bars(lesson, suites))
    lesson = _with_texts(lesson, points_tables.exercise_table(lesson))
    return _with_texts(lesson, set_up_cell.loading_cells(lesson))


def futile_waits(assignment: Assignment, solution: Lesson) -> Iterator[str]:
    """Yield a sentence wherever a cell waits for an exercise that does not exist. Students would wait for ever."""
    for cell in solution.cells:
        if cell.kind != "code":
            continue
        arguments_of_all_waits = " ".join(WAITING.findall(cell.source))
        for name in QUOTED_NAME.findall(arguments_of_all_waits):
            if name not in solution.exercises:
                yield (
                    f"{assignment.solution_path}: cell {cell.number} waits for {name}, which is no exercise. "
                    "Change that cell."
                )


def is_same(first: Lesson, second: Lesson) -> bool:
    """Tell whether two lessons have the same text in every cell, and the same points."""
    has_same_text = [cell.source for cell in first.cells] == [cell.source for cell in second.cells]
    return has_same_text and first.points == second.points


def as_notebook(content: dict[str, Any]) -> nbformat.NotebookNode:
    """Return a copy of a notebook's JSON as nbformat's own object, in which each cell's source is one string."""
    notebook: nbformat.NotebookNode = nbformat.reads(json.dumps(content), 4)
    return notebook


def encoded(content: dict[str, Any]) -> bytes:
    """Return the bytes that Jupyter would save for this notebook."""
    return f"{nbformat.v4.writes(nbformat.from_dict(content))}\n".encode()


def with_ids(content: dict[str, Any]) -> dict[str, Any]:
    """Give a new id to each cell whose id is missing or repeated, and return the notebook.

    The new id is a digest of the cell's number and text, since nbformat's random ids would differ in every release.
    The cells are changed in place. The result is a new dict, with a format version that is high enough to allow ids.
    """
    ids_so_far = set()
    for number, cell in enumerate(content["cells"], 1):
        if "id" not in cell or cell["id"] in ids_so_far:
            cell["id"] = f"cell-{files.digest(number, cell['source'])[:8]}"
        ids_so_far.add(cell["id"])
    return content | {"nbformat_minor": max(content["nbformat_minor"], FIRST_MINOR_WITH_IDS)}


def _with_texts(lesson: Lesson, texts: Mapping[int, str]) -> Lesson:
    """Return a copy of the lesson in which some cells have a new text. `texts` maps a cell's number to its text."""
    content = copy.deepcopy(lesson.notebook)
    for number, text in texts.items():
        content["cells"][number - 1]["source"] = text
    return Lesson(lesson.name, encoded(content))


def _require_matching_cells(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> None:
    """Raise `UserError` unless the solution's cells and the suites match.

    Each suite needs an answer cell and a self-check, and each exercise needs a suite. Only those self-checks and the
    written questions may have points.
    """
    path = assignment.solution_path
    for name, suite in suites.items():
        if name not in solution.exercises:
            raise UserError(
                f"{path} has no Autograded answer with the ID {name}. Add that cell, or delete {suite.path} "
                "to drop the exercise."
            )
        has_self_check = solution.nbgrader_metadata.get(CHECK_PREFIX + name, {}).get("grade")
        if not has_self_check:
            raise UserError(f"{path} has no self-check of {name}. Add Autograder tests with the ID check_{name}.")
    for name in solution.exercises:
        if name not in suites:
            raise UserError(
                f"{assignment.suites_folder / f'test_{name}.py'} is missing. Write it, or delete the cells of {name} "
                f"from {path} to drop the exercise."
            )
    may_have_points = {*solution.written_questions, *(CHECK_PREFIX + name for name in suites)}
    for tag, nbgrader_metadata in solution.nbgrader_metadata.items():
        if nbgrader_metadata.get("points") and tag not in may_have_points:
            raise UserError(f"{path}: the cell {tag} has points, but no answer goes with it. Delete the cell.")
