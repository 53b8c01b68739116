"""The work behind the pytest plugin: grades one notebook, and lets Hypothesis search for more that it gets wrong.

A *suite* is an exercise's hidden tests, a *check* is one of them, and a *case* is one input to it. A *sound method* is
a right answer that the exercise's author has listed. An `Attempt` is the notebook's answer to one exercise, ready to
call in the sandbox. A `Verdict` is the outcome of one assertion in a check, and has a `fault` if that failed.
"""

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
    """A case failed, and the message shows how. Hypothesis shrinks the case for as long as this is raised."""


def assignment_of(suites_folder: Path) -> Assignment:
    """Return the assignment whose suites are in this folder, which is `COURSE/autograder/ASSIGNMENT`."""
    return Course(suites_folder.parent.parent).assignment(suites_folder.name)


class GradedNotebook:
    """The solution, or the notebook that `--submission` names, with what the grader found in it."""

    def __init__(self, suites_folder: Path, options: argparse.Namespace, cleanup: contextlib.ExitStack) -> None:
        """Grade the notebook. `options` are pytest's. The sandbox stays open until `cleanup` is closed."""
        assignment = assignment_of(suites_folder)
        self._is_solution = not options.submission
        path = (options.submission or assignment.solution_path).resolve()
        if not path.is_file():
            raise UserError(f"{path} does not exist.")
        # On a machine without a sandbox, the trusted solution still runs, but a submission needs `--unconfined`.
        confinement = isolation.for_our_own() if self._is_solution else isolation.for_students(options.unconfined)
        self._worker = Worker(WorkerSetup(assignment, confinement))
        cleanup.callback(self._worker.close)
        # Drawing the cases loads the suites, and each check keeps the Hypothesis settings under which it was loaded.
        with _settings_for_live_search(options.live_cases):
            self._worker.draw_cases(options.case_seed)
        notebook = file_listing.list_file(path, parts=(path.name,))  # as if it were handed in alone, in no folder
        self._task = GradingTask(notebook_files.read([notebook]))
        self._findings = self._worker.grade(self._task)

    def graded_failure(self, exercise: str, check_name: str) -> str:
        """Return "" if this check passed when the notebook was graded, or else the feedback on the exercise.

        A check that was not run, as for a blank exercise or an unreadable notebook, counts as failed.
        """
        result = next(result for result in self._findings.exercises if result.name == exercise)
        if any(check.name == check_name and check.passed for check in result.checks):
            return ""
        problems_with_the_notebook = [flag.cause for flag in self._findings.flags]
        return "\n".join([*problems_with_the_notebook, feedback(result)])

    def live_failure(self, exercise: str, check_name: str) -> str:
        """Let Hypothesis search the check's own `@given` for a case that fails, and return a report on that case.

        If it finds none, or no search is possible, return what `graded_failure` does. So "" means that the check passed
        in grading, and that no search found a failure.
        """
        attempt = self._attempts.get(exercise)
        if attempt is None or attempt.barred:  # the answer did not run, or it calls a function that the task bars
            return self.graded_failure(exercise, check_name)
        check = next(check for check in attempt.suite.checks if check.name == check_name)
        if not check.inputs.strategies:  # the check draws nothing at random
            return self.graded_failure(exercise, check_name)

        def try_case(student: None = None, reference: None = None, **drawn: Any) -> None:
            """Stand in for the check's body, and raise if the drawn values make a case that fails.

            A check also takes `student` and `reference`. They are named here only to keep them out of `drawn`.
            """
            if report := self._failure_on(attempt, check, check.case_of(drawn)):
                raise CounterexampleError(report)

        test: Any = check.test
        test.hypothesis.inner_test = try_case  # Hypothesis's hook for plugins
        # Hypothesis wants a value for each parameter that it does not draw, though `try_case` ignores those.
        not_drawn = {name: None for name in check.parameters if name not in check.inputs.names}
        # `blaming` reports an unexpected error as the suite's fault. `inside` lets a check open data files by name.
        with blaming(attempt.suite.path), inside(check.exercise.folder):
            try:
                test(**not_drawn)
            except CounterexampleError as error:
                return str(error)
        return self.graded_failure(exercise, check_name)

    @functools.cached_property
    def _attempts(self) -> dict[str, Attempt]:
        """The notebook's answers that can be run, by exercise. The notebook is graded once more to collect them."""
        attempts: list[Attempt] = []
        self._worker.grade(self._task, on_attempt=attempts.append)
        return {attempt.suite.name: attempt for attempt in attempts}

    def _failure_on(self, attempt: Attempt, check: Check, case: Case) -> str:
        """Return a report if the answer fails the check on this case, or "" if it passes.

        The sound methods go first. If one fails, the suite is at fault. That is reported when we are testing the
        solution. When we are testing a student's notebook, Hypothesis is told to skip the case.
        """
        if fault_of_suite := _failure_of_a_sound_method(attempt.suite, check, case):
            hypothesis.assume(self._is_solution)  # for a student's notebook, this raises and so skips the case
            return fault_of_suite
        verdicts = check.run(attempt.remote_function, case)  # calls the notebook's function in the sandbox
        return _report_on(attempt.suite, "The notebook's answer", verdicts)


def _failure_of_a_sound_method(suite: Suite, check: Check, case: Case) -> str:
    """Return a report on the first sound method that fails the check on this case, or "" if all pass.

    Hypothesis is told to skip a case that the check throws out, or whose tolerance is too wide to prove anything.
    """
    for name, method in sampling.sound_callers(suite).items():
        try:
            verdicts = check.run(method, case)  # one for each of the check's assertions
        except UnfairError:  # the check throws the case out
            hypothesis.reject()
        has_tight_tolerances = all(verdict.expected.sharp for verdict in verdicts)
        hypothesis.assume(has_tight_tolerances)
        if report := _report_on(suite, f"The sound method {name}", verdicts):
            return report
    return ""


@contextlib.contextmanager
def _settings_for_live_search(cases: int) -> Iterator[None]:
    """Within this context, set Hypothesis to try `cases` inputs a check, with no time limit and no health checks.

    A check that is loaded in the context keeps these settings afterwards, unless its own `@settings` overrides them.
    """
    previous_profile = hypothesis.settings.get_current_profile_name()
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
        hypothesis.settings.load_profile(previous_profile)


def _report_on(suite: Suite, who: str, verdicts: list[Verdict]) -> str:
    """Return a text on the call that failed in one run of a check, or "" if none did.

    It has four parts: what is wrong, code to paste that repeats the call, the result, and the expected result.
    """
    verdict = verdicts[-1]  # a check ends at the first assertion that fails, so only the last can have a fault
    if not verdict.fault:
        return ""
    return (
        f"{who} fails on this call. {verdict.fault.text}\n"
        f"{paste(suite, verdict.call.function, verdict.case)}\n"
        f"Result:\n{display.show_reply(verdict.reply)}\n"
        f"Expected:\n{verdict.expected.shown}"
    )
