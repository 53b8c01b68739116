"""The results folder: where each thing is kept, and the lock that lets one command write at a time."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock
from msgspec.structs import replace

from olsgrade import files
from olsgrade.results.records import Record, Settings
from olsgrade.course import Assignment
from olsgrade.errors import UserError
from olsgrade.grading.case_set import CaseSet
from olsgrade.notebook.lesson import Lesson

NAMES = ("grades.csv", "index.html", "feedback", "gradebook.db", "autograded", "records", "notebooks", "cases.json")


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.cases = self.path / "cases.json"
        self._settings = self.path / "settings.json"
        self._lesson = self.path / "lesson.ipynb"

    @property
    def settings(self) -> Settings:
        if not self._settings.is_file():
            raise UserError(f"{self.path} holds no results. Name the folder that `olsgrade grade` wrote.")
        return files.load(self._settings, Settings)

    @property
    def books(self) -> Path:
        """Where nbgrader's gradebook and autograded notebooks are."""
        return self.path.parent if self.settings.shared_gradebook else self.path

    def lesson(self) -> Lesson:
        return Lesson(self.settings.assignment, self._lesson.read_bytes())

    def case_set(self) -> CaseSet | None:
        return files.load(self.cases, CaseSet) if self.cases.is_file() else None

    def keys(self) -> list[str]:
        return sorted(path.stem for path in self.path.glob("records/*.json"))

    def record(self, key: str) -> Record | None:
        path = self.path / "records" / f"{key}.json"
        return files.load(path, Record) if path.is_file() else None

    def records(self) -> Iterator[Record]:
        return filter(None, map(self.record, self.keys()))

    def notebook(self, record: Record) -> Path:
        """A copy of what was graded. Named after its text, so that a resubmission destroys no earlier one."""
        return self.path / "notebooks" / f"{record.origin.key}.{record.work[:12]}.ipynb"

    def page(self, key: str) -> Path:
        return self.path / "feedback" / f"{key}.html"

    def save(self, record: Record, notebook: bytes) -> None:
        if record.file:
            files.write(self.notebook(record), notebook)
        files.save(self.path / "records" / f"{record.origin.key}.json", record)

    def configure(self, settings: Settings) -> None:
        files.save(self._settings, settings)

    @contextlib.contextmanager
    def _locked(self, wait: float) -> Iterator[None]:
        try:
            lock = filelock.FileLock(self.path / ".lock").acquire(wait)
        except filelock.Timeout:
            raise UserError(f"Another olsgrade is working in {self.path}. Wait for it to finish.") from None
        with lock:
            yield

    @contextlib.contextmanager
    def opened(self) -> Iterator["Folder"]:
        """Lock a folder that holds results."""
        _ = self.settings
        with self._locked(0):
            yield self

    @contextlib.contextmanager
    def prepared(self, assignment: Assignment, wait: float = 0) -> Iterator["Folder"]:
        """Lock the folder for grading, and set it up if it is new."""
        if not self._settings.exists() and (taken := [name for name in NAMES if (self.path / name).exists()]):
            raise UserError(f"{self.path} already has a {taken[0]} that is not ours. Choose another --out.")
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._locked(wait):
            shared = self.path == assignment.course.root / "results" / assignment.name
            new = Settings(assignment=assignment.name, version=assignment.version, shared_gradebook=shared)
            settings = self.settings if self._settings.exists() else new
            if settings.assignment != assignment.name:
                raise UserError(f"{self.path} holds the results of {settings.assignment}. Choose another --out.")
            self._keep_out_of_git()
            self.configure(replace(settings, version=assignment.version))
            files.write(self._lesson, assignment.released.read_bytes())
            yield self

    def _keep_out_of_git(self) -> None:
        path = self.path / ".gitignore"
        lines = path.read_bytes().splitlines() if path.exists() else []
        ours = [f"/{name}".encode() for name in (*NAMES, "export", ".lock", "settings.json", "lesson.ipynb")]
        wanted = [line for line in ours if line not in lines] if lines and lines != [b"*"] else []
        files.write(path, b"\n".join([*lines, *wanted] or [b"*"]) + b"\n")
