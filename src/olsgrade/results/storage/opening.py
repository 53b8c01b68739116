"""Opens a results folder to read it, or locks it to change it. Only then is it set up or upgraded."""

import contextlib
import secrets
from collections.abc import Iterator
from pathlib import Path

import filelock

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message
from olsgrade.grading.course import Assignment
from olsgrade.results.decisions import log
from olsgrade.results.decisions.log import Log
from olsgrade.results.people.submissions import Register
from olsgrade.results.storage import synced_copies
from olsgrade.results.storage.folder import CASES, DECISIONS, MODELS, REGISTER, ResultsFolder, store_copy
from olsgrade.results.storage.upgrade import earlier_formats

# What a folder must not hold already, since we would write over it.
WRITTEN = ("records", CASES, "grades.csv", "index.html", "feedback", "gradebook.db", "autograded")
OURS = (
    REGISTER,
    DECISIONS,
    MODELS,
    "alike.json",
    "languages.json",
    "copies",
    "export",
    "marking",
    "quiz",
    "uploads",
    synced_copies.MERGED,
    synced_copies.SET_ASIDE,
    *earlier_formats.BACKUPS,
    ".lock",
    *WRITTEN,
)


@contextlib.contextmanager
def reading(path: Path) -> Iterator[ResultsFolder]:
    """It takes no lock and writes nothing in the folder. An old one is read through an upgraded copy."""
    path = path.resolve()
    if not holds_results(path):
        _check_unused(path, None)
    with earlier_formats.upgraded_copy(path) as parts:
        folder = ResultsFolder(path, parts)
        if (merged := synced_copies.all_decisions(folder)) != folder.log:
            folder.reorder(merged)
        yield folder


@contextlib.contextmanager
def locked(path: Path, assignment: Assignment | None = None, wait: float = 0) -> Iterator[None]:
    """With an assignment, the folder is made if need be."""
    if not holds_results(path):
        _check_unused(path, assignment)
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(path / ".lock").acquire(wait)
    except filelock.Timeout:
        raise UserError(f"Another olsgrade is working in {path}. Wait for it to finish.") from None
    with lock:
        if assignment and not holds_results(path):
            _set_up(path, assignment)
        yield


def to_change(path: Path) -> tuple[ResultsFolder, list[Message]]:
    """Open the folder, upgraded and with any synced copies merged in. Call this with the folder locked.

    Also returns what to tell the instructor about those copies.
    """
    earlier_formats.upgrade(path)
    folder = ResultsFolder(path)
    _keep_out_of_git(path)
    if said := synced_copies.merge(folder):
        folder = ResultsFolder(path)
    earlier_formats.finish_upgrade(folder)
    return folder, said


def holds_results(path: Path) -> bool:
    return (path / REGISTER).exists() or earlier_formats.holds_results(path)


def _check_unused(path: Path, assignment: Assignment | None) -> None:
    has_decisions = (path / DECISIONS).exists()
    if has_decisions and ((path / "records").exists() or files.load(path / DECISIONS, Log).decisions):
        raise UserError(f"{path / REGISTER} is missing. Restore it from a backup.")
    if assignment is None:
        raise UserError(f"{path} holds no results. Name the folder that `olsgrade grade` wrote.")
    if taken := [name for name in WRITTEN if (path / name).exists()]:
        raise UserError(f"{path} already has a {taken[0]} that is not ours. Choose another --out.")


def _set_up(path: Path, assignment: Assignment) -> None:
    """The register comes last: a folder that has one is whole."""
    _keep_out_of_git(path)
    lesson = store_copy(path, "lesson.ipynb", assignment.whole(assignment.released))
    register = Register(assignment=assignment.name, id=secrets.token_hex(8), lesson=lesson)
    log.save(path / DECISIONS, Log(folder=register.id, decisions=[]))
    files.save_readably(path / REGISTER, register)


def _keep_out_of_git(folder: Path) -> None:
    path = folder / ".gitignore"
    lines = path.read_bytes().splitlines() if path.exists() else []
    if lines in ([], [b"*"]):
        files.write(path, b"*\n")
        return
    ours = [f"/{name}".encode() for name in OURS]
    files.write(path, b"\n".join([*lines, *(line for line in ours if line not in lines)]) + b"\n")
