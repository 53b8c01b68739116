"""What to tell the user when student code cannot be confined. The advice depends on the system."""

import os
import platform

from olsgrade.common.errors import UserError

CONTAINER = "Grade in olsgrade's container, as docs/isolation.md describes"
TRUST = "or pass --unconfined if you trust every notebook"

FOR_WINDOWS = f"{CONTAINER}, or in WSL 2."
FOR_OTHER_SYSTEM = f"{CONTAINER}, {TRUST}."
FOR_NO_LIBSECCOMP = f"Install the system package libseccomp2 (on Red Hat and Fedora, libseccomp), {TRUST}."
# The sandbox did not start.
FOR_CRASH = "Put right the error that is printed above. If there is none, the machine may be out of memory."
# The system refused a step of the confinement.
FOR_REFUSED_CALL = f"Use a Linux that allows seccomp and, in a container, an image for your own processor, {TRUST}."
# Student code runs as a separate user, who cannot read Python's libraries.
FOR_CLOSED_LIBRARIES = "Install Python and its packages where every user may read them."
# Student code cannot write in its temporary folder.
FOR_SCRATCH = "Set TMPDIR to a folder on Linux's own disk that every user may enter, such as /tmp."


def refusal(reason: str) -> UserError:
    """Return the error to raise when student code cannot be confined. The reason ends with a piece of advice."""
    return UserError(f"Student code cannot be confined here: {reason}")


def for_no_landlock() -> str:
    """Return the advice for a kernel that lacks Landlock, the part of Linux that takes access to files away."""
    if _in_wsl():
        return f"Run `wsl --update` in Windows, and make sure that `wsl --list --verbose` shows version 2, {TRUST}."
    return FOR_OTHER_SYSTEM


def for_shared_folder() -> str:
    """Return the advice for libraries that lie on a folder shared with another system, where Landlock fails."""
    if _in_wsl():
        return (
            "Landlock grants nothing on a Windows drive. Run `python3 -m venv ~/olsgrade-env`, and install olsgrade "
            "in that environment. The course and the class can stay where they are."
        )
    return (
        "Landlock grants nothing on a folder that is shared with another system, such as Docker Desktop's. "
        f"{CONTAINER}, or make Python's environment on Linux's own disk."
    )


def for_open_folder(in_container: bool) -> str:
    """Return the advice for a secret folder that the separate user, as whom student code runs, can read."""
    if in_container:
        return "Keep the course, the class and the results in the one folder that you mount at /home/grader/work."
    return "Close that folder to other users, with `chmod 700`."


def _in_wsl() -> bool:
    """Tell whether this is the Windows Subsystem for Linux itself, and not a container on it.

    On Windows, Docker and Podman run their containers on WSL's kernel too. Each marks a container with a file.
    """
    in_container = os.path.exists("/.dockerenv") or os.path.exists("/run/.containerenv")
    return "microsoft" in platform.release().lower() and not in_container
