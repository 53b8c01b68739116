"""All of a course's results folders, and what is noted about the course as a whole.

A session is the handle through which one results folder is read and changed.
"""

import contextlib
import datetime
from collections.abc import Iterator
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
    """What is stored in `results/.course.json`."""

    handed_out: dict[str, datetime.datetime] = msgspec.field(default_factory=dict)  # by assignment
    # The file stores these under the key "weighing".
    term_settings: TermSettings = msgspec.field(default_factory=TermSettings, name="weighing")
    term_exports: list[SheetExport | ExportFiles] = msgspec.field(default_factory=list)  # oldest first


class CourseResults:
    """A course's results folders. It keeps one session for each, so that a folder need not be read twice."""

    def __init__(self, course: Course, extra: ResultsSession | None = None) -> None:
        """`extra` is one more results folder to list among the course's own. It may lie outside `results/`."""
        self.course = course
        self._extra_paths = [extra.path] if extra else []
        self._sessions = {extra.path: extra} if extra else {}

    @property
    def sessions(self) -> dict[str, ResultsSession]:
        """The sessions by their folder's name: each assignment's and its resit's, and then those of any other results.

        Every assignment has a session, even before its folder exists. If two folders have the same name, the later one
        gets its position in this dict added to the name, as in `hw~5`.
        """
        paths = []
        for assignment in self._assignments_in_order():
            paths.append(self.course.results / assignment)
            resit = self.course.results / (assignment + RESIT)
            if opening.holds_results(resit):
                paths.append(resit)
        other_paths = [*sorted(self.course.results.glob("*/")), self.demo.path, *self._extra_paths]
        paths += filter(opening.holds_results, other_paths)

        by_name: dict[str, ResultsSession] = {}
        for path in paths:
            session = self.session_at(path)
            if session not in by_name.values():  # `other_paths` repeats the assignments' own folders
                name = f"{path.name}~{len(by_name)}" if path.name in by_name else path.name
                by_name[name] = session
        return by_name

    @property
    def demo(self) -> ResultsSession:
        """The session of the made-up sample class."""
        return self.session_at(self.course.results.parent / DEMO)

    @property
    def term_sessions(self) -> list[ResultsSession]:
        """The sessions that may count for the term: those of the folders under `results/` that hold students' work.

        They are picked from `sessions`, so that they come in the course's order.
        """
        paths = filter(opening.holds_results, self.course.results.glob("*/"))
        under_results = set(map(self.session_at, paths))
        return [session for session in self.sessions.values() if session in under_results and _has_work(session)]

    def session_at(self, path: Path) -> ResultsSession:
        """Return the session of the results folder at this path. One folder always gets the same session."""
        return self._sessions.setdefault(path.resolve(), ResultsSession(self.course, path))

    def name_of(self, session: ResultsSession) -> str:
        """Return the name under which `sessions` has this session."""
        return next(name for name, candidate in self.sessions.items() if candidate is session)

    def assignment_of(self, session: ResultsSession) -> Assignment:
        """Return the assignment whose results a folder holds. Until it holds any, the folder's name decides."""
        if not opening.holds_results(session.path):
            return self.course.assignment(session.path.name)
        with session.reading() as folder:
            return self.course.assignment(folder.register.assignment)

    @property
    def notes(self) -> CourseNotes:
        """The course's notes, read from their file each time."""
        path = self.course.results / NOTES
        return files.load(path, CourseNotes) if path.exists() else CourseNotes()

    def note_handed_out(self, names: list[str]) -> None:
        """Store that the assignments with these names were handed out just now."""
        with self._locked_notes() as notes:
            self._save(replace(notes, handed_out=notes.handed_out | dict.fromkeys(names, now())))

    def note_term_settings(self, term_settings: TermSettings) -> None:
        """Store these settings for the term, in place of the old ones."""
        with self._locked_notes() as notes:
            self._save(replace(notes, term_settings=term_settings))

    def note_term_export(self, export: list[SheetExport | ExportFiles]) -> None:
        """Append one export of the term's mark to the notes. It has two entries: the grades sent, and the files."""
        with self._locked_notes() as notes:
            self._save(replace(notes, term_exports=[*notes.term_exports, *export]))

    @contextlib.contextmanager
    def _locked_notes(self) -> Iterator[CourseNotes]:
        """Yield the notes, and keep other processes from changing them until the block ends."""
        self.course.results.mkdir(exist_ok=True)
        with filelock.FileLock(self.course.results / f"{NOTES}.lock"):
            yield self.notes

    def _save(self, notes: CourseNotes) -> None:
        """Write the notes with the present format's number, even if they were read from an older file."""
        files.save(self.course.results / NOTES, replace(notes, format=files.FORMAT))

    def _assignments_in_order(self) -> list[str]:
        """Return the assignments' names in the order in which the students' guide links to them, and then the rest."""
        guide = self.course.guide.read_bytes() if self.course.guide.is_file() else b""

        def place_of_link(name: str) -> int:
            """Return where the guide first has a link such as `[text](closed-form/...)`."""
            text_before_link, _, _ = guide.partition(f"({name}/".encode())  # all of the guide, if there is no link
            return len(text_before_link)

        return sorted(self.course.names, key=place_of_link)


def _has_work(session: ResultsSession) -> bool:
    """Tell whether the results folder has any student with a submission that was not removed."""
    with session.reading() as folder:
        return bool(folder.class_list.students)
