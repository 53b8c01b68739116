"""Turns what one student handed in into a record. Every route grades through this. It writes nothing."""

import functools

from msgspec.structs import replace

from olsgrade import files
from olsgrade.classroom import candidates
from olsgrade.classroom.records import Record
from olsgrade.classroom.tasks import Job, Task, ungraded
from olsgrade.grading import recording, suite
from olsgrade.grading.engine import Engine
from olsgrade.grading.results import Recording
from olsgrade.sandbox.launcher import Sandbox


class Worker:
    def __init__(self, job: Job) -> None:
        self.job = job
        results = [job.cases.parent] if job.cases else []
        self.sandbox = Sandbox(job.isolation, [job.assignment.course.root, *results, *job.hidden])
        self._recording: Recording | None = None

    def close(self) -> None:
        self.sandbox.close()

    @functools.cached_property
    def suites(self) -> dict[str, suite.Suite]:
        return suite.load(self.job.assignment)

    @functools.cached_property
    def engine(self) -> Engine:
        cases = files.load(self.job.cases, Recording) if self.job.cases else self._recording
        assert cases
        return Engine(self.job.assignment, self.suites, cases, self.sandbox)

    def record_cases(self, seed: str, saved: Recording | None = None) -> Recording:
        self._recording = recording.record(self.suites, seed, saved)
        return self._recording

    def grade(self, task: Task) -> tuple[Record, bytes]:
        """The record, and the notebook that was graded."""
        try:
            choice = candidates.choose(self.job.assignment, task.files, bool(task.origin.lms))
            record = ungraded(self.job, task, choice.doubts)
            if choice.file is None:
                return record, b""
            findings = self.engine.grade(choice.cells)
        except Exception as error:  # our fault, which must not stop the class
            return ungraded(self.job, task, [f"The grader failed: {error!r}"]), b""
        findings = replace(findings, notes=choice.notes + findings.notes, attention=record.findings.attention)
        work = files.digest([cell.source for cell in choice.cells if cell.source.strip()])
        return replace(record, file=choice.file.name, work=work, findings=findings), choice.file.data
