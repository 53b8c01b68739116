"""The kinds of isolation, and which of them this machine offers."""

import os
import sys
from enum import StrEnum

from olsgrade.sandbox.confinement import advice, landlock

# Threads gain nothing on matrices this small, and one that starts before confinement would escape it.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Isolation(StrEnum):
    """How student code is kept away from files. Seccomp limits its system calls, unless there is no isolation."""

    LANDLOCK = "landlock+seccomp"  # the process gives up its access to files, through Linux's Landlock
    USER = "separate-user+seccomp"  # without Landlock, the process becomes a user that owns nothing
    NONE = "none"


def obstacle() -> str:
    """Return why student code cannot be confined on this machine, and what to do about it. Empty if it can."""
    if sys.platform == "win32":
        return f"this is Windows. {advice.FOR_WINDOWS}"
    if sys.platform != "linux":
        return f"this is not Linux. {advice.FOR_OTHER_SYSTEM}"
    try:
        import pyseccomp  # noqa: F401
    except RuntimeError:  # pyseccomp did not find the C library
        return f"libseccomp is missing. {advice.FOR_NO_LIBSECCOMP}"
    can_guard_files = landlock.available() or in_our_container()  # in the container, a separate user will do
    if not can_guard_files:
        return f"the kernel offers no Landlock. {advice.for_no_landlock()}"
    return ""


def in_our_container() -> bool:
    """Tell whether this runs in olsgrade's own container.

    There the folders are laid out so that a separate user can reach the libraries, and nothing of the course.
    """
    return "OLSGRADE_CONTAINER" in os.environ


def for_students(unconfined: bool = False) -> Isolation:
    """Return the isolation for students' code, and raise `UserError` if this machine offers none.

    With `unconfined`, the user trusts the code, and it gets no isolation. Windows is refused even then.
    """
    if unconfined and sys.platform != "win32":
        return Isolation.NONE
    if reason := obstacle():
        raise advice.refusal(reason)
    # With no obstacle, either the kernel has Landlock, or this is our container, where a separate user will do.
    return Isolation.LANDLOCK if landlock.available() else Isolation.USER


def for_our_own() -> Isolation:
    """Return the isolation for trusted code, such as the solutions.

    Trusted code gets the same isolation as students' code if this machine offers any, and `Isolation.NONE` otherwise.
    On Windows, this raises `UserError`.
    """
    cannot_confine = bool(obstacle())
    return for_students(unconfined=cannot_confine)
