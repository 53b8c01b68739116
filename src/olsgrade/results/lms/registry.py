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

# By the LMS's name. The first whose pattern fits a file wins, so the loosest patterns come last.
DOWNLOADS = {
    kind.lms: kind()
    for kind in (GradescopeDownload, MoodleDownload, BrightspaceDownload, BlackboardDownload, CanvasDownload)
}
GRADE_SHEETS: list[type[GradeSheet]] = [CanvasSheet, BrightspaceSheet, BlackboardSheet, MoodleSheet]
SHEETS: list[type[Sheet]] = [*GRADE_SHEETS, OwnList]


def claims(entries: list[ListedFile], assignment: str) -> dict[ListedFile, Origin]:
    """Return who handed in each file or folder of a download, for those whose name has the form of some LMS."""
    origins: dict[ListedFile, Origin] = {}
    for download in DOWNLOADS.values():
        unclaimed = [entry for entry in entries if entry not in origins]
        origins.update(download.claims(unclaimed, assignment))
    return origins


def own_name(path: str) -> str:
    """Return a file's path with the file name that the student chose, or "" if no LMS has added to that name.

    So `week1/Aa One_7301_assignsubmission_file_hw.ipynb` gives `week1/hw.ipynb`.
    """
    folder, slash, name = path.rpartition("/")
    for download in DOWNLOADS.values():
        original_name = download.own_name(name)
        if original_name != name:
            return folder + slash + original_name
    return ""


def read_sheet(path: Path, sources: Collection[str]) -> Sheet:
    """Read a CSV file as the kind of sheet that its headings show it to be.

    `sources` names the LMSs that the class's work came from, and their kinds of grade sheet are the expected kinds.
    If any kind is expected, the sheet of another LMS is refused. Unknown headings may be in a language that we lack, so
    each expected kind then tries to recognise the file by its rows. Raise UserError if the file is not recognised.
    """
    expected_kinds = [kind for kind in GRADE_SHEETS if kind.lms in sources]
    table = tables.read(path, lambda row: any(kind.is_header(row) for kind in SHEETS))
    if table:  # it is None if no row has the headings of any kind
        found_kind = next(kind for kind in SHEETS if kind.is_header(table.header))
        is_lms_sheet = bool(found_kind.lms)  # the instructor's own list goes with any work
        if is_lms_sheet and expected_kinds and found_kind not in expected_kinds:
            names = " and ".join(kind.lms for kind in expected_kinds)
            raise UserError(f"{path} is {found_kind.lms}'s sheet, but the work came from {names}.")
        return found_kind(path, table)
    for kind in expected_kinds:
        if sheet := kind.in_any_language(path):
            return sheet
    where_to_download = " ".join(f"{kind.lms}: {kind.source}" for kind in expected_kinds or GRADE_SHEETS)
    raise UserError(
        f"{path} has no headings that we know. {where_to_download} "
        "A list of your own needs the column student, and name, email or team."
    )
