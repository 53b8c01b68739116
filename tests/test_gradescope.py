import errno
import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
from helpers import FULL, SCRIPTS, confined, notebook, olsgrade, save
from machines import public_libraries, public_python, with_answer

pytestmark = confined
PEEK = "def {}(*args):\n    return open({!r}).read(1)"


@pytest.fixture
def layout(tmp_path):
    """Gradescope's /autograder, in a place that other users can reach, as there."""
    olsgrade("gradescope", "closed-form", "--out", tmp_path)
    with tempfile.TemporaryDirectory() as name, zipfile.ZipFile(tmp_path / "export/gradescope.zip") as archive:
        root = Path(name)
        root.chmod(0o755)
        archive.extractall(root / "source")
        assert all(archive.getinfo(script).external_attr >> 16 & 0o111 for script in ("setup.sh", "run_autograder"))
        Path(shutil.copy(root / "source/run_autograder", root)).chmod(0o755)
        yield root


def run(root, data, *wrapper, **environment):
    save(root / "submission/mine.ipynb", data)
    environment = os.environ | {"PATH": f"{SCRIPTS}:/usr/bin:/bin"} | environment
    subprocess.run([*wrapper, root / "run_autograder"], cwd=root, env=environment, check=True)
    return json.loads((root / "results/results.json").read_text("utf-8"))


def test_a_test_for_each_exercise(layout):
    results = run(
        layout,
        notebook(
            gram="def gram(X):\n    raise ValueError('<b>')", sse=PEEK.format("sse", str(layout / "source/cases.json"))
        ),
    )
    tests = {test["name"]: test for test in results["tests"]}
    assert {name: test["score"] for name, test in tests.items()} == FULL | {"gram": 0, "sse": 0}
    assert results["score"] == 22
    assert "ValueError: &lt;b&gt;" in tests["gram"]["output"]
    assert "PermissionError" in tests["sse"]["output"]


def test_an_unreadable_file_gets_no_score(layout):
    results = run(layout, b"%PDF")
    assert "is a PDF" in results["output"]
    assert not any("score" in each for each in (results, *results["tests"]))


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
