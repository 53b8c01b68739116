"""What the results folder stores about a run and about each student."""

import datetime
import re
from urllib.parse import quote

import msgspec

from olsgrade import files
from olsgrade.files import Stored
from olsgrade.grading.findings import Findings
from olsgrade.intake.origin import Origin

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
