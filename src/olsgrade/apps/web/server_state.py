"""What the page's server keeps between requests. All that must last is in the results folders.

A *name* is what a results folder is called in the page's addresses, such as `closed-form`. The screens about the whole
course have the empty name. A *job* is a long step, such as grading, that runs in the background.
"""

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
    """The outcome of a step, for the next screen to show."""

    messages: list[Words]
    log_length: int  # the number of decisions before the step. By this the screen finds the step, to offer its undo
    has_failed: bool = False
    download: str = ""  # the address of a file that the browser is to download at once


class ServerState:
    """The course's results folders, with the jobs and the notices of each."""

    def __init__(self, course_results: CourseResults, is_unconfined: bool = False) -> None:
        """Start with no jobs and no notices. With `is_unconfined`, the page grades without a sandbox."""
        self.course_results = course_results
        self.is_unconfined = is_unconfined
        self.turn = threading.Lock()  # is held during a request, since a results session serves one at a time
        self.jobs: dict[str, BackgroundJob] = {}  # by name
        self.notices: dict[str, Notice] = {}  # by name
        self._marking_sessions: dict[ResultsSession, MarkingSession] = {}
        self._temporary_folder = tempfile.TemporaryDirectory(prefix="olsgrade-")
        self.download_folder = Path(self._temporary_folder.name)  # for files that are made only to be downloaded

    def marking_session(self, session: ResultsSession) -> MarkingSession:
        """Return the marking screen's session for a results folder. It is made on first use."""
        if session not in self._marking_sessions:
            self._marking_sessions[session] = MarkingSession(session)
        return self._marking_sessions[session]

    def running_job(self, name: str) -> BackgroundJob | None:
        """Return the job that is running on the named results folder. None if there is none, or it has ended."""
        job = self.jobs.get(name)
        return job if job and job.is_running else None

    def take_notice(self, name: str) -> Notice | None:
        """Return the notice that waits for the named results folder, and forget it, so that it is shown once.

        A form's notice comes first. Without one, the notice is the outcome of a job that has ended, or else None.
        """
        if name in self.notices:
            return self.notices.pop(name)
        if name in self.jobs and not self.running_job(name):
            job = self.jobs.pop(name)
            return Notice(job.messages, job.log_length, job.has_failed)
        return None

    def forget(self, name: str) -> None:
        """Drop all that is kept about a results folder that was deleted."""
        self.jobs.pop(name, None)
        self.notices.pop(name, None)
        # A marking session cannot be looked up by name. So drop every one whose folder is gone.
        self._marking_sessions = {
            session: marking for session, marking in self._marking_sessions.items() if session.path.exists()
        }

    def read_ahead(self) -> None:
        """Read all the results folders while the browser starts, so that the first screen comes sooner.

        An error is passed over here. A folder that cannot be read says so on the first screen.
        """
        with self.turn, contextlib.suppress(UserError, OSError):
            status.stages(self.course_results)  # only for its effect: each session keeps what it has read

    def close(self) -> None:
        """Wait for the current request and let no other in, stop all jobs, and remove the files for download."""
        self.turn.acquire()  # the lock that a request holds. It is never released again
        for job in self.jobs.values():
            job.stop()
        self._temporary_folder.cleanup()
