"""Writes the part of the set-up cell that gives a notebook its self-checks."""

import json
from typing import Any

from nbgrader.utils import compute_checksum

from olsgrade.common import files
from olsgrade.common.messages import Message, message
from olsgrade.grading.notebook import cells, set_up
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.notebook.set_up import BEGIN, END, MARKER, PLACE

TITLE = "#@title"  # Colab shows what follows it in place of a collapsed cell
COLLAPSED = {"cellView": "form", "jupyter": {"source_hidden": True}}  # for Colab, and for JupyterLab
VERSION_DIGITS = 8
# IPython shows a UsageError as one line, with no traceback.
LOADER = """\
{begin}
# {comment}
try:
    with open("{name}", "rb") as _file:
        _source = _file.read()
    assert b"{version}" in _source
except (OSError, AssertionError):
    from IPython.core.error import UsageError
    raise UsageError(
        {problem}
        {remedy}
    ) from None
exec(_source)
{end}"""


def has_marker(lesson: Lesson) -> bool:
    """Tell whether the lesson uses our self-checks. One without the marker brings its own, and is left as it is."""
    return any(PLACE.search(cell.source) or BEGIN in cell.source for cell in lesson.cells)


def loading_cells(solution: Lesson) -> dict[int, str]:
    """Return the text that each cell with the marker should have in the solution, by the cell's number."""
    path = f"../../assignments/{solution.name}/{set_up.file_name(solution.name)}"
    loading = f'{MARKER}\nexec(__import__("pathlib").Path("{path}").read_bytes())'
    return {cell.number: PLACE.sub(loading, cell.source) for cell in solution.cells if PLACE.search(cell.source)}


def fill(content: dict[str, Any], solution: Lesson) -> None:
    """Put the loader in the marker's place. `content` is a copy of one of the solution's notebooks."""
    for cell, raw in zip(cells.cells_of(content), content["cells"], strict=True):
        if PLACE.search(cell.source):
            text = PLACE.sub(BEGIN, cell.source).replace(BEGIN, loader(solution))
            raw["source"] = text if text.startswith(TITLE) else f"{TITLE} {Message('check.title')}\n{text}"


def loader(solution: Lesson) -> str:
    """Return the lines that load the self-checks from their file, in the language of the moment."""
    name = set_up.file_name(solution.name)
    complaint = message("check.no-file", file=name)
    return LOADER.format(
        begin=BEGIN,
        comment=Message("check.in-file"),
        name=name,
        version=version(solution),
        problem=json.dumps(f"{complaint.brief} ", ensure_ascii=False),
        remedy=json.dumps(complaint.more, ensure_ascii=False),
        end=END,
    )


def version(solution: Lesson) -> str:
    """Return the mark by which a notebook knows its own file of self-checks.

    It covers only what the two must agree on: the questions, the examples and the placeholder of the language.
    So a student's notebook still takes the file of a release that only corrected some words.
    """
    examples = [cell.source for cell in solution.cells if cell.tag.startswith(CHECK_PREFIX)]
    digest = files.digest(solution.name, list(solution.questions), examples, str(Message("placeholder.answer")))
    return f"Version {digest[:VERSION_DIGITS]}"


def embed(notebook: Any, self_checks: str) -> None:
    """Put the text of the self-checks' file in the loader's place, so that a hand-out needs no such file."""
    for cell in notebook.cells:
        if BEGIN not in cell.source:
            continue
        cell.source = set_up.without_self_checks(cell.source).replace(BEGIN, self_checks.strip())
        cell.metadata.update(COLLAPSED)
        if "checksum" in cell.metadata.get("nbgrader", {}):
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
