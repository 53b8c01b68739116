"""Writes the part of a notebook's set-up cell that loads its self-checks, which are the visible examples.

The self-checks are in a file beside the hand-out. In the solution, a comment called the *marker* shows where they are
loaded, and `PLACE` finds it with any loading line under it. In the hand-out, the *loader* stands there, between the
comments `BEGIN` and `END`. Messages come out in the *current language*, which `messages.worded` has set.
"""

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
    """Tell whether the lesson uses our self-checks, which it does if it has the marker or the loader.

    A lesson with neither brings its own self-checks, and is left as it is.
    """
    return any(PLACE.search(cell.source) or BEGIN in cell.source for cell in lesson.cells)


def loading_cells(solution: Lesson) -> dict[int, str]:
    """Return the text that each of the solution's cells with the marker should have, by the cell's number.

    Under the marker comes a line that loads the hand-out's self-checks, so that the author can run the solution.
    """
    path = f"../../assignments/{solution.name}/{set_up.file_name(solution.name)}"
    loading = f'{MARKER}\nexec(__import__("pathlib").Path("{path}").read_bytes())'
    return {cell.number: PLACE.sub(loading, cell.source) for cell in solution.cells if PLACE.search(cell.source)}


def insert_loader(content: dict[str, Any], solution: Lesson) -> None:
    """Put the loader in the marker's place, and give that cell a title for Colab if it has none.

    `content` is the JSON of a copy of one of the solution's notebooks, and is changed in place.
    """
    for cell, raw_cell in zip(cells.cells_of(content), content["cells"], strict=True):
        if PLACE.search(cell.source):
            # This takes two steps, since `sub` would read the loader's backslashes as escapes, and `replace` does not.
            with_placeholder = PLACE.sub(BEGIN, cell.source)
            text = with_placeholder.replace(BEGIN, loader(solution))
            raw_cell["source"] = text if text.startswith(TITLE) else f"{TITLE} {Message('check.title')}\n{text}"


def loader(solution: Lesson) -> str:
    """Return the code that loads the self-checks from their file. If that is missing or old, the code says so."""
    name = set_up.file_name(solution.name)
    complaint = message("check.no-file", file=name)  # its `brief` says what is wrong, and its `more` what to do
    return LOADER.format(
        begin=BEGIN,
        comment=Message("check.in-file"),
        name=name,
        version=version(solution),
        # As JSON, each text is also a string in Python. In `LOADER` the two stand side by side, and so are joined.
        problem=json.dumps(f"{complaint.brief} ", ensure_ascii=False),
        remedy=json.dumps(complaint.more, ensure_ascii=False),
        end=END,
    )


def version(solution: Lesson) -> str:
    """Return a text such as "Version 1a2b3c4d", by which a notebook recognises its own file of self-checks.

    It is a digest of only what the notebook and the file must agree on: the questions' names, the self-check cells, and
    the text that stands in a blank written answer, which depends on the language. So if a later release only corrects
    the lesson's prose, its file still works with the notebook that a student already has.
    """
    examples = [cell.source for cell in solution.cells if cell.tag.startswith(CHECK_PREFIX)]  # as in `check_gram`
    digest = files.digest(solution.name, list(solution.questions), examples, str(Message("placeholder.answer")))
    return f"Version {digest[:VERSION_DIGITS]}"


def embed(notebook: Any, self_checks: str) -> None:
    """Put the text of the self-checks' file in the loader's place, so that the hand-out needs no such file.

    The notebook is changed in place. The cell that had the loader becomes long, so it is collapsed.
    """
    for cell in notebook.cells:
        if BEGIN not in cell.source:
            continue
        without_loader = set_up.without_self_checks(cell.source)  # of the loader, this leaves only `BEGIN`
        cell.source = without_loader.replace(BEGIN, self_checks.strip())
        cell.metadata.update(COLLAPSED)
        update_checksum(cell)


def update_checksum(cell: Any) -> None:
    """Make nbgrader's checksum of a cell fit its present text, if the cell has a checksum."""
    if "checksum" in cell.metadata.get("nbgrader", {}):
        cell.metadata.nbgrader.checksum = compute_checksum(cell)
