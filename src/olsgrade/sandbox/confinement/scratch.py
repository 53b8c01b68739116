"""The one folder that student code may write to."""

import os
import uuid
from pathlib import Path

from olsgrade.sandbox import limits


def overfull(folder: str) -> bool:
    size = count = 0
    pending = [folder]
    while pending and size <= limits.SCRATCH_SIZE and count <= limits.SCRATCH_FILES:
        try:
            for entry in os.scandir(pending.pop()):
                count += 1
                size += entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
        except FileNotFoundError:  # removed while we were counting
            continue
        except OSError:  # made so that it cannot be counted
            return True
    return size > limits.SCRATCH_SIZE or count > limits.SCRATCH_FILES


def wipe(folder: Path) -> None:
    """Empty the folder. Unlike shutil.rmtree, this copes with any depth and with locked subfolders."""
    while entries := list(folder.iterdir()):
        for entry in entries:
            if entry.is_symlink() or not entry.is_dir():
                entry.unlink()
                continue
            entry.chmod(0o700)
            for inner in list(entry.iterdir()):
                if not inner.is_symlink():
                    inner.chmod(0o700)
                inner.rename(folder / uuid.uuid4().hex)
            entry.rmdir()
