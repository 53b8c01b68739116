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

# The start of a feedback page, which has a digest in a comment, or of the notebook in which Canvas gets that page.
FEEDBACK_START = re.compile(rb'<!doctype html><!-- [0-9a-f]{32} -->|.{0,80}"id": "feedback-0"', re.DOTALL)
FEEDBACK_START_BYTES = 200  # so much of a file is enough to match that pattern
OWN_COLUMNS = ("max_score", "max_total")  # of grades.csv, and of the term's table


def refuse_hand_out(path: Path, assignment: Assignment) -> None:
    """Raise an error if the file is the zip that was handed out to students, with all its notebooks unchanged.

    The notebooks may be in any of the course's languages. No error is raised for a file that is no zip, or for a zip
    that lacks one of the notebooks.
    """
    # `archive.open` raises the KeyError for a notebook that the zip lacks.
    with contextlib.suppress(*ZIP_ERRORS, KeyError, UnreadableError), zipfile.ZipFile(path) as archive:
        released_notebooks = assignment.notebooks(assignment.handout_path)  # an nbgrader assignment may have several
        for released in released_notebooks:
            with archive.open(f"assignments/{assignment.name}/{released.name}") as packed:
                packed_texts = _cell_texts(packed.read(cells.MAX_NOTEBOOK_BYTES))
            in_each_language = (released, *assignment.translated_paths.values())
            is_unchanged = any(_cell_texts(handed_out.read_bytes()) == packed_texts for handed_out in in_each_language)
            if not is_unchanged:
                return  # someone has worked in this notebook, so the zip is not the hand-out
        raise UserError(f"{path} is the hand-out, with no answers in it. Give the work that the students handed in.")


def refuse_sheet(path: Path, decisions: Sequence[Decision], export_folder: Path | None = None) -> None:
    """Raise an error if the file is one of our own tables, or a grade sheet that we filled in.

    A filled sheet is recognised in two ways: it lies in `export_folder`, or it has the same content as a sheet that
    one of the exports among `decisions` wrote.
    """

    def has_own_column(header: list[str]) -> bool:
        return tables.find(header, *OWN_COLUMNS) is not None

    is_our_table = tables.read(path, is_header=has_own_column) is not None  # None if the file has no such header
    is_in_export_folder = path.resolve().parent == export_folder
    if is_our_table or is_in_export_folder or sheet_digest(path) in filled_sheet_digests(decisions, export_folder):
        raise UserError(f"{path} is our own export. Give the grade sheet that you downloaded from the LMS.")


def filled_sheet_digests(decisions: Sequence[Decision], export_folder: Path | None = None) -> set[str]:
    """Return the digests of all the sheets that the exports among these decisions filled in.

    An export by an older olsgrade has no digests, only the names of its files. Its sheets are read from
    `export_folder`, if they are still there.
    """
    digests: set[str] = set()
    for decision in decisions:
        if not isinstance(decision, ExportFiles):
            continue
        digests.update(decision.sheets)  # these are digests, while `files` has names
        if export_folder and not decision.sheets:
            paths = (export_folder / name for name in decision.files)
            digests.update(sheet_digest(path) for path in paths if path.is_file() and path.suffix != ".zip")
    return digests


def sheet_digest(path: Path) -> str:
    """Return a digest of a sheet's words. It stays the same if the file is saved with another encoding or separator."""
    text, _ = tables.text_in(path)
    return files.digest(re.findall(r"\w+", text))[:16]


def _cell_texts(notebook: bytes) -> list[str]:
    """Return the text of each cell of a notebook, without the code of the self-checks that students run.

    That code is left out because one copy of a notebook may have it in a cell, while another has it in a separate file.
    """
    return [set_up.without_self_checks(cell.source) for cell in cells.read(notebook)]
