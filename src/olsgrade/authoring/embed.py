"""Copies the self-checks' code into a solution's set-up cell, so that the notebook stands alone.

It goes in as a string on one line, because that is short in every editor, and not all of them can collapse a cell.
"""

import re
from pathlib import Path

from olsgrade.notebook.lesson import Lesson
from olsgrade.notebook.set_up import MARKER, PLACE

# Each comes after those that it imports.
MODULES = (
    "state",
    "failure",
    "hints",
    "watching",
    "calling",
    "example_kinds",
    "plot_check",
    "kernel",
    "checks",
    "waiting",
    "progress",
    "install",
)
OWN_IMPORT = re.compile(r"^from olsgrade\S* import (\([^)]*\)|.*)\n", re.MULTILINE)


def joined_source() -> str:
    folder = Path(__file__).parents[1] / "selfcheck"
    return "\n".join(OWN_IMPORT.sub("", (folder / f"{name}.py").read_text("utf-8")) for name in MODULES)


def has_marker(lesson: Lesson) -> bool:
    """A notebook without the marker brings its own self-check code, and is left as it is."""
    return any(PLACE.search(cell.source) for cell in lesson.cells)


def set_up_cells(solution: Lesson) -> dict[int, str]:
    """The text that each cell with the marker should have, by the cell's number."""
    lines = _set_up_lines(solution)
    return {
        cell.number: PLACE.sub(lambda _: lines, cell.source) for cell in solution.cells if PLACE.search(cell.source)
    }


def _set_up_lines(solution: Lesson) -> str:
    questions = {tag: solution.title(tag) for tag in solution.written}
    start = f"install(names, {solution.name + '.ipynb'!r}, {list(solution.exercises)!r}, {questions!r})"
    return f'{MARKER}\nexec({joined_source() + start!r}, {{"names": globals()}})'
