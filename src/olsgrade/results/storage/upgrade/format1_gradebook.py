"""Reads nbgrader's gradebook as format 1 left it. That was the only place in which format 1 kept what people entered.

Beside nbgrader's tables, it has format 1's own table `olsgrade_synced_v1`, which says what work each mark was given on.
A "work" is the digest of a notebook, by which format 1 told one version from another.
"""

import contextlib
import datetime
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from olsgrade.common.errors import DamagedError
from olsgrade.grading.notebook.questions import CHECK_PREFIX

EPOCH = datetime.datetime(1970, 1, 1)  # SQLAlchemy stores a span of time as the date that long after this one
# In the queries, `t` is a grade or a comment, `c` is its cell, and `v` is format 1's own note on a submitted notebook.
FROM_SUBMITTED = """
    FROM submitted_assignment AS s
    JOIN assignment AS a ON a.id = s.assignment_id AND a.name = ?
    JOIN submitted_notebook AS n ON n.assignment_id = s.id
    JOIN olsgrade_synced_v1 AS v ON v.notebook_id = n.id
"""
WITH_ITS_CELL = "AS t ON t.notebook_id = n.id JOIN base_cell AS c ON c.id = t.cell_id"


@dataclass
class StudentRows:
    """One student's rows in the gradebook."""

    extension: str | None = None  # as SQLAlchemy stores it
    work: str | None = None  # the digest of the notebook that the automatic scores are from
    # The marks that were given on an earlier work, by question. Each is that work, the points and the extra credit.
    stale: dict[str, list[Any]] = field(default_factory=dict)
    grades: dict[str, sqlite3.Row] = field(default_factory=dict)  # rows of nbgrader's table "grade", by question
    comments: dict[str, str] = field(default_factory=dict)  # by question

    def extension_days(self) -> float | None:
        """Return the student's extension in days, or None if they have none."""
        if not self.extension:
            return None
        return (datetime.datetime.fromisoformat(self.extension) - EPOCH) / datetime.timedelta(days=1)

    def marked_work(self, question: str, default: str) -> str:
        """Return the work that the question's manual mark was given on, or "" if it has no manual mark.

        When a new notebook came in, format 1 kept the manual mark, noted it in `stale`, and set "needs manual grade".
        Such a mark belongs to the earlier notebook until a person changes the mark or clears "needs manual grade".
        Any other mark belongs to `self.work`, or to `default` if the gradebook names no work.
        """
        grade = self.grades[question]
        mark = [grade["manual_score"], grade["extra_credit"]]
        if mark == [None, None]:
            return ""
        if question in self.stale:
            earlier_work, *stale_mark = self.stale[question]
            is_unconfirmed = grade["needs_manual_grade"]
            if is_unconfirmed and stale_mark == mark:
                return str(earlier_work)
        return self.work or default

    def is_settled(self, question: str, work: str) -> bool:
        """Tell whether a person has dealt with the question's flag on this work, by clearing "needs manual grade"."""
        return self.work == work and question in self.grades and not self.grades[question]["needs_manual_grade"]


def read_students(gradebook: Path, assignment: str) -> dict[str, StudentRows]:
    """Return the rows of each student that format 1 entered for this assignment, by the student's id in nbgrader."""
    with opened(gradebook) as database:

        def select(columns: str, joins: str = "") -> sqlite3.Cursor:
            """Return the student's id and these columns, for each of the assignment's submitted notebooks."""
            return database.execute(f"SELECT s.student_id, {columns} {FROM_SUBMITTED} {joins}", [assignment])

        has_our_table = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'olsgrade_synced_v1'").fetchone()
        if not has_our_table:  # format 1 never wrote in this gradebook
            return {}
        students = {
            student: StudentRows(extension, work, json.loads(stale))
            for student, extension, work, stale in select("s.extension, v.work, v.stale")
        }
        for row in select("c.name, t.*", f"JOIN grade {WITH_ITS_CELL}"):
            question = row["name"].removeprefix(CHECK_PREFIX)  # an exercise's points are on its test cell
            students[row["student_id"]].grades[question] = row
        for student, question, comment in select("c.name, t.manual_comment", f"JOIN comment {WITH_ITS_CELL}"):
            if comment:
                students[student].comments[question] = comment
    return students


def read_due_date(gradebook: Path, assignment: str) -> datetime.datetime | None:
    """Return the assignment's due date, which nbgrader keeps in UTC, or None if it has none."""
    with opened(gradebook) as database:
        row = database.execute("SELECT duedate FROM assignment WHERE name = ?", [assignment]).fetchone()
    return datetime.datetime.fromisoformat(row[0]).replace(tzinfo=datetime.UTC) if row and row[0] else None


@contextlib.contextmanager
def opened(gradebook: Path) -> Iterator[sqlite3.Connection]:
    """Connect to the gradebook for the length of the block, and turn any error of SQLite's into a DamagedError."""
    try:
        with contextlib.closing(sqlite3.connect(gradebook, timeout=30)) as database:
            database.row_factory = sqlite3.Row
            yield database
    except sqlite3.DatabaseError as error:
        raise DamagedError(f"{gradebook} cannot be read ({error}). Restore it from a backup.") from error
