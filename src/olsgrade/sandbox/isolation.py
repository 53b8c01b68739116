"""The kinds of isolation, and which of them this machine offers."""

import sys
from enum import StrEnum

from olsgrade.errors import UserError
from olsgrade.sandbox import landlock

# Threads gain nothing on matrices this small, and one that starts before confinement would escape it.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Isolation(StrEnum):
    LANDLOCK = "landlock+seccomp"
    USER = "separate-user+seccomp"
    NONE = "none"


def obstacle() -> str:
    """Why student code cannot be confined here; empty if it can."""
    if sys.platform != "linux":
        return "this is not Linux"
    try:
        import pyseccomp  # noqa: F401
    except RuntimeError:
        return "the system package libseccomp2 is not installed"
    return "" if landlock.available() else "the kernel offers no Landlock"


def for_students(unconfined: bool = False) -> Isolation:
    if unconfined:
        return Isolation.NONE
    if reason := obstacle():
        raise UserError(
            f"Student code cannot be confined here: {reason}. Grade in WSL 2 or in a Linux container, "
            "or pass --unconfined if you trust every notebook."
        )
    return Isolation.LANDLOCK


def for_our_own() -> Isolation:
    return Isolation.NONE if obstacle() else Isolation.LANDLOCK
