"""Runs student code as a user that owns only its scratch folder, so that file permissions keep it out of our files.

This is for systems without Landlock, the Linux feature with which a process limits its own access to files.
"""

import errno
import os
import socket
from pathlib import Path

# The range that systemd sets aside for users without an account. A rootless container has it too.
USER_IDS = range(61184, 65520)


class SeparateUser:
    """A user id for student code to run as.

    Each sandbox has its own, so that students who are graded side by side cannot open each other's files.
    """

    def __init__(self, scratch: Path) -> None:
        """Claim the first free user id, and open the scratch folder's parent so that this user can reach the folder."""
        self._scratch = scratch
        self._claim_socket = socket.socket(socket.AF_UNIX)
        self._id = next(user_id for user_id in USER_IDS if user_id != os.getuid() and self._try_to_claim(user_id))
        scratch.parent.chmod(0o711)  # other users may pass through the parent, but not list it

    def enforce(self) -> None:
        """Give the scratch folder to this user, and become this user for good."""
        os.chown(self._scratch, self._id, self._id)
        os.setgroups([])
        os.setgid(self._id)
        os.setuid(self._id)

    def _try_to_claim(self, user_id: int) -> bool:
        """Claim a user id for this sandbox. Return False if another sandbox has it.

        The claim is a socket that is named after the id. Only one socket can have a name, and the kernel frees the
        name however its process ends.
        """
        try:
            self._claim_socket.bind(f"\0olsgrade-user-{user_id}")  # a name that starts with \0 makes no file
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                return False
            raise
        return True
