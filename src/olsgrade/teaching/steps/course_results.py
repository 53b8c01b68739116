"""All of a course's results folders, and what is noted about the course as a whole."""

import datetime
from pathlib import Path

import filelock
import msgspec
from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.grading.course import Assignment, Course
from olsgrade.results.decisions.base import now
from olsgrade.results.decisions.on_exports import ExportFiles, SheetExport
from olsgrade.results.marks.term_mark import TermSettings
from olsgrade.results.storage import opening
from olsgrade.results.storage.folder import RESIT
from olsgrade.teaching.steps.session import ResultsSession

DEMO = "olsgrade-demo"  # the sample class's folder, beside `results/`
NOTES = ".course.json"  # hidden, so that `results/*` names only results folders


class CourseNotes(files.Stored, frozen=True, kw_only=True):
    handed_out: dict[str, datetime.datetime] = msgspec.field(default_factory=dict)  # by assignment
    term_settings: TermSettings = msgspec.field(default_factory=TermSettings, name="weighing")
    term_exports: list[SheetExport | ExportFiles] = msgspec.field(default_factory=list)


class CourseResults:
    """It keeps each session, and so what that has read."""

    def __init__(self, course: Course, extra: ResultsSession | None = None) -> None:
        """`extra` may lie anywhere."""
        self.course = course
        self._extras = [extra.path] if extra else []
        self._sessions = {extra.path: extra} if extra else {}

    @property
    def sessions(self) -> dict[str, ResultsSession]:
        """By name: each assignment's and its resit, in the order of the students' guide, and then any others."""
        own = []
        for name in self._assignments_in_order():
            resit = self.course.results / (name + RESIT)
            own += [self.course.results / name, *([resit] if opening.holds_results(resit) else [])]
        others = [*sorted(self.course.results.glob("*/")), self.demo.path, *self._extras]
        named: dict[str, ResultsSession] = {}
        for path in [*own, *filter(opening.holds_results, others)]:
            name, session = path.name, self.session_at(path)
            if session not in named.values():
                named[f"{name}~{len(named)}" if name in named else name] = session
        return named

    @property
    def demo(self) -> ResultsSession:
        return self.session_at(self.course.results.parent / DEMO)

    @property
    def term_sessions(self) -> list[ResultsSession]:
        """Those under `results/` in which work was taken in."""
        paths = filter(opening.holds_results, sorted(self.course.results.glob("*/")))
        under_results = set(map(self.session_at, paths))
        return [session for session in self.sessions.values() if session in under_results and _has_work(session)]

    def name_of(self, session: ResultsSession) -> str:
        return next(name for name, each in self.sessions.items() if each is session)

    def assignment_of(self, session: ResultsSession) -> Assignment:
        if not opening.holds_results(session.path):
            return self.course.assignment(session.path.name)
        with session.reading() as folder:
            return self.course.assignment(folder.register.assignment)

    @property
    def notes(self) -> CourseNotes:
        path = self.course.results / NOTES
        return files.load(path, CourseNotes) if path.exists() else CourseNotes()

    def note_handed_out(self, names: list[str]) -> None:
        with self._lock():
            notes = self.notes
            self._save(replace(notes, handed_out=notes.handed_out | dict.fromkeys(names, now())))

    def note_term_settings(self, term_settings: TermSettings) -> None:
        with self._lock():
            self._save(replace(self.notes, term_settings=term_settings))

    def note_term_export(self, export: list[SheetExport | ExportFiles]) -> None:
        with self._lock():
            notes = self.notes
            self._save(replace(notes, term_exports=[*notes.term_exports, *export]))

    def _lock(self) -> filelock.BaseFileLock:
        self.course.results.mkdir(exist_ok=True)
        return filelock.FileLock(self.course.results / f"{NOTES}.lock")

    def _save(self, notes: CourseNotes) -> None:
        files.save(self.course.results / NOTES, replace(notes, format=files.FORMAT))

    def session_at(self, path: Path) -> ResultsSession:
        return self._sessions.setdefault(path.resolve(), ResultsSession(self.course, path))

    def _assignments_in_order(self) -> list[str]:
        guide = self.course.guide.read_bytes() if self.course.guide.is_file() else b""
        return sorted(self.course.names, key=lambda name: len(guide.partition(f"({name}/".encode())[0]))


def _has_work(session: ResultsSession) -> bool:
    with session.reading() as folder:
        return bool(folder.class_list.students)
