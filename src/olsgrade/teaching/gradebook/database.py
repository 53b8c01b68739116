"""nbgrader's tables. Only this module knows them.

It uses SQL and not nbgrader's objects, which take seconds to import and run a dozen queries each.
Transactions are short, so that a formgrader can stay open meanwhile.
"""

import contextlib
import datetime
import json
import re
import sqlite3
import uuid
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
EPOCH = datetime.datetime(1970, 1, 1)  # SQLAlchemy stores a span of time as a date after this
SUBMITTED = """
    FROM submitted_assignment AS s
    JOIN assignment AS a ON a.id = s.assignment_id AND a.name = :name
    JOIN submitted_notebook AS n ON n.assignment_id = s.id
"""
# What we last wrote: a row for each student, and one with an empty key for the assignment.
NOTES = "CREATE TABLE IF NOT EXISTS olsgrade_shown_v2 (assignment, key, note, PRIMARY KEY (assignment, key))"


class Grade(NamedTuple):
    """What a person can change of one grade."""

    points: float | None
    extra: float | None
    is_open: bool  # nbgrader's "needs manual grade"


@dataclass
class Entered:
    """All that a person can change for one student."""

    extension: float = 0
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)

    @property
    def is_blank(self) -> bool:
        has_marks = any(grade[:2] != (None, None) for grade in self.grades.values())
        return not (has_marks or self.extension or any(self.comments.values()))


@dataclass
class Computed:
    """What only we set for one student."""

    name: str
    submitted: datetime.datetime | None
    penalty: float
    automatic: dict[str, float | None]


@contextlib.contextmanager
def opened(path: Path, assignment: str) -> Iterator["Gradebook"]:
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
            yield Gradebook(database, assignment)
    except sqlite3.DatabaseError as error:
        raise UserError(
            f"{path}: {error}. If it is damaged, move it away: only marks that were entered in the formgrader "
            "since the last olsgrade command are lost with it."
        ) from error


def create(path: Path) -> None:
    """Make an empty gradebook in one step. nbgrader's own way needs the `alembic` program on the PATH."""
    import sqlalchemy as sql
    from alembic.script import ScriptDirectory
    from nbgrader import api, dbutil

    engine = sql.create_engine("sqlite://")
    api.Base.metadata.create_all(engine)
    with engine.begin() as connection:
        connection.execute(sql.text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)"))
        head = ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
        connection.execute(sql.text("INSERT INTO alembic_version VALUES (:head)"), {"head": head})
    memory: Any = engine.raw_connection().driver_connection
    files.write(path, memory.serialize())
    engine.dispose()


