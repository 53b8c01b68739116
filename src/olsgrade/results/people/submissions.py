"""What was handed in. A submission is added to the register once, and is never removed from it."""

import datetime

import msgspec

from olsgrade.common.files import Stored
from olsgrade.common.flags import Flag
from olsgrade.common.messages import Words
from olsgrade.results.lms.downloads import Origin

UNKNOWN_TIME = datetime.datetime.fromtimestamp(0, datetime.UTC)


class StoredFile(msgspec.Struct, frozen=True, omit_defaults=True):
    """One file of a submission."""

    name: str
    copy: str  # its name in copies/
    problem: Words = ""  # why it could not be read, and so has no copy
    own_name: str = ""  # where an LMS has renamed it


class Submission(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One version of one student's work."""

    id: str
    student: str  # whom it was filed under; a decision may have moved it since
    origin: Origin
    places: tuple[str, ...] = ()  # where it lay, in full and as seen from the results folder, if that is known
    files: list[StoredFile]
    works: list[str]  # `SubmittedFile.work` of each, sorted
    flags: list[Flag] = msgspec.field(default_factory=list, name="doubts")
    arrived: datetime.datetime
    step: str = ""  # that entered it. A later entry with the same id takes its place, for as long as that step stands


class Register(Stored, frozen=True, kw_only=True):
    assignment: str
    id: str  # tells this class from next year's in nbgrader's gradebook; a copy of the folder shares it
    lesson: str  # the released notebook's name in copies/, until a `GraderVersion` names another
    grader_version: str = msgspec.field(default="", name="edition")  # likewise, the first that graded it
    gradebook: str = ""  # where nbgrader's gradebook was last written
    submissions: list[Submission] = msgspec.field(default_factory=list)
