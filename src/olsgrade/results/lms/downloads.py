"""What the "download all submissions" zips of all LMSs have in common. Each LMS's module fills in the rest.

An entry is one file or folder in such a download. An LMS claims an entry if the entry's name has that LMS's form. The
name then tells whose work it is.
"""

import abc
import datetime
import re
from collections.abc import Iterator
from typing import ClassVar

import msgspec

from olsgrade.grading.file_listing import ListedFile


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    """Who handed a file in and when, as far as the download tells."""

    student: str  # their id
    name: str = ""
    lms: str = ""  # empty if the file did not come from an LMS
    submitted: datetime.datetime | None = None  # without a zone where the LMS gave none
    zone_letters: str = ""  # such as PST, where that is all that the download says of the zone
    unread_time: str = ""  # the text that the download gives as the time, if that could not be read
    changed: datetime.datetime | None = None  # the time of the newest file, where the download has no other time
    late: bool | None = None  # whether the LMS calls it late; None for an LMS that never says so
    # What feedback goes back under: a file name for the LMS, or nbgrader's secret.
    feedback_name: str = msgspec.field(default="", name="feedback")
    attempt: int = 0  # the LMS's number for the upload, which grows with time; 0 if there is none
    partners: tuple[str, ...] = ()  # the ids of the others who handed it in, where the download lists them
    ids: dict[str, str] = {}  # the student's ids by kind (see decisions/on_roster.py), where an LMS gave them

    def is_before(self, other: "Origin") -> bool:
        """Tell whether this work is known to have been handed in before the other.

        The times decide if they can be compared, which needs a zone in both or in neither. Otherwise the LMS's
        numbers for the two uploads decide.
        """
        if self.submitted and other.submitted:
            are_comparable = bool(self.submitted.tzinfo) == bool(other.submitted.tzinfo)
            if are_comparable:
                return self.submitted < other.submitted
        return 0 < self.attempt < other.attempt  # an `attempt` of 0 is unknown, and gives False


Claims = Iterator[tuple[ListedFile, Origin]]


class Download(abc.ABC):
    """The way in which one LMS names the files of a download."""

    lms: ClassVar[str]
    is_flat: ClassVar[bool] = False  # the students' files lie side by side, with no folder for each student
    takes_feedback: ClassVar[bool] = False  # the LMS takes a zip of feedback, each file named by `feedback_name`

    @abc.abstractmethod
    def claims(self, entries: list[ListedFile], assignment: str) -> Claims:
        """Yield each entry whose name has this LMS's form, with who handed it in and when."""

    def own_name(self, name: str) -> str:
        """Return the name that the student gave a file, by taking off what the LMS put around it."""
        return name

    def is_receipt(self, entry: ListedFile) -> bool:
        """Tell whether the entry is a note that the LMS wrote about an upload, and not a student's file."""
        return False


def match_in_path(pattern: re.Pattern[str], entry: ListedFile) -> re.Match[str] | None:
    """Match the pattern to each name in the entry's path, from the outermost folder on, and return the first match."""
    for name in entry.path_parts:
        if match := pattern.fullmatch(name):
            return match
    return None
