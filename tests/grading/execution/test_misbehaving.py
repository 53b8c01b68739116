import contextlib
import os
import textwrap

import psutil
import pytest
from helpers import CLOSED_FORM, FULL, SOLUTION, after, confined, floors, notebook, parts, result, scores

from olsgrade.grading.engine.worker import Worker, WorkerSetup
from olsgrade.grading.execution.remote_function import RemoteFunction
from olsgrade.grading.feedback import examples
from olsgrade.grading.notebook import cells
from olsgrade.grading.suites import suite_run
from olsgrade.sandbox import limits
from olsgrade.sandbox.confinement import scratch
from olsgrade.sandbox.confinement.isolation import Isolation

pytestmark = [confined, pytest.mark.usefixtures("impatient")]

MISDEEDS = {
    "loop": ("while True: pass", "stopped.computing"),
    "loop under except": ("while True:\n    try:\n        while True: pass\n    except: pass", "stopped.computing"),
    "sleep": ("import time; time.sleep(999)", "stopped.waiting"),
    "input": ("input()", "said.input"),
    "sys.exit": ("import sys; sys.exit(0)", "SystemExit"),
    "os._exit": ("import os; os._exit(0)", "stopped.crashed"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "stopped.crashed"),
    "recursion": ("f = lambda: f()\nf()", "RecursionError"),
    "allocation": ("np.ones(10**10)", "MemoryError"),
    "output": ("while True: print('x' * 10**5)", "stopped.computing"),
    "disk": ("for i in range(10**6):\n    open(str(i), 'wb').write(bytes(10**7))", "stopped.disk"),
    "deep folders": ("import os\nfor _ in range(1500):\n    os.mkdir('a', 0o300); os.chdir('a')", "stopped.disk"),
    "garbage": (
        "import os\nfor fd in range(3, 30):\n    try: os.write(fd, b'\\0\\0\\0\\3abc')\n    except OSError: pass",
        "stopped.garbled",
    ),
    "half a message": (
        "import os, time\nfor fd in range(3, 30):\n    try: os.write(fd, b'\\0\\1')\n    except OSError: pass\n"
        "time.sleep(999)",
        "stopped.waiting",
    ),
}


def gram(body):
    return "def gram(X):\n" + textwrap.indent(body, "    ")


@pytest.mark.parametrize(("code", "cause"), MISDEEDS.values(), ids=MISDEEDS)
def test_it_costs_only_its_own_exercise(grade, code, cause):
    alone = {"gram_inverse": "def gram_inverse(X):\n    return np.linalg.inv(X.T @ X)"}
    findings = grade(notebook(gram=gram(code + "\nreturn X.T @ X"), **alone))
    assert floors(findings) == FULL | {"gram": 0}
    assert scores(findings)["gram"] < FULL["gram"]
    assert any(str(each).startswith(cause) for each in parts(result(findings, "gram").explanation))
    assert not findings.all_flags


def test_it_costs_nothing_in_a_scratch_cell(grade):
    assert scores(grade(notebook(after("setup", *(code for code, _ in MISDEEDS.values()))))) == FULL


@pytest.mark.parametrize("name", ["loop", "segfault", "sys.exit"])
def test_it_costs_nothing_beside_a_right_answer(grade, name):
    assert scores(grade(notebook(sse=f"{MISDEEDS[name][0]}\n{SOLUTION['sse']}"))) == FULL


@pytest.mark.parametrize("value", ["np.zeros((3000, 3000))", "range(10**15)", "'x' * 10**7", "10**10**5"])
def test_a_huge_result_is_merely_wrong(grade, value):
    findings = grade(notebook(sse=f"def sse(X, y, b):\n    return {value}"))
    assert scores(findings) == FULL | {"sse": 0}


def test_a_hang_is_not_tried_on_every_case(grade, monkeypatch):
    calls, call = [], RemoteFunction.__call__
    monkeypatch.setattr(
        RemoteFunction,
        "__call__",
        lambda self, request: (calls.append(getattr(request, "function", "")), call(self, request))[1],
    )
    grade(notebook(sse="def sse(X, y, b):\n    while True: pass"))
    assert calls.count("sse") <= 3 * suite_run.MAX_LOOPING + examples.MAX_STOPS + 1


