"""In a notebook's process: notes what the sandbox refuses, also where the code catches the error and goes on.

This protects nothing, since the kernel does the refusing. It lets the grader tell our refusal from a student's mistake.
"""

import errno
import os
import sys
import traceback
from typing import Any

# How Python's audit events start, for the network and for other programs.
REFUSED_EVENTS = (
    "socket.getaddrinfo",
    "socket.gethostby",
    "subprocess.",
    "os.system",
    "os.fork",
    "os.exec",
    "os.posix_spawn",
)
# The errors that the sandbox's rules and limits give.
OUR_ERRORS = (errno.EPERM, errno.EACCES, errno.EXDEV, errno.EFBIG, errno.EMFILE)
# Libraries look here to learn about the machine, and do without.
SYSTEM_FOLDERS = ("/proc/", "/sys/", "/etc/")

noted: list[str] = []  # since the last cell


def watch() -> None:
    """Note each refusal from now on. Only a confined process may call this, since files are opened on trial."""
    passed_over = (os.getcwd(), *SYSTEM_FOLDERS)

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event.startswith(REFUSED_EVENTS):
            _note(event)
        elif event == "open" and arguments[1]:  # `os.open` has no mode, so our own trial is not heard
            try_file(arguments[0], arguments[2])
        elif event == "sqlite3.connect":
            try_file(arguments[0], os.O_RDWR | os.O_CREAT)

    def try_file(path: Any, flags: int) -> None:
        if isinstance(path, int) or os.path.abspath(os.fsdecode(path)).startswith(passed_over):
            return
        try:
            os.close(os.open(path, flags))
        except OSError as error:
            note_if_ours(error)

    sys.addaudithook(hear)


def note_if_ours(error: BaseException | None) -> None:
    """Note an error that the sandbox caused, also where a library has wrapped it in its own."""
    while error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None) in OUR_ERRORS:
            _note(f"{type(error).__name__}: {error}")
        error = error.__context__


def _note(refusal: str) -> None:
    """Note a refusal, unless a library is being imported. Many then try what the machine offers, and do without."""
    if not any("importlib" in frame.f_code.co_filename for frame, _ in traceback.walk_stack(None)):
        noted.append(refusal)
