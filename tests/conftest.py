import contextlib
import functools
import gc
import os
import re
import shutil
from unittest import mock

os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Without bytecode, each of the hundreds of processes that the tests start would compile the package anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import hypothesis
import pytest
from forks import FORKS
from helpers import CLOSED_FORM, ROOT, keys, notebook, olsgrade, result, save

from olsgrade.grading.course import Course
from olsgrade.grading.engine.notebook_choice import SubmittedFile
from olsgrade.grading.engine.worker import GradingTask, Worker, WorkerSetup
from olsgrade.grading.notebook.cells import Cell
from olsgrade.results.autograde import pool, whole_class
from olsgrade.sandbox import limits
from olsgrade.sandbox.confinement import isolation

hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
hypothesis.settings.load_profile("seeded")
gc.set_threshold(100_000)  # as the command does
pool.PROCESSES = FORKS  # a command that runs as a process of its own still starts its workers afresh

OURS = {assignment.name: assignment for assignment in Course(ROOT).assignments}
SLOWEST = "test_(browser|misbehaving|thresholds|page|guide|lessons|grade|validate|properties)"


def pytest_collection_modifyitems(items):
    """The slowest files start first, so that no core waits for one of them at the end."""
    items.sort(key=lambda item: not re.fullmatch(SLOWEST, item.path.stem))
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _no_waiting_for_the_disk():
    """No test cuts the power. Those of a disk that fails put their own function here."""
    with mock.patch.object(os, "fsync", lambda _: None):
        yield


@pytest.fixture(scope="session")
def worker_for():
    """A worker for each assignment and seed, started when it is first needed."""
    with contextlib.ExitStack() as stack:

        @functools.cache
        def start(assignment, seed="0"):
            started = stack.enter_context(contextlib.closing(Worker(WorkerSetup(assignment, isolation.for_our_own()))))
            started.draw_cases(seed)
            return started

        yield start


@pytest.fixture(scope="session")
def worker(worker_for):
    return worker_for(CLOSED_FORM)


@pytest.fixture(scope="session")
def alone(worker_for):
    """The result of a notebook that holds one answer and nothing else."""
    homes = {name: each for each in Course(ROOT).assignments for name in each.handout.exercises}

    def grade(source):
        name = next(name for name in re.findall(r"(?:def|class) (\w+)", source) if name in homes)
        findings = worker_for(homes[name]).engine.grade([Cell(1, "code", source, name)])
        assert "note.no-feedback" not in keys(findings.notes)
        return result(findings, name)

    return grade


@pytest.fixture
def grade(worker):
    """The findings on a notebook's bytes."""
    return lambda data: worker.grade(GradingTask([SubmittedFile("s1.ipynb", data)]))


class WarmWorkers:
    """Stands in for a pool, with the running worker that has the seed that is asked for."""

    def __init__(self, worker_with):
        self._worker_with = worker_with

    def draw_cases(self, seed, _saved):
        self._worker = self._worker_with(seed)
        return self._worker.engine.case_set

    def grade(self, tasks):
        return ((name, self._worker.grade(task)) for name, task in tasks)

    def close(self):
        """The worker goes on running, for the next test."""


@pytest.fixture(scope="session")
def small_calls_drawn_once():
    """Stands in for the drawing of the calls that a quiz picks its questions from, which takes seconds."""
    from olsgrade.teaching.quiz.page_maker import PageMaker  # slow to import

    draw, drawn = PageMaker._draw_small_calls, {}

    def draw_once(maker, exercise):
        key = exercise, maker._assignment.version, maker._case_set.seed
        if key not in drawn:
            drawn[key] = draw(maker, exercise)
        return drawn[key]

    return draw_once


@pytest.fixture
def warm(worker_for, small_calls_drawn_once, monkeypatch):
    """Commands grade with the workers that are running already, which saves seconds each.

    A folder's seed is 0, unless the test gives one. A course that the test has changed gets workers of its own.
    Quizzes share the calls that they may ask about, and each makes its own questions from those.
    """
    start_afresh = pool.start

    def start(setup, *sizes):
        ours = OURS.get(setup.assignment.name)
        if ours is None or ours.version != setup.assignment.version:
            return start_afresh(setup, *sizes)
        return WarmWorkers(lambda seed: worker_for(ours) if seed == "0" else worker_for(ours, seed))

    monkeypatch.setattr(pool, "start", start)
    monkeypatch.setattr(whole_class, "new_seed", lambda: "0")
    monkeypatch.setattr("olsgrade.teaching.quiz.page_maker.PageMaker._draw_small_calls", small_calls_drawn_once)


@pytest.fixture
def here(warm, tmp_path, monkeypatch):
    """An empty working directory, with warm workers."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(limits, "CPU_SECONDS", 0.4)
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0.4)
    monkeypatch.setattr(limits, "BULK_SECONDS", 0.15)


@pytest.fixture
def course(tmp_path, monkeypatch):
    """An instructor's own copy, as the working directory."""
    Course(ROOT).copy_to(tmp_path / "course")
    monkeypatch.chdir(tmp_path / "course")
    return Course(tmp_path / "course")


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    save(root / "in/ada_LATE_101_9001_hw.ipynb", notebook())
    save(root / "in/bo_102_9002_hw.ipynb", notebook(gram="def gram(X):\n    return X @ X.T"))
    save(root / "in/cy_103_9003_hw.ipynb", b"")
    save(root / "in/di_104_9004_hw.ipynb", CLOSED_FORM.handout_path.read_bytes())
    olsgrade("grade", "closed-form", root / "in", "--out", root / "out", "--seed", "1")
    return root


@pytest.fixture
def graded(graded_once, tmp_path):
    """A small Canvas class, in `in` and `out`: right but late, wrong in gram, an empty file, and blank."""
    shutil.copytree(graded_once, tmp_path, dirs_exist_ok=True)
    return tmp_path
