"""The kinds of isolation, and which of them this machine offers."""

import os
import sys
from enum import StrEnum

from olsgrade.sandbox.confinement import advice, landlock

# Threads gain nothing on matrices this small, and one that starts before confinement would escape it.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Isolation(StrEnum):
    LANDLOCK = "landlock+seccomp"
    USER = "separate-user+seccomp"
    NONE = "none"


def obstacle() -> str:
    """Why student code cannot be confined here, and what to do about it; empty if it can."""
    if sys.platform == "win32":
        return f"this is Windows. {advice.for_windows()}"
    if sys.platform != "linux":
        return f"this is not Linux. {advice.for_other_system()}"
    try:
        import pyseccomp  # noqa: F401
    except RuntimeError:
        return f"libseccomp is missing. {advice.for_no_libseccomp()}"
    if not landlock.available() and not in_our_container():
        return f"the kernel offers no Landlock. {advice.for_no_landlock()}"
    return ""


def in_our_container() -> bool:
    """Its folders are laid out so that a separate user can reach the libraries and nothing of the course."""
    return "OLSGRADE_CONTAINER" in os.environ


def for_students(unconfined: bool = False) -> Isolation:
    if unconfined and sys.platform != "win32":
        return Isolation.NONE
    if reason := obstacle():
        raise advice.refusal(reason)
    return Isolation.LANDLOCK if landlock.available() else Isolation.USER


def for_our_own() -> Isolation:
    return for_students(unconfined=bool(obstacle()))
