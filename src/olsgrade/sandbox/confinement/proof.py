"""What a confined child checks on itself, before it runs anything.

Too tight a confinement would fail right answers, and too loose a one would show them.
"""

import os
import sysconfig
from collections.abc import Callable
from pathlib import Path

import matplotlib
import numpy as np
import pyseccomp

from olsgrade import PACKAGE
from olsgrade.sandbox.confinement import advice
from olsgrade.sandbox.confinement.isolation import Isolation, in_our_container


class UnfitError(Exception):
    """The confinement does not work here. The message is a reason and then a remedy."""


def prove(isolation: Isolation, scratch: Path, hidden: list[Path]) -> None:
    if isolation is Isolation.USER:
        _libraries_open(advice.for_closed_libraries)
        _scratch_open(scratch)
        _folders_closed([PACKAGE, *hidden])
    else:
        _libraries_open(advice.for_shared_folder)
        _scratch_open(scratch)
        _landlock_binds()


def _libraries_open(remedy: Callable[[], str]) -> None:
    """On a shared folder, a rule holds only above a file that is in use, as compiled code is. pyseccomp has none."""
    for library in (sysconfig, np, matplotlib, pyseccomp):
        file = Path(str(library.__file__))
        if not _opens(file, os.O_RDONLY):
            raise UnfitError(f"it could not read {file.parent}. {remedy()}")


def _scratch_open(scratch: Path) -> None:
    trial = scratch / ".olsgrade-trial"
    if not _opens(trial, os.O_WRONLY | os.O_CREAT):
        raise UnfitError(f"it could not write in {scratch.parent.parent}. {advice.for_scratch()}")
    trial.unlink()


def _folders_closed(secrets: list[Path]) -> None:
    """Permissions leave open whatever nobody closed, so each secret is tried."""
    for path in secrets:
        if os.access(path, os.X_OK if os.path.isdir(path) else os.R_OK):
            raise UnfitError(f"it could read {path}. {advice.for_open_folder(in_our_container())}")


def _landlock_binds() -> None:
    """Landlock closes whatever no rule opens, so one secret speaks for all."""
    if _opens(Path(__file__), os.O_RDONLY):
        raise UnfitError(f"it could read {PACKAGE}. {advice.for_no_landlock()}")


def _opens(path: Path, flags: int) -> bool:
    try:
        os.close(os.open(path, flags, 0o600))
    except PermissionError:
        return False
    return True
