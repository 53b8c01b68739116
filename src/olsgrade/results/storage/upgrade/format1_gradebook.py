"""Reads nbgrader's gradebook as format 1 left it."""

import contextlib
import datetime
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from olsgrade.common.errors import DamagedError
from olsgrade.grading.notebook.questions import CHECK_PREFIX

SUBMITTED = """
    FROM submitted_assignment AS s
    JOIN assignment AS a ON a.id = s.assignment_id AND a.name = :assignment
    JOIN submitted_notebook AS n ON n.assignment_id = s.id
"""


@dataclass
class _Rows:
    """One student's rows in the gradebook."""

    extension: str | None
    work: str | None  # that the automatic scores were from
    stale: dict[str, list[Any]]  # by question: the work that a mark was given on, its points and its extra credit
    grades: dict[str, sqlite3.Row]
    comments: dict[str, str]


def _rows(gradebook: Path, assignment: str) -> dict[str, _Rows]:
    found: dict[str, _Rows] = {}
    with _reading(gradebook) as database:

        def select(columns: str, joined: str) -> sqlite3.Cursor:
            return database.execute(f"SELECT s.student_id, {columns} {SUBMITTED} {joined}", {"assignment": assignment})

        if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'olsgrade_synced_v1'").fetchone():
            return {}
        for row in select("s.extension, v.work, v.stale", "JOIN olsgrade_synced_v1 AS v ON v.notebook_id = n.id"):
            found[row["student_id"]] = _Rows(row["extension"], row["work"], json.loads(row["stale"]), {}, {})
        of_cell = "AS t ON t.notebook_id = n.id JOIN base_cell AS c ON c.id = t.cell_id"
        for row in select("c.name, t.*", f"JOIN grade {of_cell}"):
            if row["student_id"] in found:
                found[row["student_id"]].grades[row["name"].removeprefix(CHECK_PREFIX)] = row
        for row in select("c.name, t.manual_comment", f"JOIN comment {of_cell}"):
            if row["student_id"] in found and row["manual_comment"]:
                found[row["student_id"]].comments[row["name"]] = row["manual_comment"]
    return found


def _due(gradebook: Path, assignment: str) -> datetime.datetime | None:
    with _reading(gradebook) as database:
        row = database.execute("SELECT duedate FROM assignment WHERE name = ?", [assignment]).fetchone()
    return datetime.datetime.fromisoformat(row[0]).replace(tzinfo=datetime.UTC) if row and row[0] else None


@contextlib.contextmanager
def _reading(gradebook: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(gradebook, timeout=30)) as database:
            database.row_factory = sqlite3.Row
            yield database
    except sqlite3.DatabaseError as error:
        raise DamagedError(f"{gradebook} cannot be read ({error}). Restore it from a backup.") from error
