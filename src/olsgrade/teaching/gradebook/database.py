"""Reads and writes the tables of nbgrader's gradebook. Only this module knows them.

It uses SQL and not nbgrader's objects, which take seconds to import and run a dozen queries each. Transactions are
short, so that nbgrader's formgrader can stay open meanwhile.

In nbgrader, a "grade cell" carries points, and a "solution cell" holds an answer and can get a comment. A written
question is one cell that is both. An exercise has a solution cell, such as `gram`, and a grade cell, `check_gram`.

We add one table of our own, with notes of what we last wrote (see `last_written.py`). A student's `key` is their id in
the gradebook.
"""

import contextlib
import datetime
import json
import re
import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.questions import CHECK_PREFIX

COURSE_ID = "ols"
DAY = datetime.timedelta(days=1)
EPOCH = datetime.datetime(1970, 1, 1)  # SQLAlchemy stores a span of time as the date that long after this one
# In the queries, `t` is a grade or a comment, and `c` is its cell.
FROM_SUBMITTED = """
    FROM submitted_assignment AS s
    JOIN assignment AS a ON a.id = s.assignment_id AND a.name = :name
    JOIN submitted_notebook AS n ON n.assignment_id = s.id
"""
WITH_ITS_CELL = "AS t ON t.notebook_id = n.id JOIN base_cell AS c ON c.id = t.cell_id"
CREATE_NOTES = "CREATE TABLE IF NOT EXISTS olsgrade_shown_v2 (assignment, key, note, PRIMARY KEY (assignment, key))"


class Grade(NamedTuple):
    """What a person can change of one question's grade in the formgrader."""

    points: float | None  # None if no manual mark was given
    extra: float | None  # extra credit
    needs_manual_grade: bool  # the formgrader's Resolve button clears it


@dataclass
class Entered:
    """All that a person can change for one student."""

    extension: float = 0  # in days
    grades: dict[str, Grade] = field(default_factory=dict)  # by question
    comments: dict[str, str] = field(default_factory=dict)  # by question

    @property
    def is_blank(self) -> bool:
        """Whether the student has no manual mark, no extension and no comment."""
        has_marks = any(grade.points is not None or grade.extra is not None for grade in self.grades.values())
        return not (has_marks or self.extension or any(self.comments.values()))


@dataclass
class Computed:
    """What only we set for one student."""

    name: str
    submitted: datetime.datetime | None
    penalty: float  # for lateness, in points
    automatic: dict[str, float | None]  # the automatic points, by question


@contextlib.contextmanager
def opened(path: Path, assignment: str) -> Iterator["Gradebook"]:
    """Open one assignment's part of a gradebook for the block, and turn any error of SQLite's into a UserError."""
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            yield Gradebook(database, assignment)
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"{path}: {error}. If it is damaged, move it away: only marks that were entered in the formgrader "
            "since the last olsgrade command are lost with it."
        ) from error


def create(path: Path) -> None:
    """Make an empty gradebook, with all of nbgrader's tables.

    It is built in memory and written in one step. nbgrader's own way needs the `alembic` program on the PATH.
    """
    import sqlalchemy as sql
    from alembic.script import ScriptDirectory
    from nbgrader import api, dbutil

    engine = sql.create_engine("sqlite://")
    api.Base.metadata.create_all(engine)
    # To upgrade a gradebook later, nbgrader needs the schema's version in the table `alembic_version`.
    newest_schema = ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
    with engine.begin() as connection:
        connection.execute(sql.text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)"))
        connection.execute(sql.text("INSERT INTO alembic_version VALUES (:schema)"), {"schema": newest_schema})
    in_memory: Any = engine.raw_connection().driver_connection
    files.write(path, in_memory.serialize())
    engine.dispose()