@pytest.mark.parametrize("condition", ["len(X) == 60", "len(X) < len(X.T)"])
def test_a_hang_costs_what_an_exception_does(grade, condition):
    hangs, raises = (gram(f"while {condition}: {deed}\nreturn X.T @ X") for deed in ("pass", "1 / 0"))
    found = [result(grade(notebook(gram=source)), "gram") for source in (hangs, raises)]
    assert found[0].checks == found[1].checks
    assert 0 < found[0].score == found[1].score < 3


def test_the_limit_is_for_each_call_and_not_for_all(grade):
    slow = "import time\nend = time.process_time() + 0.03\nwhile time.process_time() < end: pass\n"
    source = "def sse(X, y, b):\n" + textwrap.indent(slow + "return sum((y - X @ b) ** 2)", "    ")
    assert scores(grade(notebook(sse=source))) == FULL


def test_the_wall_clock_backstop_blames_the_machine(grade, monkeypatch):
    monkeypatch.setattr(limits, "CPU_SECONDS", 99)
    monkeypatch.setattr(limits, "WALL_SECONDS", 1)
    findings = grade(notebook(sse="def sse(X, y, b):\n    while True: pass"))
    assert result(findings, "sse").score is None
    assert "too busy" in str(findings.all_flags[0])


def test_an_answer_that_spoils_numpy_harms_no_later_one(grade):
    spoiler = "np.linalg.inv = None\n" + SOLUTION["design_matrix"]
    assert scores(grade(notebook(design_matrix=spoiler))) == FULL
    assert scores(grade(notebook())) == FULL


def test_writing_a_file_or_saving_the_plot_costs_nothing(grade):
    extras = "open('log', 'w').close(); plt.savefig('/figures/a.png', dpi=2000); plt.show(); return ax"
    assert scores(grade(notebook(plot_fit=SOLUTION["plot_fit"].replace("return ax", extras)))) == FULL


def test_scratch_cells_cannot_make_a_wrong_answer_cost_more(grade):
    scratch_cells = after("setup", *(code for code, _ in MISDEEDS.values()))
    wrong = gram("return X.T @ X * (len(X) < 60)")
    alone = floors(grade(notebook(gram=wrong)))
    assert 0 < alone["gram"] < FULL["gram"]
    assert floors(grade(notebook(scratch_cells, gram=wrong))) == alone


def test_a_file_that_vanishes_during_the_count_hides_no_other(tmp_path, monkeypatch):
    (tmp_path / "gone").touch()
    (tmp_path / "large").write_bytes(bytes(11))
    entries = sorted(os.scandir(tmp_path), key=lambda entry: entry.name)
    (tmp_path / "gone").unlink()
    with monkeypatch.context() as patch:
        patch.setattr(limits, "SCRATCH_SIZE", 10)
        patch.setattr(os, "scandir", lambda _: entries)
        assert scratch.is_overfull(str(tmp_path), limit_scale=1)


def test_wipe_leaves_what_a_link_points_to(tmp_path):
    (tmp_path / "scratch/a/b").mkdir(parents=True)
    (tmp_path / "kept/file").mkdir(parents=True)
    (tmp_path / "scratch/a/link").symlink_to(tmp_path / "kept")
    scratch.wipe(tmp_path / "scratch")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "kept", "scratch"]


def test_without_fork_or_confinement_limits_still_hold(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.delattr("os.fork")
    monkeypatch.setattr("olsgrade.grading.diagnosis.repair.MAX_SECONDS", 2)  # each crash of an edit costs a new Python
    before = set(psutil.Process().children(recursive=True))
    data = notebook(
        sse="def sse(X, y, b):\n    while len(X) == 60: pass",
        design_matrix="def design_matrix(x):\n    import os\n    len(x) == 60 and os._exit(1)",
    )
    with contextlib.closing(Worker(WorkerSetup(CLOSED_FORM, Isolation.NONE))) as worker:
        worker.draw_cases("0")
        assert floors(worker.engine.grade(cells.read(data))) == FULL | {"sse": 0, "design_matrix": 0}
    assert set(psutil.Process().children(recursive=True)) <= before
    assert not list(tmp_path.iterdir())
