"""Looks for a failing example that is small enough to check by hand. This never changes a mark."""

import contextlib
import time

from hypothesis.errors import HypothesisException

from olsgrade.grading import display, recording
from olsgrade.grading.case import Case, UnfairError
from olsgrade.grading.expected import Close
from olsgrade.grading.results import Example
from olsgrade.grading.student import Caller, Verdict
from olsgrade.grading.suite import Suite
from olsgrade.grading.trial import Trial
from olsgrade.sandbox import wire

SEARCH = 80  # examples to try before we settle for a recorded case
CALLS = 130  # searching and shrinking together
SECONDS = 5.0  # only a very slow answer gets here


class _Enough(BaseException):
    """Passes through Hypothesis, which would shrink on any ordinary exception."""


class _Found(Exception):
    pass


def smallest_example(suite: Suite, trial: Trial, caller: Caller) -> Example:
    check, best = min(trial.main_failures, key=lambda failure: failure[1].case.size)
    assert best.fault
    kind, calls, deadline = best.fault.kind, 0, time.monotonic() + SECONDS
    only_degenerate = all(verdict.case.degenerate for _, verdict in trial.main_failures)
    sound = recording.sound_callers(suite)

    def visit(case: Case) -> None:
        nonlocal best, calls
        if (calls := calls + 1) > CALLS or time.monotonic() > deadline:
            raise _Enough
        with contextlib.suppress(UnfairError):
            verdict = check.run(caller, case)[-1]
            if verdict.fault and verdict.fault.kind == "stopped":
                raise _Enough
            if verdict.fault and verdict.fault.kind == kind and verdict.expected.sharp:
                if case.size <= best.case.size and not recording.objection([check], sound, case):
                    best = verdict
                if only_degenerate or not case.degenerate:
                    raise _Found

    if suite.exercise.small is not None and kind != "stopped":
        with contextlib.suppress(_Enough, _Found, HypothesisException):
            recording.explore(suite.exercise.small, visit, suite.name, SEARCH)
    # A remark on rank or conditioning would mislead where ordinary matrices fail as well.
    matters = all(verdict.case.remark for _, verdict in trial.main_failures) or best.case.size[0]
    return _example(best, best.case.remark if matters else "")


def _example(verdict: Verdict, remark: str) -> Example:
    assert verdict.fault
    got, expected = display.show_reply(verdict.reply), str(verdict.expected)
    if verdict.fault.kind == "stopped":
        got = "nothing"
    elif verdict.fault.kind == "changed":
        changes = zip(verdict.case.args, verdict.call.args, verdict.reply.args, strict=False)
        name, old, new = next(((n, old, new) for n, old, new in changes if old != new), ("", None, None))
        got, expected = (f"afterwards {name} is\n{display.show(value, 17)}" for value in (new, old))
    elif got == expected and isinstance(verdict.expected, Close):
        got, expected = (display.show(v, 16) for v in (verdict.reply.value, wire.pack(verdict.expected.value)))
    return Example(display.paste(verdict.call.function, verdict.case), got, expected, remark)
