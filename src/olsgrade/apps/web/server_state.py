"""What the server keeps between requests. All that matters is in the results folders."""

import contextlib
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

from olsgrade.apps.web.background_jobs import BackgroundJob
from olsgrade.apps.web.marking_session import MarkingSession
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Words
from olsgrade.teaching.steps import status
from olsgrade.teaching.steps.course_results import CourseResults
from olsgrade.teaching.steps.session import ResultsSession


@dataclass(frozen=True)
class Notice:
    """What a step said, for the next screen to show."""

    said: list[Words]
    log_length: int  # before the step, so that the screen can show the step and offer to undo it
    has_failed: bool = False
    download: str = ""  # an address


class ServerState:
    def __init__(self, course_results: CourseResults, is_unconfined: bool = False) -> None:
        self.course_results, self.is_unconfined = course_results, is_unconfined
        self.turn = threading.Lock()  # a session is for one request at a time
        self.jobs: dict[str, BackgroundJob] = {}  # by the name of their session, as are the notices
        self.notices: dict[str, Notice] = {}
        self._marking_sessions: dict[ResultsSession, MarkingSession] = {}
        self._scratch = tempfile.TemporaryDirectory(prefix="olsgrade-")

    @property
    def scratch(self) -> Path:
        """For files that are made only to be downloaded."""
        return Path(self._scratch.name)

    def marking_session(self, session: ResultsSession) -> MarkingSession:
        if session not in self._marking_sessions:
            self._marking_sessions[session] = MarkingSession(session)
        return self._marking_sessions[session]

    def running(self, name: str) -> BackgroundJob | None:
        job = self.jobs.get(name)
        return job if job and job.is_running else None

    def notice(self, name: str) -> Notice | None:
        """Each is shown once."""
        if name in self.jobs and not self.running(name) and name not in self.notices:
            ended = self.jobs.pop(name)
            return Notice(ended.said, ended.log_length, ended.has_failed)
        return self.notices.pop(name, None)

    def forget(self, name: str) -> None:
        """Drop all that is kept about a results folder that was deleted."""
        self.jobs.pop(name, None)
        self.notices.pop(name, None)
        self._marking_sessions = {
            session: kept for session, kept in self._marking_sessions.items() if session.path.exists()
        }

    def read_ahead(self) -> None:
        """While the browser starts. A folder that cannot be read says so on the first screen."""
        with self.turn, contextlib.suppress(UserError, OSError):
            status.stages(self.course_results)

    def close(self) -> None:
        self.turn.acquire()  # for good
        for job in self.jobs.values():
            job.stop()
        self._scratch.cleanup()