class Gradebook:
    """One assignment's part of a gradebook."""

    def __init__(self, database: sqlite3.Connection, assignment: str) -> None:
        self._database, self._name = database, assignment

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self._run("BEGIN IMMEDIATE")
        with self._database:
            yield

    def as_bytes(self) -> bytes:
        return self._database.serialize()

    def notes(self, key: str | None = None) -> dict[str, bytes]:
        """All of them, or the one with this key."""
        if not self._run("SELECT 1 FROM sqlite_master WHERE name = 'olsgrade_shown_v2'").fetchone():
            return {}
        one = "" if key is None else "AND key = :key"
        return dict(self._run(f"SELECT key, note FROM olsgrade_shown_v2 WHERE assignment = :name {one}", key=key))

    def note(self, key: str, note: msgspec.Struct) -> None:
        self._run(
            "INSERT OR REPLACE INTO olsgrade_shown_v2 VALUES (:name, :key, :note)",
            key=key,
            note=msgspec.json.encode(note),
        )

    def has_scores(self) -> bool:
        """Some class has been graded in it."""
        query = f"SELECT 1 {SUBMITTED} JOIN grade AS t ON t.notebook_id = n.id WHERE t.auto_score IS NOT NULL"
        return bool(self._run(query).fetchone())

    def due(self) -> datetime.datetime | None:
        row = self._run("SELECT duedate FROM assignment WHERE name = :name").fetchone()
        return datetime.datetime.fromisoformat(row[0]).replace(tzinfo=datetime.UTC) if row and row[0] else None

    def set_due(self, due: datetime.datetime | None) -> None:
        self._run("UPDATE assignment SET duedate = :due WHERE name = :name", due=_stamp(due))

    def entered(self, key: str | None = None) -> dict[str, Entered]:
        """By student: for all of them, or for the one with this key."""
        found = {}
        one = "" if key is None else "WHERE s.student_id = :key"
        for student, extension in self._run(f"SELECT s.student_id, s.extension {SUBMITTED} {one}", key=key):
            span = datetime.datetime.fromisoformat(extension) - EPOCH if extension else datetime.timedelta()
            found[student] = Entered(span / datetime.timedelta(days=1))
        of_cell = "AS t ON t.notebook_id = n.id JOIN base_cell AS c ON c.id = t.cell_id"
        columns = "s.student_id, c.name, t.manual_score, t.extra_credit, t.needs_manual_grade"
        grades = self._run(f"SELECT {columns} {SUBMITTED} JOIN grade {of_cell} {one}", key=key)
        questions = self._exercises_by_check()
        for student, cell, points, extra, is_open in grades:
            grade = Grade(_number(points), _number(extra), bool(is_open))
            found.setdefault(student, Entered()).grades[questions.get(cell, cell)] = grade
        columns = "s.student_id, c.name, t.manual_comment"
        for student, cell, text in self._run(f"SELECT {columns} {SUBMITTED} JOIN comment {of_cell} {one}", key=key):
            found.setdefault(student, Entered()).comments[cell] = text or ""
        return found

    def _exercises_by_check(self) -> dict[str, str]:
        """Return the exercises, by the cells that carry their points. Only their answer cells have no points."""
        rows = self._run(
            "SELECT c.name FROM base_cell AS c JOIN notebook AS n ON n.id = c.notebook_id "
            "JOIN assignment AS a ON a.id = n.assignment_id WHERE a.name = :name "
            "GROUP BY c.name HAVING NOT max(c.type = 'GradeCell')"
        )
        return {CHECK_PREFIX + name: name for (name,) in rows}

    def register(self, lesson: Lesson) -> None:
        """Make the gradebook's cells those of the lesson. Unlike nbgrader, allow that after grading has begun."""
        self._run(NOTES)
        self._run("INSERT OR IGNORE INTO course VALUES (:id)", id=COURSE_ID)
        self._assignment = self._row("assignment", {"name": self._name}, on_insert={"course_id": COURSE_ID})
        kernel = json.dumps(lesson.notebook["metadata"].get("kernelspec", {}))
        self._notebook = self._row(
            "notebook", {"name": self._name, "assignment_id": self._assignment}, kernelspec=kernel
        )
        self._graded: dict[str, str] = {}
        self._commented: dict[str, str] = {}
        sources = []
        for tag, role in lesson.roles.items():
            cell, where = lesson.by_tag[tag], {"name": tag, "notebook_id": self._notebook}
            text: dict[str, Any] = {"source": cell.source, "checksum": role.get("checksum"), "cell_type": cell.kind}
            sources.append(self._row("source_cell", where, locked=not role.get("solution"), **text))
            if role.get("solution"):
                self._commented[tag] = self._row("base_cell", where | {"type": "SolutionCell"})
                self._row("solution_cells", {"id": self._commented[tag]})
            if role.get("grade"):
                grade_cell = self._row("base_cell", where | {"type": "GradeCell"})
                self._row("grade_cells", {"id": grade_cell}, max_score=float(role["points"]), cell_type=cell.kind)
                self._graded[tag if tag in lesson.points else tag.removeprefix(CHECK_PREFIX)] = grade_cell
        self._drop_cells_but({*sources, *self._graded.values(), *self._commented.values()})

    def write(self, student: str, computed: Computed, entered: Entered) -> None:
        name = re.sub(r'[<>&"]', "", computed.name) or student  # the formgrader does not escape it
        self._row("student", {"id": student}, on_insert={"last_name": name, "first_name": ""})
        extension = EPOCH + datetime.timedelta(days=entered.extension)
        submission = self._row(
            "submitted_assignment",
            {"assignment_id": self._assignment, "student_id": student},
            timestamp=_stamp(computed.submitted),
            extension=extension.isoformat(" ", "microseconds") if entered.extension else None,
        )
        where = {"assignment_id": submission, "notebook_id": self._notebook}
        notebook = self._row(
            "submitted_notebook", where, {"flagged": False}, late_submission_penalty=computed.penalty or None
        )
        for question, cell in self._graded.items():
            grade = entered.grades[question]
            self._row(
                "grade",
                {"notebook_id": notebook, "cell_id": cell},
                auto_score=computed.automatic[question],
                manual_score=grade.points,
                extra_credit=grade.extra,
                needs_manual_grade=grade.is_open,
            )
        for question, cell in self._commented.items():
            self._row(
                "comment", {"notebook_id": notebook, "cell_id": cell}, manual_comment=entered.comments[question] or None
            )

    def remove(self, student: str) -> None:
        """Their submission goes. They may have others, so the student stays."""
        notebooks = f"(SELECT n.id {SUBMITTED} WHERE s.student_id = :student)"
        for table in ("grade", "comment"):
            self._run(f"DELETE FROM {table} WHERE notebook_id IN {notebooks}", student=student)
        self._run(f"DELETE FROM submitted_notebook WHERE id IN {notebooks}", student=student)
        ours = "student_id = :student AND assignment_id = :assignment"
        self._run(f"DELETE FROM submitted_assignment WHERE {ours}", student=student, assignment=self._assignment)
        self._run("DELETE FROM olsgrade_shown_v2 WHERE assignment = :name AND key = :student", student=student)

    def _drop_cells_but(self, kept: set[str]) -> None:
        query = (
            "SELECT id FROM base_cell WHERE notebook_id = :id UNION SELECT id FROM source_cell WHERE notebook_id = :id"
        )
        for cell in {row[0] for row in self._run(query, id=self._notebook)} - kept:
            for table in ("grade", "comment"):
                self._run(f"DELETE FROM {table} WHERE cell_id = :cell", cell=cell)
            for table in ("grade_cells", "solution_cells", "task_cells", "base_cell", "source_cell"):
                self._run(f"DELETE FROM {table} WHERE id = :cell", cell=cell)

    def _row(self, table: str, where: dict[str, Any], on_insert: dict[str, Any] | None = None, **values: Any) -> str:
        """Update the row, or insert it. Returns its id."""
        condition = " AND ".join(f"{column} = :{column}" for column in where)
        row = self._database.execute(f"SELECT id FROM {table} WHERE {condition}", where).fetchone()
        if row is None:
            new = {"id": uuid.uuid4().hex} | where | (on_insert or {}) | values
            slots = ", ".join(f":{column}" for column in new)
            self._database.execute(f"INSERT INTO {table} ({', '.join(new)}) VALUES ({slots})", new)
            return str(new["id"])
        if values:
            changes = ", ".join(f"{column} = :{column}" for column in values)
            self._database.execute(f"UPDATE {table} SET {changes} WHERE {condition}", where | values)
        return str(row[0])

    def _run(self, statement: str, **values: Any) -> sqlite3.Cursor:
        return self._database.execute(statement, {"name": self._name} | values)


def _stamp(time: datetime.datetime | None) -> str | None:
    """nbgrader keeps times in UTC, without the zone. A time whose zone is unknown is not entered."""
    return f"{time.astimezone(datetime.UTC):%Y-%m-%d %H:%M:%S.%f}" if time and time.tzinfo else None


def _number(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) else None
