"""Recognises an answer that computes nothing: a constant, a table of known results, or its own argument."""

import ast
from collections import defaultdict

import numpy as np

from olsgrade.common.messages import Message
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites import suite_run
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

MAX_PROBES = 12


def _is_constant(attempt: Attempt) -> bool:
    """It returns, or draws, one and the same thing for all the different calls."""
    verdicts = attempt.suite_run.verdicts
    first, *others = ((each.reply.value, each.reply.items, each.reply.left_open) for each in verdicts)
    value, items, drawing = first
    is_known = bool(items or drawing) or not (value is None or isinstance(value, wire.Other))
    return is_known and all(each == first for each in others) and len({each.call.args for each in verdicts}) > 1


def idleness(attempt: Attempt) -> Message | None:
    """How it computes nothing, if that is so."""
    if attempt.suite_run.stops:
        return None
    if _is_constant(attempt):
        return Message("said.constant")
    returned = [each for each in attempt.suite_run.verdicts if each.reply.value is not None]
    if 2 * len(returned) > len(attempt.suite_run.verdicts) and all(map(_returns_an_argument, returned)):
        return Message("said.own-argument")
    return Message("said.idle") if _ignores_the_numbers(attempt, returned) else None


def has_arithmetic(attempt: Attempt) -> bool:
    nodes = (node for statement in attempt.own_statements for node in statement.walk())
    return any(isinstance(node, ast.BinOp | ast.AugAssign) for node in nodes)


def _ignores_the_numbers(attempt: Attempt, returned: list[Verdict]) -> bool:
    """Its results stay the same whatever numbers the arrays hold."""
    verdicts = attempt.suite_run.verdicts
    if not any(isinstance(value, wire.Array) for each in verdicts for value in each.call.args):
        return False
    has_results = any(isinstance(each.reply.value, wire.Array | float | int | str) for each in verdicts)
    if not has_results and all(each.fault for each in verdicts):
        return False  # there is nothing to compare, and nothing that it passes by chance
    if _varies([each for each in verdicts if not each.reply.raised]):
        return False
    calls = list({each.call.args: each.call for each in returned or verdicts}.values())
    return not any(_heeds_the_numbers(attempt, call) for call in calls[:: len(calls) // MAX_PROBES + 1])


def _returns_an_argument(verdict: Verdict) -> bool:
    """A list comes back as an array, or item by item."""
    given = (wire.pack_nested(wire.unpack(each)) for each in verdict.call.args)
    return any(each is not None and each in (verdict.reply.value, verdict.reply.items) for each in given)


def _varies(verdicts: list[Verdict]) -> bool:
    """Calls that differ only in the numbers in their arrays gave different results."""
    results = defaultdict(set)
    for verdict in verdicts:
        outline = tuple(each.shape if isinstance(each, wire.Array) else each for each in verdict.call.args)
        results[outline].add(repr((verdict.reply.value, verdict.reply.items)))
    return any(len(each) > 1 for each in results.values())


def _heeds_the_numbers(attempt: Attempt, call: wire.Call) -> bool:
    rng = np.random.default_rng(0)
    outcomes = set()
    for fill in (rng.random, np.ones, lambda shape: 100 * rng.standard_normal(shape)):
        args = tuple(wire.pack(fill(each.shape)) if isinstance(each, wire.Array) else each for each in call.args)
        try:
            reply = suite_run.hurried(attempt.remote)(wire.Call(call.function, args))
        except StoppedError:
            return True
        outcomes.add(repr(reply.raised.types if reply.raised else (reply.value, reply.items)))
    return len(outcomes) > 1
