"""What the main process hands to a worker."""

import functools
from dataclasses import dataclass, field
from pathlib import Path

from olsgrade import files
from olsgrade.course import Assignment
from olsgrade.grading.findings import ExerciseResult, Findings, WrittenResult
from olsgrade.intake.candidates import File
from olsgrade.intake.origin import Origin
from olsgrade.results.records import Record
from olsgrade.sandbox.isolation import Isolation


@dataclass(frozen=True)
class Job:
    """What all of a run's workers share."""

    assignment: Assignment
    isolation: Isolation
    cases: Path | None = None  # the saved cases, unless the worker records them itself
    hidden: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Task:
    origin: Origin
    files: list[File]
    doubts: list[str] = field(default_factory=list)
    known_fingerprint: str = ""  # where the files are our own copy of an earlier submission

    @functools.cached_property
    def fingerprint(self) -> str:
        return self.known_fingerprint or files.digest(self.origin, self.files, self.doubts)


def ungraded(job: Job, task: Task, reasons: list[str]) -> Record:
    lesson = job.assignment.lesson
    exercises = [ExerciseResult(name, points, "not graded", None) for name, points in lesson.exercises.items()]
    written = [WrittenResult(name, points, None) for name, points in lesson.written.items()]
    return Record(
        origin=task.origin,
        file="",
        fingerprint=task.fingerprint,
        work=files.digest([file.data for file in task.files]),
        version=job.assignment.version,
        isolation=job.isolation,
        findings=Findings(exercises, written, attention=[*task.doubts, *reasons]),
    )
