import contextlib
import os
import shutil

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import hypothesis
import pytest
from helpers import CLOSED_FORM, ROOT, notebook, olsgrade, save

from olsgrade.course import Course
from olsgrade.intake.candidates import File
from olsgrade.intake.origin import Origin
from olsgrade.run.tasks import Job, Task
from olsgrade.run.worker import Worker
from olsgrade.sandbox import isolation, limits

hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def worker():
    with contextlib.closing(Worker(Job(CLOSED_FORM, isolation.for_our_own()))) as started:
        started.draw_cases("0")
        yield started


@pytest.fixture
def grade(worker):
    """The findings on a notebook's bytes."""
    return lambda data: worker.grade(Task(Origin("s1"), [File("s1.ipynb", data)]))[0].findings


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(limits, "CPU_SECONDS", 0.6)
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0.4)


@pytest.fixture
def course(tmp_path, monkeypatch):
    """An instructor's own copy, as the working directory."""
    Course(ROOT).copy_to(tmp_path / "course")
    monkeypatch.chdir(tmp_path / "course")
    return Course.find()


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    save(root / "in/ada_LATE_101_9001_hw.ipynb", notebook())
    save(root / "in/bo_102_9002_hw.ipynb", notebook(gram="def gram(X):\n    return X @ X.T"))
    save(root / "in/cy_103_9003_hw.ipynb", b"")
    save(root / "in/di_104_9004_hw.ipynb", CLOSED_FORM.released.read_bytes())
    olsgrade("grade", "closed-form", root / "in", "--out", root / "out", "--seed", "1")
    return root


@pytest.fixture
def graded(graded_once, tmp_path):
    """A small Canvas class, in `in` and `out`: right but late, wrong in gram, an empty file, and blank."""
    shutil.copytree(graded_once, tmp_path, dirs_exist_ok=True)
    return tmp_path
