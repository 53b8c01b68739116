"""Recognises what olsgrade wrote itself, by its content, so that it is never taken in as work or as a sheet."""

import contextlib
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from olsgrade.common import files, tables
from olsgrade.common.errors import UserError
from olsgrade.grading.course import Assignment
from olsgrade.grading.file_listing import ZIP_ERRORS
from olsgrade.grading.notebook import cells, set_up
from olsgrade.grading.notebook.cells import UnreadableError
from olsgrade.results.decisions.base import Decision
from olsgrade.results.decisions.on_exports import ExportFiles

# How a feedback page starts, and the notebook in which Canvas gets it.
FEEDBACK = re.compile(rb'<!doctype html><!-- [0-9a-f]{32} -->|.{0,80}"id": "feedback-0"', re.DOTALL)
TELLING_BYTES = 200
OWN_COLUMNS = ("max_score", "max_total")  # of grades.csv, and of the term's table


def is_feedback(start: bytes) -> bool:
    """Tell whether a file that starts like this is our feedback."""
    return FEEDBACK.match(start) is not None


def refuse_hand_out(path: Path, assignment: Assignment) -> None:
    """Raise an error if this is the zip for the students, with its notebooks as they were."""
    with contextlib.suppress(*ZIP_ERRORS, KeyError, UnreadableError), zipfile.ZipFile(path) as archive:
        for released in assignment.notebooks(assignment.released):
            with archive.open(f"assignments/{assignment.name}/{released.name}") as packed:
                texts = _cell_texts(packed.read(cells.MAX_BYTES))
            versions = (released, *assignment.translated.values())
            if texts not in (_cell_texts(version.read_bytes()) for version in versions):
                return
        raise UserError(f"{path} is the hand-out, with no answers in it. Give the work that the students handed in.")


def refuse_sheet(path: Path, decisions: Sequence[Decision], exported: Path | None = None) -> None:
    """Raise an error if this is one of our own tables, or a sheet that these decisions say that we filled in.

    `exported` is the folder in which such sheets lie. An earlier release noted only their names.
    """
    is_our_table = tables.read(path, lambda row: tables.find(row, *OWN_COLUMNS) is not None) is not None
    exports = [decision for decision in decisions if isinstance(decision, ExportFiles)]
    filled = {digest for export in exports for digest in export.sheets}
    named = {exported / name for export in exports if not export.sheets for name in export.files} if exported else set()
    filled |= {sheet_digest(old) for old in named if old.is_file() and old.suffix != ".zip"}
    if is_our_table or path.resolve().parent == exported or sheet_digest(path) in filled:
        raise UserError(f"{path} is our own export. Give the grade sheet that you downloaded from the LMS.")


def sheet_digest(path: Path) -> str:
    """Return a digest of a sheet's words, which saving it again with another encoding or separator does not change."""
    return files.digest(re.findall(r"\w+", tables.text_in(path)[0]))[:16]


def _cell_texts(notebook: bytes) -> list[str]:
    """Return what the cells say. It is the same whether or not the notebook holds its self-checks itself."""
    return [set_up.without_self_checks(cell.source) for cell in cells.read(notebook)]
