"""Replays one student's exercise on the class's saved cases, and gathers the evidence."""

import contextlib
from collections.abc import Iterator

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Words, message
from olsgrade.grading import display
from olsgrade.grading.engine.worker import GradingTask, Worker, WorkerSetup
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.feedback.pasting import paste
from olsgrade.grading.feedback.plain_text import feedback
from olsgrade.grading.student import Verdict
from olsgrade.results.marks.held_marks import lower_points
from olsgrade.results.people.student import Student
from olsgrade.results.storage.folder import ResultsFolder, grader_version

DIGITS = None  # all of them


def replay(setup: WorkerSetup, folder: ResultsFolder, student: Student, exercise: str, everything: bool) -> list[Words]:
    """Grade the exercise again and say what fails. It also says so if the tests are no longer those of the mark."""
    stored, attempts = folder.record_or_blank(student.current).findings, list[Attempt]()
    if not stored.file:
        raise UserError(f"Nothing of {student.id} was graded: {' '.join(map(str, stored.flags))}")
    with contextlib.closing(Worker(setup)) as worker:
        known = [name for name in (*worker.suites, *setup.assignment.lesson.tests) if name in stored.by_name]
        if exercise not in known:
            raise UserError(f"There is no exercise {exercise!r}. Choose from: {', '.join(known)}.")
        saved = folder.case_set()
        if saved is None:
            raise UserError(f"{folder.path} has no saved cases. Restore cases.json from a backup.")
        cases = worker.draw_cases(saved.seed, saved)  # the saved ones, unless their suite has changed
        has_changed = cases.exercises.get(exercise) != saved.exercises.get(exercise)
        findings = worker.grade(GradingTask(folder.files(student.current)), attempts.append)
    result = next(each for each in findings.exercises if each.name == exercise)
    said: list[Words] = [*map(str, findings.flags), f"{result.text}\n\n{feedback(result)}\n"]
    held_from = lower_points(stored.by_name[exercise])
    score = stored.by_name[exercise].score if held_from is None else held_from
    if has_changed:
        said.append(message("appeal.other-tests", score=str(score)))
    elif score != result.score:
        is_same_grader = grader_version(setup.assignment, saved.seed) == folder.grader.version
        said.append(message("appeal.unsteady" if is_same_grader else "appeal.other-grader", score=str(score)))
    return said + [
        each for attempt in attempts if attempt.suite.name == exercise for each in _cases(attempt, everything)
    ]


def _cases(attempt: Attempt, everything: bool) -> Iterator[Words]:
    suite_run = attempt.suite_run
    yield message(
        "appeal.passes", passed=len(suite_run.verdicts) - len(suite_run.failures), cases=len(suite_run.verdicts)
    )
    for check in attempt.suite.checks:
        failed = sorted((verdict for each, verdict in suite_run.failures if each is check), key=lambda v: v.case.size)
        for verdict in failed if everything else failed[:1]:
            yield message("appeal.check", title=check.title, failed=len(failed))
            yield from filter(None, _evidence(attempt, verdict))


def _evidence(attempt: Attempt, verdict: Verdict) -> list[Words]:
    assert verdict.fault
    right = getattr(verdict.expected, "value", None)
    reference = verdict.expected.shown if right is None else display.show_numbers(right, DIGITS)
    return [
        paste(attempt.suite, verdict.call.function, verdict.case),
        verdict.case.remark,
        message("appeal.results", student=display.show_reply(verdict.reply, DIGITS), reference=reference),
        verdict.fault.text,
        verdict.expected.margin(verdict.reply.value),
    ]
