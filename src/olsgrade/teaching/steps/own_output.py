"""Recognises what olsgrade wrote itself, by its content, so that it is never taken in as work or as a sheet."""

import contextlib
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from olsgrade.common import files, tables
from olsgrade.common.errors import UserError
from olsgrade.grading.course import Assignment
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
    with contextlib.suppress(OSError, zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as archive:
        inside = {info.filename: info for info in archive.infolist()}
        for released in assignment.notebooks(assignment.released):
            packed = inside[f"assignments/{assignment.name}/{released.name}"]
            versions = [version.read_bytes() for version in (released, *assignment.translated.values())]
            if packed.file_size not in map(len, versions) or archive.read(packed) not in versions:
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
