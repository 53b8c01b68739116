"""Deals with the conflicted copies that a service such as Dropbox leaves when two machines have changed a folder.

The *log* is the folder's list of decisions. Decisions are only ever added, so two copies of it can be merged, and marks
that then differ flag their student. The *register* is its list of submissions, and copies of that are not merged.
`docs/commands.md` has the rules, under "Synced folders".
"""

import re
from pathlib import Path

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, message
from olsgrade.results.decisions import log
from olsgrade.results.decisions.log import AnyDecision, Log
from olsgrade.results.storage.folder import DECISIONS, REGISTER, ResultsFolder, belong_together
from olsgrade.results.storage.upgrade import earlier_formats

# The subfolders to which a copy of the log is moved, if it was merged and if it was not.
MERGED = "merged"
SET_ASIDE = "set-aside"
CONFLICT = re.compile("[ck]onfli", re.IGNORECASE)  # as Dropbox, Nextcloud and Syncthing write it, in most languages


def copies_of(path: Path) -> list[Path]:
    """Return the files beside this one that are named like a copy of it, such as `decisions (conflicted copy).json`.

    Each service has its own way to name a copy, but all keep the file's own name in it. Hidden files are left out.
    """
    named_alike = path.parent.glob(f"*{path.stem}*{path.suffix}")
    return sorted(copy for copy in named_alike if copy != path and not copy.name.startswith("."))


def all_decisions(folder: ResultsFolder) -> list[AnyDecision]:
    """Return the folder's log, merged with any conflicted copies of it. Nothing is written.

    Raises UserError if such a copy, or a copy of the register, is about work that the folder lacks.
    """
    _check_copies_of_register(folder)
    decisions = folder.log
    for copy in copies_of(folder.path / DECISIONS):
        copied_log = earlier_formats.read_log_of_any_format(copy, folder.register)
        if not _is_conflicted(copy, copied_log, folder.log):
            continue
        if not belong_together(copied_log, folder.register):
            raise UserError(
                f"{copy} has decisions about work that this folder lacks. If that work is on another machine, let the "
                "folder finish syncing. If the file is another class's, move it out of the folder."
            )
        decisions = log.merged(decisions, copied_log.decisions)
    return decisions


def merge(folder: ResultsFolder) -> list[Message]:
    """Merge the conflicted copies into the folder's log on disk, and move every copy of the log to a subfolder.

    A conflicted copy goes to `merged/`. Any other is taken for a person's backup, and goes unmerged to `set-aside/`.
    Returns a line for the instructor about each copy. The `folder` object still has the old log afterwards.
    """
    decisions = all_decisions(folder)
    if decisions != folder.log:
        log.save(folder.path / DECISIONS, Log(folder=folder.register.id, decisions=decisions))
    notices = []
    for copy in copies_of(folder.path / DECISIONS):
        copied_log = earlier_formats.read_log_of_any_format(copy, folder.register)
        if _is_conflicted(copy, copied_log, folder.log):
            _move_into(folder.path / MERGED, copy)
            notices.append(message("desk.merged", items=[copy.name]))
        else:
            _move_into(folder.path / SET_ASIDE, copy)
            notices.append(message("desk.set-aside", name=copy.name))
    return notices


def _check_copies_of_register(folder: ResultsFolder) -> None:
    """Raise UserError if a copy of the register lists a submission that the folder's own register lacks."""
    registered_ids = {submission.id for submission in folder.register.submissions}
    for copy in copies_of(folder.path / REGISTER):
        copied_register = earlier_formats.read_register_of_any_format(copy)
        if any(submission.id not in registered_ids for submission in copied_register.submissions):
            raise UserError(
                f"{copy} lists work that {REGISTER} lacks, so two machines have graded in this folder. Keep the one "
                f"with more work as {REGISTER}, move the other out of the folder, and grade the missing work again."
            )


def _is_conflicted(copy: Path, copied_log: Log, own_log: list[AnyDecision]) -> bool:
    """Tell whether a copy of the log was left by a syncing service, and is not one that a person kept as a backup.

    It is a service's if its name speaks of a conflict, or if each of the two logs has decisions that the other lacks.
    A backup is never both behind and ahead. It is behind the folder's log, or ahead if an older log was restored.
    """
    if CONFLICT.search(copy.name):
        return True
    # `lacking_in(a, b)` returns the decisions that `b` has and `a` lacks.
    only_in_copy = log.lacking_in(own_log, copied_log.decisions)
    only_in_own = log.lacking_in(copied_log.decisions, own_log)
    return bool(only_in_copy and only_in_own)


def _move_into(subfolder: Path, copy: Path) -> None:
    """Move a file into a subfolder, with a digest before its name so that it replaces no earlier file of that name."""
    data = copy.read_bytes()
    files.write(subfolder / f"{files.digest(data)[:8]} {copy.name}", data)
    copy.unlink()
