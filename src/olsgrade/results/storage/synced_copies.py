"""The copies that a file-syncing service leaves when two machines have changed a folder.

Decisions are only added, so theirs are merged with ours. Marks that then differ flag their student.
"""

from pathlib import Path

from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.results.decisions import log
from olsgrade.results.decisions.log import AnyDecision, Log
from olsgrade.results.storage.folder import DECISIONS, REGISTER, ResultsFolder, is_of
from olsgrade.results.storage.upgrade import earlier_formats

MERGED = "merged"


def copies_of(path: Path) -> list[Path]:
    """Each service has its own way to name them, but all keep the file's own name in it."""
    found = path.parent.glob(f"*{path.stem}*{path.suffix}")
    return sorted(each for each in found if each != path and not each.name.startswith("."))


def all_decisions(folder: ResultsFolder) -> list[AnyDecision]:
    """The folder's, and those in any copies."""
    for copy in copies_of(folder.path / REGISTER):
        if not {each.id for each in earlier_formats.register_in(copy).submissions} <= folder.class_list.owners.keys():
            raise UserError(
                f"{copy} lists work that {REGISTER} lacks, so two machines have graded in this folder. Keep the one "
                f"with more work as {REGISTER}, move the other out of the folder, and grade the missing work again."
            )
    decisions = folder.decisions
    for copy in copies_of(folder.path / DECISIONS):
        theirs = earlier_formats.log_in(copy, folder.register)
        if not is_of(theirs, folder.register):
            raise UserError(
                f"{copy} has decisions about work that this folder lacks. If that work is on another machine, let the "
                "folder finish syncing. If the file is another class's, move it out of the folder."
            )
        decisions = log.merged(decisions, theirs.decisions)
    return decisions


def merge(folder: ResultsFolder) -> list[Path]:
    """Returns the copies that were taken in. They are kept in a subfolder."""
    decisions, copies = all_decisions(folder), copies_of(folder.path / DECISIONS)
    if copies:
        log.save(folder.path / DECISIONS, Log(folder=folder.register.id, decisions=decisions))
    for copy in copies:
        data = copy.read_bytes()
        files.write(folder.path / MERGED / f"{files.digest(data)[:8]} {copy.name}", data)
        copy.unlink()
    return copies
