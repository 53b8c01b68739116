"""Recognises a catalogued mistake by its results. A wrong name is worse than none, so doubt gives None."""

import functools

import numpy as np

from olsgrade.grading.case import Case
from olsgrade.grading.catalogue import Method
from olsgrade.grading.student import Verdict
from olsgrade.grading.suite import Suite
from olsgrade.grading.trial import Trial
from olsgrade.sandbox import wire

MIN_EVIDENCE = 2  # wrong results in common; crashing alike, or nan alike, is no evidence
NOISE = 0.15  # share of cases that may differ, where both fail: on a singular matrix, rounding decides


def mistake(suite: Suite, trial: Trial) -> Method | None:
    verdicts = sorted(trial.verdicts, key=lambda verdict: verdict.fault is None)
    found = [method for method in suite.exercise.mistakes if _behaves_like(method, verdicts)]
    return found[0] if len(found) == 1 else None


def _behaves_like(method: Method, verdicts: list[Verdict]) -> bool:
    evidence = differences = 0
    for verdict in verdicts:
        reply = _reply(method, verdict.case, verdict.call.args)
        wrong = verdict.expected.fault(reply) is not None
        if wrong != (verdict.fault is not None and verdict.fault.kind != "changed"):
            return False
        if not wrong:
            continue
        if reply.raised and verdict.reply.raised:
            evidence += "LinAlgError" in reply.raised.types and "LinAlgError" in verdict.reply.raised.types
        elif same := _same_result(verdict, reply):
            evidence += same == "evidence"
        elif (differences := differences + 1) > NOISE * len(verdicts):
            return False
    return evidence >= MIN_EVIDENCE and differences <= evidence / 3


@functools.lru_cache(maxsize=20_000)
def _reply(method: Method, case: Case, args: tuple[wire.Value, ...]) -> wire.Reply:
    return method.caller()(wire.Call(method.name, args))


def _same_result(verdict: Verdict, reply: wire.Reply) -> str:
    if reply.raised or verdict.reply.raised:
        return ""
    ours, theirs = (verdict.expected.signature(r.value) for r in (reply, verdict.reply))
    if not (isinstance(ours, np.ndarray) and isinstance(theirs, np.ndarray)):
        return "evidence" if type(ours) is type(theirs) and ours == theirs else ""
    if ours.shape != theirs.shape:
        return ""
    if not np.isfinite(ours).all():
        return "alike" if not np.isfinite(theirs).all() else ""
    # Near each other, and far nearer than either is to the right answer.
    right = getattr(verdict.expected, "value", None)
    gap = np.linalg.norm(ours - right) if right is not None and right.shape == ours.shape else np.inf
    with np.errstate(all="ignore"):
        close = np.linalg.norm(ours * 1.0 - theirs) <= min(1e-6 * np.linalg.norm(ours), 1e-2 * gap)
    return "" if not close else "evidence" if ours.any() else "alike"
