"""Decisions about exports: which of the LMS's grade sheets were given, and which marks went back in them.

Our marks are called points, and the LMS's are called grades. `docs/lms.md` has the rules.
"""

import datetime

import msgspec

from olsgrade.common.messages import Message
from olsgrade.results.decisions.base import Decision


class StoredSheet(Decision, frozen=True, kw_only=True, tag="keptsheet"):
    """A grade sheet that the instructor gave, and that `export` can use again. `via` is the name of its file."""

    copy_name: str = msgspec.field(name="copy")  # its name in copies/
    saved: datetime.datetime  # when its file was last saved, which we take for the time of its download
    column: str | None = None  # the column of grades, if the instructor named one
    maximum: float | None = None  # that column's maximum, if the instructor gave one


class SentMark(msgspec.Struct, frozen=True, array_like=True):
    """The mark that an export had for one row of the grade sheet."""

    points: float  # our final mark
    grade: float  # the same mark on the LMS's scale
    before: float | None = None  # the grade that the LMS had at the time
    reopening: str = ""  # when the LMS had reopened the student's attempt, if it had
    feedback: str = ""  # a digest of the feedback, for an LMS that takes feedback in the sheet


class SheetExport(Decision, frozen=True, kw_only=True, tag="delivery"):
    """The grades that went out in one sheet, and those that the sheet showed to be in the LMS already."""

    lms: str
    sheet: str  # the name in copies/ of the sheet that was filled in
    out_of: float  # the maximum of the LMS's column
    is_capped: bool  # whether a grade above that maximum was cut to it
    rows: dict[str, SentMark | None]  # by the roster row's id; None where we sent nothing, and the LMS has nothing
    # Our points for the rows that were not sent, such as one that a teacher changed in the LMS. By the row's id.
    left_alone: dict[str, float | None] = msgspec.field(default_factory=dict)
    subject: str = ""  # what the marks are for, such as a quiz. Empty for the folder's own assignment
    column: str = ""  # the title of the LMS's column


class ExportFiles(Decision, frozen=True, kw_only=True, tag="handback"):
    """The files that an export wrote, and what the instructor is to do with them."""

    marks_digest: str = msgspec.field(name="marks")  # a digest of the marks that were final
    feedback_digest: str = msgspec.field(default="", name="feedback")
    files: list[str]  # their names in export/
    upload_instructions: list[Message] = msgspec.field(name="steps")  # the instructions for uploading them
    is_of_quiz: bool = False
    sheets: tuple[str, ...] = ()  # a digest of each filled sheet, so that we can refuse it if it is given to us


class HandedBack(Decision, frozen=True, kw_only=True, tag="handed-back"):
    """The automatic points that went out to students. A regrade does not lower them until the instructor says so."""

    points: dict[str, dict[str, float]]  # by submission's id, and then by question


class RegradeChoice(Decision, frozen=True, kw_only=True, tag="regrade-choice"):
    """Whether a submission keeps the points that were handed back, or falls to those of a regrade."""

    submission: str
    lower_points: dict[str, float]  # the regrade's points by question, as the instructor saw them
    is_kept: bool


AboutExports = StoredSheet | SheetExport | ExportFiles | HandedBack | RegradeChoice
