"""Linux only: takes from a process all that a notebook has no need of. `docs/isolation.md` has the reasons."""

import ctypes
import os
import resource
import signal
from pathlib import Path

import psutil

from olsgrade.sandbox import limits
from olsgrade.sandbox.confinement import file_rules, proof, system_calls
from olsgrade.sandbox.confinement.isolation import Isolation
from olsgrade.sandbox.confinement.separate_user import SeparateUser

# From `man 2 prctl` and `man 2 capset`.
PR_SET_PDEATHSIG = 1  # sets the signal that a process gets when its parent dies
PR_SET_NO_NEW_PRIVS = 38
CAPABILITY_VERSION = 0x20080522

FIRST_DESCRIPTOR = 3  # after stdin, stdout and stderr
END_OF_DESCRIPTORS = 1024
KILL_FIRST = b"1000"  # the highest score by which the kernel chooses a process to kill when memory runs out
LIBC = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """The restrictions on files, system calls and resources under which student code runs.

    They are prepared once in the warm process (`server.py`), and each child that it forks applies them to itself.
    """

    def __init__(self, isolation: Isolation, scratch: Path, hidden: list[Path]) -> None:
        """Prepare the restrictions. Student code may write only in `scratch`, and must not read what is `hidden`."""
        self._isolation = isolation
        self._scratch = scratch
        self._hidden = hidden
        # Files are closed to student code either by becoming a user that owns nothing, or by Linux's Landlock rules.
        self._file_guard = SeparateUser(scratch) if isolation is Isolation.USER else file_rules.build(scratch, hidden)
        self._exercise_filter = system_calls.build_filter(for_notebook=False)
        self._notebook_filter = system_calls.build_filter(for_notebook=True)

    def apply(self, kept_descriptor: int, for_notebook: bool) -> None:
        """Confine this process for good, and then check that the confinement works.

        Of its open files, only `kept_descriptor` and the standard three stay. A process that is to run a whole notebook
        gets higher limits, and a few more system calls.
        """
        scale = limits.NOTEBOOK_SCALE if for_notebook else 1
        address_space_in_use = psutil.Process().memory_info().vms
        resource_limits = {
            resource.RLIMIT_AS: address_space_in_use + scale * limits.ADDRESS_SPACE,
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_FSIZE: scale * limits.FILE_SIZE,
            resource.RLIMIT_NOFILE: scale * limits.OPEN_FILES,
        }
        Path("/proc/self/oom_score_adj").write_bytes(KILL_FIRST)
        _raise_if_failed(LIBC.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))  # 1 is "on", which Landlock and seccomp require
        self._file_guard.enforce()
        os.closerange(FIRST_DESCRIPTOR, kept_descriptor)
        os.closerange(kept_descriptor + 1, END_OF_DESCRIPTORS)
        for limit, value in resource_limits.items():
            resource.setrlimit(limit, (value, value))  # the hard limit too, so that student code cannot raise it
        _drop_capabilities()
        # Ask to be killed when the parent dies. The file guard must come first: a change of user clears this request.
        _raise_if_failed(LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
        system_call_filter = self._notebook_filter if for_notebook else self._exercise_filter
        system_call_filter.load()
        # This raises an error if the process can read hidden files, or cannot use the libraries or `scratch`.
        proof.prove(self._isolation, self._scratch, self._hidden)


def _drop_capabilities() -> None:
    """Give up all of Linux's capabilities, so that even root is bound by the permissions of files."""
    this_process = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0)  # a header, in which process id 0 is the caller
    empty_sets = (ctypes.c_uint32 * 6)()  # effective, permitted and inheritable, in two words each
    _raise_if_failed(LIBC.capset(this_process, empty_sets))


def _raise_if_failed(result: int) -> None:
    """Raise an `OSError` from `errno` if a function of the C library returned anything but 0."""
    if result != 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
