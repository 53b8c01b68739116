"""Grades whatever in a results folder is new or out of date. So a run that was broken off resumes when it is run again.

A class's test cases are drawn once, from a secret *seed*, and are saved in the folder. The *grader version* is a digest
of the hidden tests, the engine and that seed. A *record* is what the grader found in one submission, and it is out of
date if it has another grader version.
"""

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

NOTEBOOKS_PER_CORE = 4  # fewer than these take less time to grade than another worker takes to start

Progress = Callable[[int, int], object]  # is called with how many are graded, and how many there are in all


@dataclass
class Batch:
    """The outcome of one run of grading."""

    graded: int = 0
    without_copy: list[Message] = field(default_factory=list)  # a line for each student whose files we no longer have


def seed_for(folder: ResultsFolder, wanted: int | None = None) -> str:
    """Return the seed of the class's test cases: the saved one, or else the `wanted` one, or else a new one.

    A whole class must share its cases. So this raises UserError if `wanted` differs from the saved seed. It raises
    DamagedError, rather than make a new seed, if the class has been graded and its saved cases are lost.
    """
    if saved := folder.case_set():
        if wanted is not None and str(wanted) != saved.seed:
            raise UserError(f"{folder.path} was graded with another seed. Leave out --seed, or choose another --out.")
        return saved.seed
    if wanted is not None:
        return str(wanted)
    if folder.grader_version.version:  # it is empty until the class is first graded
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
    """Grade those of `students` who need it, and save each record as soon as it is there.

    The folder's test cases and grader version are brought up to date first, even if nobody needs grading. If `cores` is
    None, the number of workers is chosen here.
    """
    batch = Batch()
    version = grader_version(setup.assignment, seed)
    pending = [student for student in students if _needs_grading(folder, student, version)]
    if not pending and folder.grader_version.version == version and folder.case_set():
        return batch  # the records, the grader version and the saved cases are all up to date
    workers = pool.start(setup, cores or _cores_for(len(pending)), len(pending))
    with contextlib.closing(workers):
        cases = workers.draw_cases(seed, folder.case_set())  # reuses the saved cases, unless their suite changed
        folder.set_grader_version(setup.assignment, cases)  # saves the cases and the grader version
        progress(0, len(pending))
        for submission_id, findings in workers.grade(_tasks(folder, pending, batch.without_copy)):
            _save_record(folder, submission_id, findings, setup.isolation)
            batch.graded += 1
            progress(batch.graded, len(pending))
    return batch


def _save_record(folder: ResultsFolder, submission_id: str, findings: Findings, isolation: str) -> None:
    """Save the findings as a submission's record.

    The record also lists the mistakes that the student's earlier records found in the same answers. The instructor may
    have set the partial credit for an old mistake, and must be told if a regrade no longer finds that mistake.
    """
    record = Record(
        submission=submission_id, grader_version=folder.grader_version.version, isolation=isolation, findings=findings
    )
    for submission in folder.class_list.owner(submission_id).versions:  # `submission_id` is among them
        if earlier := folder.stored_record(submission.id):
            record = record.after(earlier)  # adds the mistakes of `earlier`
    folder.save_record(record)


def _needs_grading(folder: ResultsFolder, student: Student, version: str) -> bool:
    """Tell whether to grade the student's submission that counts. The first rule that fits decides.

    1. A submission without a record is graded.
    2. An empty submission is not graded again, since no grader would find anything in it.
    3. A submission is graded again if its record is from another grader version, or has an answer that could not be
       graded. A second try at that answer may succeed.
    """
    record = folder.record(student.counting_version)
    if record is None:  # rule 1
        return True
    # An older olsgrade kept no copy of the files. So a submission is only empty if its record names no notebook either.
    if not student.counting_version.files and not record.findings.file:  # rule 2
        return False
    has_ungraded_answer = any(result.status == "not graded" for result in record.findings.results)
    return record.grader_version != version or has_ungraded_answer  # rule 3


def _tasks(folder: ResultsFolder, students: list[Student], without_copy: list[Message]) -> Iterator[pool.NamedTask]:
    """Yield the task of grading each student's submission that counts, with that submission's id.

    If our copy of a student's files is lost or was never kept, they keep the record that they have, and a line about
    them is added to `without_copy`. A submission that was simply empty is graded, and so gets a record that says so.
    """
    for student in students:
        submission = student.counting_version
        try:
            files = folder.files(submission)
        except DamagedError as error:
            without_copy.append(message("list.because", who=student.id, reason=str(error)))
            continue
        if not files:
            record = folder.record(submission)
            if record and record.findings.file:  # a notebook was graded once, by an older olsgrade that kept no copy
                without_copy.append(message("grade.no-copy", student=student.id))
                continue
        # Only an upload to an LMS is surely one student's. A plain folder may hold the work of a whole section of the
        # class, so there the grader flags notebooks that seem to have different authors.
        yield submission.id, GradingTask(files, one_student=bool(submission.origin.lms))


def _cores_for(notebooks: int) -> int:
    """Return how many cores to grade on: one for every four notebooks, up to all that this process may use."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else (os.cpu_count() or 1)
    return min(available, math.ceil(notebooks / NOTEBOOKS_PER_CORE))
