"""Makes this machine stand in for others."""

import contextlib
import json
import os
import shutil
import stat
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from olsgrade import PACKAGE
from olsgrade.sandbox.confinement import isolation, landlock
from olsgrade.sandbox.confinement.isolation import Isolation
from olsgrade.sandbox.launcher import Sandbox

CAN_CONFINE = not isolation.obstacle()
IS_ROOT = sys.platform == "linux" and os.geteuid() == 0
needs_landlock = pytest.mark.skipif(not (CAN_CONFINE and landlock.available()), reason="needs Landlock and seccomp")
LANDLOCK = pytest.param(Isolation.LANDLOCK, marks=needs_landlock)
# Only root can become another user. For anyone else, `.ci/container` tries that isolation.
ISOLATIONS = [LANDLOCK, Isolation.USER] if IS_ROOT else [LANDLOCK]


def with_answer(call, code):
    """The start of a command that runs on a kernel whose system call `call` does nothing, and gives errno `code`."""
    script = f"""
import os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO({code}), {call!r})
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
    return [sys.executable, "-c", script]


def open_to_others(path):
    return all(folder.stat().st_mode & stat.S_IXOTH for folder in (path, *path.parents))


def public_python():
    """A Python of our version that another user can read."""
    if not IS_ROOT:
        pytest.skip("needs root")
    for python in (Path(sys.executable).resolve(), Path(f"/usr/bin/python3.{sys.version_info.minor}")):
        if python.exists() and open_to_others(python):
            return python
    pytest.skip("needs a Python of this version that other users can read")


def public_libraries(spare):
    """Our libraries where another user can read them, which may take a copy in the folder `spare`."""
    libraries = Path(sysconfig.get_path("purelib"))
    if open_to_others(libraries):
        return libraries
    same_disk = libraries.stat().st_dev == spare.stat().st_dev
    subprocess.run(["cp", "-al" if same_disk else "-a", libraries, spare / "libraries"], check=True)
    return spare / "libraries"


def sandbox_with(kind, hidden=()):
    """A sandbox, for a `with` statement."""
    return _separate_user_sandbox(hidden) if kind is Isolation.USER else contextlib.closing(Sandbox(kind, hidden))


@contextlib.contextmanager
def _separate_user_sandbox(hidden):
    """It finds what the container gives it: open libraries, and a closed package."""
    python = public_python()
    standard = subprocess.check_output([python, "-IS", "-c", "import json, sys; print(json.dumps(sys.path))"])
    with tempfile.TemporaryDirectory() as closed, tempfile.TemporaryDirectory() as spare:
        os.chmod(spare, 0o755)
        shutil.copytree(PACKAGE, Path(closed, "olsgrade"))
        libraries = public_libraries(Path(spare))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "executable", str(python))
            patch.setattr(sys, "path", [closed, *json.loads(standard), str(libraries)])
            sandbox = Sandbox(Isolation.USER, hidden)
        with contextlib.closing(sandbox):
            yield sandbox
