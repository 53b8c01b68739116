"""What the code that opens a folder asks about earlier formats."""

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

BACKUPS = (format1.BACKUP, format2.BACKUP, format3.BACKUP)
VIEWS = ("feedback", "export", "marking", "autograded", format2.BACKUP)


def holds_results(path: Path) -> bool:
    return format1.is_in(path)


def upgrade(path: Path, original: Path | None = None) -> None:
    """Make the folder one that can be read. `original` is the folder of which this is a copy."""
    format1.upgrade(path, original or path)
    format2.upgrade(path)


def finish_upgrade(folder: ResultsFolder) -> None:
    """Make a folder that can be read into one that can be changed."""
    format3.upgrade(folder)


@contextlib.contextmanager
def upgraded_copy(path: Path) -> Iterator[Path]:
    """The folder itself, if it is up to date."""
    if (path / REGISTER).exists() and not format2.has(path / REGISTER):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as name:
        copy = Path(name, path.name)
        shutil.copytree(path, copy, ignore=shutil.ignore_patterns(*VIEWS), copy_function=shutil.copyfile)
        for folder in (copy, *copy.glob("*/")):
            folder.chmod(0o700)  # an archive may be read-only
        upgrade(copy, path)
        yield copy


def log_in(path: Path, folder: Register) -> Log:
    return format2.log(path, folder) if format2.has(path) else files.load(path, Log)


def register_in(path: Path) -> Register:
    return format2.register(path) if format2.has(path) else files.load(path, Register)
