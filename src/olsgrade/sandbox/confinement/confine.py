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

PR_SET_PDEATHSIG = 1
PR_SET_NO_NEW_PRIVS = 38
CAPABILITY_VERSION = 0x20080522
LIBC = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """Prepared once in the warm process, and applied by each of its children."""

    def __init__(self, isolation: Isolation, scratch: Path, hidden: list[Path]) -> None:
        self._isolation, self._scratch, self._hidden = isolation, scratch, hidden
        self._files = SeparateUser(scratch) if isolation is Isolation.USER else file_rules.build(scratch, hidden)
        self._filter = system_calls.build_filter()
        self._notebook_filter = system_calls.build_filter(for_notebook=True)

    def apply(self, keep: int, for_notebook: bool) -> None:
        """Confine this process for good. Of its open files, only `keep` and the standard three stay."""
        scale = limits.NOTEBOOK_SCALE if for_notebook else 1
        most = {
            resource.RLIMIT_AS: psutil.Process().memory_info().vms + scale * limits.ADDRESS_SPACE,
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_FSIZE: scale * limits.FILE_SIZE,
            resource.RLIMIT_NOFILE: scale * limits.OPEN_FILES,
        }
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        _check(LIBC.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        self._files.enforce()
        os.closerange(3, keep)
        os.closerange(keep + 1, 1024)
        for limit, value in most.items():
            resource.setrlimit(limit, (value, value))
        _drop_capabilities()
        _check(LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))  # a change of user would clear this
        (self._notebook_filter if for_notebook else self._filter).load()
        proof.prove(self._isolation, self._scratch, self._hidden)


def _drop_capabilities() -> None:
    this_process = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0)
    empty_sets = (ctypes.c_uint32 * 6)()
    _check(LIBC.capset(this_process, empty_sets))


def _check(result: int) -> None:
    if result != 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
