"""What the "download all" archives of all LMSs have in common. Each LMS's module fills in the rest."""

import abc
import datetime
import re
from collections.abc import Iterator
from typing import ClassVar

import msgspec

from olsgrade.grading.file_listing import ListedFile


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    student: str
    name: str = ""
    lms: str = ""
    submitted: datetime.datetime | None = None  # without a zone where the LMS gave none
    zone_letters: str = ""  # such as PST, where that is all that it says of the zone
    unread_time: str = ""  # what it gives as the time, if that could not be read
    changed: datetime.datetime | None = None  # the time of its newest file, where the download has no other
    late: bool | None = None  # the LMS's own marker; None if it marks nothing
    feedback: str = ""  # what feedback goes back under: a file name for the LMS, or nbgrader's secret
    attempt: int = 0  # the LMS's number for the upload, which grows with time
    partners: tuple[str, ...] = ()  # the ids of the others who handed it in, where the download lists them
    ids: dict[str, str] = {}  # by kind, where an LMS gave them

    def is_before(self, other: "Origin") -> bool:
        """Is this known to have been handed in first?"""
        if self.submitted and other.submitted and bool(self.submitted.tzinfo) == bool(other.submitted.tzinfo):
            return self.submitted < other.submitted
        return 0 < self.attempt < other.attempt


Claims = Iterator[tuple[ListedFile, Origin]]


class Download(abc.ABC):
    lms: ClassVar[str]
    is_flat: ClassVar[bool] = False  # the students' files lie side by side, with no folder for each
    takes_feedback: ClassVar[bool] = False  # as a zip of files, each under its `Origin.feedback`

    @abc.abstractmethod
    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        """Whose each entry is, for those that this LMS named."""

    def own_name(self, name: str) -> str:
        """A file's name, less what the LMS put around it."""
        return name

    def is_receipt(self, entry: ListedFile) -> bool:
        return False


def match_in_path(pattern: re.Pattern[str], entry: ListedFile) -> re.Match[str] | None:
    """The entry has such a name, or lies in a folder that has."""
    return next(filter(None, map(pattern.fullmatch, entry.parts)), None)
