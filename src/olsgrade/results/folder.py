"""An open results folder: where each thing is kept, and how it is read and written."""

import contextlib
import functools
import hashlib
from collections.abc import Iterable
from pathlib import Path, PurePath

from msgspec.structs import replace

from olsgrade import files
from olsgrade.course import Assignment, Course
from olsgrade.decisions.log import AnyDecision, Decisions, subjects
from olsgrade.errors import DamagedError
from olsgrade.grading.case_set import CaseSet
from olsgrade.intake.candidates import File
from olsgrade.marks.records import Record
from olsgrade.marks.scheme import Scheme
from olsgrade.notebook.lesson import Lesson
from olsgrade.people import ids
from olsgrade.people.roll import Roll
from olsgrade.people.submissions import Kept, Register, Submission

REGISTER, DECISIONS, CASES = "submissions.json", "decisions.json", "cases.json"


class Folder:
    """`opening.py` makes one, and holds the lock for as long as it is used."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.register = files.load(path / REGISTER, Register)
        self.decisions = files.load(path / DECISIONS, Decisions).decisions
        named = {submission for decision in self.decisions for submission in subjects(decision)}
        if named - {submission.id for submission in self.register.submissions}:
            raise DamagedError(f"{path / REGISTER} is older than {DECISIONS}. Restore both from the same backup.")

    @functools.cached_property
    def roll(self) -> Roll:
        return Roll(self.register.submissions, self.decisions)

    @functools.cached_property
    def scheme(self) -> Scheme:
        return Scheme(self.decisions)

    @functools.cached_property
    def lesson(self) -> Lesson:
        """The notebook as it was handed out. A lost copy is taken from the course, if that still has it."""
        name = self.register.assignment
        with contextlib.suppress(DamagedError):
            return Lesson(name, self.read_copy(self.register.lesson))
        with contextlib.suppress(OSError):
            keep(self.path, "lesson.ipynb", Assignment(Course.find(), name).released.read_bytes())
        return Lesson(name, self.read_copy(self.register.lesson))

    def update(self, register: Register) -> None:
        if register != self.register:
            files.save_readably(self.path / REGISTER, register)
            self.register = register
            self._forget("roll", "lesson", "scheme")

    def decide(self, decisions: Iterable[AnyDecision]) -> int:
        """Add all the decisions, or none. Returns how many were new."""
        entered = {decision.token for decision in self.decisions}
        new = [decision for decision in decisions if not (decision.token and decision.token in entered)]
        if new:
            files.save_readably(self.path / DECISIONS, Decisions(decisions=self.decisions + new))
            self.decisions += new
            self._forget("roll", "scheme")
        return len(new)

    def case_set(self) -> CaseSet | None:
        return files.load(self.path / CASES, CaseSet) if (self.path / CASES).exists() else None

    def use(self, assignment: Assignment, case_set: CaseSet) -> None:
        """From now on, the class is graded with these."""
        files.save(self.path / CASES, case_set)
        lesson = keep(self.path, "lesson.ipynb", assignment.released.read_bytes())
        self.update(replace(self.register, lesson=lesson, edition=edition(assignment, case_set.seed)))

    def keep(self, file: File) -> Kept:
        copy = "" if file.problem else keep(self.path, file.name, file.data)
        return Kept(file.name, copy, file.problem)

    def files(self, submission: Submission) -> list[File]:
        return [
            File(each.name, self.read_copy(each.copy) if each.copy else b"", each.problem) for each in submission.files
        ]

    def read_copy(self, name: str) -> bytes:
        path = self.path / "copies" / name
        data = path.read_bytes() if path.is_file() else None
        if data is None or copy_name(name, data) != name:
            raise DamagedError(f"{path} is missing or damaged. Restore it from a backup, or grade its original again.")
        return data

    def record(self, submission: Submission) -> Record | None:
        """None if there is none that can be read, which grading puts right."""
        try:
            record = files.load(record_path(self.path, submission.id), Record)
        except DamagedError:
            return None
        return record if record.submission == submission.id else None

    def save(self, record: Record) -> None:
        files.save(record_path(self.path, record.submission), record)

    def page(self, student: str) -> Path:
        return self.path / "feedback" / f"{ids.key(student)}.html"

    def _forget(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)


def edition(assignment: Assignment, seed: str) -> str:
    return files.digest(assignment.version, seed)[:16]


def record_path(folder: Path, submission: str) -> Path:
    return folder / "records" / f"{submission}.json"


def keep(folder: Path, name: str, data: bytes) -> str:
    """Store a copy, and return its name. It is named after its content, so no copy ever replaces another."""
    copy = copy_name(name, data)
    files.write(folder / "copies" / copy, data)
    return copy


def copy_name(name: str, data: bytes) -> str:
    ending = PurePath(name).suffix.lower()
    return hashlib.sha256(data).hexdigest()[:24] + (ending if ending in (".ipynb", ".py", ".pdf") else "")
