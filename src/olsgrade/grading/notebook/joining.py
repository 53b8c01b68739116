"""Joins the notebooks of an assignment that was made for nbgrader into one, which can be read as a `Lesson`.

Each of those notebooks is a *part* of the lesson, under its file name without `.ipynb`. A cell's *tag* is its nbgrader
ID, or else its own id. Each cell also gets one of these *roles*, or "" if it has none:

- "exercise": an answer cell that a hidden suite of olsgrade grades
- "self-check": the test cell that goes with such an exercise
- "answer": an answer cell that nbgrader's test cells grade
- "test": any other test cell
- "by hand": an answer cell that a person marks
- "task": a question that a person marks, and that has no answer cell
- "locked": a cell that students must not change
"""

import json
from collections.abc import Collection, Mapping
from typing import Any

from olsgrade.grading.notebook import cells
from olsgrade.grading.notebook.questions import CHECK_PREFIX

OURS = "olsgrade"  # the key in a cell's metadata for its part, the tag that it had there, and its role


def joined(notebooks: Mapping[str, bytes], suites: Collection[str]) -> bytes:
    """Return the file of one notebook that has the cells of all these, each with a tag that no other has.

    `notebooks` has the files by part. `suites` names the answer cells that a hidden suite grades. A tag that an earlier
    cell has taken gets its part in front, as in `problem2.squares`.
    """
    contents = {part: cells.parse(data) for part, data in notebooks.items()}
    taken_tags: set[str] = set()
    all_cells: list[dict[str, Any]] = []
    for part, content in contents.items():
        for cell, cell_json in zip(cells.cells_of(content), content["cells"], strict=True):
            tag = cell.tag or f"cell-{cell.number}"
            if tag in taken_tags:
                tag = f"{part}.{tag}"
            taken_tags.add(tag)

            metadata = cell_json.setdefault("metadata", {})
            nbgrader = metadata.pop("nbgrader", {})
            role = _role(cell, nbgrader, suites)
            metadata[OURS] = {"part": part, "tag": cell.tag, "role": role}
            if nbgrader.get("grade_id"):
                metadata["nbgrader"] = _for_formgrader(nbgrader, role) | {"grade_id": tag}

            # Jupyter's cell ids must be unique too, so we renumber them. The exception is an id that still serves as
            # its cell's tag: changing that id would change the tag.
            keeps_own_id = not nbgrader.get("grade_id") and tag == cell.tag
            cell_json["id"] = tag if keeps_own_id else f"cell-{len(all_cells)}"
            all_cells.append(cell_json)
    first_notebook = next(iter(contents.values()), {})
    notebook = {"cells": all_cells, "metadata": first_notebook.get("metadata", {}), "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()


def _role(cell: cells.Cell, nbgrader: Mapping[str, Any], suites: Collection[str]) -> str:
    """Return the role of a cell, which follows from its `nbgrader` metadata."""
    is_answer = nbgrader.get("solution")
    has_points = nbgrader.get("grade")
    is_test = has_points and cell.kind == "code" and not is_answer
    is_marked_by_a_person = nbgrader.get("task") or (has_points and not is_test)
    if is_marked_by_a_person:
        return "by hand" if is_answer else "task"
    if is_answer:
        return "exercise" if cell.tag in suites else "answer"
    if is_test:
        return "self-check" if cell.tag in {CHECK_PREFIX + name for name in suites} else "test"
    return "locked" if nbgrader.get("locked") else ""


def _for_formgrader(nbgrader: Mapping[str, Any], role: str) -> dict[str, Any]:
    """Return a cell's `nbgrader` metadata as nbgrader's formgrader needs it for the joined lesson.

    The formgrader shows a box for a comment at every answer cell, and only a question should have such a box. So a task
    becomes an answer cell that is marked by hand. A cell with the role "answer" stops being an answer cell, since the
    questions are the test cells that grade it.
    """
    is_by_hand = role in ("by hand", "task")
    has_points = is_by_hand or bool(nbgrader.get("grade"))
    # To nbgrader, "solution" means an answer cell, and "grade" a cell with points.
    metadata = {**nbgrader, "solution": is_by_hand or role == "exercise", "grade": has_points, "task": False}
    if has_points:
        metadata["points"] = float(nbgrader.get("points") or 0)
    return metadata
