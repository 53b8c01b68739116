"""A long step, in a process of its own. It reads the course afresh, and the page stays quick meanwhile."""

import contextlib
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from olsgrade.apps.web.plain_words import about_error
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, Words
from olsgrade.grading.course import Assignment
from olsgrade.results.autograde import pool
from olsgrade.teaching.steps.grade import GradingOptions
from olsgrade.teaching.steps.session import ResultsSession

LongStep = Callable[[ResultsSession, Assignment, GradingOptions], Iterable[Words]]  # it must be a module's own function


class BackgroundJob:
    def __init__(
        self, step: LongStep, results: Path, assignment: Assignment, run: GradingOptions, log_length: int = 0
    ) -> None:
        self.log_length = log_length  # of the results folder, before this job
        self.done, self.total = 0, 0
        self.said: list[Words] = [Message("errand.stopped")]
        self.has_failed = True
        ours, theirs = pool.PROCESSES.Pipe(duplex=False)
        self._process = pool.PROCESSES.Process(target=_run, args=(theirs, step, results, assignment, run))
        self._process.start()
        theirs.close()
        self._listener = threading.Thread(target=self._listen, args=[ours], daemon=True)
        self._listener.start()

    @property
    def is_running(self) -> bool:
        return self._listener.is_alive()

    def wait(self) -> None:
        self._listener.join()

    def stop(self) -> None:
        """Every step can be broken off at any point, and be run again."""
        self._process.kill()

    def _listen(self, connection: Any) -> None:
        with connection, contextlib.suppress(EOFError):
            while isinstance(news := connection.recv(), tuple):
                self.done, self.total = news
            self.has_failed = isinstance(news, str)
            self.said = [news] if self.has_failed else news


def _run(connection: Connection, step: LongStep, results: Path, assignment: Assignment, run: GradingOptions) -> None:
    """Sends its progress as pairs, and then a list of what it has to say, or the text of an error."""
    pool.follow_parent()
    reporting = replace(run, progress=lambda done, total: connection.send((done, total)))
    try:
        connection.send(list(step(ResultsSession(assignment.course, results), assignment, reporting)))
    except (UserError, OSError) as error:
        connection.send(about_error(error))
