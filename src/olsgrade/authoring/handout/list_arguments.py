"""Finds which arguments an exercise's hidden checks pass as lists, so that its self-check can pass them alike.

A *check* is one test function of the hidden suite, and a *case* is one input to it. The *self-check* runs visible
examples in the student's notebook. It turns a list into an array, except at the positions that are found here.
"""

import contextlib

from olsgrade.common.errors import UserError
from olsgrade.grading.author_errors import blaming
from olsgrade.grading.case import Case, UnfairError
from olsgrade.grading.catalogue import inside
from olsgrade.grading.suites import sampling
from olsgrade.grading.suites.hypothesis_inputs import Drawn
from olsgrade.grading.suites.suite import Check, Suite
from olsgrade.sandbox import wire


def positions(suite: Suite) -> tuple[int, ...]:
    """Return the positions, from 0, of the arguments that the suite's first check passes as lists.

    Only that check's first call of the student's function is looked at. For a suite with an error the result is empty,
    and `olsgrade validate` reports the error.
    """
    arguments: tuple[wire.Value, ...] = ()
    # `blaming` turns an error in the suite's code into a `UserError`, and `inside` runs that code in its own folder.
    with contextlib.suppress(UserError), blaming(suite.path), inside(suite.exercise.folder):
        arguments = _arguments_of_first_call(suite.checks[0])
    # The arguments are packed for the sandbox, where a list has become an `Items` of the kind "list".
    return tuple(
        position
        for position, argument in enumerate(arguments)
        if isinstance(argument, wire.Items) and argument.kind == "list"
    )


def _arguments_of_first_call(check: Check) -> tuple[wire.Value, ...]:
    """Return the arguments of the check's first call of the student's function, on a case drawn with a fixed seed.

    A check may refuse a case as unfair, and the next seed is then tried. The result is empty if it refuses them all.
    """
    for attempt in range(sampling.MAX_ROUNDS):
        with contextlib.suppress(UnfairError):
            # `rehearse` runs the check on a stand-in for the student's function, and returns a step for each call.
            steps = check.rehearse(_sample_case(check, seed=str(attempt)))
            return steps[0].call.args
    return ()


def _sample_case(check: Check, seed: str) -> Case:
    """Return one of the check's cases, drawn with this seed from its first regime.

    A *regime* is a strategy for one kind of input, so `@given(x=a | b)` has the regimes `a` and `b`. A check without
    `@given` has none, and gets its first `@example` or, failing that, a case without inputs.
    """
    regimes = check.inputs.regimes()
    if not regimes:
        return check.case_of(check.inputs.examples[0] if check.inputs.examples else {})
    drawn: list[Drawn] = []
    # Two are drawn and the last is used, because Hypothesis's first is always the simplest, and not random.
    sampling.explore(regimes[0], drawn.append, seed, examples=2)
    return check.case_of(drawn[-1])
