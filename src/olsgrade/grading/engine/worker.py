"""Turns what one student handed in into findings. Every route grades through this. It writes nothing."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from olsgrade.common import files
from olsgrade.common.flags import Flag
from olsgrade.grading.case import CaseSet
from olsgrade.grading.course import Assignment
from olsgrade.grading.engine import notebook_choice
from olsgrade.grading.engine.notebook_choice import SubmittedFile
from olsgrade.grading.findings import Findings
from olsgrade.sandbox.confinement.isolation import Isolation
from olsgrade.sandbox.launcher import Sandbox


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


if TYPE_CHECKING:
    from olsgrade.grading.engine.engine import Engine
    from olsgrade.grading.execution.attempt import Attempt
    from olsgrade.grading.suites.suite import Suite


class Worker:
    """The engine is imported late, so that it loads while the sandbox warms up."""

    def __init__(self, setup: WorkerSetup) -> None:
        self.setup = setup
        results = [setup.cases.parent] if setup.cases else []
        self.sandbox = Sandbox(setup.isolation, [setup.assignment.course.root, *results, *setup.hidden])
        self._case_set: CaseSet | None = None

    def close(self) -> None:
        self.sandbox.close()

    @functools.cached_property
    def suites(self) -> "dict[str, Suite]":
        from olsgrade.grading.suites import suite

        return suite.load(self.setup.assignment)

    @functools.cached_property
    def engine(self) -> "Engine":
        from olsgrade.grading.engine.engine import Engine

        if self._case_set is None:  # another worker drew them
            assert self.setup.cases
            self._case_set = files.load(self.setup.cases, CaseSet)
        return Engine(self.setup.assignment, self.suites, self._case_set, self.sandbox)

    def draw_cases(self, seed: str, saved: CaseSet | None = None) -> CaseSet:
        """Every run starts with this, so it also finds out whether the sandbox works.

        Before a class's first grading, an nbgrader assignment's solution must earn its points in that sandbox.
        """
        from olsgrade.grading.suites import sampling

        self._case_set = sampling.draw(self.suites, seed, saved)
        self.sandbox.probe()
        if saved is None and self.setup.assignment.lesson.parts:
            self.engine.test_marker.prove_solution()
        return self._case_set

    def grade(self, task: GradingTask, witness: "Callable[[Attempt], object]" = lambda _: None) -> Findings:
        """`witness` sees each attempt that counted."""
        questions = self.setup.assignment.lesson.questions.values()
        try:
            pick = notebook_choice.choose(self.setup.assignment, task.files, task.one_student)
            if not pick.name:
                return Findings.ungraded(questions, pick.flags)
            findings = self.engine.grade(pick.cells, pick.beside, witness)
        except Exception as error:  # our fault, which must not stop the class
            return Findings.ungraded(questions, [Flag.our_fault(error)])
        return replace(findings, notes=pick.notes + findings.notes, flags=pick.flags, file=pick.name)
