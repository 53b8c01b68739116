"""nbgrader's gradebook: the one store of final marks. Only this module reads or writes it.

It goes by the tables and not through nbgrader's objects, each of which runs a dozen subqueries when it loads.
Transactions are short, so that a formgrader can stay open meanwhile.
"""

import contextlib
import datetime
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import filelock
import sqlalchemy as sql
from alembic.script import ScriptDirectory
from nbgrader import api, dbutil

from olsgrade import files
from olsgrade.results.records import Record
from olsgrade.errors import UserError
from olsgrade.notebook.lesson import CHECK_PREFIX, Lesson

COURSE_ID = "ols"
STUDENTS, SUBMISSIONS, NOTEBOOKS, GRADES, COMMENTS = (
    model.__table__ for model in (api.Student, api.SubmittedAssignment, api.SubmittedNotebook, api.Grade, api.Comment)
)
# Which record the automatic scores came from, and which manual marks predate it. Kept here to commit with them.
SYNCED = sql.Table(
    "olsgrade_synced_v1",
    sql.MetaData(),
    sql.Column("notebook_id", sql.String(32), primary_key=True),
    sql.Column("record", sql.String),
    sql.Column("work", sql.String),
    sql.Column("stale", sql.JSON),
)


@dataclass(frozen=True)
class Grade:
    auto: float | None
    manual: float | None
    extra: float | None
    needs_look: bool

    @property
    def score(self) -> float | None:
        base = self.auto if self.manual is None else self.manual
        return None if base is None else base + (self.extra or 0)

    @property
    def by_hand(self) -> list[float | None]:
        return [self.manual, self.extra]

    @property
    def is_by_hand(self) -> bool:
        return self.by_hand != [None, None]


@dataclass
class Entry:
    """One student's rows, by exercise or question."""

    submission: str
    notebook: str
    extension: datetime.timedelta | None = None
    record: str = ""
    work: str = ""
    predating: dict[str, list[Any]] = field(default_factory=dict)  # the work that was marked, then `by_hand`
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str | None] = field(default_factory=dict)

    @property
    def stale(self) -> list[str]:
        """Manual marks given on an older submission, and neither changed nor confirmed since."""
        return [
            name
            for name, grade in self.grades.items()
            if grade.needs_look and self.predating.get(name, [])[1:] == grade.by_hand
        ]


@contextlib.contextmanager
def opened(folder: Path, lesson: Lesson) -> Iterator["Gradebook"]:
    path = folder / "gradebook.db"
    try:
        with filelock.FileLock(folder / ".gradebook.lock"):
            if not path.exists():
                _create(path)
        with api.Gradebook(_url(path), COURSE_ID) as book:
            yield Gradebook(book, lesson)
    except sql.exc.DatabaseError as error:
        raise UserError(f"{path}: {error.orig}. Put that right, and run the command again.") from error


