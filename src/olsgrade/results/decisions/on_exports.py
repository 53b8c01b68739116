"""Decisions about the LMS's sheets: which were given, and what went back in them."""

import datetime

import msgspec

from olsgrade.common.messages import Message
from olsgrade.results.decisions.base import Decision


class StoredSheet(Decision, frozen=True, kw_only=True, tag="keptsheet"):
    """A grade sheet that `export` can use again. `via` is the name of its file."""

    copy: str
    saved: datetime.datetime  # which we take for the time of its download
    column: str | None = None
    maximum: float | None = None


class SentMark(msgspec.Struct, frozen=True, array_like=True):
    points: float  # ours
    grade: float  # on the LMS's scale
    before: float | None = None  # what the LMS had at the time
    reopening: str = ""  # when the LMS had reopened the attempt, if it had
    feedback: str = ""  # a digest of it, where it goes in the sheet


class SheetExport(Decision, frozen=True, kw_only=True, tag="delivery"):
    """The grades that went out in one sheet, and those that the sheet showed to be there already."""

    lms: str
    sheet: str  # its copy
    out_of: float
    is_capped: bool
    rows: dict[str, SentMark | None]  # by roster row; None where we sent nothing, and the LMS has nothing
    left_alone: dict[str, float | None] = msgspec.field(default_factory=dict)  # our points, by roster row
    subject: str = ""  # what the marks are of, if that is not the folder's own assignment
    column: str = ""


class ExportFiles(Decision, frozen=True, kw_only=True, tag="handback"):
    """What an export wrote, and what to do with it."""

    marks: str  # a digest of those that were final
    feedback: str = ""  # a digest of what their feedback says
    files: list[str]  # in export/
    steps: list[Message]
    is_of_quiz: bool = False
    sheets: tuple[str, ...] = ()  # a digest of each filled sheet, by which it is refused if it comes back


class HandedBack(Decision, frozen=True, kw_only=True, tag="handed-back"):
    """The automatic points that went out to students. A regrade does not lower them unasked."""

    points: dict[str, dict[str, float]]  # by submission and question


class RegradeChoice(Decision, frozen=True, kw_only=True, tag="regrade-choice"):
    """Whether a submission keeps the points that went out, or falls to those of a regrade."""

    submission: str
    lower_points: dict[str, float]  # by question, as the instructor saw them
    is_kept: bool


AboutExports = StoredSheet | SheetExport | ExportFiles | HandedBack | RegradeChoice
