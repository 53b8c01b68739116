"""Linux only: takes from a process all that a notebook has no need of. `docs/isolation.md` has the reasons."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil
import py_landlock as landlock
import pyseccomp as seccomp
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs
from py_landlock.prctl import set_no_new_privs

from olsgrade.sandbox import limits
from olsgrade.sandbox.isolation import Isolation

NOBODY = 65534
CLONE_THREAD = 0x10000
PR_SET_PDEATHSIG = 1
CAPABILITY_VERSION = 0x20080522
SYSTEM = "/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo /etc/ld.so.cache"
# Names, so that libseccomp finds the numbers for this processor and passes over those it lacks.
SYSTEM_CALLS = """
    read readv pread64 write writev pwrite64 recvfrom sendto lseek close dup dup2 dup3 pipe pipe2
    open openat stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat ftruncate fsync
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    poll ppoll select pselect6 nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday times
    getpid gettid getuid geteuid getgid getegid getrandom getrusage uname sysinfo exit exit_group
"""
LIBC = ctypes.CDLL(None, use_errno=True)


class Confinement:
    """Prepared once in the warm process, and applied by each of its children."""

    def __init__(self, isolation: Isolation, scratch: Path, hidden: list[Path]) -> None:
        self.ruleset = _file_rules(scratch, hidden) if isolation is Isolation.LANDLOCK else None
        self.filter = _system_call_filter()
        self.memory = psutil.Process().memory_info().vms + limits.ADDRESS_SPACE
        if isolation is Isolation.USER:
            scratch.parent.chmod(0o711)
            os.chown(scratch, NOBODY, NOBODY)

    def apply(self, keep: int) -> None:
        """Confine this process for good. Of its open files, only `keep` and the standard three stay."""
        Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        set_no_new_privs()
        if self.ruleset is None:
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)
        else:
            landlock.restrict_self(self.ruleset, None)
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
        _prove()


def _prove() -> None:
    """Too tight a confinement would fail right answers, and too loose a one would show them."""
    for library in (sysconfig, np):
        Path(str(library.__file__)).open("rb").close()
    try:
        Path(__file__).open("rb").close()
    except PermissionError:
        return
    raise PermissionError(f"student code could read {Path(__file__).parent.parent}")


def _file_rules(scratch: Path, hidden: list[Path]) -> landlock.RulesetFd:
    every_right = get_supported_fs(landlock.get_abi_version())
    ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=every_right))

    def allow(path: Path, rights: AccessFs) -> None:
        descriptor = os.open(path, os.O_PATH)
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed_access=rights, parent_fd=descriptor))
        os.close(descriptor)

    packages = [*site.getsitepackages(), site.getusersitepackages(), str(Path(np.__file__).parent.parent)]
    names = [*SYSTEM.split(), *packages, sysconfig.get_path("stdlib"), f"{sys.base_prefix}/lib"]
    roots = {Path(name).resolve() for name in names if os.access(name, os.R_OK)}
    # Any installed copy of this package holds the course, also one that belongs to another Python.
    copies = [copy for root in roots for place in ("", "python*/*-packages/") for copy in root.glob(f"{place}olsgrade")]
    secrets = {path.resolve() for path in (*hidden, *copies, Path(__file__).parent.parent)}
    for root in roots:
        if root.is_dir():
            allow(root, AccessFs.READ_DIR)
        for path in _around(root, secrets):
            allow(path, AccessFs.READ_FILE)
    allow(Path("/dev/urandom"), AccessFs.READ_FILE)
    allow(Path(os.devnull), AccessFs.READ_FILE | AccessFs.WRITE_FILE)
    allow(scratch, every_right & ~AccessFs.EXECUTE)
    return ruleset


def _around(path: Path, secrets: set[Path]) -> Iterator[Path]:
    """Paths that cover `path` less the secrets. Landlock has no rule that takes a subfolder back out."""
    if path in secrets or path.is_symlink():
        return
    if any(secret.is_relative_to(path) for secret in secrets):
        for entry in path.iterdir():
            yield from _around(entry, secrets)
    else:
        yield path


def _system_call_filter() -> seccomp.SyscallFilter:
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in SYSTEM_CALLS.split():
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(seccomp.ALLOW, name)
    # Threads but no processes. A filter cannot read clone3's flags; on ENOSYS, libc falls back on clone.
    rules.add_rule(seccomp.ALLOW, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    rules.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")
    rules.add_rule(seccomp.ALLOW, "prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):  # F_SETOWN would signal
        rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    return rules
