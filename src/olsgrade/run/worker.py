"""Turns what one student handed in into a record. Every route grades through this. It writes nothing."""

import functools

from msgspec.structs import replace

from olsgrade import files
from olsgrade.grading import sampling, suite
from olsgrade.grading.case_set import CaseSet
from olsgrade.intake import candidates
from olsgrade.results.records import Record
from olsgrade.run.engine import Engine
from olsgrade.run.tasks import Job, Task, ungraded
from olsgrade.sandbox.launcher import Sandbox


class Worker:
    def __init__(self, job: Job) -> None:
        self.job = job
        results = [job.cases.parent] if job.cases else []
        self.sandbox = Sandbox(job.isolation, [job.assignment.course.root, *results, *job.hidden])
        self._case_set: CaseSet | None = None

    def close(self) -> None:
        self.sandbox.close()

    @functools.cached_property
    def suites(self) -> dict[str, suite.Suite]:
        return suite.load(self.job.assignment)

    @functools.cached_property
    def engine(self) -> Engine:
        cases = files.load(self.job.cases, CaseSet) if self.job.cases else self._case_set
        assert cases
        return Engine(self.job.assignment, self.suites, cases, self.sandbox)

    def draw_cases(self, seed: str, saved: CaseSet | None = None) -> CaseSet:
        self._case_set = sampling.draw(self.suites, seed, saved)
        return self._case_set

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
