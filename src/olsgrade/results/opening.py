"""Opens a results folder: locks it, sets it up if it is new, and upgrades it if it is old."""

import contextlib
import secrets
from collections.abc import Iterator
from pathlib import Path

import filelock

from olsgrade import files
from olsgrade.course import Assignment
from olsgrade.decisions.log import Decisions
from olsgrade.errors import UserError
from olsgrade.people.submissions import Register
from olsgrade.results.folder import CASES, DECISIONS, REGISTER, Folder, keep
from olsgrade.results.upgrade import format1

# What a folder must not hold already, since we would write over it.
WRITTEN = ("records", CASES, "grades.csv", "index.html", "feedback", "gradebook.db", "autograded")
OURS = (REGISTER, DECISIONS, "copies", "export", "marking", "model-answers.json", format1.BACKUP, ".lock", *WRITTEN)


@contextlib.contextmanager
def opened(path: Path, assignment: Assignment | None = None, wait: float = 0) -> Iterator[Folder]:
    """With an assignment, the folder is made if need be, and must hold that assignment's results."""
    path = path.resolve()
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
        format1.upgrade(path)
        folder = Folder(path)
        if assignment and folder.register.assignment != assignment.name:
            raise UserError(f"{path} holds the results of {folder.register.assignment}. Choose another --out.")
        _keep_out_of_git(path)
        yield folder


def holds_results(path: Path) -> bool:
    return (path / REGISTER).exists() or format1.is_in(path)


def _check_unused(path: Path, assignment: Assignment | None) -> None:
    has_decisions = (path / DECISIONS).exists()
    if has_decisions and ((path / "records").exists() or files.load(path / DECISIONS, Decisions).decisions):
        raise UserError(f"{path / REGISTER} is missing. Restore it from a backup.")
    if assignment is None:
        raise UserError(f"{path} holds no results. Name the folder that `olsgrade grade` wrote.")
    if taken := [name for name in WRITTEN if (path / name).exists()]:
        raise UserError(f"{path} already has a {taken[0]} that is not ours. Choose another --out.")


def _set_up(path: Path, assignment: Assignment) -> None:
    """The register comes last: a folder that has one is whole."""
    _keep_out_of_git(path)
    files.save_readably(path / DECISIONS, Decisions(decisions=[]))
    lesson = keep(path, "lesson.ipynb", assignment.released.read_bytes())
    files.save_readably(path / REGISTER, Register(assignment=assignment.name, id=secrets.token_hex(8), lesson=lesson))


def _keep_out_of_git(folder: Path) -> None:
    path = folder / ".gitignore"
    lines = path.read_bytes().splitlines() if path.exists() else []
    if lines in ([], [b"*"]):
        files.write(path, b"*\n")
        return
    ours = [f"/{name}".encode() for name in OURS]
    files.write(path, b"\n".join([*lines, *(line for line in ours if line not in lines)]) + b"\n")
