"""Turns the files that one student handed in into findings, and writes nothing.

Students' work is graded through this whether olsgrade's own command, pytest or nbgrader asks for it.

A *suite* is the hidden tests of one exercise. Their *cases* are drawn once for a class, from its secret seed, and every
worker then uses the same ones.
"""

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

if TYPE_CHECKING:
    from olsgrade.grading.engine.engine import Engine
    from olsgrade.grading.execution.attempt import Attempt
    from olsgrade.grading.suites.suite import Suite


@dataclass(frozen=True)
class WorkerSetup:
    """What all the workers of one run share."""

    assignment: Assignment
    isolation: Isolation
    cases: Path | None = None  # the file of saved cases, in the results folder. None if the worker draws them itself
    hidden: tuple[Path, ...] = ()  # what students' code must not read, beside the course and the results folder


@dataclass(frozen=True)
class GradingTask:
    """One submission to grade."""

    files: list[SubmittedFile]
    one_student: bool = True  # false for a folder, which may turn out to hold the work of a whole section of the class


class Worker:
    """Grades submissions one after another, in a sandbox of its own.

    The suites and the engine are imported late, so that they load while the sandbox warms up.
    """

    def __init__(self, setup: WorkerSetup) -> None:
        """Start a sandbox that can read neither the course, nor the results folder, nor `setup.hidden`."""
        self.setup = setup
        results_folders = [setup.cases.parent] if setup.cases else []  # the file of cases lies in the results folder
        self.sandbox = Sandbox(setup.isolation, [setup.assignment.course.root, *results_folders, *setup.hidden])
        self._case_set: CaseSet | None = None

    def close(self) -> None:
        self.sandbox.close()

    @functools.cached_property
    def suites(self) -> "dict[str, Suite]":
        """The assignment's suites, by the name of their exercise."""
        from olsgrade.grading.suites import suite

        return suite.load(self.setup.assignment)

    @functools.cached_property
    def engine(self) -> "Engine":
        """The engine, with the cases that this worker drew, or else with those that another worker saved."""
        from olsgrade.grading.engine.engine import Engine

        if self._case_set is None:
            assert self.setup.cases
            self._case_set = files.load(self.setup.cases, CaseSet)
        return Engine(self.setup.assignment, self.suites, self._case_set, self.sandbox)

    def draw_cases(self, seed: str, saved: CaseSet | None = None) -> CaseSet:
        """Draw the class's test cases, keep them for this worker, and return them.

        `saved` has the cases of an earlier run. An exercise keeps its saved cases unless its files have changed.

        Every run starts with this, so it also checks that the sandbox works. Before a class's first grading, it checks
        too that the solution of an nbgrader assignment earns all its points in that sandbox.
        """
        from olsgrade.grading.suites import sampling

        self._case_set = sampling.draw(self.suites, seed, saved)
        self.sandbox.probe()
        is_nbgrader_assignment = bool(self.setup.assignment.handout.notebook_names)
        is_first_grading = saved is None
        if is_first_grading and is_nbgrader_assignment:
            self.engine.nbgrader_test_runner.prove_solution()
        return self._case_set

    def grade(self, task: GradingTask, on_attempt: "Callable[[Attempt], object]" = lambda _: None) -> Findings:
        """Choose the notebook among the task's files, and return the findings on it.

        If there is no such notebook, or the grader itself fails, every question is left ungraded and a flag says why.
        An answer may be run in several ways. For each exercise, `on_attempt` is called with the run that counted, so
        that the caller can see more of it than the findings keep.
        """
        questions = self.setup.assignment.handout.questions.values()
        try:
            chosen = notebook_choice.choose(self.setup.assignment, task.files, task.one_student)
            if not chosen.name:  # there is no notebook to grade
                return Findings.ungraded(questions, chosen.flags)
            findings = self.engine.grade(chosen.cells, handed_in=chosen.other_files, on_attempt=on_attempt)
        except Exception as error:  # our fault, which must not stop the grading of the class
            return Findings.ungraded(questions, [Flag.our_fault(error)])
        return replace(findings, notes=chosen.notes + findings.notes, flags=chosen.flags, file=chosen.name)
