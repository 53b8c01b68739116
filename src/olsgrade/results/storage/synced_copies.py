"""The copies that a file-syncing service leaves when two machines have changed a folder.

Decisions are only added, so theirs are merged with ours. Marks that then differ flag their student.
"""

import re
from pathlib import Path

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message, listing, message
from olsgrade.results.decisions import log
from olsgrade.results.decisions.log import AnyDecision, Log
from olsgrade.results.storage.folder import DECISIONS, REGISTER, ResultsFolder, is_of
from olsgrade.results.storage.upgrade import earlier_formats

MERGED, SET_ASIDE = "merged", "set-aside"
CONFLICT = re.compile("[ck]onfli", re.IGNORECASE)  # as Dropbox, Nextcloud and Syncthing write it, in most languages


def copies_of(path: Path) -> list[Path]:
    """Each service has its own way to name them, but all keep the file's own name in it."""
    found = path.parent.glob(f"*{path.stem}*{path.suffix}")
    return sorted(each for each in found if each != path and not each.name.startswith("."))


def all_decisions(folder: ResultsFolder) -> list[AnyDecision]:
    """The folder's, and those in any copies."""
    known = {submission.id for submission in folder.register.submissions}
    for copy in copies_of(folder.path / REGISTER):
        if not {each.id for each in earlier_formats.register_in(copy).submissions} <= known:
            raise UserError(
                f"{copy} lists work that {REGISTER} lacks, so two machines have graded in this folder. Keep the one "
                f"with more work as {REGISTER}, move the other out of the folder, and grade the missing work again."
            )
    decisions = folder.log
    for copy in copies_of(folder.path / DECISIONS):
        theirs = earlier_formats.log_in(copy, folder.register)
        if not _is_conflicted(copy, folder.log, theirs):
            continue
        if not is_of(theirs, folder.register):
            raise UserError(
                f"{copy} has decisions about work that this folder lacks. If that work is on another machine, let the "
                "folder finish syncing. If the file is another class's, move it out of the folder."
            )
        decisions = log.merged(decisions, theirs.decisions)
    return decisions


def merge(folder: ResultsFolder) -> list[Message]:
    """Take in the conflicted copies of the log, and move every copy to a subfolder. Returns what to say of them."""
    decisions, said = all_decisions(folder), []
    if decisions != folder.log:
        log.save(folder.path / DECISIONS, Log(folder=folder.register.id, decisions=decisions))
    for copy in copies_of(folder.path / DECISIONS):
        is_merged = _is_conflicted(copy, folder.log, earlier_formats.log_in(copy, folder.register))
        data = copy.read_bytes()
        target = folder.path / (MERGED if is_merged else SET_ASIDE) / f"{files.digest(data)[:8]} {copy.name}"
        files.write(target, data)
        copy.unlink()
        said += listing("desk.merged", [copy.name]) if is_merged else [message("desk.set-aside", name=copy.name)]
    return said


def _is_conflicted(copy: Path, ours: list[AnyDecision], theirs: Log) -> bool:
    """Tell a syncing service's copy from one that a person kept, as before they restored a backup.

    It is a service's if its name says so, or if each of the two logs has decisions that the other lacks.
    """
    have_parted = log.lacking_in(ours, theirs.decisions) and log.lacking_in(theirs.decisions, ours)
    return bool(CONFLICT.search(copy.name) or have_parted)
