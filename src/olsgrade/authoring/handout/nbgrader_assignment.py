"""Releases and proves an nbgrader assignment. Its own notebooks are never changed."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.nbgraderformat import MetadataValidator

from olsgrade.authoring.handout import solution_file
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.grading.course import TEST_CELLS, Assignment
from olsgrade.grading.engine.nbgrader_tests import WholeTests
from olsgrade.grading.notebook import cells
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.suites import suite

SHARED_PROCESS = (
    "Its test cells share a process with the student's code, as in nbgrader, so a student can read or rig them. "
    "docs/nbgrader.md shows how to turn one into a hidden suite."
)


def solution_of(assignment: Assignment) -> Lesson:
    for path in assignment.notebooks(assignment.solution):
        _content(path)
    return Lesson(assignment.name, assignment.whole(assignment.solution))


def readable(path: Path) -> dict[str, Any]:
    """The notebook's content for nbgrader, which refuses the metadata of its own early releases."""
    notebook = nbformat.from_dict(solution_file.with_ids(_content(path)))
    for cell in notebook.cells:
        cell.source = "".join(cell.source)
    return dict(MetadataValidator().upgrade_notebook_metadata(notebook))


def tests_of(solution: Lesson) -> WholeTests:
    return WholeTests(sources={tag: solution.by_tag[tag].source for tag in solution.tests})


def has_current_tests(assignment: Assignment, solution: Lesson) -> bool:
    path = assignment.suites / TEST_CELLS
    return path.is_file() and files.load(path, WholeTests) == tests_of(solution)


def mismatches(assignment: Assignment, solution: Lesson) -> Iterator[str]:
    """Between the hidden suites and the notebooks."""
    suites: Mapping[str, suite.Suite] = suite.load_all(assignment, assignment.solution)
    for name, each in suites.items():
        if solution.role(name) != "exercise" or solution.role(CHECK_PREFIX + name) != "self-check":
            yield f"{each.path} needs an answer cell with the ID {name}, and a test cell with the ID check_{name}."
        elif solution.points[name] != each.points:
            yield f"Give check_{name} the {each.points:g} points that {each.path} has."


def _content(path: Path) -> dict[str, Any]:
    try:
        content = cells.parse(path.read_bytes())
        tags = [cell.tag for cell in cells.cells_of(content) if cell.tag]
    except cells.UnreadableError as error:
        raise UserError(f"{path} {error}. Restore it, or move it out of that folder.") from error
    language = json.dumps(cells.part_of(content, "metadata", "kernelspec", "language") or "python").lower()
    if "python" not in language:
        raise UserError(f"{path} is in the language {language}. olsgrade runs only Python.")
    if "cells" not in content:
        raise UserError(f"{path} has a format from before 2015. Open it in JupyterLab, and save it.")
    if repeated := [tag for tag in tags if tags.count(tag) > 1]:
        raise UserError(f"{path} has several cells with the ID {repeated[0]}. Give each its own, or delete the copy.")
    return content
