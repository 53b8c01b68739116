"""Makes the students' version of a solution: `sources` before nbgrader takes out the answers, and `trimmed` after.

An assignment is *in our own format* if it is one notebook that only hidden suites grade. Any other is a plain nbgrader
assignment. The *fine print* is the course's text on how work is marked. The *placeholders* are "YOUR CODE HERE" and
"YOUR ANSWER HERE". The *current language* is the one that `messages.worded` has set. Inside a block of
`languages.as_written`, it is the language that the lesson is written in, unless that is English.
"""

import copy
import re
from collections.abc import Collection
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

FINE_PRINT = "<!-- fine print -->"  # a Markdown cell that starts so is replaced by the fine print
PLACEHOLDERS = (Message("placeholder.code"), Message("placeholder.answer"))  # in English, these are nbgrader's
# The only metadata that a hand-out keeps.
NOTEBOOK_METADATA = ("kernelspec", "language_info", "title", "authors")
CELL_METADATA = (
    "nbgrader",
    "deletable",
    "editable",
    "tags",
    "jupyter",
    "cellView",
    "slideshow",
    "format",
    "raw_mimetype",
    "jp-MarkdownHeadingCollapsed",
)


def completed(assignment: Assignment, solution: Lesson) -> dict[str, Any]:
    """Return the JSON of a solution in our own format, with the fine print and the code that loads the self-checks."""
    return _complete(assignment, solution, copy.deepcopy(solution.notebook))


def sources(assignment: Assignment, solution: Lesson) -> dict[str, bytes]:
    """Return the notebooks from which nbgrader is to generate the hand-out, by file name. They still have the answers.

    For a plain nbgrader assignment, this also adds the header and the footer, and turns AUTOTEST lines into tests.
    """
    if assignment.is_own_format:
        return {assignment.solution_path.name: solution_file.encoded(completed(assignment, solution))}
    notebooks = {}
    for path in assignment.notebooks(assignment.solution_path):
        content = _complete(assignment, solution, nbgrader_assignment.with_header_and_footer(path))
        notebooks[path.name] = solution_file.encoded(content)
    return {name: nbgrader_assignment.with_autotests(assignment, name, source) for name, source in notebooks.items()}


def _complete(assignment: Assignment, solution: Lesson, content: dict[str, Any]) -> dict[str, Any]:
    """Put the fine print and the code that loads the self-checks into a notebook's JSON, and return that JSON.

    `content` is changed in place. If the assignment is in our own format, a misspelt marker such as `# begin solution`
    raises `UserError`.
    """
    with languages.as_written(assignment.course, solution):
        set_up_cell.insert_loader(content, solution)
    for cell, raw_cell in zip(cells.cells_of(content), content["cells"], strict=True):
        if assignment.is_own_format:  # a plain nbgrader assignment may set its own markers for BEGIN SOLUTION and such
            _refuse_misspelt_markers(assignment, cell)
        if cell.kind == "markdown" and cell.source.startswith(FINE_PRINT):
            raw_cell["source"] = _fine_print(assignment, solution)
    return content


def _fine_print(assignment: Assignment, solution: Lesson) -> str:
    """Return the course's fine print, translated into the language that the lesson is written in."""
    text = packing.text_of(assignment.course.fine_print).strip()
    if solution.language == ENGLISH:
        return text
    with languages.as_written(assignment.course, solution):
        # The text is translated piece by piece, into the current language. A piece with no translation stays English.
        return segments.with_translations(text, segments.in_markdown(text))


def trimmed(generated: str) -> str:
    """Return the text of a notebook that nbgrader has generated, with only what is known to belong in a hand-out.

    Unknown metadata is dropped, and so is an attached picture that its cell no longer shows, since either may give the
    solution away. The placeholders are put into the current language.
    """
    notebook = nbformat.reads(generated, 4)
    notebook.metadata = _with_only(notebook.metadata, NOTEBOOK_METADATA)
    for cell in notebook.cells:
        cell.metadata = _with_only(cell.metadata, CELL_METADATA)
        attachments = cell.pop("attachments", {})
        if still_shown := [name for name in attachments if _shows_attachment(cell.source, name)]:
            cell.attachments = _with_only(attachments, still_shown)
        is_answer_cell = cell.metadata.get("nbgrader", {}).get("solution")
        if is_answer_cell:
            _translate_placeholders(cell)
    return f"{nbformat.v4.writes(notebook)}\n"


def _translate_placeholders(answer: nbformat.NotebookNode) -> None:
    """Replace nbgrader's English placeholders in an answer cell with those of the current language."""
    original = answer.source
    for placeholder in PLACEHOLDERS:
        in_english = catalogue()[placeholder.key]
        in_current_language = str(placeholder)
        answer.source = answer.source.replace(in_english, in_current_language)
    if answer.source != original:  # nbgrader's checksum covers the cell's text
        answer.metadata.nbgrader.checksum = compute_checksum(answer)


def _shows_attachment(text: str, name: str) -> bool:
    """Tell whether the text refers to the attachment of exactly this name, as `![](attachment:plot.png)` does."""
    # The name must not go on, as in plot.png.bak. `unquote` turns the %20 of a link into the space of a name.
    return re.search(rf"attachment:{re.escape(name)}(?![\w.])", unquote(text)) is not None


def _with_only(entries: dict[str, Any], keys: Collection[str]) -> Any:
    """Return the entries that have one of these keys, as nbformat's kind of dict."""
    return nbformat.from_dict({key: value for key, value in entries.items() if key in keys})


def _refuse_misspelt_markers(assignment: Assignment, cell: cells.Cell) -> None:
    """Raise `UserError` for a line such as `# begin solution`, which nbgrader would not take for BEGIN SOLUTION."""
    for line in packing.LIKE_A_MARKER.findall(cell.source):
        is_spelt_right = packing.MARKER.search(line)
        if not is_spelt_right:
            raise UserError(
                f"{assignment.solution_path.parent}: the cell {cell.tag} has the line `{line.strip()}`, which nbgrader "
                "does not take for a marker. Write it in capitals, with one space between the words."
            )
