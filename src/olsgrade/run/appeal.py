"""Replays one student's exercise on the class's saved cases, and lays out the evidence."""

import contextlib
from collections.abc import Iterator

from olsgrade import files
from olsgrade.attempts.attempt import Attempt
from olsgrade.course import Course
from olsgrade.engine.engine import Engine
from olsgrade.errors import UserError
from olsgrade.feedback.text import feedback, paste
from olsgrade.grading import display, suite
from olsgrade.grading.case_set import CaseSet
from olsgrade.grading.student import Verdict
from olsgrade.intake import candidates
from olsgrade.marks.final import final_in
from olsgrade.results.folder import CASES, Folder
from olsgrade.sandbox.isolation import Isolation
from olsgrade.sandbox.launcher import Sandbox

DIGITS = None  # all of them


def replay(folder: Folder, student: str, exercise: str, isolation: Isolation, everything: bool) -> Iterator[str]:
    assignment = Course.find().assignment(folder.register.assignment)
    owner = folder.roll.find(student)
    record, _ = final_in(folder, owner)
    case_set = files.load(folder.path / CASES, CaseSet)
    if not record.file:
        raise UserError(f"Nothing of {student} was graded: {' '.join(map(str, record.findings.doubts))}")
    suites = suite.load(assignment)
    if exercise not in suites:
        raise UserError(f"There is no exercise {exercise!r}. Choose from: {', '.join(suites)}.")
    if {name: each.version for name, each in suites.items()} != {n: e.version for n, e in case_set.exercises.items()}:
        raise UserError("These results came from other suites. Run this inside that course, or grade again first.")
    handed_in, attempts = folder.files(owner.current), list[Attempt]()
    cells = candidates.choose(assignment, handed_in, True).cells
    with contextlib.closing(Sandbox(isolation, [assignment.course.root, folder.path])) as sandbox:
        sandbox.probe()
        findings = Engine(assignment, suites, case_set, sandbox).grade(
            cells, candidates.beside(handed_in), attempts.append
        )
    result = next(each for each in findings.exercises if each.name == exercise)
    yield f"{result.code}\n\n{feedback(result)}\n"
    stored = next(each.score for each in record.findings.exercises if each.name == exercise)
    if stored != result.score:
        yield f"The stored score is {stored}, so this answer does not behave the same each time.\n"
    if attempt := next((each for each in attempts if each.suite.name == exercise), None):
        trial = attempt.trial
        yield f"{len(trial.verdicts) - len(trial.failures)} of {len(trial.verdicts)} saved cases pass."
        for check in suites[exercise].checks:
            failed = sorted((verdict for each, verdict in trial.failures if each is check), key=lambda v: v.case.size)
            for verdict in failed if everything else failed[:1]:
                yield f"\n== {check.title} Cases that fail: {len(failed)}.\n{_evidence(verdict)}"


def _evidence(verdict: Verdict) -> str:
    assert verdict.fault
    right = getattr(verdict.expected, "value", None)
    lines = [
        paste(verdict.call.function, verdict.case),
        verdict.case.remark,
        f"Student:\n{display.show_reply(verdict.reply, DIGITS)}",
        f"Reference:\n{verdict.expected if right is None else display.show_numbers(right, DIGITS)}",
        verdict.fault.text,
        verdict.expected.margin(verdict.reply.value),
    ]
    return "\n".join(filter(None, lines))
