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
SANDBOX_ERRNOS = (errno.EPERM, errno.EACCES, errno.EXDEV, errno.EFBIG, errno.EMFILE)
# Libraries look here to learn about the machine, and do without.
SYSTEM_FOLDERS = ("/proc/", "/sys/", "/etc/")

noted: list[str] = []  # a few words on each refusal since the last cell


def watch() -> None:
    """Note each refusal from now on, by listening to Python's audit events.

    Only a confined process may call this: to learn whether a file will be refused, we really try to open it.
    """
    ignored_folders = (os.getcwd(), *SYSTEM_FOLDERS)

    def on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
        """Note the event if the sandbox always refuses it, or if it opens a file that the sandbox refuses."""
        if event.startswith(REFUSED_EVENTS):
            _note(event)
        elif event == "open":
            path, mode, flags = arguments[:3]
            # `open()` passes a mode, such as "r", and `os.open()` passes None. We must skip `os.open()`, or the call
            # of it in `try_file` would set off this hook without end.
            if mode:
                try_file(path, flags)
        elif event == "sqlite3.connect":
            database = arguments[0]
            try_file(database, os.O_RDWR | os.O_CREAT)

    def try_file(path: Any, flags: int) -> None:
        """Open a file that the code is about to open, and note a refusal if the sandbox does not allow that.

        A file in the working folder or in one of the `SYSTEM_FOLDERS` is not tried.
        """
        is_open_already = isinstance(path, int)  # a file descriptor
        if is_open_already:
            return
        absolute_path = os.path.abspath(os.fsdecode(path))
        if absolute_path.startswith(ignored_folders):
            return
        try:
            os.close(os.open(path, flags))
        except OSError as error:
            note_if_from_sandbox(error)

    sys.addaudithook(on_audit_event)


def note_if_from_sandbox(error: BaseException | None) -> None:
    """Note a refusal if the sandbox caused this error, or any error in the chain that led to it."""
    while error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None) in SANDBOX_ERRNOS:
            _note(f"{type(error).__name__}: {error}")
        error = error.__context__  # a library may have wrapped the sandbox's error in its own


def _note(refusal: str) -> None:
    """Add a refusal to `noted`, unless a module is being imported.

    Many libraries test what the machine offers when they are imported, and work well without what is refused.
    """
    is_importing = any("importlib" in frame.f_code.co_filename for frame, _ in traceback.walk_stack(None))
    if not is_importing:
        noted.append(refusal)
