"""Linux only: takes from a process all that a notebook has no need of. `docs/isolation.md` has the reasons."""

import ctypes
import os
import resource
import signal
from pathlib import Path

import psutil

from olsgrade.sandbox import file_rules, limits, proof, system_calls
from olsgrade.sandbox.isolation import Isolation

NOBODY = 65534
PR_SET_PDEATHSIG = 1
PR_SET_NO_NEW_PRIVS = 38
CAPABILITY_VERSION = 0x20080522
LIBC = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """Prepared once in the warm process, and applied by each of its children."""

    def __init__(self, isolation: Isolation, scratch: Path, hidden: list[Path]) -> None:
        self.ruleset = file_rules.build(scratch, hidden) if isolation is Isolation.LANDLOCK else None
        self.filter = system_calls.build_filter()
        self.memory = psutil.Process().memory_info().vms + limits.ADDRESS_SPACE
        if isolation is Isolation.USER:
            scratch.parent.chmod(0o711)
            os.chown(scratch, NOBODY, NOBODY)

    def apply(self, keep: int) -> None:
        """Confine this process for good. Of its open files, only `keep` and the standard three stay."""
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        LIBC.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        if self.ruleset is None:
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)
        else:
            self.ruleset.enforce()
        os.closerange(3, keep)
        os.closerange(keep + 1, 1024)
        for limit, value in {
            resource.RLIMIT_AS: self.memory,
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_FSIZE: limits.FILE_SIZE,
            resource.RLIMIT_NOFILE: limits.OPEN_FILES,
        }.items():
            resource.setrlimit(limit, (value, value))
        no_capabilities = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
        if LIBC.capset(*no_capabilities) or LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0):
            raise OSError(ctypes.get_errno(), "cannot give up privileges")
        self.filter.load()
        proof.prove()
