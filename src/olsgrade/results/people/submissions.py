"""Submissions, and the register that lists them all. A submission is never taken out of the register."""

import datetime

import msgspec

from olsgrade.common.files import Stored
from olsgrade.common.flags import Flag
from olsgrade.common.messages import Words
from olsgrade.results.lms.downloads import Origin

# The `arrived` of a submission from an earlier release of olsgrade, which kept no note of it.
UNKNOWN_TIME = datetime.datetime.fromtimestamp(0, datetime.UTC)


class StoredFile(msgspec.Struct, frozen=True, omit_defaults=True):
    """One file of a submission."""

    name: str  # its path, as it was handed in
    copy_name: str = msgspec.field(name="copy")  # the name of our copy, in copies/. Empty if the file could not be read
    problem: Words = ""  # why it could not be read
    own_name: str = ""  # the name that the student gave it, if an LMS has renamed it


class Submission(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One version of what a student or a team handed in."""

    id: str
    student: str  # the id that it was filed under. A `Reassignment` may have given it to another student since
    origin: Origin  # what the download says of it: whose it is, and when it was handed in
    # Where we found it, as an absolute path and as a path from the results folder. Empty if that is not known.
    places: tuple[str, ...] = ()
    files: list[StoredFile]
    work_digests: list[str] = msgspec.field(name="works")  # one for the work in each file, sorted
    flags: list[Flag] = msgspec.field(default_factory=list, name="doubts")  # those raised when it was taken in
    arrived: datetime.datetime  # when olsgrade took it in, which is not when the student handed it in
    step: str = ""  # the id of the instructor's step that entered it


class Register(Stored, frozen=True, kw_only=True):
    """The content of `submissions.json`."""

    assignment: str
    id: str  # tells this class from next year's in nbgrader's gradebook. A copy of the folder has the same id
    # The name in copies/ of the notebook that was handed out, and the grader version that first graded the class.
    # A later `GraderVersion` decision replaces both.
    lesson: str
    grader_version: str = msgspec.field(default="", name="edition")
    gradebook: str = ""  # where nbgrader's gradebook was last written
    # An entry replaces an earlier one with the same id, unless its step is undone.
    submissions: list[Submission] = msgspec.field(default_factory=list)
