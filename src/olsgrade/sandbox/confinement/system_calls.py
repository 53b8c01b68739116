"""The system calls that student code may make, as a filter for Linux's seccomp.

`seccomp.Arg(position, comparison, ...)` is a condition on one argument of a call, counted from 0.
`seccomp.Arg(position, MASKED_EQ, mask, value)` holds if `argument & mask == value`.
"""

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
# In a notebook, the filter skips these calls but reports success, so that copying a file does not fail. They must not
# really run: Landlock does not govern them, so they could act on files outside the scratch folder.
WITHOUT_EFFECT = "chmod fchmod fchmodat fchown utimensat listxattr llistxattr flock"
SOCKET_KIND = 0xF  # the bits of a socket's type that say stream or datagram. The others are flags
PRETEND_SUCCESS = seccomp.ERRNO(0)
ANSWER_NO_TERMINAL = seccomp.ERRNO(errno.ENOTTY)


def build_filter(for_notebook: bool) -> seccomp.SyscallFilter:
    """Return the filter for an exercise's process, or the wider one for a whole notebook's.

    Any call that has no rule fails with EPERM.
    """
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in ALLOWED.split():
        _add_rule(rules, name)
    # An `open` is allowed if it lacks O_TRUNC, or is O_WRONLY, or is O_RDWR. The aim is to refuse `O_RDONLY | O_TRUNC`,
    # which empties a file although Landlock, the guard of the files, counts the call as mere reading.
    for name, flags_position in (("open", 1), ("openat", 2)):
        _add_rule(rules, name, seccomp.Arg(flags_position, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        _add_rule(rules, name, seccomp.Arg(flags_position, seccomp.MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        _add_rule(rules, name, seccomp.Arg(flags_position, seccomp.MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    # `clone` may start a thread, but no process. A filter cannot read the flags of `clone3`, so that call is answered
    # with "not implemented", at which libc falls back on `clone`.
    _add_rule(rules, "clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    # The process may read its own limits: the process id (argument 0) is 0, and the new limit (argument 2) is NULL.
    _add_rule(rules, "prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    # Only these commands of `fcntl` are allowed. F_SETOWN, for one, would let the process send signals to others.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        _add_rule(rules, "fcntl", _command_is(command))
    if for_notebook:
        _add_notebook_rules(rules)
    else:
        rules.add_rule(ANSWER_NO_TERMINAL, "ioctl")  # every `ioctl` fails, as it does on a file that is no terminal
    return rules


def _add_notebook_rules(rules: seccomp.SyscallFilter) -> None:
    """Add to the filter the calls that only a whole notebook may make."""
    for name in FOR_NOTEBOOKS.split():
        _add_rule(rules, name)
    for name in WITHOUT_EFFECT.split():
        _add_rule(rules, name, action=PRETEND_SUCCESS)
    # A pair of stream sockets may be made, since they reach just each other. A pair of datagram sockets may not, since
    # those could send to any named socket.
    _add_rule(rules, "socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, SOCKET_KIND, socket.SOCK_STREAM))
    # The only ioctl that works is FIONBIO, which makes a socket non-blocking.
    _add_rule(rules, "ioctl", _command_is(termios.FIONBIO))
    _add_rule(rules, "ioctl", seccomp.Arg(1, seccomp.NE, termios.FIONBIO), action=ANSWER_NO_TERMINAL)
    # Locks can be asked about, but are never taken. A lone process needs none, and a lock on a library's file would
    # hold up other processes.
    _add_rule(rules, "fcntl", _command_is(fcntl.F_GETLK))
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        _add_rule(rules, "fcntl", _command_is(command), action=PRETEND_SUCCESS)


def _add_rule(rules: seccomp.SyscallFilter, name: str, *conditions: seccomp.Arg, action: int = seccomp.ALLOW) -> None:
    """Allow a system call, or answer it with another `action`, where its arguments meet all the conditions.

    A call that this processor does not have is passed over. aarch64 lacks the older ones.
    """
    if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
        rules.add_rule(action, name, *conditions)


def _command_is(command: int) -> seccomp.Arg:
    """Return the condition that a call of `fcntl` or `ioctl` has this command, which is its second argument."""
    return seccomp.Arg(1, seccomp.EQ, command)
