"""Runs workers on several cores. They end when the main process does, however it ends."""

import gc
import importlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from olsgrade.common.flags import Flag
from olsgrade.grading.case import CaseSet
from olsgrade.grading.engine.worker import GradingTask, Worker, WorkerSetup
from olsgrade.grading.findings import Findings
from olsgrade.sandbox.confinement.isolation import ONE_THREAD

PROCESSES = multiprocessing.get_context("spawn")  # a fork of a process with threads can hang, and a fork server litters

_worker: Worker  # one in each worker process


class Pool:
    def __init__(self, setup: WorkerSetup, size: int) -> None:
        self._setup, self._size = setup, size
        self._others = set(multiprocessing.active_children())
        self._executor = self._start()

    def close(self) -> None:
        for child in set(multiprocessing.active_children()) - self._others:
            child.kill()  # each sandbox then clears up after itself
        self._executor.shutdown(cancel_futures=True)

    def draw_cases(self, seed: str, saved: CaseSet | None) -> CaseSet:
        drawn: Future[CaseSet] = self._submit("draw_cases", seed, saved)
        for _ in range(self._size - 1):
            self._executor.submit(int)  # starts the other workers meanwhile
        return drawn.result()

    def grade(self, tasks: Iterable[tuple[str, GradingTask]]) -> Iterator[tuple[str, Findings]]:
        """Results as they come. Few tasks are held at a time, so memory does not grow with the class."""
        running: dict[Future[Any], tuple[str, GradingTask]] = {}
        interrupted: list[tuple[str, GradingTask]] = []

        def finished() -> Iterator[tuple[str, Findings]]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                name, task = running.pop(future)
                try:
                    yield name, future.result()
                except BrokenProcessPool:
                    interrupted.append((name, task))

        for name, task in tasks:
            running[self._submit("grade", task)] = name, task
            if len(running) >= 2 * self._size:
                yield from finished()
        while running:
            yield from finished()
        for name, task in interrupted:  # singly, so that only a notebook which kills its worker again is flagged
            try:
                yield name, self._submit("grade", task).result()
            except BrokenProcessPool:
                questions = self._setup.assignment.lesson.questions.values()
                yield name, Findings.ungraded(questions, [Flag.with_key("doubt.crashed")])

    def _submit(self, method: str, *args: object) -> Future[Any]:
        """Call a method of some worker."""
        try:
            return self._executor.submit(_call, method, *args)
        except BrokenProcessPool:
            self._executor = self._start()
            return self._executor.submit(_call, method, *args)

    def _start(self) -> ProcessPoolExecutor:
        os.environ.update(ONE_THREAD)
        return ProcessPoolExecutor(self._size, PROCESSES, _set_up, (self._setup,))


class InProcessPool:
    """A worker in this process, for a single notebook: starting another would take longer than grading it."""

    def __init__(self, setup: WorkerSetup) -> None:
        self._worker = Worker(setup)
        self.close = self._worker.close
        self.draw_cases = self._worker.draw_cases

    def grade(self, tasks: Iterable[tuple[str, GradingTask]]) -> Iterator[tuple[str, Findings]]:
        return ((name, self._worker.grade(task)) for name, task in tasks)


def start(setup: WorkerSetup, cores: int, tasks: int) -> Pool | InProcessPool:
    return Pool(setup, min(cores, tasks)) if tasks > 1 else InProcessPool(setup)


def follow_parent() -> None:
    """This process leaves Ctrl-C to its parent, and ends when that does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _set_up(setup: WorkerSetup) -> None:
    global _worker
    follow_parent()
    gc.set_threshold(100_000)  # as the command does
    _worker = Worker(setup)
    importlib.import_module("olsgrade.grading.engine.engine")
    gc.freeze()  # spares the collector from walking through the libraries again and again


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(method: str, *args: object) -> object:
    return getattr(_worker, method)(*args)
