"""In the student's process: read-only copies of the assignment's data files, in the working folder.

The originals are out of its reach. A copy that the student's code removes or replaces is put back before anything
else runs. A file's *stamp* is a cheap way to see that it has changed, without reading it.
"""

import os
import shutil
from pathlib import Path

READ_ONLY = 0o444


class DataFiles:
    """Keeps the contents of the data files in memory, and their copies on disk intact."""

    def __init__(self) -> None:
        self._folder = Path.cwd()
        self._contents: dict[Path, bytes] = {}
        self._stamps: dict[Path, tuple[int, ...]] = {}  # as each was when we wrote it

    def add(self, name: str, content: bytes) -> None:
        """Remember a data file. The next `restore` writes its copy."""
        self._contents[self._folder / name] = content

    def start_afresh(self) -> None:
        """Go back to the working folder, and write again each copy that is missing or has other content.

        This runs before each exercise, to undo what the previous exercise's code changed. Comparing contents is slower
        but surer than comparing stamps, as `restore` does.
        """
        os.chdir(self._folder)
        for path, content in self._contents.items():
            if not path.is_file() or path.read_bytes() != content:
                self._write(path)

    def restore(self) -> None:
        """Write each copy that has not been written yet, or whose stamp has changed since."""
        for path in self._contents:
            if self._stamps.get(path) != _stamp(path):  # always true for a copy that was never written
                self._write(path)

    def _write(self, path: Path) -> None:
        """Write a read-only copy of a data file, in place of whatever is at its path, and note its stamp."""
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        # The mode is given at creation, because the sandbox refuses chmod.
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, READ_ONLY)) as file:
            file.write(self._contents[path])
        self._stamps[path] = _stamp(path)


def _stamp(path: Path) -> tuple[int, ...]:
    """Return a file's inode, mode, size and time of last change. The result is empty if the file does not exist."""
    if not path.exists():
        return ()
    status = path.stat()
    return status.st_ino, status.st_mode, status.st_size, status.st_ctime_ns