class Gradebook:
    def __init__(self, book: Any, lesson: Lesson) -> None:
        self._book, self._name = book, lesson.name
        self._run(sql.schema.CreateTable(SYNCED, if_not_exists=True))
        self._register(lesson)

    def commit(self) -> None:
        self._book.db.commit()

    @property
    def due(self) -> datetime.datetime | None:
        due: datetime.datetime | None = self._book.find_assignment(self._name).duedate
        return due and due.replace(tzinfo=datetime.UTC)

    def set_due(self, due: datetime.datetime | None) -> None:
        self._book.update_or_create_assignment(self._name, duedate=_utc(due))

    def extend(self, student: str, days: float) -> None:
        self._book.grant_extension(self._name, student, days=days)

    def resolve(self, entry: Entry, drop_old_marks: bool) -> None:
        """Let the student's marks stand. What has no score at all goes on needing one."""
        for name, grade in entry.grades.items():
            dropped = drop_old_marks and name in entry.stale
            values: dict[str, Any] = {"manual_score": None, "extra_credit": None} if dropped else {}
            values["needs_manual_grade"] = (grade.auto if dropped else grade.score) is None
            self._update(entry, self._graded[name], values)
        self.commit()

    def entries(self) -> dict[str, Entry]:
        ours = NOTEBOOKS.c.notebook_id == self._notebook
        query = sql.select(
            SUBMISSIONS, NOTEBOOKS.c.id.label("notebook"), SYNCED.c.record, SYNCED.c.work, SYNCED.c.stale
        )
        query = query.join(NOTEBOOKS).outerjoin(SYNCED, SYNCED.c.notebook_id == NOTEBOOKS.c.id).where(ours)
        found = {
            row.student_id: Entry(row.id, row.notebook, row.extension, row.record, row.work, row.stale or {})
            for row in self._run(query)
        }
        by_notebook = {entry.notebook: entry for entry in found.values()}
        names = {cell: name for cells in (self._graded, self._commented) for name, cell in cells.items()}
        for row in self._run(sql.select(GRADES).where(GRADES.c.cell_id.in_(names))):
            grade = Grade(row.auto_score, row.manual_score, row.extra_credit, row.needs_manual_grade)
            by_notebook[row.notebook_id].grades[names[row.cell_id]] = grade
        for row in self._run(sql.select(COMMENTS).where(COMMENTS.c.cell_id.in_(names))):
            by_notebook[row.notebook_id].comments[names[row.cell_id]] = row.manual_comment
        self.commit()
        return found

    def enter(self, record: Record, entry: Entry | None) -> bool:
        """Bring the student's automatic scores up to the record, leaving manual ones. False if they already were."""
        digest = files.digest(record)
        if entry and entry.record == digest and entry.grades.keys() == self._graded.keys():
            return False
        entry = entry or self._add(record)
        stamp = SUBMISSIONS.update().where(SUBMISSIONS.c.id == entry.submission)
        self._run(stamp.values(timestamp=_utc(record.origin.submitted)))
        marked = {name: [entry.work, *g.by_hand] for name, g in entry.grades.items() if g.is_by_hand}
        marked |= {name: entry.predating[name] for name in entry.stale}
        stale = {name: given for name, given in marked.items() if given[0] not in (None, "", record.work)}
        findings = record.findings
        scores = {each.name: each.score for each in findings.exercises}
        scores |= {each.name: 0 if each.answer == "" else None for each in findings.written}
        doubted = {each.name for each in findings.exercises if each.attention}
        # A doubt about the whole submission hangs on its first exercise, and an earlier override there is no answer.
        reopened = {*stale, findings.exercises[0].name} if findings.attention and record.file else set(stale)
        new_grades = []
        for name, cell in self._graded.items():
            old = entry.grades.get(name)
            unsettled = (not old or old.manual is None) and (scores.get(name) is None or name in doubted)
            values = {"auto_score": scores.get(name), "needs_manual_grade": unsettled or name in reopened}
            if old:
                self._update(entry, cell, values)
            else:
                new_grades.append(values | {"cell_id": cell, "notebook_id": entry.notebook})
        cells = [cell for name, cell in self._commented.items() if name not in entry.comments]
        for table, rows in (
            (GRADES, new_grades),
            (COMMENTS, [{"cell_id": c, "notebook_id": entry.notebook} for c in cells]),
        ):
            if rows:
                self._run(table.insert(), rows)
        synced = {"notebook_id": entry.notebook, "record": digest, "work": record.work, "stale": stale}
        self._run(SYNCED.insert().prefix_with("OR REPLACE"), synced)
        return True

    def _run(self, *statement: Any) -> Any:
        return self._book.db.execute(*statement)

    def _update(self, entry: Entry, cell: str, values: dict[str, Any]) -> None:
        self._run(GRADES.update().where(GRADES.c.cell_id == cell, GRADES.c.notebook_id == entry.notebook), values)

    def _add(self, record: Record) -> Entry:
        entry, student = Entry(api.new_uuid(), api.new_uuid()), record.origin.key
        name = re.sub(r'[<>&"]', "", record.origin.name) or student  # the formgrader does not escape it
        self._run(STUDENTS.insert().prefix_with("OR IGNORE"), {"id": student, "last_name": name, "first_name": ""})
        self._run(
            SUBMISSIONS.insert(), {"id": entry.submission, "assignment_id": self._assignment, "student_id": student}
        )
        self._run(
            NOTEBOOKS.insert(), {"id": entry.notebook, "assignment_id": entry.submission, "notebook_id": self._notebook}
        )
        return entry

    def _register(self, lesson: Lesson) -> None:
        """Make the gradebook's cells those of the lesson. Unlike nbgrader, allow that after grading has begun."""
        book, name = self._book, lesson.name
        self._assignment = book.update_or_create_assignment(name).id
        kernel = json.dumps(lesson.notebook["metadata"].get("kernelspec", {}))
        notebook = book.update_or_create_notebook(name, name, kernelspec=kernel)
        wanted: dict[Any, dict[str, dict[str, Any]]] = defaultdict(dict)
        for tag, role in lesson.roles.items():
            cell = lesson.by_tag[tag]
            locked = not role.get("solution")
            source = {"source": cell.source, "checksum": role.get("checksum"), "locked": locked, "cell_type": cell.kind}
            wanted[api.SourceCell][tag] = source
            if role.get("solution"):
                wanted[api.SolutionCell][tag] = {}
            if role.get("grade"):
                wanted[api.GradeCell][tag] = {"max_score": float(role["points"]), "cell_type": cell.kind}
        ids = {}
        for model in (api.SourceCell, api.SolutionCell, api.GradeCell):
            rows = {row.name: row for row in book.db.query(model).filter_by(notebook_id=notebook.id)}
            for tag in rows.keys() - wanted[model].keys():
                self._drop(rows.pop(tag))
            for tag, values in wanted[model].items():
                if tag not in rows:
                    rows[tag] = model(name=tag, notebook_id=notebook.id)
                    book.db.add(rows[tag])
                for key, value in values.items():
                    setattr(rows[tag], key, value)
            book.db.flush()
            ids[model] = {tag.removeprefix(CHECK_PREFIX): row.id for tag, row in rows.items()}
        self._notebook, self._graded, self._commented = notebook.id, ids[api.GradeCell], ids[api.SolutionCell]
        self.commit()

    def _drop(self, cell: Any) -> None:
        for table, by_hand in ((GRADES, GRADES.c.manual_score), (COMMENTS, COMMENTS.c.manual_comment)):
            if self._run(sql.select(table.c.id).where(table.c.cell_id == cell.id, by_hand.is_not(None))).first():
                raise UserError(
                    f"{cell.name} is gone from the notebook, but has manual marks or comments. "
                    "Put it back, or grade into another --out."
                )
            self._run(table.delete().where(table.c.cell_id == cell.id))
        self._book.db.delete(cell)


def _create(path: Path) -> None:
    """Make an empty gradebook in one step. nbgrader's own way needs the `alembic` program on the PATH."""
    engine = sql.create_engine("sqlite://")
    api.Base.metadata.create_all(engine)
    with engine.begin() as connection:
        connection.execute(sql.text("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)"))
        head = ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()
        connection.execute(sql.text("INSERT INTO alembic_version VALUES (:head)"), {"head": head})
    memory: Any = engine.raw_connection().driver_connection
    files.write(path, memory.serialize())
    engine.dispose()


def _url(path: Path) -> sql.URL:
    return sql.URL.create("sqlite", database=str(path), query={"timeout": "30"})


def _utc(time: datetime.datetime | None) -> datetime.datetime | None:
    """nbgrader keeps times in UTC, without the zone. A time whose zone is unknown is not entered."""
    return time.astimezone(datetime.UTC).replace(tzinfo=None) if time and time.tzinfo else None
