"""Grades on several cores, with one `Worker` in each of several processes.

The worker processes end when the main process does, however it ends.
"""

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

# Processes are started afresh. A fork of a process that has threads can hang, and a fork server leaves litter behind.
PROCESSES = multiprocessing.get_context("spawn")
TASKS_PER_WORKER = 2  # so many are held at a time: one that is being graded, and the next

NamedTask = tuple[str, GradingTask]  # a submission's id, and its files to grade
NamedFindings = tuple[str, Findings]  # a submission's id, and what the grader found in it

_worker: Worker  # set in each worker process, and never in the main one


class Pool:
    """`size` worker processes. If one of them dies, all are started anew."""

    def __init__(self, setup: WorkerSetup, size: int) -> None:
        self._setup = setup
        self._size = size
        self._unrelated_children = set(multiprocessing.active_children())  # any child that comes later is a worker
        self._executor = self._new_executor()

    def close(self) -> None:
        """Kill the workers, without waiting for what they are grading."""
        for worker in set(multiprocessing.active_children()) - self._unrelated_children:
            worker.kill()  # the worker's sandbox notices that the worker is gone, and ends by itself
        self._executor.shutdown(cancel_futures=True)

    def draw_cases(self, seed: str, saved: CaseSet | None) -> CaseSet:
        """Have one worker draw the class's test cases, or take them from `saved`, while the other workers start up."""
        cases: Future[CaseSet] = self._submit("draw_cases", seed, saved)
        for _ in range(self._size - 1):
            self._executor.submit(int)  # `int()` is a dummy task. The executor starts a process only when given a task
        return cases.result()

    def grade(self, tasks: Iterable[NamedTask]) -> Iterator[NamedFindings]:
        """Grade the tasks, and yield the findings of each as soon as it is done.

        Only a few tasks are held at a time, so that memory does not grow with the class. A worker that dies interrupts
        all the tasks that are running. Those are graded again at the end, one by one.
        """
        running: dict[Future[Any], NamedTask] = {}
        interrupted: list[NamedTask] = []

        def next_finished() -> Iterator[NamedFindings]:
            """Wait until a running task ends. Yield the findings of each that has ended, unless it was interrupted."""
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                submission_id, task = running.pop(future)
                try:
                    yield submission_id, future.result()
                except BrokenProcessPool:
                    interrupted.append((submission_id, task))

        for submission_id, task in tasks:
            running[self._submit("grade", task)] = submission_id, task
            if len(running) >= TASKS_PER_WORKER * self._size:
                yield from next_finished()
        while running:
            yield from next_finished()
        for submission_id, task in interrupted:
            yield submission_id, self._grade_alone(task)

    def _grade_alone(self, task: GradingTask) -> Findings:
        """Grade one task while no other runs. If its worker dies even so, this notebook is to blame, and is flagged."""
        try:
            findings: Findings = self._submit("grade", task).result()
        except BrokenProcessPool:
            questions = self._setup.assignment.handout.questions.values()
            return Findings.ungraded(questions, [Flag.with_key("doubt.crashed")])
        return findings

    def _submit(self, method: str, *args: object) -> Future[Any]:
        """Queue the call `worker.<method>(*args)` for the next free worker. If one has died, restart them all first."""
        try:
            return self._executor.submit(_call_worker, method, *args)
        except BrokenProcessPool:
            self._executor = self._new_executor()
            return self._executor.submit(_call_worker, method, *args)

    def _new_executor(self) -> ProcessPoolExecutor:
        """Return an executor whose processes each set up a worker."""
        os.environ.update(ONE_THREAD)  # the workers inherit this, so that NumPy uses one core in each
        return ProcessPoolExecutor(self._size, PROCESSES, initializer=_set_up_worker, initargs=(self._setup,))


class InProcessPool:
    """Like `Pool`, with one worker in this process. Starting another would take longer than grading one notebook."""

    def __init__(self, setup: WorkerSetup) -> None:
        self._worker = Worker(setup)
        self.close = self._worker.close
        self.draw_cases = self._worker.draw_cases

    def grade(self, tasks: Iterable[NamedTask]) -> Iterator[NamedFindings]:
        """Grade the tasks one after another, and yield the findings of each."""
        for submission_id, task in tasks:
            yield submission_id, self._worker.grade(task)


def start(setup: WorkerSetup, cores: int, task_count: int) -> Pool | InProcessPool:
    """Return a pool for so many tasks, with at most `cores` workers. A single task is graded in this process."""
    if task_count <= 1:
        return InProcessPool(setup)
    return Pool(setup, size=min(cores, task_count))


def follow_parent() -> None:
    """Make this child process ignore Ctrl-C, which its parent handles, and end when its parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Wait until the parent process has ended, and then end this process at once."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _set_up_worker(setup: WorkerSetup) -> None:
    """Make this process's worker, and load the grading engine. This runs once, when a worker process starts."""
    global _worker
    follow_parent()
    gc.set_threshold(100_000)  # collect garbage seldom, for speed, as the main process does
    _worker = Worker(setup)
    importlib.import_module("olsgrade.grading.engine.engine")  # now, so that the freeze below covers it
    gc.freeze()  # spares the collector from walking through the loaded libraries again and again


def _call_worker(method: str, *args: object) -> object:
    """Call the method with this name on this process's worker."""
    return getattr(_worker, method)(*args)
