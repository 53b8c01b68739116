"""What the code that opens a results folder needs to know about earlier formats.

A folder of format 1 or 2 must be upgraded to format 3 before it can be read. One of format 3 can be read as it is, and
is upgraded to format 4 before it is changed. The register is the folder's list of submissions, and the log is its list
of all that people decided.
"""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from olsgrade.common import files
from olsgrade.results.decisions.log import Log
from olsgrade.results.people.submissions import Register
from olsgrade.results.storage.folder import REGISTER, ResultsFolder
from olsgrade.results.storage.upgrade import format1, format2, format3

BACKUPS = (format1.BACKUP, format2.BACKUP, format3.BACKUP)  # the subfolders that keep the old files
NOT_NEEDED_TO_READ = ("feedback", "export", "marking", "autograded", format2.BACKUP)


def holds_results(path: Path) -> bool:
    """Tell whether this is a results folder of format 1: it has the settings file, and the lesson or the records."""
    return (path / format1.SETTINGS).exists() and any((path / name).exists() for name in (format1.LESSON, "records"))


def upgrade(path: Path, original: Path | None = None) -> None:
    """Upgrade a folder of format 1 or 2 in place, so that it can be read.

    Each of the two upgrades checks the folder's format, and leaves a folder of any other format alone.

    If `path` is a temporary copy, `original` is the folder that it was copied from. Format 1's gradebook may lie beside
    the original folder, and so be missing from the copy.
    """
    format1.upgrade(path, original or path)
    format2.upgrade(path)


def finish_upgrade(folder: ResultsFolder) -> None:
    """Upgrade a folder that can be read to the newest format, so that it can be changed too."""
    format3.upgrade(folder)


@contextlib.contextmanager
def upgraded_copy(path: Path) -> Iterator[Path]:
    """Give a path at which the folder can be read, without writing in the folder.

    For format 1 or 2 that is a temporary copy, which has been upgraded. For a later format it is the folder itself.
    """
    is_format_3_or_later = (path / REGISTER).exists() and not format2.is_old(path / REGISTER)
    if is_format_3_or_later:
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as scratch:
        copy = Path(scratch, path.name)
        # An archived folder may be read-only. `copyfile` leaves the files' modes behind, and `chmod` mends the folders.
        shutil.copytree(path, copy, ignore=shutil.ignore_patterns(*NOT_NEEDED_TO_READ), copy_function=shutil.copyfile)
        for folder in (copy, *copy.glob("*/")):
            folder.chmod(0o700)
        upgrade(copy, original=path)
        yield copy


def read_log_of_any_format(path: Path, register: Register) -> Log:
    """Read a log of format 2 or later. `register` is that of the folder which the log belongs to."""
    return format2.read_log(path, register) if format2.is_old(path) else files.load(path, Log)


def read_register_of_any_format(path: Path) -> Register:
    """Read a register of format 2 or later."""
    return format2.read_register(path) if format2.is_old(path) else files.load(path, Register)
