import subprocess

from helpers import ROOT, SCRIPTS, notebook, save

OWN_OPTION = b"""
def pytest_addoption(parser):
    for name in ("--live", "--submission", "--unconfined"):
        parser.addoption(name, action="store_true")
"""


def run_pytest(folder, *args):
    command = [SCRIPTS / "pytest", "-q", "-p", "no:cacheprovider", *args]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_another_project_keeps_its_own_options(tmp_path):
    save(tmp_path / "conftest.py", OWN_OPTION)
    save(tmp_path / "test_own.py", b"def test_it(request):\n    assert request.config.getoption('live')")
    assert "1 passed" in run_pytest(tmp_path, "--live")


def test_a_course_can_be_named_from_elsewhere(tmp_path):
    path = save(tmp_path / "in/s1.ipynb", notebook(gram="def gram(X):\n    return X @ X.T"))
    save(tmp_path / "in/conftest.py", b"raise SystemExit('a conftest beside the notebook was run')")
    said = run_pytest(tmp_path, ROOT / "autograder/closed-form", "--submission", path)
    assert "3 failed, 25 passed" in said
    assert "XXᵀ" in said
