"""Turns what one student handed in into a record. Every route grades through this. It writes nothing."""

import functools
from typing import TYPE_CHECKING

from msgspec.structs import replace

from olsgrade import files
from olsgrade.engine.tasks import Job, Task, ungraded
from olsgrade.grading.case_set import CaseSet
from olsgrade.grading.findings import Doubt
from olsgrade.intake import candidates
from olsgrade.marks.records import Record
from olsgrade.sandbox.launcher import Sandbox

if TYPE_CHECKING:
    from olsgrade.engine.engine import Engine
    from olsgrade.grading.suite import Suite


class Worker:
    """The engine is imported late, so that it loads while the sandbox warms up."""

    def __init__(self, job: Job) -> None:
        self.job = job
        results = [job.cases.parent] if job.cases else []
        self.sandbox = Sandbox(job.isolation, [job.assignment.course.root, *results, *job.hidden])
        self._case_set: CaseSet | None = None

    def close(self) -> None:
        self.sandbox.close()

    @functools.cached_property
    def suites(self) -> "dict[str, Suite]":
        from olsgrade.grading import suite

        return suite.load(self.job.assignment)

    @functools.cached_property
    def engine(self) -> "Engine":
        from olsgrade.engine.engine import Engine

        if self._case_set is None:  # another worker drew them
            assert self.job.cases
            self._case_set = files.load(self.job.cases, CaseSet)
        return Engine(self.job.assignment, self.suites, self._case_set, self.sandbox)

    def draw_cases(self, seed: str, saved: CaseSet | None = None) -> CaseSet:
        """Every run starts with this, so it also finds out whether the sandbox works."""
        from olsgrade.grading import sampling

        self._case_set = sampling.draw(self.suites, seed, saved)
        self.sandbox.probe()
        return self._case_set

    def grade(self, task: Task) -> Record:
        try:
            choice = candidates.choose(self.job.assignment, task.files, task.one_student)
            record = ungraded(self.job, task, choice.doubts)
            if choice.file is None:
                return record
            findings = self.engine.grade(choice.cells, candidates.beside(task.files))
        except Exception as error:  # our fault, which must not stop the class
            return ungraded(self.job, task, [Doubt.of_our_fault(error)])
        findings = replace(findings, notes=choice.notes + findings.notes, doubts=choice.doubts)
        return replace(record, file=choice.file.name, findings=findings)
