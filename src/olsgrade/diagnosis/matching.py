"""Recognises a catalogued mistake by its results. A wrong name is worse than none, so doubt gives None."""

import functools

import numpy as np

from olsgrade.diagnosis.form import Reading
from olsgrade.grading.case import Case
from olsgrade.grading.catalogue import Method
from olsgrade.grading.expected import Expected
from olsgrade.grading.student import Verdict
from olsgrade.grading.suite import Suite
from olsgrade.sandbox import wire

MIN_EVIDENCE = 2  # wrong results in common; crashing alike, or nan alike, is no evidence
NOISE = 0.15  # share of cases that may differ, where both fail: on a singular matrix, rounding decides


def mistake(suite: Suite, verdicts: list[Verdict]) -> Method | None:
    """`verdicts` have had their form put right, as the mistakes' own replies will."""
    verdicts = sorted(verdicts, key=lambda verdict: verdict.fault is None)
    if isinstance(verdicts[0].reply.value, wire.Drawing):
        return None  # styles differ too much to compare, and the fault already names the mistake
    found = [method for method in suite.exercise.mistakes if _behaves_like(method, verdicts)]
    return found[0] if len(found) == 1 else None


def _behaves_like(method: Method, verdicts: list[Verdict]) -> bool:
    evidence = differences = 0
    for verdict in verdicts:
        reply, wrong = _outcome(method, verdict.case, verdict.call.args, verdict.expected)
        if wrong != (verdict.fault is not None):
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
def _outcome(method: Method, case: Case, args: tuple[wire.Value, ...], expected: Expected) -> tuple[wire.Reply, bool]:
    call = wire.Call(method.name, args)
    reply = method.caller()(call)
    verdict, _ = Reading().mend(Verdict(case, call, reply, expected, expected.fault(reply)))
    return verdict.reply, verdict.fault is not None


def _same_result(verdict: Verdict, reply: wire.Reply) -> str:
    if reply.raised or verdict.reply.raised:
        return ""
    ours, theirs = wire.numbers(reply.value), wire.numbers(verdict.reply.value)
    if ours is None or theirs is None:
        return "evidence" if reply.value == verdict.reply.value else ""
    ours, theirs = ours.squeeze(), theirs.squeeze()
    if ours.shape != theirs.shape:
        return ""
    if not np.isfinite(ours).all():
        return "alike" if not np.isfinite(theirs).all() else ""
    # Near each other, and far nearer than either is to the right answer.
    right = getattr(verdict.expected, "value", None)
    gap = (
        np.linalg.norm(ours - right.squeeze()) if right is not None and right.squeeze().shape == ours.shape else np.inf
    )
    with np.errstate(all="ignore"):
        close = np.linalg.norm(ours * 1.0 - theirs) <= min(1e-6 * np.linalg.norm(ours), 1e-2 * gap)
    return "" if not close else "evidence" if ours.any() else "alike"
