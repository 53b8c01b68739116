"""All of a course's results folders, and what is noted about the course as a whole."""

import datetime
from pathlib import Path

import filelock
import msgspec
from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.grading.course import Assignment, Course
from olsgrade.results.decisions.base import now
from olsgrade.results.marks.term_mark import TermWeights
from olsgrade.results.storage import opening
from olsgrade.teaching.steps.session import ResultsSession

DEMO = "olsgrade-demo"  # the sample class's folder, beside `results/`
NOTES = ".course.json"  # hidden, so that `results/*` names only results folders


class CourseNotes(files.Stored, frozen=True, kw_only=True):
    handed_out: dict[str, datetime.datetime] = msgspec.field(default_factory=dict)  # by assignment
    weighing: TermWeights = msgspec.field(default_factory=TermWeights)  # as it was last set on the page


class CourseResults:
    """It keeps each desk, and so what that has read."""

    def __init__(self, course: Course, extra: ResultsSession | None = None) -> None:
        """`extra` may lie anywhere."""
        self.course = course
        self._extras = [extra.path] if extra else []
        self._desks = {extra.path: extra} if extra else {}

    @property
    def desks(self) -> dict[str, ResultsSession]:
        """By name: each assignment's, begun or not, in the order of the students' guide, and then any others."""
        own = [self.course.results / name for name in self._assignments_in_order()]
        others = [*sorted(self.course.results.glob("*/")), self.demo.path, *self._extras]
        named: dict[str, ResultsSession] = {}
        for path in [*own, *filter(opening.holds_results, others)]:
            name, desk = path.name, self._desk_at(path)
            if desk not in named.values():
                named[f"{name}~{len(named)}" if name in named else name] = desk
        return named

    @property
    def demo(self) -> ResultsSession:
        return self._desk_at(self.course.results.parent / DEMO)

    @property
    def of_the_term(self) -> list[ResultsSession]:
        """Those under `results/` in which work was taken in."""
        paths = filter(opening.holds_results, sorted(self.course.results.glob("*/")))
        under_results = set(map(self._desk_at, paths))
        return [desk for desk in self.desks.values() if desk in under_results and _has_work(desk)]

    def name_of(self, desk: ResultsSession) -> str:
        return next(name for name, each in self.desks.items() if each is desk)

    def assignment_of(self, desk: ResultsSession) -> Assignment:
        if not opening.holds_results(desk.path):
            return self.course.assignment(desk.path.name)
        with desk.reading() as folder:
            return self.course.assignment(folder.register.assignment)

    @property
    def notes(self) -> CourseNotes:
        path = self.course.results / NOTES
        return files.load(path, CourseNotes) if path.exists() else CourseNotes()

    def note_handed_out(self, names: list[str]) -> None:
        with self._lock():
            notes = self.notes
            self._save(replace(notes, handed_out=notes.handed_out | dict.fromkeys(names, now())))

    def note_weighing(self, weighing: TermWeights) -> None:
        with self._lock():
            self._save(replace(self.notes, weighing=weighing))

    def _lock(self) -> filelock.BaseFileLock:
        self.course.results.mkdir(exist_ok=True)
        return filelock.FileLock(self.course.results / f"{NOTES}.lock")

    def _save(self, notes: CourseNotes) -> None:
        files.save_readably(self.course.results / NOTES, notes)

    def _desk_at(self, path: Path) -> ResultsSession:
        return self._desks.setdefault(path.resolve(), ResultsSession(self.course, path))

    def _assignments_in_order(self) -> list[str]:
        guide = self.course.guide.read_bytes() if self.course.guide.is_file() else b""
        return sorted(self.course.names, key=lambda name: len(guide.partition(f"({name}/".encode())[0]))


def _has_work(desk: ResultsSession) -> bool:
    with desk.reading() as folder:
        return bool(folder.roll.students)
