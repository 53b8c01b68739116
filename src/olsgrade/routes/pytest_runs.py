"""The work behind the pytest plugin: grades one notebook, and lets Hypothesis search for more that it gets wrong."""

import argparse
import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import hypothesis
from hypothesis import HealthCheck

from olsgrade.common.errors import UserError
from olsgrade.grading import display, file_listing
from olsgrade.grading.author_errors import blaming
from olsgrade.grading.case import Case, UnfairError
from olsgrade.grading.catalogue import inside
from olsgrade.grading.course import Assignment, Course
from olsgrade.grading.engine.worker import GradingTask, Worker, WorkerSetup
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.feedback.pasting import paste
from olsgrade.grading.feedback.plain_text import feedback
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites import sampling
from olsgrade.grading.suites.suite import Check, Suite
from olsgrade.results.intake import notebook_files
from olsgrade.sandbox.confinement import isolation


class CounterexampleError(Exception):
    """Hypothesis shrinks the case for as long as this is raised."""


def assignment_of(suites: Path) -> Assignment:
    return Course(suites.parent.parent).assignment(suites.name)


class Graded:
    """The solution, or the notebook that `--submission` names. Its sandbox stays open until `cleanup` closes."""

    def __init__(self, suites: Path, options: argparse.Namespace, cleanup: contextlib.ExitStack) -> None:
        assignment, self._is_solution = assignment_of(suites), not options.submission
        path = (options.submission or assignment.solution).resolve()
        if not path.is_file():
            raise UserError(f"{path} does not exist.")
        kind = isolation.for_our_own() if self._is_solution else isolation.for_students(options.unconfined)
        self._worker = cleanup.enter_context(contextlib.closing(Worker(WorkerSetup(assignment, kind))))
        with _patient_settings(options.live_cases):
            self._worker.draw_cases(options.case_seed)
        self._task = GradingTask(notebook_files.read([file_listing.list_file(path, (path.name,))]))
        self._findings = self._worker.grade(self._task)

    def objection(self, exercise: str, check: str) -> str:
        """Empty if the check passes on the cases that give marks."""
        result = next(each for each in self._findings.exercises if each.name == exercise)
        if any(each.name == check and each.passed for each in result.checks):
            return ""
        return "\n".join([*(flag.cause for flag in self._findings.flags), feedback(result)])

    def search(self, exercise: str, name: str) -> str:
        """Runs the test under its own `@given`. Empty if neither that nor grading finds anything."""
        attempt = self._attempts.get(exercise)
        if attempt is None or attempt.barred:
            return self.objection(exercise, name)
        check = next(each for each in attempt.suite.checks if each.name == name)
        if not check.given.strategies:
            return self.objection(exercise, name)

        def run(student: None = None, reference: None = None, **drawn: Any) -> None:
            if found := self._counterexample(attempt, check, check.case_of(drawn)):
                raise CounterexampleError(found)

        test: Any = check.test
        test.hypothesis.inner_test = run  # Hypothesis's hook for plugins
        with blaming(attempt.suite.path), inside(check.exercise.folder):
            try:
                test(**{tool: None for tool in check.takes if tool not in check.given.names})
            except CounterexampleError as error:
                return str(error)
        return self.objection(exercise, name)

    @functools.cached_property
    def _attempts(self) -> dict[str, Attempt]:
        attempts: list[Attempt] = []
        self._worker.grade(self._task, attempts.append)
        return {each.suite.name: each for each in attempts}

    def _counterexample(self, attempt: Attempt, check: Check, case: Case) -> str:
        """A case that a sound method fails counts against the suite, and never against a student."""
        for name, method in sampling.sound_callers(attempt.suite).items():
            try:
                verdicts = check.run(method, case)
            except UnfairError:
                hypothesis.reject()
            hypothesis.assume(all(each.expected.sharp for each in verdicts))
            if verdicts[-1].fault:
                hypothesis.assume(self._is_solution)
                return _evidence(attempt.suite, f"The sound method {name}", verdicts[-1])
        verdict = check.run(attempt.remote, case)[-1]
        return _evidence(attempt.suite, "The notebook's answer", verdict) if verdict.fault else ""


@contextlib.contextmanager
def _patient_settings(cases: int) -> Iterator[None]:
    """A test takes its settings when it is loaded. What its own `@settings` says goes before these."""
    before = hypothesis.settings.get_current_profile_name()
    hypothesis.settings.register_profile(
        "olsgrade",
        max_examples=max(cases, 1),
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    hypothesis.settings.load_profile("olsgrade")
    try:
        yield
    finally:
        hypothesis.settings.load_profile(before)


def _evidence(suite: Suite, who: str, verdict: Verdict) -> str:
    assert verdict.fault
    lines = [f"{who} fails on this call. {verdict.fault.text}", paste(suite, verdict.call.function, verdict.case)]
    return "\n".join(
        [*lines, "Result:", str(display.show_reply(verdict.reply)), "Expected:", str(verdict.expected.shown)]
    )
