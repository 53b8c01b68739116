"""Grades whatever in a results folder is new or out of date. So the same command also resumes."""

import contextlib
import math
import os
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from olsgrade.common.errors import DamagedError, UserError
from olsgrade.common.messages import Message, message
from olsgrade.grading.engine.worker import GradingTask, WorkerSetup
from olsgrade.grading.findings import Findings
from olsgrade.results.autograde import pool
from olsgrade.results.marks.records import Record
from olsgrade.results.people.student import Student
from olsgrade.results.storage.folder import CASES, ResultsFolder, grader_version

FEW_NOTEBOOKS = 4

Progress = Callable[[int, int], object]  # is told how many are graded, and of how many


@dataclass
class Batch:
    graded: int = 0
    without_copy: list[Message] = field(default_factory=list)


def seed_for(folder: ResultsFolder, wanted: int | None = None) -> str:
    saved = folder.case_set()
    if saved and wanted is not None and str(wanted) != saved.seed:
        raise UserError(f"{folder.path} was graded with another seed. Leave out --seed, or choose another --out.")
    if saved:
        return saved.seed
    if wanted is not None:
        return str(wanted)
    if folder.grader.version:
        raise DamagedError(
            f"{folder.path / CASES} is missing, and a class must share its cases. "
            "Restore it from a backup, or grade everyone on new ones from the terminal (--seed N)."
        )
    return new_seed()


def new_seed() -> str:
    return secrets.token_hex(16)


def grade(
    setup: WorkerSetup, folder: ResultsFolder, seed: str, students: list[Student], cores: int | None, progress: Progress
) -> Batch:
    """Grade those of `students` who need it."""
    wanted, batch = grader_version(setup.assignment, seed), Batch()
    pending = [student for student in students if _needs_grading(folder, student, wanted)]
    if not pending and folder.grader.version == wanted and folder.case_set():
        return batch
    with contextlib.closing(pool.start(setup, cores or _cores(len(pending)), len(pending))) as workers:
        folder.use(setup.assignment, workers.draw_cases(seed, folder.case_set()))
        progress(0, len(pending))
        for submission, findings in workers.grade(_tasks(folder, pending, batch)):
            _save(folder, setup, submission, findings)
            batch.graded += 1
            progress(batch.graded, len(pending))
    return batch


def _save(folder: ResultsFolder, setup: WorkerSetup, submission: str, findings: Findings) -> None:
    record = Record(
        submission=submission,
        grader_version=folder.grader.version,
        isolation=setup.isolation,
        findings=findings,
    )
    versions = folder.class_list.owner(submission).versions
    for earlier in filter(None, (folder.stored_record(version.id) for version in versions)):
        record = record.after(earlier)
    folder.save(record)


def _needs_grading(folder: ResultsFolder, student: Student, wanted: str) -> bool:
    """What could not be graded is tried again, since the cause may be gone."""
    record = folder.record(student.current)
    if record is None:
        return True
    if not student.current.files and not record.findings.file:
        return False
    return record.grader_version != wanted or any(each.status == "not graded" for each in record.findings.results)


def _tasks(folder: ResultsFolder, students: list[Student], batch: Batch) -> Iterator[tuple[str, GradingTask]]:
    """A student whose copy is lost keeps the record that they have."""
    for student in students:
        submission = student.current
        try:
            files = folder.files(submission)
        except DamagedError as error:
            batch.without_copy.append(message("list.because", who=student.id, reason=str(error)))
            continue
        if not files and (record := folder.record(submission)) and record.findings.file:
            batch.without_copy.append(message("grade.no-copy", student=student.id))
            continue
        yield submission.id, GradingTask(files, one_student=bool(submission.origin.lms))


def _cores(notebooks: int) -> int:
    """All that there are, but for a few notebooks, which take less time to grade than a worker takes to start."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(available, math.ceil(notebooks / FEW_NOTEBOOKS))
