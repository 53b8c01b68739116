"""Runs one student's answer again on the class's saved test cases, and shows the cases that fail.

This is `olsgrade appeal`. It changes no mark. A *suite* is the hidden tests of one exercise, and each test function in
it is a *check*. An `Attempt` is one run of an answer through its suite, with a `Verdict` for each case.
"""

import contextlib
from collections.abc import Iterator

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Words, message
from olsgrade.grading import display
from olsgrade.grading.engine.worker import GradingTask, Worker, WorkerSetup
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.feedback.pasting import paste
from olsgrade.grading.feedback.plain_text import feedback
from olsgrade.grading.findings import AnyResult
from olsgrade.grading.student import Verdict
from olsgrade.results.marks.held_marks import lower_points
from olsgrade.results.people.student import Student
from olsgrade.results.storage.folder import ResultsFolder, grader_version

ALL_DIGITS = None  # as the number of digits to show


def replay(setup: WorkerSetup, folder: ResultsFolder, student: Student, exercise: str, everything: bool) -> list[Words]:
    """Grade one exercise of a student again, and return the report: the answer, its feedback and the failing cases.

    Each check that fails shows its smallest failing case or, with `everything`, all of them. The report also says so if
    the hidden tests have changed since the student was graded, or if the score differs from the stored one.
    """
    # A student may hand in several versions. `counting_version` is the one that counts for the mark.
    stored = folder.record_or_blank(student.counting_version).findings
    if not stored.file:  # the name of the notebook that was graded
        raise UserError(f"Nothing of {student.id} was graded: {' '.join(map(str, stored.flags))}")
    attempts: list[Attempt] = []
    with contextlib.closing(Worker(setup)) as worker:
        # Each of our own exercises has a suite. In an ordinary nbgrader assignment, each test cell is an exercise.
        all_exercises = [*worker.suites, *setup.assignment.handout.test_cells]
        exercises = [name for name in all_exercises if name in stored.by_name]  # those with a stored result
        if exercise not in exercises:
            raise UserError(f"There is no exercise {exercise!r}. Choose from: {', '.join(exercises)}.")
        saved_cases = folder.case_set()
        if saved_cases is None:
            raise UserError(f"{folder.path} has no saved cases. Restore cases.json from a backup.")
        # The worker keeps these cases and grades with them. They are the saved cases, unless a suite has changed.
        cases = worker.draw_cases(saved_cases.seed, saved_cases)
        # The whole notebook is graded, and `on_attempt` collects the attempt at each of our own exercises.
        findings = worker.grade(GradingTask(folder.files(student.counting_version)), on_attempt=attempts.append)
    result = next(result for result in findings.exercises if result.name == exercise)
    report: list[Words] = [*map(str, findings.flags), f"{result.text}\n\n{feedback(result)}\n"]

    stored_score = _graders_own_score(stored.by_name[exercise])
    cases_have_changed = cases.exercises.get(exercise) != saved_cases.exercises.get(exercise)
    if cases_have_changed:
        report.append(message("appeal.other-tests", score=str(stored_score)))
    elif stored_score != result.score:
        # If the cases and the grader are both the same, the answer itself must behave differently from run to run.
        is_same_grader = grader_version(setup.assignment, saved_cases.seed) == folder.grader_version.version
        report.append(message("appeal.unsteady" if is_same_grader else "appeal.other-grader", score=str(stored_score)))

    for attempt in attempts:
        if attempt.suite.name == exercise:
            report += _failing_cases(attempt, everything)
    return report


def _graders_own_score(result: AnyResult) -> float | None:
    """Return the points that the grader itself last gave.

    That is `result.score`, unless the result is *held*. If a student was handed back 3 points and a regrade gives 2,
    `result.score` is held at 3, and this returns 2.
    """
    points_if_not_held = lower_points(result)  # None unless the result is held
    return result.score if points_if_not_held is None else points_if_not_held


def _failing_cases(attempt: Attempt, everything: bool) -> Iterator[Words]:
    """Yield how many cases pass, and then the smallest failing case of each check, or all with `everything`."""
    failures = attempt.suite_run.failures  # pairs of a check and a verdict
    case_count = len(attempt.suite_run.verdicts)
    yield message("appeal.passes", passed=case_count - len(failures), cases=case_count)
    for check in attempt.suite.checks:
        failed = [verdict for failed_check, verdict in failures if failed_check is check]
        failed.sort(key=lambda verdict: verdict.case.size)  # the case that is easiest to read comes first
        shown = failed if everything else failed[:1]
        for verdict in shown:
            yield message("appeal.check", title=check.title, failed=len(failed))
            yield from filter(None, _evidence(attempt, verdict))


def _evidence(attempt: Attempt, verdict: Verdict) -> list[Words]:
    """Return the paragraphs that show one failing case. Some may be empty.

    In order, they are: code that repeats the call, any remark on the case, the student's result beside the right one,
    what is wrong with the student's result, and its error beside the tolerance.
    """
    assert verdict.fault
    # An expected result that is a value is shown with all its digits. Any other kind describes itself in `shown`.
    right_value = getattr(verdict.expected, "value", None)
    reference = verdict.expected.shown if right_value is None else display.show_numbers(right_value, ALL_DIGITS)
    return [
        paste(attempt.suite, verdict.call.function, verdict.case),
        verdict.case.remark,
        message("appeal.results", student=display.show_reply(verdict.reply, ALL_DIGITS), reference=reference),
        verdict.fault.text,
        verdict.expected.margin(verdict.reply.value),
    ]
