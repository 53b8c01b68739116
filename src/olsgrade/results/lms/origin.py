"""What the names of a student's files say about them."""

import datetime

import msgspec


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
