"""Looks for a failing example that is small enough to check by hand. This never changes a mark."""

import contextlib
import time

from hypothesis.errors import HypothesisException

from olsgrade.grading import sampling
from olsgrade.grading.case import Case, UnfairError
from olsgrade.grading.student import Caller, Verdict
from olsgrade.grading.suite import Suite
from olsgrade.grading.trial import Trial

SEARCH = 80  # examples to try before we settle for a recorded case
CALLS = 130  # searching and shrinking together
SECONDS = 5.0  # only a very slow answer gets here


class _Enough(BaseException):
    """Passes through Hypothesis, which would shrink on any ordinary exception."""


class _Found(Exception):
    pass


def smallest_failure(suite: Suite, trial: Trial, caller: Caller) -> Verdict:
    check, best = min(trial.main_failures, key=lambda failure: failure[1].case.size)
    assert best.fault
    kind, calls, deadline = best.fault.kind, 0, time.monotonic() + SECONDS
    only_degenerate = all(verdict.case.degenerate for _, verdict in trial.main_failures)
    sound = sampling.sound_callers(suite)

    def visit(case: Case) -> None:
        nonlocal best, calls
        if (calls := calls + 1) > CALLS or time.monotonic() > deadline:
            raise _Enough
        with contextlib.suppress(UnfairError):
            verdict = check.run(caller, case)[-1]
            if verdict.fault and verdict.fault.kind == "stopped":
                raise _Enough
            if verdict.fault and verdict.fault.kind == kind and verdict.expected.sharp:
                if case.size <= best.case.size and not sampling.objection([check], sound, case):
                    best = verdict
                if best is verdict and calls == 1 and not case.degenerate:
                    raise _Enough  # Hypothesis starts with its simplest example, which needs no shrinking
                if only_degenerate or not case.degenerate:
                    raise _Found

    if suite.exercise.small is not None and kind != "stopped":
        with contextlib.suppress(_Enough, _Found, HypothesisException):
            sampling.explore(suite.exercise.small, visit, suite.name, SEARCH)
    return best
