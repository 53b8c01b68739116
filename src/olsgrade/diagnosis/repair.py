"""Looks for the smallest change that makes the student's own code pass."""

import itertools
from dataclasses import dataclass

from olsgrade.attempts.attempt import Attempt
from olsgrade.diagnosis import edits, matching
from olsgrade.diagnosis.edits import Edit, EditKind
from olsgrade.diagnosis.form import Leniency
from olsgrade.diagnosis.search import Search
from olsgrade.diagnosis.steps import Steps
from olsgrade.grading.catalogue import Method
from olsgrade.grading.student import Verdict
from olsgrade.grading.suite import Check, Suite
from olsgrade.notebook.statements import Statement


@dataclass(frozen=True)
class Repair:
    statement: Statement
    edit: Edit
    failing: int = 0  # how many cases still fail with it
    is_small: bool = True  # else a whole step was replaced
    second_edit: Edit | None = None  # of the edited code, which needs it as well
    mistake_left: Method | None = None  # that the edited code makes


def find(attempt: Attempt, leniency: Leniency, failures: list[tuple[Check, Verdict]]) -> Repair | None:
    """In order: one edit, a habit with one more fault, one whole step, or an edit that mends most cases."""

    def search() -> Search:
        attempt.remote.host.vacate()
        return Search(attempt, leniency, failures)

    try:
        first = Search(attempt, leniency, failures)
        one = _one_edit(first, allowed=(len(failures) - 1) // 2)
        if first.is_plot or first.has_hung_too_often or (one and not one.failing):
            return one
        return _habit_and_more(search(), attempt.suite, leniency) or _one_step(search(), attempt.suite) or one
    finally:
        attempt.remote.host.vacate()


def whole(attempt: Attempt, leniency: Leniency, failures: list[tuple[Check, Verdict]]) -> Repair | None:
    """One edit that mends every failing case."""
    search = Search(attempt, leniency, failures)
    try:
        return None if search.is_plot else _one_edit(search, allowed=0)
    finally:
        attempt.remote.host.vacate()


def _one_edit(
    search: Search, allowed: int, kinds: list[EditKind] = edits.KINDS, is_small: bool = True
) -> Repair | None:
    best = None
    for statement, edit in search.promising(kinds):
        failing = search.failing(search.verdicts(statement, edit.source), allowed)
        if failing is not None:
            best, allowed = Repair(statement, edit, failing, is_small), failing - 1
        if failing == 0:
            break
    return best if best and _holds(search, best.statement, best.edit, best.failing) else None


def _habit_and_more(search: Search, suite: Suite, leniency: Leniency) -> Repair | None:
    for statement, edit in search.candidates(edits.STACKING):
        glance = list(itertools.islice(search.verdicts(statement, edit.source), matching.GLANCE))
        if glance and matching.mistake(suite, leniency, glance):
            verdicts = list(search.verdicts_afresh(statement, edit.source))
            match = matching.mistake(suite, leniency, verdicts) if search.is_all(verdicts) else None
            if match and (match.method.keeps or 0) > matching.POOR:  # an edit can make a poor answer out of any
                return Repair(statement, edit, mistake_left=match.method)
        for second in edits.edits(edit.source, edits.HABITS):
            if search.failing(search.verdicts(statement, second.source), 0) == 0 and _holds(search, statement, second):
                return Repair(statement, edit, second_edit=second)
    return None


def _one_step(search: Search, suite: Suite) -> Repair | None:
    steps = Steps(suite, search.sample.call)
    search.offer(steps)
    return _one_edit(search, 0, [EditKind(steps.changes, "")], is_small=False)


def _holds(search: Search, statement: Statement, edit: Edit, allowed: int = 0) -> bool:
    return search.failing(search.verdicts_afresh(statement, edit.source), allowed) is not None
