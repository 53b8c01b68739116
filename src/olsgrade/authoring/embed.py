"""Copies the self-checks' code into a solution's set-up cell, so that the notebook stands alone.

It goes in as a string on one line, because that is short in every editor, and not all of them can collapse a cell.
"""

import re
from pathlib import Path

import nbformat

from olsgrade import files
from olsgrade.course import Assignment
from olsgrade.errors import UserError
from olsgrade.notebook.cells import UnreadableError
from olsgrade.notebook.lesson import Lesson
from olsgrade.notebook.set_up import MARKER, PLACE

# Each comes after those that it imports.
MODULES = (
    "state",
    "failure",
    "hints",
    "watch",
    "trial",
    "examples",
    "plots",
    "kernel",
    "checks",
    "waiting",
    "progress",
    "install",
)
OWN_IMPORT = re.compile(r"^from olsgrade\S* import (\([^)]*\)|.*)\n", re.MULTILINE)


def joined_source() -> str:
    folder = Path(__file__).with_name("selfcheck")
    return "\n".join(OWN_IMPORT.sub("", (folder / f"{name}.py").read_text("utf-8")) for name in MODULES)


def read_solution(assignment: Assignment) -> Lesson:
    if not assignment.solution.is_file():
        raise UserError(f"{assignment.solution} is missing.")
    try:
        return Lesson(assignment.name, assignment.solution.read_bytes())
    except UnreadableError as error:
        raise UserError(f"{assignment.solution} {error}.") from error


def has_marker(lesson: Lesson) -> bool:
    """A notebook without the marker brings its own self-check code, and is left as it is."""
    return any(PLACE.search(cell.source) for cell in lesson.cells)


def is_current(solution: Lesson) -> bool:
    lines = _set_up_lines(solution)
    return all(lines in cell.source for cell in solution.cells if PLACE.search(cell.source))


def refresh(assignment: Assignment) -> None:
    solution = read_solution(assignment)
    if is_current(solution):
        return
    lines = _set_up_lines(solution)
    notebook = nbformat.read(assignment.solution, 4)
    for cell in notebook.cells:
        cell.source = PLACE.sub(lambda _: lines, cell.source)
    files.write(assignment.solution, f"{nbformat.writes(notebook)}\n".encode())


def _set_up_lines(solution: Lesson) -> str:
    questions = {tag: solution.title(tag) for tag in solution.written}
    start = f"install(names, {solution.name + '.ipynb'!r}, {list(solution.exercises)!r}, {questions!r})"
    return f'{MARKER}\nexec({joined_source() + start!r}, {{"names": globals()}})'
