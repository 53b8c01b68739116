"""A solution's notebook: reading it, and bringing what `release` writes in it up to date."""

import copy
import json
import re
from collections import Counter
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

WAITING = re.compile(r"^.*?\b(?:wait_for|exercises_pass)\(([^)]*)\)", re.MULTILINE)


def read(assignment: Assignment) -> Lesson:
    path = assignment.solution
    if not path.is_file():
        raise UserError(f"{path} is missing. Restore it, or delete {assignment.suites} to drop the assignment.")
    try:
        solution = Lesson(assignment.name, encoded(with_ids(cells.parse(path.read_bytes()))))
        nbformat.validate(nbformat.from_dict(copy.deepcopy(solution.notebook)), relax_add_props=True)
    except UnreadableError as error:
        raise UserError(f"{path} {error}. Restore it from a backup, or finish the merge that left it so.") from error
    except (AttributeError, KeyError, TypeError, ValueError, nbformat.ValidationError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise UserError(f"{path} has a damaged cell ({cause}). Put it right in JupyterLab, and save.") from error
    counts = Counter(cell.tag for cell in solution.cells)
    if repeated := [tag for tag in solution.roles if counts[tag] > 1]:
        raise UserError(f"{path} has several cells with the ID {repeated[0]}. Give each its own, or delete the copy.")
    return solution


def refreshed(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> Lesson:
    """With the points and the bars as the suites have them, and today's self-checks."""
    _match(assignment, solution, suites)
    content = copy.deepcopy(solution.notebook)
    for name, suite in suites.items():
        role = content["cells"][solution.by_tag[CHECK_PREFIX + name].number - 1]["metadata"]["nbgrader"]
        role["points"] = int(suite.points) if suite.points.is_integer() else round(suite.points, 10)
    lesson = Lesson(solution.name, encoded(content))
    lesson = _rewritten(lesson, points_and_bars.headings(lesson))
    with languages.as_written(assignment.course, lesson):
        lesson = _rewritten(lesson, points_and_bars.bars(lesson, suites))
    lesson = _rewritten(lesson, points_tables.exercise_table(lesson))
    return _rewritten(lesson, set_up_cell.loading_cells(lesson))


def futile_waits(assignment: Assignment, solution: Lesson) -> Iterator[str]:
    """Students would wait for ever in these cells."""
    for cell in (each for each in solution.cells if each.kind == "code"):
        names = (name for call in WAITING.findall(cell.source) for name in re.findall(r"[\"'](\w+)[\"']", call))
        for name in (name for name in names if name not in solution.exercises):
            yield f"{assignment.solution}: cell {cell.number} waits for {name}, which is no exercise. Change that cell."


def is_same(one: Lesson, other: Lesson) -> bool:
    return [cell.source for cell in one.cells] == [cell.source for cell in other.cells] and one.points == other.points


def as_notebook(content: dict[str, Any]) -> nbformat.NotebookNode:
    notebook: nbformat.NotebookNode = nbformat.reads(json.dumps(content), 4)
    return notebook


def encoded(content: dict[str, Any]) -> bytes:
    """As Jupyter saves it."""
    return f"{nbformat.v4.writes(nbformat.from_dict(content))}\n".encode()


def with_ids(content: dict[str, Any]) -> dict[str, Any]:
    """nbformat would make up missing ids at random, and no two releases would be alike."""
    seen = set()
    for number, cell in enumerate(content["cells"], 1):
        if "id" not in cell or cell["id"] in seen:
            cell["id"] = f"cell-{files.digest(number, cell['source'])[:8]}"
        seen.add(cell["id"])
    return content | {"nbformat_minor": max(content["nbformat_minor"], 5)}


def _rewritten(lesson: Lesson, texts: Mapping[int, str]) -> Lesson:
    content = copy.deepcopy(lesson.notebook)
    for number, text in texts.items():
        content["cells"][number - 1]["source"] = text
    return Lesson(lesson.name, encoded(content))


def _match(assignment: Assignment, solution: Lesson, suites: Mapping[str, Suite]) -> None:
    path = assignment.solution
    for name, suite in suites.items():
        if name not in solution.exercises:
            raise UserError(
                f"{path} has no Autograded answer with the ID {name}. Add that cell, or delete {suite.path} "
                "to drop the exercise."
            )
        if not solution.roles.get(CHECK_PREFIX + name, {}).get("grade"):
            raise UserError(f"{path} has no self-check of {name}. Add Autograder tests with the ID check_{name}.")
    for name in solution.exercises:
        if name not in suites:
            raise UserError(
                f"{assignment.suites / f'test_{name}.py'} is missing. Write it, or delete the cells of {name} "
                f"from {path} to drop the exercise."
            )
    known = {*solution.written, *(CHECK_PREFIX + name for name in suites)}
    for tag, role in solution.roles.items():
        if role.get("points") and tag not in known:
            raise UserError(f"{path}: the cell {tag} has points, but no answer goes with it. Delete the cell.")
