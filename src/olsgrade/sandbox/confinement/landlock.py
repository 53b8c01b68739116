"""Landlock's three system calls, at version 1 (Linux 5.13). `man 7 landlock` describes them.

Later versions add rights that we do not need: `system_calls.py` refuses what those govern. So student code meets the
same rules on every kernel.
"""

import ctypes
import enum
import os
import struct
from pathlib import Path

# The numbers are the same on x86-64 and aarch64.
CREATE_RULESET = 444
ADD_RULE = 445
RESTRICT_SELF = 446
RULE_PATH_BENEATH = 1


class Right(enum.IntFlag):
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
    """Denies every `Right`, except where `allow` grants it."""

    def __init__(self) -> None:
        attributes = struct.pack("=Q", sum(Right))
        self._descriptor = _call(CREATE_RULESET, attributes, len(attributes), 0)

    def allow(self, path: Path, rights: Right) -> None:
        """Grant `rights` on a file, or on a folder and all that lies beneath it."""
        descriptor = os.open(path, os.O_PATH)
        try:
            rule = struct.pack("=Qi", rights, descriptor)
            _call(ADD_RULE, self._descriptor, RULE_PATH_BENEATH, rule, 0)
        finally:
            os.close(descriptor)

    def enforce(self) -> None:
        """Bind this thread, and those that it starts, for good."""
        _call(RESTRICT_SELF, self._descriptor, 0)

    def close(self) -> None:
        os.close(self._descriptor)


def available() -> bool:
    try:
        Ruleset().close()
    except OSError:
        return False
    return True


def _call(number: int, *arguments: int | bytes) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in (number, *arguments)]
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"Landlock: {os.strerror(code)}")
    return result
