"""The LMSs that we know, and which of them a download or a sheet is from."""

from collections.abc import Collection
from pathlib import Path

from olsgrade.common import tables
from olsgrade.common.errors import UserError
from olsgrade.grading.file_listing import ListedFile
from olsgrade.results.lms.blackboard import BlackboardDownload, BlackboardSheet
from olsgrade.results.lms.brightspace import BrightspaceDownload, BrightspaceSheet
from olsgrade.results.lms.canvas import CanvasDownload, CanvasSheet
from olsgrade.results.lms.downloads import Origin
from olsgrade.results.lms.gradescope import GradescopeDownload
from olsgrade.results.lms.moodle import MoodleDownload, MoodleSheet
from olsgrade.results.lms.own_list import OwnList
from olsgrade.results.lms.sheet import GradeSheet, Sheet

# The first whose pattern fits a file wins, so the loosest come last.
DOWNLOADS = {
    each.lms: each
    for each in (GradescopeDownload(), MoodleDownload(), BrightspaceDownload(), BlackboardDownload(), CanvasDownload())
}
GRADE_SHEETS: list[type[GradeSheet]] = [CanvasSheet, BrightspaceSheet, BlackboardSheet, MoodleSheet]
SHEETS: list[type[Sheet]] = [*GRADE_SHEETS, OwnList]


def claims(entries: list[ListedFile], assignment: str) -> dict[ListedFile, Origin]:
    """Whose each entry is, for those that an LMS named."""
    found: dict[ListedFile, Origin] = {}
    for download in DOWNLOADS.values():
        found |= download.claims([entry for entry in entries if entry not in found], assignment)
    return found


def own_name(path: str) -> str:
    """A file's path, less what an LMS put around its name. It is empty if no LMS did."""
    folder, slash, name = path.rpartition("/")
    names = (download.own_name(name) for download in DOWNLOADS.values())
    return next((folder + slash + each for each in names if each != name), "")


def read_sheet(path: Path, sources: Collection[str]) -> Sheet:
    """`sources` are the LMSs that the work came from."""
    expected = [kind for kind in GRADE_SHEETS if kind.lms in sources]
    if table := tables.read(path, lambda row: any(kind.is_header(row) for kind in SHEETS)):
        sheet = next(kind for kind in SHEETS if kind.is_header(table.header))(path, table)
        if sheet.lms and expected and type(sheet) not in expected:
            names = " and ".join(kind.lms for kind in expected)
            raise UserError(f"{path} is {sheet.lms}'s sheet, but the work came from {names}.")
        return sheet
    for kind in expected:
        if found := kind.in_any_language(path):
            return found
    advice = " ".join(f"{kind.lms}: {kind.source}" for kind in expected or GRADE_SHEETS)
    raise UserError(
        f"{path} has no headings that we know. {advice} "
        "A list of your own needs the column student, and name, email or team."
    )
