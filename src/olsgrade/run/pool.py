"""Runs workers on several cores. They end when the main process does, however it ends."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import TYPE_CHECKING, Any

from olsgrade.results.records import Record
from olsgrade.run.tasks import Job, Task, ungraded
from olsgrade.sandbox.isolation import ONE_THREAD

if TYPE_CHECKING:
    from olsgrade.run.worker import Worker

_worker: "Worker"  # one in each worker process


class Pool:
    def __init__(self, job: Job, size: int) -> None:
        self._job, self._size = job, size
        self._executor = self._start()

    def close(self) -> None:
        for child in multiprocessing.active_children():
            child.kill()  # each sandbox then clears up after itself
        self._executor.shutdown(cancel_futures=True)

    def submit(self, method: str, *args: object) -> Future[Any]:
        """Call a method of some worker."""
        try:
            return self._executor.submit(_call, method, *args)
        except BrokenProcessPool:
            self._executor = self._start()
            return self._executor.submit(_call, method, *args)

    def grade(self, tasks: Iterable[Task]) -> Iterator[tuple[Record, bytes]]:
        """Results as they come. Few tasks are held at a time, so memory does not grow with the class."""
        running: dict[Future[Any], Task] = {}
        interrupted: list[Task] = []

        def finished() -> Iterator[tuple[Record, bytes]]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task = running.pop(future)
                try:
                    yield future.result()
                except BrokenProcessPool:
                    interrupted.append(task)

        for task in tasks:
            running[self.submit("grade", task)] = task
            if len(running) >= 2 * self._size:
                yield from finished()
        while running:
            yield from finished()
        for task in interrupted:  # one at a time, so that only a notebook which kills its worker again is flagged
            try:
                yield self.submit("grade", task).result()
            except BrokenProcessPool:
                yield ungraded(self._job, task, ["The grader crashed on this submission."]), b""

    def _start(self) -> ProcessPoolExecutor:
        os.environ.update(ONE_THREAD)
        context = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(self._size, context, _set_up, (self._job,))


def _set_up(job: Job) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    from olsgrade.run.worker import Worker  # the main process has no use for the engine

    _worker = Worker(job)
    gc.freeze()  # spares the collector from walking through the libraries again and again


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(method: str, *args: object) -> object:
    return getattr(_worker, method)(*args)
