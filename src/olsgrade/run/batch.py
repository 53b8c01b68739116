"""Grades a class into a results folder. Only what changed is graded, so the same command also resumes."""

import contextlib
import importlib
import secrets
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from tqdm import tqdm

from olsgrade import files
from olsgrade.errors import UserError
from olsgrade.intake import candidates
from olsgrade.intake.candidates import File
from olsgrade.intake.layouts import Submission
from olsgrade.results.folder import Folder
from olsgrade.results.records import Record
from olsgrade.run.pool import Pool
from olsgrade.run.tasks import Job, Task


@dataclass
class Progress:
    graded: int
    moved: list[str]


def seed_for(folder: Folder, wanted: int | None = None) -> str:
    saved = folder.case_set()
    if not saved and folder.keys():
        raise UserError(f"{folder.cases} is gone, and a class must share its cases. Restore it, or use a new --out.")
    if saved and wanted is not None and str(wanted) != saved.seed:
        raise UserError(f"{folder.path} was graded with another seed. Leave out --seed, or choose another --out.")
    return saved.seed if saved else secrets.token_hex(16) if wanted is None else str(wanted)


def task_for(job: Job, folder: Folder, submission: Submission) -> Task | None:
    """None if the stored result still holds. What could not be graded is tried again: the cause may be gone."""
    task = Task(submission.origin, candidates.read(submission.entries), submission.doubts)
    old = folder.record(submission.origin.key)
    if old and _is_later(old.origin.submitted, submission.origin.submitted):
        return _outdated(job, folder, submission.origin.key)
    if old is None or (old.fingerprint, old.version) != (task.fingerprint, job.assignment.version):
        return task
    return task if any(each.score is None for each in old.findings.exercises) else None


def grade(job: Job, folder: Folder, submissions: list[Submission], jobs: int, seed: int | None) -> Progress:
    progress = Progress(0, [])
    absent = sorted(set(folder.keys()) - {submission.origin.key for submission in submissions})
    with contextlib.closing(Pool(job, min(jobs, len(submissions) + len(absent)))) as pool:
        cases = pool.submit("draw_cases", seed_for(folder, seed), folder.case_set())
        importlib.import_module("olsgrade.results.gradebook")  # nbgrader takes seconds: load it meanwhile
        files.save(folder.cases, cases.result())
        with tqdm(
            total=len(submissions) + len(absent), unit="student", leave=False, file=sys.stderr, disable=None
        ) as bar:

            def tasks() -> Iterator[Task]:
                new = (task_for(job, folder, submission) for submission in submissions)
                for source in (new, (_outdated(job, folder, key) for key in absent)):
                    for task in source:
                        if task:
                            yield task
                        else:
                            bar.update()

            for record, notebook in pool.grade(tasks()):
                progress.moved += _moves(folder.record(record.origin.key), record)
                folder.save(record, notebook)
                progress.graded += 1
                bar.update()
    return progress


def _is_later(kept: datetime | None, offered: datetime | None) -> bool:
    """An old download, graded again by mistake, must not displace a later attempt."""
    return bool(kept and offered and bool(kept.tzinfo) == bool(offered.tzinfo) and kept > offered)


def _outdated(job: Job, folder: Folder, key: str) -> Task | None:
    """When the suites change, students who are not in this run's paths are graded from our copy."""
    old = folder.record(key)
    if not old or not old.file or old.version == job.assignment.version:
        return None
    return Task(
        old.origin, [File(old.file, folder.notebook(old).read_bytes())], old.findings.attention, old.fingerprint
    )


def _moves(old: Record | None, new: Record) -> list[str]:
    before = {each.name: each.score for each in old.findings.exercises} if old else {}
    changes = [
        f"{each.name} {_points(before.get(each.name))} -> {_points(each.score)}"
        for each in new.findings.exercises
        if old and before.get(each.name) != each.score
    ]
    if old and old.work != new.work:
        changes.append("from a new submission" if changes else "a new submission, with the same points")
    return [f"{new.origin.student}: {', '.join(changes)}"] if changes else []


def _points(score: float | None) -> str:
    return "none" if score is None else f"{score:g}"
