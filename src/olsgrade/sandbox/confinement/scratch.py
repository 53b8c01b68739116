"""The one folder that student code may write to."""

import os
import uuid
from pathlib import Path

from olsgrade.sandbox import limits


def overfull(folder: str, scale: int = 1) -> bool:
    """Whether the folder holds more than `scale` times the limits."""
    most_size, most_files = scale * limits.SCRATCH_SIZE, scale * limits.SCRATCH_FILES
    size = count = 0
    pending = [folder]
    while pending and size <= most_size and count <= most_files:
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
    return size > most_size or count > most_files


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
