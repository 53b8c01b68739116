"""The scratch folder, which is the one folder that student code may write to."""

import contextlib
import os
import uuid
from pathlib import Path

from olsgrade.sandbox import limits


def is_overfull(folder: str, limit_scale: int) -> bool:
    """Tell whether the folder holds more bytes or more files than `limit_scale` times the limits.

    `limit_scale` is 1 for exercises, and larger when a whole notebook is run. Subfolders are searched, and each counts
    as a file itself. If any subfolder cannot be read, the folder is taken to be overfull.
    """
    max_size = limit_scale * limits.SCRATCH_SIZE
    max_count = limit_scale * limits.SCRATCH_FILES
    size = count = 0
    folders_to_count = [folder]
    while folders_to_count and size <= max_size and count <= max_count:
        try:
            for entry in os.scandir(folders_to_count.pop()):
                count += 1
                with contextlib.suppress(FileNotFoundError):  # removed while we were counting
                    size += entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    folders_to_count.append(entry.path)
        except FileNotFoundError:  # the same, for a whole subfolder
            continue
        except OSError:  # such as a locked subfolder, which could hide any amount
            return True
    return size > max_size or count > max_count


def wipe(folder: Path) -> None:
    """Empty the folder. Unlike `shutil.rmtree`, this copes with any depth and with locked subfolders.

    It never descends. A subfolder is unlocked, its contents move up into `folder` under random names, and the next
    round deals with them.
    """
    while entries := list(folder.iterdir()):
        for entry in entries:
            if entry.is_symlink() or not entry.is_dir():
                entry.unlink()
                continue
            entry.chmod(0o700)
            for inner in list(entry.iterdir()):
                if not inner.is_symlink():  # `chmod` would follow a link
                    inner.chmod(0o700)  # a locked folder cannot be moved
                inner.rename(folder / uuid.uuid4().hex)
            entry.rmdir()
