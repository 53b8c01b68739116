"""Finds which arguments the hidden checks pass as lists, so that the self-check can pass them alike."""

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
    """Return the positions at which the suite's first check passes a list. A faulty suite is left to `validate`."""
    arguments: tuple[wire.Value, ...] = ()
    with contextlib.suppress(UserError), blaming(suite.path), inside(suite.exercise.folder):
        arguments = _first_arguments(suite.checks[0])
    return tuple(
        position
        for position, argument in enumerate(arguments)
        if isinstance(argument, wire.Items) and argument.kind == "list"
    )


def _first_arguments(check: Check) -> tuple[wire.Value, ...]:
    """Return the arguments of the check's first call, on a case that is the same in every release."""
    for attempt in range(sampling.MAX_ROUNDS):
        with contextlib.suppress(UnfairError):
            first_step, *_ = check.rehearse(_a_case(check, seed=str(attempt)))
            return first_step.call.args
    return ()


def _a_case(check: Check, seed: str) -> Case:
    """Return one of the check's cases: a random one, or its first example if it draws none."""
    regimes = check.given.regimes()
    if not regimes:
        return check.case_of(next(iter(check.given.examples), {}))
    drawn: list[Drawn] = []
    sampling.explore(regimes[0], drawn.append, seed, examples=2)  # the first is always the simplest
    return check.case_of(drawn[-1])
