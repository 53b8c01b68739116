"""Landlock's three system calls, at version 1 (Linux 5.13).

Landlock is the part of Linux with which a process gives up its access to files. `man 7 landlock` describes it.
Later versions add rights that we do not need: `system_calls.py` refuses what those govern. So student code meets the
same rules on every kernel.
"""

import ctypes
import enum
import os
import struct
from pathlib import Path

# The numbers of the system calls, which are the same on x86-64 and aarch64.
CREATE_RULESET = 444
ADD_RULE = 445
RESTRICT_SELF = 446

RULE_PATH_BENEATH = 1  # the kind of rule that is about a path and all that lies beneath it
NO_FLAGS = 0


class Right(enum.IntFlag):
    """The kinds of access to a file or a folder, as the kernel numbers them."""

    EXECUTE = 1 << 0
    WRITE_FILE = 1 << 1
    READ_FILE = 1 << 2
    READ_DIR = 1 << 3
    REMOVE_DIR = 1 << 4
    REMOVE_FILE = 1 << 5
    MAKE_CHAR = 1 << 6
    MAKE_DIR = 1 << 7
    MAKE_REG = 1 << 8
    MAKE_SOCK = 1 << 9
    MAKE_FIFO = 1 << 10
    MAKE_BLOCK = 1 << 11
    MAKE_SYM = 1 << 12


class Ruleset:
    """A set of rules that denies every `Right`, except where `allow` grants it."""

    def __init__(self) -> None:
        """Have the kernel make a ruleset that governs every right, and as yet grants none."""
        all_rights = struct.pack("=Q", sum(Right))  # a `struct landlock_ruleset_attr`
        self._descriptor = _system_call(CREATE_RULESET, all_rights, len(all_rights), NO_FLAGS)

    def allow(self, path: Path, rights: Right) -> None:
        """Grant `rights` on a file, or on a folder and all that lies beneath it."""
        descriptor = os.open(path, os.O_PATH)
        try:
            rule = struct.pack("=Qi", rights, descriptor)  # a `struct landlock_path_beneath_attr`
            _system_call(ADD_RULE, self._descriptor, RULE_PATH_BENEATH, rule, NO_FLAGS)
        finally:
            os.close(descriptor)

    def enforce(self) -> None:
        """Put this thread, and those that it starts, under the rules for good."""
        _system_call(RESTRICT_SELF, self._descriptor, NO_FLAGS)

    def close(self) -> None:
        os.close(self._descriptor)


def available() -> bool:
    """Tell whether the kernel offers Landlock, by trying to make a ruleset."""
    try:
        Ruleset().close()
    except OSError:
        return False
    return True


def _system_call(number: int, *arguments: int | bytes) -> int:
    """Make the system call with this number and return its result, or raise `OSError` if it fails."""
    c_arguments = [ctypes.c_long(value) if isinstance(value, int) else value for value in (number, *arguments)]
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*c_arguments)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"Landlock: {os.strerror(code)}")
    return result
