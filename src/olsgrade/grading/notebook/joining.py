"""Reads an nbgrader assignment, which may have several notebooks, as one lesson.

Each cell says which notebook it is from. An ID that an earlier notebook has used gets its own notebook's name in front.
"""

import json
from collections.abc import Collection, Mapping
from typing import Any

from olsgrade.grading.notebook import cells
from olsgrade.grading.notebook.questions import CHECK_PREFIX

OURS = "olsgrade"  # the key of what we add to a cell's metadata


def joined(notebooks: Mapping[str, bytes], suites: Collection[str]) -> bytes:
    """`notebooks` are by their names less `.ipynb`. `suites` names the answers that a hidden suite grades."""
    contents = {part: cells.parse(data) for part, data in notebooks.items()}
    used: set[str] = set()
    whole: list[dict[str, Any]] = []
    for part, content in contents.items():
        for cell, raw in zip(cells.cells_of(content), content["cells"], strict=True):
            role = raw.setdefault("metadata", {}).pop("nbgrader", {})
            own_tag = cell.tag or f"cell-{cell.number}"
            tag = f"{part}.{own_tag}" if own_tag in used else own_tag
            used.add(tag)
            raw["id"] = f"cell-{len(whole)}" if role.get("grade_id") or tag != cell.tag else tag
            raw["metadata"][OURS] = {"part": part, "tag": cell.tag, "role": _our_role(cell, role, suites)}
            if role.get("grade_id"):
                raw["metadata"]["nbgrader"] = _as_formgrader_needs(role, raw["metadata"][OURS]["role"]) | {
                    "grade_id": tag
                }
            whole.append(raw)
    metadata = next(iter(contents.values()), {}).get("metadata", {})
    return json.dumps({"cells": whole, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}, indent=1).encode()


def _our_role(cell: cells.Cell, role: Mapping[str, Any], suites: Collection[str]) -> str:
    if role.get("task") or (role.get("grade") and (role.get("solution") or cell.kind != "code")):
        return "by hand" if role.get("solution") else "task"
    if role.get("solution"):
        return "exercise" if cell.tag in suites else "answer"
    if role.get("grade"):
        return "self-check" if cell.tag in {CHECK_PREFIX + name for name in suites} else "test"
    return "locked" if role.get("locked") else ""


def _as_formgrader_needs(role: Mapping[str, Any], ours: str) -> dict[str, Any]:
    """There a task is a question like any that is marked by hand, and only a question takes a comment."""
    is_by_hand = ours in ("by hand", "task")
    changes = {
        "solution": is_by_hand or ours == "exercise",
        "grade": is_by_hand or bool(role.get("grade")),
        "task": False,
    }
    return {**role, **changes, **({"points": float(role.get("points") or 0)} if changes["grade"] else {})}
