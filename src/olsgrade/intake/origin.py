"""What the names of a student's files say about them."""

import datetime
import re
from urllib.parse import quote

import msgspec

from olsgrade import files

UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|%#\[\]{}]|^[. ]|[. ]$')


class Origin(msgspec.Struct, frozen=True):
    student: str
    name: str = ""
    lms: str = ""
    submitted: datetime.datetime | None = None  # without a zone where the LMS gave none
    late: bool = False  # the LMS's own marker
    feedback: str = ""  # what feedback goes back under: a file name for the LMS, or nbgrader's secret

    @property
    def key(self) -> str:
        """The id, made safe for a file name and for nbgrader. Plain ids stay as they are."""
        key = UNSAFE.sub(lambda match: quote(match[0], safe="").replace(".", "%2E"), self.student)
        return key if 0 < len(key.encode()) <= 120 else f"{key[:24]}~{files.digest(key)[:12]}"
