"""The system calls that student code may make."""

import errno
import fcntl
import os
import socket
import termios

import pyseccomp as seccomp

CLONE_THREAD = 0x10000
# Names, so that libseccomp finds the numbers for this processor. Landlock's version 1 does not govern truncation, so
# `truncate`, `creat` and `openat2` must stay off this list.
ALLOWED = """
    read readv pread64 write writev pwrite64 recvfrom sendto lseek close dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat ftruncate fsync
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    poll ppoll select pselect6 nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday times
    getpid gettid getuid geteuid getgid getegid getrandom getrusage uname sysinfo exit exit_group
"""
# A whole notebook also needs these, for asyncio, SQLite and dbm. They act only on the process and what it has open.
FOR_NOTEBOOKS = """
    epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 getsockname getpeername getsockopt shutdown fdatasync
    getppid umask
"""
# In a notebook these succeed and do nothing, as copying a file needs. Landlock would not keep them to its own files.
WITHOUT_EFFECT = "chmod fchmod fchmodat fchown utimensat listxattr llistxattr flock"
SOCKET_KIND = 0xF  # the bits of a socket's type that are no flags


def build_filter(for_notebook: bool = False) -> seccomp.SyscallFilter:
    """Return the filter for an exercise's process, or the wider one for a whole notebook's."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: seccomp.Arg, action: int = seccomp.ALLOW) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # aarch64 lacks the older calls
            rules.add_rule(action, name, *conditions)

    for name in ALLOWED.split():
        allow(name)
    # O_TRUNC empties a file even when it is opened for reading. It may only go with writing, which Landlock checks.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    # Threads but no processes. A filter cannot read clone3's flags; on ENOSYS, libc falls back on clone.
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))  # to read its own limits
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):  # F_SETOWN would signal
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    if not for_notebook:
        rules.add_rule(seccomp.ERRNO(errno.ENOTTY), "ioctl")
        return rules

    for name in FOR_NOTEBOOKS.split():
        allow(name)
    for name in WITHOUT_EFFECT.split():
        allow(name, action=seccomp.ERRNO(0))
    # A pair of streams leads only to itself. A datagram could be sent to any socket that has a name.
    allow("socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, SOCKET_KIND, socket.SOCK_STREAM))
    allow("ioctl", seccomp.Arg(1, seccomp.EQ, termios.FIONBIO))
    allow("ioctl", seccomp.Arg(1, seccomp.NE, termios.FIONBIO), action=seccomp.ERRNO(errno.ENOTTY))
    allow("fcntl", seccomp.Arg(1, seccomp.EQ, fcntl.F_GETLK))
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):  # one process needs no lock, and one on a library would hold others
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command), action=seccomp.ERRNO(0))
    return rules
