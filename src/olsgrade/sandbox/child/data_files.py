"""In the student's process: read-only copies of the assignment's data files, in the working folder.

The originals are out of its reach. A copy that the student's code removes or replaces is put back before anything
else runs.
"""

import os
import shutil
from pathlib import Path

READ_ONLY = 0o444


class DataFiles:
    def __init__(self) -> None:
        self._folder = Path.cwd()
        self._contents: dict[Path, bytes] = {}
        self._stamps: dict[Path, tuple[int, ...]] = {}

    def add(self, name: str, content: bytes) -> None:
        self._contents[self._folder / name] = content

    def start_afresh(self) -> None:
        """For a new exercise, which is to feel nothing of the last one."""
        os.chdir(self._folder)
        for path, content in self._contents.items():
            if not path.is_file() or path.read_bytes() != content:
                self._write(path)

    def restore(self) -> None:
        for path in self._contents:
            if self._stamps.get(path) != _stamp(path):
                self._write(path)

    def _write(self, path: Path) -> None:
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, READ_ONLY)) as file:
            file.write(self._contents[path])
        self._stamps[path] = _stamp(path)


def _stamp(path: Path) -> tuple[int, ...]:
    if not path.exists():
        return ()
    status = path.stat()
    return status.st_ino, status.st_mode, status.st_size, status.st_ctime_ns
