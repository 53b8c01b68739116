"""What the main process hands to a worker."""

from dataclasses import dataclass
from pathlib import Path

from olsgrade.grading.course import Assignment
from olsgrade.grading.engine.notebook_choice import SubmittedFile
from olsgrade.sandbox.confinement.isolation import Isolation


@dataclass(frozen=True)
class WorkerSetup:
    """What all of a run's workers share."""

    assignment: Assignment
    isolation: Isolation
    cases: Path | None = None  # the saved cases, unless the worker draws them itself
    hidden: tuple[Path, ...] = ()


@dataclass(frozen=True)
class GradingTask:
    files: list[SubmittedFile]
    one_student: bool = True  # false for a folder, which may turn out to hold a whole section
