"""Recognises an answer that computes nothing: a constant, a table of known results, or its own argument."""

import numpy as np

from olsgrade.grading import trial
from olsgrade.grading.attempt import Attempt
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

MAX_PROBES = 12


def is_idle(attempt: Attempt) -> bool:
    """Its results are its arguments, or stay the same whatever numbers the arrays hold."""
    returned = [each for each in attempt.trial.verdicts if each.reply.value is not None and not each.reply.parts]
    if returned and all(each.reply.value in each.call.args for each in returned):
        return True
    if not any(isinstance(each.reply.value, wire.Array | float | int | str) for each in attempt.trial.verdicts):
        return False  # there is nothing to compare, and no case that it passes by returning it
    calls = list({each.call.args: each.call for each in returned or attempt.trial.verdicts}.values())
    return not any(_heeds_the_numbers(attempt, call) for call in calls[:: len(calls) // MAX_PROBES + 1])


def _heeds_the_numbers(attempt: Attempt, call: wire.Call) -> bool:
    rng = np.random.default_rng(0)
    outcomes = set()
    for fill in (rng.random, np.ones, lambda shape: 100 * rng.standard_normal(shape)):
        args = tuple(wire.pack(fill(each.shape)) if isinstance(each, wire.Array) else each for each in call.args)
        try:
            reply = trial.hurried(attempt.remote)(wire.Call(call.function, args))
        except StoppedError:
            return True
        outcomes.add(repr(reply.raised.types if reply.raised else (reply.value, reply.parts)))
    return len(outcomes) > 1
