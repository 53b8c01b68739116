"""A machine that cannot confine student code is found out at the start, with a remedy."""

import errno
import importlib.util
import platform
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
from helpers import FULL, SCRIPTS, notebook, rows, save
from machines import ISOLATIONS, needs_landlock, sandbox_with, with_answer

from olsgrade.common.errors import UserError
from olsgrade.common.files import load
from olsgrade.results.marks.records import Record
from olsgrade.sandbox import wire
from olsgrade.sandbox.confinement import advice, isolation, landlock
from olsgrade.sandbox.confinement.isolation import Isolation

PROBE = """
import contextlib, sys
from olsgrade.common.errors import UserError
from olsgrade.sandbox import launcher
from olsgrade.sandbox.confinement import isolation
try:
    with contextlib.closing(launcher.Sandbox(isolation.for_students())) as sandbox:
        sandbox.probe()
except UserError as error:
    sys.exit(str(error))
"""


@pytest.fixture(autouse=True)
def outside_our_container(monkeypatch):
    monkeypatch.delenv("OLSGRADE_CONTAINER", raising=False)


def refusal(kernel):
    """All that the probe prints on such a kernel, which must be one line."""
    probed = subprocess.run([*kernel, sys.executable, "-c", PROBE], capture_output=True, text=True)
    assert probed.returncode == 1
    (line,) = probed.stderr.splitlines()
    return line


@pytest.mark.parametrize("kind", [*ISOLATIONS, Isolation.NONE])
def test_a_sound_machine_passes_and_can_go_on(kind):
    with sandbox_with(kind) as sandbox:
        sandbox.probe()
        reply = sandbox.start().request(wire.Run(1, 1, "import os; assert not os.listdir()"), None)
    assert reply.raised is None


@needs_landlock
def test_rules_that_grant_nothing():
    """That is how Landlock behaves on WSL's /mnt/c."""
    said = refusal(with_answer("landlock_add_rule", 0))
    assert f"it could not read {Path(platform.__file__).parent}" in said
    assert said.endswith(advice.for_shared_folder())


@needs_landlock
def test_rules_that_close_nothing():
    assert "it could read" in refusal(with_answer("landlock_restrict_self", 0))


@needs_landlock
def test_a_kernel_that_refuses():
    said = refusal(with_answer("landlock_restrict_self", errno.EPERM))
    assert said.endswith(advice.FOR_REFUSED_CALL)


@needs_landlock
def test_packages_that_cannot_be_read():
    folder = Path(numpy.__file__).parent
    with sandbox_with(Isolation.LANDLOCK, [folder]) as sandbox, pytest.raises(UserError) as caught:
        sandbox.probe()
    assert f"it could not read {folder}" in str(caught.value)


@needs_landlock
def test_only_packages_with_compiled_code_can_be_read():
    """That is how Landlock behaves on a 9p share, where olsgrade is installed among the packages."""
    plain = Path(importlib.util.find_spec("pyseccomp").origin)
    with sandbox_with(Isolation.LANDLOCK, [plain]) as sandbox, pytest.raises(UserError) as caught:
        sandbox.probe()
    assert f"it could not read {plain.parent}." in str(caught.value)


@needs_landlock
def test_a_warm_process_that_cannot_start(monkeypatch, tmp_path):
    save(tmp_path / "matplotlib.py", b"raise ImportError")
    monkeypatch.syspath_prepend(tmp_path)
    with sandbox_with(Isolation.LANDLOCK) as sandbox, pytest.raises(UserError, match="did not start"):
        sandbox.probe()


def test_a_separate_user_must_not_reach_the_class():
    with sandbox_with(Isolation.USER, [Path("/usr/share")]) as sandbox, pytest.raises(UserError) as caught:
        sandbox.probe()
    assert "it could read /usr/share" in str(caught.value)


def test_a_separate_user_must_reach_its_scratch_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with sandbox_with(Isolation.USER) as sandbox, pytest.raises(UserError) as caught:
        sandbox.probe()
    assert f"it could not write in {tmp_path}. Set TMPDIR" in str(caught.value)


def test_macos_is_sent_to_the_container_but_runs_trusted_code(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(UserError, match=r"container.*--unconfined"):
        isolation.for_students()
    assert isolation.for_our_own() is Isolation.NONE


@pytest.mark.parametrize("unconfined", [False, True])
def test_windows_is_always_sent_to_the_container(monkeypatch, unconfined):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(UserError, match=r"container.*WSL 2\.$"):
        isolation.for_students(unconfined)


@pytest.mark.parametrize("engines_file", [None, "/.dockerenv", "/run/.containerenv"])
def test_wsl_gets_remedies_of_its_own(monkeypatch, engines_file):
    monkeypatch.setattr(platform, "release", lambda: "5.15.167.4-microsoft-standard-WSL2")
    monkeypatch.setattr(advice.os.path, "exists", lambda path: path == engines_file)
    assert ("python3 -m venv ~/" in advice.for_shared_folder()) == (engines_file is None)
    assert ("wsl --update" in advice.for_no_landlock()) == (engines_file is None)


@needs_landlock
def test_our_container_does_without_landlock(monkeypatch):
    monkeypatch.setenv("OLSGRADE_CONTAINER", "1")
    assert isolation.for_students() is Isolation.LANDLOCK
    monkeypatch.setattr(landlock, "available", lambda: False)
    assert isolation.for_students() is isolation.for_our_own() is Isolation.USER


@needs_landlock
def test_without_landlock_grading_needs_the_flag(tmp_path):
    save(tmp_path / "s1.ipynb", notebook())
    kernel = with_answer("landlock_create_ruleset", errno.ENOSYS)
    command = [*kernel, SCRIPTS / "olsgrade", "grade", "closed-form", "s1.ipynb", "--out", "out"]
    refused = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode == 1
    assert advice.for_no_landlock() in refused.stderr
    subprocess.run([*command, "--unconfined"], cwd=tmp_path, check=True)
    assert float(rows(tmp_path / "out")["s1"]["score"]) == sum(FULL.values())
    assert load(next(tmp_path.glob("out/records/*.json")), Record).isolation == "none"
