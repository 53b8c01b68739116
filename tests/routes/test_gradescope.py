import ast
import errno
import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from helpers import CLOSED_FORM, FULL, ROOT, SCRIPTS, confined, notebook, olsgrade, save
from machines import public_libraries, public_python, with_answer

from olsgrade.grading.case import CaseSet
from olsgrade.routes.gradescope import archive

pytestmark = confined
PEEK = "def {}(*args):\n    return open({!r}).read(1)"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    out = tmp_path_factory.mktemp("gradescope")
    olsgrade("gradescope", "closed-form", "--out", out, "--visibility", "after_published")
    return out / "export/gradescope.zip"


@pytest.fixture
def layout(built):
    """Gradescope's /autograder, in a place that other users can reach, as there."""
    with tempfile.TemporaryDirectory() as name, zipfile.ZipFile(built) as members:
        root = Path(name)
        root.chmod(0o755)
        members.extractall(root / "source")
        assert all(members.getinfo(script).external_attr >> 16 & 0o111 for script in ("setup.sh", "run_autograder"))
        Path(shutil.copy(root / "source/run_autograder", root)).chmod(0o755)
        yield root


def start(root, data, *wrapper, **environment):
    save(root / "submission/mine.ipynb", data)
    environment = os.environ | {"PATH": f"{SCRIPTS}:/usr/bin:/bin"} | environment
    return subprocess.run(
        [*wrapper, root / "run_autograder"], cwd=root, env=environment, capture_output=True, text=True
    )


def run(root, data, *wrapper, **environment):
    ended = start(root, data, *wrapper, **environment)
    assert ended.returncode == 0, ended.stderr
    return json.loads((root / "results/results.json").read_text("utf-8"))


def test_the_scores_are_the_engines(layout, grade):
    wrong = {
        "gram": "def gram(X):\n    raise ValueError('<b>')",
        "sse": "def sse(X, y, b):\n    return np.sum(y - X @ b) ** 2",
    }
    expected = {each.name: each for each in grade(notebook(**wrong)).exercises}
    save(layout / "submission/tools.py", b"def cross(A, B):\n    return A.T @ B\n")
    own = "from tools import cross\ndef moment_vector(X, y):\n    return cross(X, y)"
    peek = PEEK.format("design_matrix", str(layout / "source/cases.json"))
    results = run(layout, notebook(**wrong, moment_vector=own, design_matrix=peek))
    tests = {test["name"]: test for test in results["tests"]}
    scores = {name: each.score for name, each in expected.items()} | {"design_matrix": 0}
    assert {name: test["score"] for name, test in tests.items()} == scores
    assert expected["sse"].score > expected["sse"].points_of_checks
    assert results["score"] == pytest.approx(sum(scores.values()))
    assert {each["visibility"] for each in (results, *results["tests"])} == {"after_published"}
    assert "ValueError: &lt;b&gt;" in tests["gram"]["output"]
    assert "PermissionError" in tests["design_matrix"]["output"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"%PDF", "is a PDF"), (notebook(sse="import absent\ndef sse(X, y, b):\n    return absent.sse()"), "`absent`")],
    ids=["all", "one exercise"],
)
def test_what_cannot_be_graded_leaves_no_result(layout, data, cause):
    save(layout / "results/results.json", b'{"score": 28}')
    ended = start(layout, data)
    assert (ended.returncode, "NOT GRADED" in ended.stderr, cause in ended.stderr) == (1, True, True)
    assert not (layout / "results/results.json").exists()


def test_data_files_go_along_and_solutions_do_not(course, tmp_path):
    extra = ["assignments/closed-form/data/tips.csv", "autograder/closed-form/table.npy"]
    for name in [*extra, "assignments/remedies/later.csv"]:
        save(name, b"1")
    archive.build(course.assignment("closed-form"), CaseSet(seed="", exercises={}), [], "visible", tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as members:
        names = members.namelist()
    assert {*extra, "autograder/closed-form/earlier-cells.txt"} <= set(names)
    assert not [name for name in names if re.search("solutions/|later.csv|__pycache__|autograder/remedies", name)]


def test_the_students_packages_go_along_at_our_versions():
    assert {f"{name}=={importlib.metadata.version(name)}" for name in ("numpy", "scipy", "mypy")} <= set(
        archive.requirements(["mypy"])
    )
    assert "not installed" in olsgrade("gradescope", "closed-form", "--package", "no-such-package", code=1)


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))


def test_the_requirements_are_what_the_run_imports():
    package = ROOT / "src/olsgrade"
    pending = [
        package / "routes/gradescope/run.py",
        *package.glob("sandbox/**/*.py"),
        *CLOSED_FORM.suites_folder.parent.rglob("*.py"),
    ]
    read, modules = set(), set()
    while pending:
        read.add(path := pending.pop())
        for name in imported_by(path):
            modules.add(name.split(".")[0])
            ours = ROOT / "src" / f"{name.replace('.', '/')}.py"
            pending += [ours] if ours.exists() and ours not in read else []
    modules -= {
        *sys.stdlib_module_names,
        "olsgrade",
        "pandas",  # comes with the packages for students
        "dateparser",
        "yaml",
    }  # the last two read a class's download
    providers = importlib.metadata.packages_distributions()
    assert {providers[name][0].lower() for name in modules} == set(archive.NEEDED)


def test_without_landlock_a_separate_user_runs_the_code(layout):
    python = public_python()
    libraries = public_libraries(layout)
    (layout / "python/venv/bin").mkdir(parents=True)
    (layout / "python/venv/bin/python3").symlink_to(python)
    save(layout / "results/results.json", b"{}")
    secrets = {
        "design_matrix": "source/cases.json",
        "gram": "source/olsgrade/ols/exact.py",
        "sse": "results/results.json",
    }
    data = notebook(**{name: PEEK.format(name, str(layout / path)) for name, path in secrets.items()})
    results = run(layout, data, *with_answer("landlock_create_ruleset", errno.ENOSYS), PYTHONPATH=str(libraries))
    assert results["extra_data"]["isolation"] == "separate-user+seccomp"
    assert {test["name"]: test["score"] for test in results["tests"]} == FULL | dict.fromkeys(secrets, 0)
    assert {test["name"] for test in results["tests"] if "PermissionError" in test["output"]} == secrets.keys()
