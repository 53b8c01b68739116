"""What a confined child checks on itself, before it runs anything.

The *child* is the process for a student's code. Too tight a confinement would make right answers fail, and too loose a
one would let that code read the solutions. Files are closed to the child in one of two ways: by the rules of Linux's
Landlock, or by running it as a separate user that owns nothing.
"""

import os
import sysconfig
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
    """Raise `UnfitError` unless this process can read the libraries, can write in `scratch`, and is kept from secrets.

    The secrets are olsgrade's own package and the `hidden` paths.
    """
    _require_readable_libraries(isolation)
    _require_writable_scratch(scratch)
    if isolation is Isolation.USER:
        _require_closed([PACKAGE, *hidden])
    else:
        _require_landlock_in_force()


def _require_readable_libraries(isolation: Isolation) -> None:
    """Raise `UnfitError` if one of a few sample libraries cannot be read.

    pyseccomp is a sample because it is pure Python. On a drive that is shared with another system, Landlock lets a
    process read a folder only while a file in that folder is in use. NumPy's compiled code stays in use once loaded, so
    NumPy is readable on such a drive although a pure Python library is not.
    """
    for library in (sysconfig, np, matplotlib, pyseccomp):
        file = Path(str(library.__file__))
        if not _can_open(file, os.O_RDONLY):
            remedy = advice.FOR_CLOSED_LIBRARIES if isolation is Isolation.USER else advice.for_shared_folder()
            raise UnfitError(f"it could not read {file.parent}. {remedy}")


def _require_writable_scratch(scratch: Path) -> None:
    """Raise `UnfitError` if no file can be made in the scratch folder."""
    trial = scratch / ".olsgrade-trial"
    if not _can_open(trial, os.O_WRONLY | os.O_CREAT):
        tmpdir = scratch.parent.parent  # the scratch folder is TMPDIR/olsgrade-.../scratch
        raise UnfitError(f"it could not write in {tmpdir}. {advice.FOR_SCRATCH}")
    trial.unlink()


def _require_closed(secrets: list[Path]) -> None:
    """Raise `UnfitError` if the separate user can enter a secret folder, or read a secret file.

    Each secret has file permissions of its own, so each one is tried.
    """
    for path in secrets:
        if os.access(path, os.X_OK if os.path.isdir(path) else os.R_OK):
            raise UnfitError(f"it could read {path}. {advice.for_open_folder(in_our_container())}")


def _require_landlock_in_force() -> None:
    """Raise `UnfitError` if this very source file, which is a secret, can be read.

    Landlock closes whatever no rule opens, so it is enough to try one secret.
    """
    if _can_open(Path(__file__), os.O_RDONLY):
        raise UnfitError(f"it could read {PACKAGE}. {advice.for_no_landlock()}")


def _can_open(path: Path, flags: int) -> bool:
    """Tell whether this process is permitted to open the path with these flags of `os.open`."""
    try:
        os.close(os.open(path, flags, 0o600))
    except PermissionError:
        return False
    return True
