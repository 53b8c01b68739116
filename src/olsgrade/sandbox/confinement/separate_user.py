"""Without Landlock, file permissions keep student code out: it runs as a user that owns nothing."""

import errno
import os
import socket
from pathlib import Path

# The range that systemd sets aside for users without an account. A rootless container has it too.
IDS = range(61184, 65520)


class SeparateUser:
    """One for each warm process, so that students who are graded side by side cannot open each other's files."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._claim = socket.socket(socket.AF_UNIX)
        self._id = next(each for each in IDS if each != os.getuid() and self._take(each))
        scratch.parent.chmod(0o711)

    def enforce(self) -> None:
        """Become this user."""
        os.chown(self._scratch, self._id, self._id)
        os.setgroups([])
        os.setgid(self._id)
        os.setuid(self._id)

    def _take(self, user: int) -> bool:
        """Only one socket can have a name, and the kernel frees the name however its process ends."""
        try:
            self._claim.bind(f"\0olsgrade-user-{user}")
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                return False
            raise
        return True
