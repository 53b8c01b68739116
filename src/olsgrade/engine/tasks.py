"""What the main process hands to a worker."""

from dataclasses import dataclass
from pathlib import Path

from olsgrade.course import Assignment
from olsgrade.grading.findings import Doubt, ExerciseResult, Findings, WrittenResult
from olsgrade.intake.candidates import File
from olsgrade.marks.records import Record
from olsgrade.sandbox.isolation import Isolation


@dataclass(frozen=True)
class Job:
    """What all of a run's workers share."""

    assignment: Assignment
    isolation: Isolation
    cases: Path | None = None  # the saved cases, unless the worker draws them itself
    hidden: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Task:
    files: list[File]
    one_student: bool = True  # false for a folder, which may turn out to hold a whole section
    submission: str = ""
    edition: str = ""


def ungraded(job: Job, task: Task, doubts: list[Doubt]) -> Record:
    lesson = job.assignment.lesson
    exercises = [ExerciseResult(name, points, "not graded", None) for name, points in lesson.exercises.items()]
    written = [WrittenResult(name, points, None) for name, points in lesson.written.items()]
    findings = Findings(exercises, written, doubts=doubts)
    return Record(submission=task.submission, file="", edition=task.edition, isolation=job.isolation, findings=findings)
