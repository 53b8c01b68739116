"""Opens a results folder, either to read it or to change it.

To read one, use `reading`, which writes nothing. To change one, call `to_change` inside `with locked(...)`. Only then
is a folder set up, or upgraded from the format of an earlier release.

The *register* is the folder's list of submissions, and the *log* is its list of decisions. A service such as Dropbox
may leave a conflicted copy of the log, whose decisions are then merged in.
"""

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

# What a new results folder must not hold already, since we would write over it.
WRITTEN = ("records", CASES, "grades.csv", "index.html", "feedback", "gradebook.db", "autograded")
# All that olsgrade may put in a results folder.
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
    """Open a results folder for the `with` block, without locking it or writing anything in it.

    A folder from an earlier release is read through a temporary, upgraded copy. The decisions in any conflicted copies
    of the log count too. Raises UserError if the path holds no results.
    """
    path = path.resolve()
    if not holds_results(path):
        _check_can_set_up(path, assignment=None)  # which raises, since there is no assignment to set it up for
    with earlier_formats.upgraded_copy(path) as readable_path:  # the upgraded copy, or else `path` itself
        folder = ResultsFolder(path, readable_path)
        merged_log = synced_copies.all_decisions(folder)
        if merged_log != folder.log:
            folder.replace_log(merged_log)  # in memory only
        yield folder


@contextlib.contextmanager
def locked(path: Path, assignment: Assignment | None = None, wait: float = 0) -> Iterator[None]:
    """Lock a results folder for the `with` block. Raises UserError if it is not free within `wait` seconds.

    If the path holds no results yet, a folder is set up there for `assignment`, or UserError is raised if that is None.
    """
    if not holds_results(path):
        _check_can_set_up(path, assignment)
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(path / ".lock").acquire(wait)
    except filelock.Timeout:
        raise UserError(f"Another olsgrade is working in {path}. Wait for it to finish.") from None
    with lock:
        if assignment and not holds_results(path):  # asked again, since another process may have set it up meanwhile
            _set_up(path, assignment)
        yield


def to_change(path: Path) -> tuple[ResultsFolder, list[Message]]:
    """Open a locked folder to change it, after upgrading it and merging in any conflicted copies of its log.

    Returns the folder, and what to tell the instructor about those copies.
    """
    earlier_formats.upgrade(path)  # first half of the upgrade: just far enough for `ResultsFolder` to read it
    folder = ResultsFolder(path)
    _keep_out_of_git(path)
    notices = synced_copies.merge(folder)
    if notices:  # there were copies, so the log on disk may have changed
        folder = ResultsFolder(path)
    earlier_formats.finish_upgrade(folder)  # second half: up to the newest format
    return folder, notices


def holds_results(path: Path) -> bool:
    """Tell whether this is a results folder, of this release or of an earlier one."""
    return (path / REGISTER).exists() or earlier_formats.holds_results(path)


def _check_can_set_up(path: Path, assignment: Assignment | None) -> None:
    """Raise UserError unless a new results folder for the assignment can be set up at this path, which has no register.

    It cannot if the path is a results folder that has lost its register, if there is no assignment, or if we would
    write over someone else's files.
    """
    if (path / DECISIONS).exists():
        # An interrupted set-up leaves just an empty log. Decisions, or the grader's records, show a lost register.
        was_in_use = (path / "records").exists() or files.load(path / DECISIONS, Log).decisions
        if was_in_use:
            raise UserError(f"{path / REGISTER} is missing. Restore it from a backup.")
    if assignment is None:
        raise UserError(f"{path} holds no results. Name the folder that `olsgrade grade` wrote.")
    for name in WRITTEN:
        if (path / name).exists():
            raise UserError(f"{path} already has a {name} that is not ours. Choose another --out.")


def _set_up(path: Path, assignment: Assignment) -> None:
    """Write a new results folder's first files. The register comes last, so a folder that has one is complete."""
    _keep_out_of_git(path)
    lesson = store_copy(path, "lesson.ipynb", assignment.joined_content(assignment.handout_path))
    register = Register(assignment=assignment.name, id=secrets.token_hex(8), lesson=lesson)
    log.save(path / DECISIONS, Log(folder=register.id, decisions=[]))
    files.save_readably(path / REGISTER, register)


def _keep_out_of_git(folder: Path) -> None:
    """Write a `.gitignore`, so that students' work and marks are not committed by mistake.

    Ours is the one line `*`, which ignores the whole folder. If the folder has a `.gitignore` of the instructor's own,
    that is kept, and gains a line such as `/copies` for each of our files that it does not list yet.
    """
    path = folder / ".gitignore"
    lines = path.read_bytes().splitlines() if path.exists() else []
    is_new_or_ours = lines in ([], [b"*"])
    if is_new_or_ours:
        files.write(path, b"*\n")
        return
    our_lines = [f"/{name}".encode() for name in OURS]
    missing_lines = [line for line in our_lines if line not in lines]
    files.write(path, b"\n".join(lines + missing_lines) + b"\n")
