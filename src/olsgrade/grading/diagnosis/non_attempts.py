"""Recognises an *idle* answer, which computes nothing: a constant, a table of known results, or its own argument.

Such an answer earns nothing, under line 8 of the rule in docs/grading.md. A *verdict* is the outcome of one call on one
test case, and its `fault` is None if the result was right. A reply holds its result in `value`. If the result is a
tuple or a dict, `items` also holds it item by item.
"""

import ast
from collections import defaultdict

import numpy as np

from olsgrade.common.messages import Message
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites import suite_run
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

MAX_PROBES = 12  # calls that are made again with other numbers in their arrays


def idleness(attempt: Attempt) -> Message | None:
    """Return the sentence that says how an answer computes nothing, or None if we cannot show that.

    An answer that was stopped at a limit, as an endless loop is, is never called idle.
    """
    if attempt.suite_run.stops > 0:
        return None
    verdicts = attempt.suite_run.verdicts
    if _is_constant(verdicts):
        return Message("said.constant")
    # These are the calls that neither raised an error nor returned None.
    with_result = [verdict for verdict in verdicts if verdict.reply.value is not None]
    # A real attempt may return its argument in one special case, and crash on all other cases. So returning an argument
    # counts as idle only if most calls have a result.
    mostly_has_result = len(with_result) > len(verdicts) / 2
    if mostly_has_result and all(map(_returns_an_argument, with_result)):
        return Message("said.own-argument")
    to_probe = with_result or verdicts  # calls that gave a result are the more telling, if there are any
    if _ignores_the_numbers(attempt, to_probe):
        return Message("said.idle")
    return None


def has_arithmetic(attempt: Attempt) -> bool:
    """Tell whether the student's code for this answer has any operator such as `+`, `@` or `+=`."""
    nodes = (node for statement in attempt.own_statements for node in statement.walk())
    return any(isinstance(node, ast.BinOp | ast.AugAssign) for node in nodes)


def _is_constant(verdicts: list[Verdict]) -> bool:
    """Tell whether the answer returned or drew one and the same thing on all calls, although the calls differed.

    Always giving None does not count, and nor does an object that we cannot look into (`wire.Other`).
    """
    # `left_open` is a plot that the call drew and did not return.
    outcomes = [(verdict.reply.value, verdict.reply.items, verdict.reply.left_open) for verdict in verdicts]
    are_all_equal = all(outcome == outcomes[0] for outcome in outcomes)
    value, items, drawing = outcomes[0]  # if they are all equal, the first stands for the rest
    has_known_value = not isinstance(value, wire.Other | None)
    is_comparable = has_known_value or bool(items or drawing)
    different_calls = {verdict.call.args for verdict in verdicts}
    return are_all_equal and is_comparable and len(different_calls) > 1


def _returns_an_argument(verdict: Verdict) -> bool:
    """Tell whether the result is just one of the call's arguments."""
    for argument in verdict.call.args:
        # Values are packed to travel to and from the student's process. A list of numbers is packed as a list on the
        # way in, but as an array on the way back. So we pack the argument again, as it would be if it were returned.
        as_result = wire.pack_nested(wire.unpack(argument))
        if as_result is not None and as_result in (verdict.reply.value, verdict.reply.items):
            return True
    return False


def _ignores_the_numbers(attempt: Attempt, to_probe: list[Verdict]) -> bool:
    """Tell whether the answer's results stay the same whatever numbers its arrays hold.

    We first look at the results that we have. Then some of the calls in `to_probe` are made again with other numbers.
    Return False if we cannot tell, because the answer takes no arrays or because it only ever fails without a result.
    """
    verdicts = attempt.suite_run.verdicts
    arguments = (argument for verdict in verdicts for argument in verdict.call.args)
    if not any(isinstance(argument, wire.Array) for argument in arguments):
        return False
    has_results = any(isinstance(verdict.reply.value, wire.Array | float | int | str) for verdict in verdicts)
    is_always_wrong = all(verdict.fault for verdict in verdicts)
    if is_always_wrong and not has_results:  # as when it always raises
        return False
    if _varied_with_the_numbers(verdicts):
        return False
    distinct_calls = list({verdict.call.args: verdict.call for verdict in to_probe}.values())
    step = len(distinct_calls) // MAX_PROBES + 1  # which picks at most `MAX_PROBES` calls, evenly spread
    reacts = any(_reacts_to_other_numbers(attempt, call) for call in distinct_calls[::step])
    return not reacts


def _varied_with_the_numbers(verdicts: list[Verdict]) -> bool:
    """Tell whether two calls gave different results, although they differed only in the numbers in their arrays."""
    results_by_outline = defaultdict(set)
    for verdict in verdicts:
        if not verdict.reply.raised:
            # A call's outline is its arguments, with only the shape of each array.
            outline = tuple(value.shape if isinstance(value, wire.Array) else value for value in verdict.call.args)
            results_by_outline[outline].add(repr((verdict.reply.value, verdict.reply.items)))
    return any(len(results) > 1 for results in results_by_outline.values())


def _reacts_to_other_numbers(attempt: Attempt, call: wire.Call) -> bool:
    """Make a call three times, with its arrays filled in three ways, and tell whether the outcomes differ.

    A call that hangs or crashes counts as a reaction, so that doubt never makes an answer idle.
    """
    rng = np.random.default_rng(0)
    call_answer = suite_run.hurried(attempt.remote_function)  # the student's function, under a short time limit
    outcomes = set()
    for make_array in (rng.random, np.ones, lambda shape: 100 * rng.standard_normal(shape)):
        args = [wire.pack(make_array(value.shape)) if isinstance(value, wire.Array) else value for value in call.args]
        try:
            reply = call_answer(wire.Call(call.function, tuple(args)))
        except StoppedError:
            return True
        outcome = reply.raised.types if reply.raised else (reply.value, reply.items)
        outcomes.add(repr(outcome))
    return len(outcomes) > 1
