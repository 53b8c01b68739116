"""Makes the students' version of a solution, before and after nbgrader takes out the answers."""

import copy
import re
from typing import Any
from urllib.parse import unquote

import nbformat
from nbgrader.utils import compute_checksum

from olsgrade.authoring import segments
from olsgrade.authoring.handout import nbgrader_assignment, packing, set_up_cell, solution_file
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH, Message, catalogue
from olsgrade.grading import languages
from olsgrade.grading.course import Assignment
from olsgrade.grading.notebook import cells
from olsgrade.grading.notebook.lesson import Lesson

FINE_PRINT = "<!-- fine print -->"
PLACEHOLDERS = (Message("placeholder.code"), Message("placeholder.answer"))  # in English, these are nbgrader's
NOTEBOOK_METADATA = ("kernelspec", "language_info", "title", "authors")
CELL_METADATA = (
    *("nbgrader", "deletable", "editable", "tags", "jupyter", "cellView", "slideshow", "format", "raw_mimetype"),
    "jp-MarkdownHeadingCollapsed",
)


def completed(assignment: Assignment, solution: Lesson) -> dict[str, Any]:
    """Return a plain solution's content, with the loader of the self-checks and the fine print."""
    return _completed(assignment, solution, copy.deepcopy(solution.notebook))


def sources(assignment: Assignment, solution: Lesson) -> dict[str, bytes]:
    """What nbgrader is to generate the hand-out from, by file name."""
    if assignment.is_own_format:
        return {assignment.solution.name: solution_file.encoded(completed(assignment, solution))}
    whole = {
        path.name: solution_file.encoded(_completed(assignment, solution, nbgrader_assignment.readable(path)))
        for path in assignment.notebooks(assignment.solution)
    }
    return {name: nbgrader_assignment.with_autotests(assignment, name, source) for name, source in whole.items()}


def _completed(assignment: Assignment, solution: Lesson, content: dict[str, Any]) -> dict[str, Any]:
    with languages.as_written(assignment.course, solution):
        set_up_cell.fill(content, solution)
    for cell, raw in zip(cells.cells_of(content), content["cells"], strict=True):
        if assignment.is_own_format:  # any other has the course's markers
            _refuse_odd_markers(assignment, cell.tag, cell.source)
        if cell.kind == "markdown" and cell.source.startswith(FINE_PRINT):
            raw["source"] = _fine_print(assignment, solution)
    return content


def _fine_print(assignment: Assignment, solution: Lesson) -> str:
    """Return the course's fine print, in the lesson's language as far as the course has that."""
    text = packing.text_of(assignment.course.fine_print).strip()
    if solution.language == ENGLISH:
        return text
    with languages.as_written(assignment.course, solution):
        return segments.in_another_language(text, segments.in_markdown(text))


def trimmed(generated: str) -> str:
    """Return only what is known to belong in a hand-out, with its placeholders in the language of the moment.

    Anything else may show what the solution did.
    """
    notebook = nbformat.reads(generated, 4)
    notebook.metadata = _only(notebook.metadata, NOTEBOOK_METADATA)
    for cell in notebook.cells:
        cell.metadata = _only(cell.metadata, CELL_METADATA)
        pictures = cell.pop("attachments", {})
        if shown := _only(pictures, [name for name in pictures if _shows(cell.source, name)]):
            cell.attachments = shown
        if cell.metadata.get("nbgrader", {}).get("solution"):
            _reword_placeholders(cell)
    return f"{nbformat.v4.writes(notebook)}\n"


def _reword_placeholders(answer: nbformat.NotebookNode) -> None:
    """Put the placeholders of the moment in place of nbgrader's."""
    before = answer.source
    for placeholder in PLACEHOLDERS:
        answer.source = answer.source.replace(catalogue()[placeholder.key], str(placeholder))
    if answer.source != before:
        answer.metadata.nbgrader.checksum = compute_checksum(answer)


def _shows(text: str, name: str) -> bool:
    return re.search(rf"attachment:{re.escape(name)}(?![\w.])", unquote(text)) is not None


def _only(found: dict[str, Any], keys: Any) -> Any:
    return nbformat.from_dict({key: value for key, value in found.items() if key in keys})


def _refuse_odd_markers(assignment: Assignment, tag: str, text: str) -> None:
    for line in packing.LIKE_A_MARKER.findall(text):
        if not packing.HIDDEN.search(line):
            raise UserError(
                f"{assignment.solution.parent}: the cell {tag} has the line `{line.strip()}`, which nbgrader "
                "does not take for a marker. Write it in capitals, with one space between the words."
            )
