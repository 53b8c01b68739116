"""What the results folder stores about a run and about each student."""

import datetime
import re
from urllib.parse import quote

import msgspec

from olsgrade import files
from olsgrade.files import Stored
from olsgrade.grading.results import Findings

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


class Record(Stored, frozen=True, kw_only=True):
    origin: Origin
    file: str  # the name of the notebook that was graded; empty if none was
    fingerprint: str  # of all that was handed in
    work: str  # of the notebook's text, which running or renaming it does not change
    version: str  # of the suites
    isolation: str
    findings: Findings


class Settings(Stored, frozen=True, kw_only=True):
    assignment: str
    version: str  # of the suites at the last run
    shared_gradebook: bool  # kept one folder up, with the rest of the course's
    zone: str = "UTC"
    penalty: float = 0  # percent of the maximum, for each day late
