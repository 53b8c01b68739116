"""Publishes a folder soon after each change, in a process that outlives the server however that ends."""

import json
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path

from olsgrade.errors import UserError
from olsgrade.week import desk

QUIET, LATEST = 0.5, 10  # seconds: it waits for a pause in the marking, but not for ever
WAIT_FOR_LOCK = 600


class Publisher:
    def __init__(self, path: Path) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(path)]
        self._process: subprocess.Popen[bytes] | None = None

    def expect(self, students: list[str] | None) -> None:
        """Call this before the change, with the folder locked. None is everyone."""
        if self._process is None or self._process.poll() is not None:
            self._process = subprocess.Popen(self._command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)
        assert self._process.stdin
        self._process.stdin.write(json.dumps(students).encode() + b"\n")

    def close(self) -> None:
        if self._process:
            self._process.communicate()


def _follow(path: Path) -> None:
    lines: queue.Queue[str] = queue.Queue()
    threading.Thread(target=_listen, args=[lines], daemon=True).start()
    while True:
        gathered = _gather(lines)
        if changes := [json.loads(line) for line in gathered if line]:
            _publish(path, None if None in changes else {student for each in changes for student in each})
        if "" in gathered:
            return


def _listen(lines: queue.Queue[str]) -> None:
    """An empty line says that the server has gone."""
    for line in sys.stdin:
        lines.put(line)
    lines.put("")


def _gather(lines: queue.Queue[str]) -> list[str]:
    gathered = [lines.get()]
    end = time.monotonic() + LATEST
    while gathered[-1] and time.monotonic() < end:
        try:
            gathered.append(lines.get(timeout=QUIET))
        except queue.Empty:
            break
    return gathered


def _publish(path: Path, students: set[str] | None) -> None:
    try:
        with desk.opened(path, wait=WAIT_FOR_LOCK) as folder:
            desk.publish(folder, students)
    except (UserError, OSError) as error:
        print(f"olsgrade: the marks are stored, but the table and the pages are behind: {error}", file=sys.stderr)


if __name__ == "__main__":
    _follow(Path(sys.argv[1]))
