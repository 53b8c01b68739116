"""Runs a long step, such as grading a class, in a process of its own.

That process reads the course afresh, and the page stays quick meanwhile. It reports through a pipe: first its progress,
as tuples `(done, total)`, and at the end either a list of the step's messages, or the text of an error.
"""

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

# It is pickled, so it must be a function at the top level of a module, or a `partial` of one.
LongStep = Callable[[ResultsSession, Assignment, GradingOptions], Iterable[Words]]


class BackgroundJob:
    """One long step that is running or has ended, with its progress and its outcome."""

    def __init__(
        self, step: LongStep, results: Path, assignment: Assignment, options: GradingOptions, log_length: int = 0
    ) -> None:
        """Start the step on the folder `results` in a new process, and start a thread that listens to the process.

        `log_length` is the number of entries in the folder's log of decisions before the job. The job only keeps this
        number for the page, which uses it to find the entries that the job added.
        """
        self.log_length = log_length
        self.done = 0
        self.total = 0
        # This outcome stands if the process dies without a word.
        self.messages: list[Words] = [Message("errand.stopped")]  # "It was stopped before it had finished. ..."
        self.has_failed = True
        receiver, sender = pool.PROCESSES.Pipe(duplex=False)
        self._process = pool.PROCESSES.Process(target=_run_step, args=(sender, step, results, assignment, options))
        self._process.start()
        sender.close()  # if this process kept the sending end open, the listener would not notice the job's death
        self._listener = threading.Thread(target=self._listen, args=[receiver], daemon=True)
        self._listener.start()

    @property
    def is_running(self) -> bool:
        return self._listener.is_alive()

    def wait(self) -> None:
        """Wait until the job has ended."""
        self._listener.join()

    def stop(self) -> None:
        """Kill the job's process. That is safe, since every step can be broken off at any point and be run again."""
        self._process.kill()

    def _listen(self, receiver: Any) -> None:
        """Keep this object up to date with what the job's process reports: its progress, and at last its outcome.

        If the process dies first, the outcome stays the failure that `__init__` has set.
        """
        with receiver, contextlib.suppress(EOFError):
            report = receiver.recv()
            while isinstance(report, tuple):  # progress
                self.done, self.total = report
                report = receiver.recv()
            self.has_failed = isinstance(report, str)  # the last report is an error's text, or else a list of messages
            self.messages = [report] if self.has_failed else report


def _run_step(
    sender: Connection, step: LongStep, results: Path, assignment: Assignment, options: GradingOptions
) -> None:
    """Run the step in the job's process, and send its progress and then its messages, or the text of an error."""
    pool.follow_parent()  # so that this process ends with the page's server
    options = replace(options, progress=lambda done, total: sender.send((done, total)))
    try:
        messages = step(ResultsSession(assignment.course, results), assignment, options)
        sender.send(list(messages))
    except (UserError, OSError) as error:
        sender.send(about_error(error))
