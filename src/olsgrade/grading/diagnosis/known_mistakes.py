"""Recognises a catalogued mistake by its results. A wrong name is worse than none, so doubt gives None."""

import functools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from olsgrade.grading.case import Case
from olsgrade.grading.catalogue import Method
from olsgrade.grading.diagnosis import mistake_variants
from olsgrade.grading.diagnosis.result_form import Leniency
from olsgrade.grading.expected import Expected
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites.suite import Suite
from olsgrade.sandbox import wire

MIN_EVIDENCE = 2  # wrong results in common; crashing alike, or nan alike, is no evidence
MIN_PRECISE = 8  # wrong results in common to six digits, where the answer also crashes on other cases
NOISE = 0.15  # share of cases on which both may fail with different results
GLANCE = 4  # cases that are enough to rule a mistake out
CONVENTION = 0.6  # a mistake that keeps this much is a habit from elsewhere, and often comes with another


@dataclass(frozen=True)
class Match:
    method: Method
    crashes: list[Verdict]  # where the answer raises and the mistake does not, which is a second fault
    precise: int  # how many wrong results they share to six digits


def mistake(suite: Suite, leniency: Leniency, verdicts: list[Verdict]) -> Match | None:
    """`verdicts` have had their form put right by `leniency`, as the mistakes' own replies will."""
    verdicts = sorted(verdicts, key=lambda verdict: (verdict.fault is None, verdict.reply.raised is not None))
    if isinstance(verdicts[0].reply.value, wire.Drawing):
        return None  # styles differ too much to compare, and the fault already names the mistake
    for methods in _suspects(suite, verdicts[0].call):
        matches = [match for method in methods if (match := _match(method, leniency.reshapes, verdicts))]
        if matches:
            best, *others = sorted(matches, key=_strength, reverse=True)
            return None if others and _strength(others[0]) == _strength(best) else best
    return None


def fails(method: Method, verdict: Verdict) -> bool:
    """On this verdict's case, whatever its form."""
    return _outcome_on(method, True, verdict)[1]


def _strength(match: Match) -> tuple[bool, int]:
    return not match.crashes, match.precise


def _suspects(suite: Suite, call: wire.Call) -> Iterator[list[Method]]:
    exercise, types = suite.exercise, tuple(map(type, call.args))
    yield exercise.mistakes
    yield mistake_variants.variants_of(exercise.sound_methods[0], types)
    yield [
        each
        for one in exercise.mistakes
        if (one.keeps or 0) >= CONVENTION
        for each in mistake_variants.variants_of(one, types)
    ]


def _match(method: Method, reshapes: bool, verdicts: list[Verdict]) -> Match | None:
    counts: Counter[str] = Counter()
    crashes = []
    for verdict in verdicts:
        likeness = _likeness(method, reshapes, verdict)
        counts[likeness] += 1
        crashes += [verdict] if likeness == "crash" else []
        is_hopeless = counts["different"] + counts["crash"] >= GLANCE and not counts["precise"] + counts["evidence"]
        if likeness == "opposite" or is_hopeless or counts["different"] > NOISE * len(verdicts):
            return None
    evidence = counts["precise"] + counts["evidence"]
    if evidence < MIN_EVIDENCE or counts["different"] > evidence / 3:
        return None
    if counts["lucky"] > (evidence + counts["noise"]) / 3:
        return None
    if crashes and counts["precise"] < max(MIN_PRECISE, len(crashes) / 2):
        return None
    return Match(method, crashes, counts["precise"])


def _likeness(method: Method, reshapes: bool, verdict: Verdict) -> str:
    """How the answer's outcome on one case compares with the mistake's."""
    reply, wrong = _outcome_on(method, reshapes, verdict)
    if not wrong and not verdict.fault:
        return "alike"
    if wrong and verdict.fault and (same := _same_result(verdict, reply)):
        return same
    if _is_unstable(method, verdict.call.args):
        return "noise" if wrong and verdict.fault else "lucky"
    if verdict.fault and verdict.reply.raised and not reply.raised:
        return "crash"
    return "different" if wrong and verdict.fault else "opposite"


@functools.lru_cache(maxsize=40_000)
def _is_unstable(method: Method, args: tuple[wire.Value, ...]) -> bool:
    """Rounding decides the result, so another way to write the same mistake may give another."""
    rng = np.random.default_rng(0)

    def shaken(value: wire.Value) -> wire.Value:
        if not (isinstance(value, wire.Array) and value.dtype == "<f8"):
            return value
        return wire.pack(wire.unpack(value) * (1 + 1e-15 * rng.standard_normal(value.shape)))

    call = method.caller()
    before, *after = (call(wire.Call(method.name, each)) for each in (args, *(tuple(map(shaken, args)) for _ in "ab")))
    return not all(_is_near(before, each) for each in after)


def _is_near(one: wire.Reply, other: wire.Reply) -> bool:
    first, second = wire.all_numbers(one), wire.all_numbers(other)
    if first is None or second is None or first.shape != second.shape:
        return (one.value, one.raised is None) == (other.value, other.raised is None)
    return bool(np.allclose(first, second, 1e-6, 1e-6 * np.abs(first * 1.0).max(initial=0), equal_nan=True))


def _outcome_on(method: Method, reshapes: bool, verdict: Verdict) -> tuple[wire.Reply, bool]:
    return _outcome(method, reshapes, verdict.case, verdict.call.args, verdict.expected)


@functools.lru_cache(maxsize=40_000)
def _outcome(
    method: Method, reshapes: bool, case: Case, args: tuple[wire.Value, ...], expected: Expected
) -> tuple[wire.Reply, bool]:
    call = wire.Call(method.name, args)
    reply = method.caller()(call)
    verdict, _ = Leniency(reshapes=reshapes).mend(Verdict(case, call, reply, expected, expected.fault(reply)))
    return verdict.reply, verdict.fault is not None


def _same_result(verdict: Verdict, reply: wire.Reply) -> str:
    if reply.raised and verdict.reply.raised:
        return "evidence" if "LinAlgError" in set(reply.raised.types) & set(verdict.reply.raised.types) else "alike"
    if reply.raised or verdict.reply.raised:
        return ""
    ours, theirs = wire.all_numbers(reply), wire.all_numbers(verdict.reply)
    if ours is None or theirs is None:
        return "evidence" if (reply.value, reply.items) == (verdict.reply.value, verdict.reply.items) else ""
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
    if not close:
        return "alike" if np.linalg.norm(ours * 1.0 - theirs) <= 1e-3 * np.linalg.norm(ours) else ""
    if not ours.any():
        return "alike"
    return "evidence" if (ours == np.round(ours * 1.0)).all() else "precise"
