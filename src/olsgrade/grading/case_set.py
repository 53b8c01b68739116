"""The cases that a class shares, as they are saved."""

import msgspec

from olsgrade.common.files import Stored
from olsgrade.common.messages import Words
from olsgrade.grading.case import Case


class SuiteCases(msgspec.Struct, frozen=True):
    version: str  # of the exercise's test file and catalogue entry
    cases: list[Case]
    checks: dict[str, list[int]]  # positions in `cases`
    redrawn: list[Words]  # why cases were thrown away that a sound method failed


class CaseSet(Stored, frozen=True, kw_only=True):
    seed: str
    exercises: dict[str, SuiteCases]
