"""How every route begins and ends its work on a results folder, so that no view falls behind."""

import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path

from olsgrade.course import Assignment
from olsgrade.gradebook import sync
from olsgrade.marks.final import Final
from olsgrade.report import publish as pages
from olsgrade.results import opening
from olsgrade.results.folder import Folder
from olsgrade.run import batch


@contextlib.contextmanager
def opened(path: Path, assignment: Assignment | None = None, wait: float = 2) -> Iterator[Folder]:
    """The folder, locked, with whatever was entered in nbgrader meanwhile. It waits out a marker's saving."""
    with opening.opened(path, assignment, wait) as folder:
        sync.collect(folder)
        yield folder


def publish(folder: Folder, only: Collection[str] | None = None) -> tuple[list[Final], list[str]]:
    """Write the table, the pages and any gradebook. Returns the marks, and what to tell the instructor.

    `only` names the students whose pages are written again.
    """
    sync.collect(folder)
    batch.rebuild(folder)
    finals = pages.publish(folder, only)
    said = [line for books in sync.views(folder) for line in sync.write(folder, books)]
    return finals, said
