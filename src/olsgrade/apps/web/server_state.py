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
    has_failed: bool = False
    download: str = ""  # an address


class ServerState:
    def __init__(self, office: CourseResults, is_unconfined: bool = False) -> None:
        self.office, self.is_unconfined = office, is_unconfined
        self.turn = threading.Lock()  # a desk is for one request at a time
        self.errands: dict[str, BackgroundJob] = {}  # by the name of their desk, as are the notices
        self.notices: dict[str, Notice] = {}
        self._sessions: dict[ResultsSession, MarkingSession] = {}
        self._scratch = tempfile.TemporaryDirectory(prefix="olsgrade-")

    @property
    def scratch(self) -> Path:
        """For files that are made only to be downloaded."""
        return Path(self._scratch.name)

    def session(self, desk: ResultsSession) -> MarkingSession:
        if desk not in self._sessions:
            self._sessions[desk] = MarkingSession(desk)
        return self._sessions[desk]

    def running(self, name: str) -> BackgroundJob | None:
        errand = self.errands.get(name)
        return errand if errand and errand.is_running else None

    def notice(self, name: str) -> Notice | None:
        """Each is shown once."""
        if name in self.errands and not self.running(name) and name not in self.notices:
            ended = self.errands.pop(name)
            return Notice(ended.said, ended.has_failed)
        return self.notices.pop(name, None)

    def read_ahead(self) -> None:
        """While the browser starts. A folder that cannot be read says so on the first screen."""
        with self.turn, contextlib.suppress(UserError, OSError):
            status.stages(self.office)

    def close(self) -> None:
        self.turn.acquire()  # for good
        for errand in self.errands.values():
            errand.stop()
        self._scratch.cleanup()