class Gradebook:
    """One assignment's part of a gradebook. Call `set_lesson` before writing or removing a student."""

    def __init__(self, database: sqlite3.Connection, assignment: str) -> None:
        self._database = database
        self._name = assignment

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep other writers out during the block. Commit its changes at the end, or roll them back on an error."""
        self._run("BEGIN IMMEDIATE")
        with self._database:
            yield

    def as_bytes(self) -> bytes:
        """Return the whole gradebook, with all its assignments, as the content of a file."""
        return self._database.serialize()

    def notes(self, key: str | None = None) -> dict[str, bytes]:
        """Return the JSON of our notes on this assignment, by key: all of them, or only the one with this `key`."""
        has_our_table = self._run("SELECT 1 FROM sqlite_master WHERE name = 'olsgrade_shown_v2'").fetchone()
        if not has_our_table:
            return {}
        only_key = "" if key is None else "AND key = :key"
        return dict(self._run(f"SELECT key, note FROM olsgrade_shown_v2 WHERE assignment = :name {only_key}", key=key))

    def set_note(self, key: str, note: msgspec.Struct) -> None:
        """Store a note as JSON, in the place of any earlier one with this key."""
        as_json = msgspec.json.encode(note)
        self._run("INSERT OR REPLACE INTO olsgrade_shown_v2 VALUES (:name, :key, :note)", key=key, note=as_json)

    def has_scores(self) -> bool:
        """Tell whether any student has an automatic score for this assignment, so that some class was graded here."""
        query = f"SELECT 1 {FROM_SUBMITTED} JOIN grade AS t ON t.notebook_id = n.id WHERE t.auto_score IS NOT NULL"
        return bool(self._run(query).fetchone())

    def due(self) -> datetime.datetime | None:
        """Return the assignment's due date, which nbgrader keeps in UTC, or None if it has none."""
        row = self._run("SELECT duedate FROM assignment WHERE name = :name").fetchone()
        return datetime.datetime.fromisoformat(row[0]).replace(tzinfo=datetime.UTC) if row and row[0] else None

    def set_due(self, due: datetime.datetime | None) -> None:
        self._run("UPDATE assignment SET duedate = :due WHERE name = :name", due=_as_stored(due))

    def entered(self, key: str | None = None) -> dict[str, Entered]:
        """Return the extension, grades and comments of each student by key, or only of the student with this `key`."""
        only_key = "" if key is None else "WHERE s.student_id = :key"

        def select(columns: str, joins: str = "") -> sqlite3.Cursor:
            """Return the student's key and these columns, for each of the submitted notebooks that were asked for."""
            return self._run(f"SELECT s.student_id, {columns} {FROM_SUBMITTED} {joins} {only_key}", key=key)

        students: dict[str, Entered] = defaultdict(Entered)
        for student, extension in select("s.extension"):
            days = (datetime.datetime.fromisoformat(extension) - EPOCH) / DAY if extension else 0.0
            students[student] = Entered(extension=days)
        grades = select("c.name, t.manual_score, t.extra_credit, t.needs_manual_grade", f"JOIN grade {WITH_ITS_CELL}")
        exercises_by_grade_cell = self._exercises_by_grade_cell()
        for student, cell, points, extra, needs_manual_grade in grades:
            question = exercises_by_grade_cell.get(cell, cell)  # the two names differ only for an exercise
            students[student].grades[question] = Grade(_number(points), _number(extra), bool(needs_manual_grade))
        for student, question, text in select("c.name, t.manual_comment", f"JOIN comment {WITH_ITS_CELL}"):
            students[student].comments[question] = text or ""
        return dict(students)

    def set_lesson(self, lesson: Lesson) -> None:
        """Make the assignment's cells in the gradebook those of the lesson, and remember the ids of their rows.

        Unlike nbgrader, we let the cells change after grading has begun. A cell that has left the lesson is deleted
        with its grades.

        nbgrader keeps each cell's text in `source_cell`. For each of the cell's roles, as a solution cell or a grade
        cell, it has a row in `base_cell`, and a row with the same id in `solution_cells` or `grade_cells`.
        """
        self._run(CREATE_NOTES)
        self._run("INSERT OR IGNORE INTO course VALUES (:id)", id=COURSE_ID)
        self._assignment_id = self._upsert("assignment", {"name": self._name}, on_insert={"course_id": COURSE_ID})
        kernel = json.dumps(lesson.notebook["metadata"].get("kernelspec", {}))
        notebook = {"name": self._name, "assignment_id": self._assignment_id}
        self._notebook_id = self._upsert("notebook", notebook, kernelspec=kernel)
        self._grade_cell_ids: dict[str, str] = {}  # by question
        self._solution_cell_ids: dict[str, str] = {}  # by question
        source_cell_ids = []
        for name, metadata in lesson.nbgrader_metadata.items():
            cell = lesson.by_tag[name]
            where = {"name": name, "notebook_id": self._notebook_id}
            source_id = self._upsert(
                "source_cell",
                where,
                locked=not metadata.get("solution"),
                source=cell.source,
                checksum=metadata.get("checksum"),
                cell_type=cell.kind,
            )
            source_cell_ids.append(source_id)
            if metadata.get("solution"):
                cell_id = self._upsert("base_cell", where | {"type": "SolutionCell"})
                self._upsert("solution_cells", {"id": cell_id})
                self._solution_cell_ids[name] = cell_id
            if metadata.get("grade"):
                cell_id = self._upsert("base_cell", where | {"type": "GradeCell"})
                self._upsert("grade_cells", {"id": cell_id}, max_score=float(metadata["points"]), cell_type=cell.kind)
                is_a_question = name in lesson.questions  # false for `check_gram`, whose question is `gram`
                question = name if is_a_question else name.removeprefix(CHECK_PREFIX)
                self._grade_cell_ids[question] = cell_id
        self._drop_cells_except({*source_cell_ids, *self._grade_cell_ids.values(), *self._solution_cell_ids.values()})

    def write_student(self, key: str, computed: Computed, entered: Entered) -> None:
        """Add or update a student, their submission, and their grade and comment for each question.

        If the student is in the gradebook already, their name there is left as it is.
        """
        name = re.sub(r'[<>&"]', "", computed.name) or key  # the formgrader does not escape a name
        self._upsert("student", {"id": key}, on_insert={"last_name": name, "first_name": ""})
        extension = EPOCH + datetime.timedelta(days=entered.extension)
        submission_id = self._upsert(
            "submitted_assignment",
            {"assignment_id": self._assignment_id, "student_id": key},
            timestamp=_as_stored(computed.submitted),
            extension=extension.isoformat(" ", "microseconds") if entered.extension else None,
        )
        notebook_id = self._upsert(
            "submitted_notebook",
            # In this table, `assignment_id` refers to a row of `submitted_assignment`.
            {"assignment_id": submission_id, "notebook_id": self._notebook_id},
            on_insert={"flagged": False},
            late_submission_penalty=computed.penalty or None,
        )
        for question, cell_id in self._grade_cell_ids.items():
            grade = entered.grades[question]
            self._upsert(
                "grade",
                {"notebook_id": notebook_id, "cell_id": cell_id},
                auto_score=computed.automatic[question],
                manual_score=grade.points,
                extra_credit=grade.extra,
                needs_manual_grade=grade.needs_manual_grade,
            )
        for question, cell_id in self._solution_cell_ids.items():
            comment = entered.comments[question] or None
            self._upsert("comment", {"notebook_id": notebook_id, "cell_id": cell_id}, manual_comment=comment)

    def remove_submission(self, key: str) -> None:
        """Delete a student's submission for this assignment, with its grades, its comments and our note.

        The student stays, since they may have work for other assignments.
        """
        notebooks = f"(SELECT n.id {FROM_SUBMITTED} WHERE s.student_id = :key)"
        for rows in (
            f"grade WHERE notebook_id IN {notebooks}",
            f"comment WHERE notebook_id IN {notebooks}",
            f"submitted_notebook WHERE id IN {notebooks}",
            "submitted_assignment WHERE student_id = :key AND assignment_id = :assignment_id",
            "olsgrade_shown_v2 WHERE assignment = :name AND key = :key",
        ):
            self._run(f"DELETE FROM {rows}", key=key, assignment_id=self._assignment_id)

    def _exercises_by_grade_cell(self) -> dict[str, str]:
        """Map the name of each exercise's grade cell to the exercise's name, as in {"check_gram": "gram"}.

        `base_cell` has a row for each role of a cell: 'SolutionCell' or 'GradeCell'. Only an exercise's solution cell
        carries no points, so the query finds the exercises as the names that have no 'GradeCell' row.
        """
        rows = self._run(
            "SELECT c.name FROM base_cell AS c JOIN notebook AS n ON n.id = c.notebook_id "
            "JOIN assignment AS a ON a.id = n.assignment_id WHERE a.name = :name "
            "GROUP BY c.name HAVING NOT max(c.type = 'GradeCell')"  # `max` is SQLite's way to say "any"
        )
        return {CHECK_PREFIX + name: name for (name,) in rows}

    def _drop_cells_except(self, kept_ids: set[str]) -> None:
        """Delete the notebook's cells whose rows are not among `kept_ids`, with the grades and comments on them."""
        query = (
            "SELECT id FROM base_cell WHERE notebook_id = :id UNION SELECT id FROM source_cell WHERE notebook_id = :id"
        )
        all_ids = {cell_id for (cell_id,) in self._run(query, id=self._notebook_id)}
        for cell_id in all_ids - kept_ids:
            for table in ("grade", "comment"):
                self._run(f"DELETE FROM {table} WHERE cell_id = :id", id=cell_id)
            for table in ("grade_cells", "solution_cells", "task_cells", "base_cell", "source_cell"):
                self._run(f"DELETE FROM {table} WHERE id = :id", id=cell_id)

    def _upsert(self, table: str, where: dict[str, Any], on_insert: dict[str, Any] | None = None, **values: Any) -> str:
        """Set the `values` in the row whose columns equal `where`, and return that row's id.

        If there is no such row, insert one. Only a new row gets the values in `on_insert`.
        """
        condition = " AND ".join(f"{column} = :{column}" for column in where)
        row = self._database.execute(f"SELECT id FROM {table} WHERE {condition}", where).fetchone()
        if row is None:
            new_row = {"id": uuid.uuid4().hex} | where | (on_insert or {}) | values  # an id in `where` wins
            placeholders = ", ".join(f":{column}" for column in new_row)
            self._database.execute(f"INSERT INTO {table} ({', '.join(new_row)}) VALUES ({placeholders})", new_row)
            return str(new_row["id"])
        if values:
            changes = ", ".join(f"{column} = :{column}" for column in values)
            self._database.execute(f"UPDATE {table} SET {changes} WHERE {condition}", where | values)
        return str(row[0])

    def _run(self, statement: str, **values: Any) -> sqlite3.Cursor:
        """Run an SQL statement with these values for its placeholders. `:name` is always the assignment's name."""
        return self._database.execute(statement, {"name": self._name} | values)


def _as_stored(time: datetime.datetime | None) -> str | None:
    """Format a time as nbgrader stores it: in UTC, without the zone. A time whose zone is unknown gives None."""
    return f"{time.astimezone(datetime.UTC):%Y-%m-%d %H:%M:%S.%f}" if time and time.tzinfo else None


def _number(value: object) -> float | None:
    """Return a column's value as a float, or None if it is no number. SQLite lets any column hold text."""
    return float(value) if isinstance(value, int | float) else None
