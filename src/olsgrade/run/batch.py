"""Grades whatever in a results folder is new or out of date. So the same command also resumes."""

import contextlib
import os
import secrets
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from olsgrade.course import Assignment, Course
from olsgrade.engine.tasks import Job, Task
from olsgrade.errors import DamagedError, UserError
from olsgrade.people.roll import Student
from olsgrade.results import folder as parts
from olsgrade.results.folder import Folder
from olsgrade.run import pool
from olsgrade.sandbox import isolation
from olsgrade.sandbox.isolation import Isolation


@dataclass
class Progress:
    graded: int = 0
    without_copy: list[str] = field(default_factory=list)


def job_for(folder: Folder, assignment: Assignment, kind: Isolation, hidden: tuple[Path, ...] = ()) -> Job:
    return Job(assignment, kind, folder.path / parts.CASES, hidden)


def seed_for(folder: Folder, wanted: int | None = None) -> str:
    saved = folder.case_set()
    if saved and wanted is not None and str(wanted) != saved.seed:
        raise UserError(f"{folder.path} was graded with another seed. Leave out --seed, or choose another --out.")
    if saved:
        return saved.seed
    if wanted is not None:
        return str(wanted)
    if folder.register.edition:
        raise DamagedError(
            f"{folder.path / parts.CASES} is missing, and a class must share its cases. "
            "Restore it from a backup, or pass --seed N to grade everyone on new ones."
        )
    return secrets.token_hex(16)


def grade(job: Job, folder: Folder, seed: str, students: list[Student], cores: int | None = None) -> Progress:
    """Grade those of `students` who need it."""
    edition = parts.edition(job.assignment, seed)
    pending = [student for student in students if _needs_grading(folder, student, edition)]
    progress = Progress()
    if not pending and folder.register.edition == edition and folder.case_set():
        return progress
    with contextlib.closing(pool.start(job, cores or _cores(), len(pending))) as workers:
        folder.use(job.assignment, workers.draw_cases(seed, folder.case_set()))
        records = workers.grade(_tasks(folder, pending, progress))
        for record in tqdm(records, total=len(pending), unit="student", leave=False, file=sys.stderr, disable=None):
            folder.save(record)
            progress.graded += 1
    return progress


def rebuild(folder: Folder) -> None:
    """Make any record that is missing or damaged again, from the kept copy. Refuses if that might change a mark."""
    lacking = [student for student in folder.roll.students if folder.record(student.current) is None]
    if not lacking:
        return
    name = folder.register.assignment
    course, case_set = Course.find(), folder.case_set()
    if case_set and name in course.names and not isolation.obstacle():
        assignment = course.assignment(name)
        if parts.edition(assignment, case_set.seed) == folder.register.edition:
            grade(job_for(folder, assignment, isolation.for_students()), folder, case_set.seed, lacking)
            return
    raise DamagedError(
        f"The work of {lacking[0].id} has no record, or a damaged one. "
        f'Run `olsgrade grade {name} --out "{folder.path}"` in the course that it belongs to.'
    )


def _needs_grading(folder: Folder, student: Student, edition: str) -> bool:
    """What could not be graded is tried again, since the cause may be gone."""
    record = folder.record(student.current)
    if record is None:
        return True
    if not student.current.files and not record.file:
        return False
    return record.edition != edition or any(each.score is None for each in record.findings.exercises)


def _tasks(folder: Folder, students: list[Student], progress: Progress) -> Iterator[Task]:
    """A student whose copy is lost keeps the record that they have."""
    for student in students:
        submission = student.current
        try:
            files = folder.files(submission)
        except DamagedError as error:
            progress.without_copy.append(f"{student.id}: {error}")
            continue
        if not files and (record := folder.record(submission)) and record.file:
            progress.without_copy.append(f"{student.id}: no copy was kept. Grade the original again.")
            continue
        yield Task(files, bool(submission.origin.lms), submission.id, folder.register.edition)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
