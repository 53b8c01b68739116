"""Draws a class's cases once, from its secret seed, and keeps only those that every sound method passes."""

import os
from collections.abc import Callable
from typing import TypeVar

import hypothesis
import hypothesis.configuration
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st

from olsgrade import files
from olsgrade.errors import UserError
from olsgrade.grading.case import Case, UnfairError
from olsgrade.grading.case_set import CaseSet, SuiteCases
from olsgrade.grading.student import Caller, remembering
from olsgrade.grading.suite import Check, Suite

T = TypeVar("T")
MAX_ROUNDS = 60


def draw(suites: dict[str, Suite], seed: str, saved: CaseSet | None = None) -> CaseSet:
    """Saved cases are kept, except those of an exercise whose files have changed."""
    kept = saved.exercises if saved else {}
    exercises = {
        name: kept[name] if name in kept and kept[name].version == suite.version else _for_suite(suite, seed)
        for name, suite in suites.items()
    }
    return CaseSet(seed=seed, exercises=exercises)


def explore(strategy: st.SearchStrategy[T], visit: Callable[[T], None], seed: str, examples: int) -> None:
    """Run Hypothesis with nothing left to chance, to the clock or to a cache on disk."""
    hypothesis.configuration.set_hypothesis_home_dir(os.devnull)

    @hypothesis.seed(int(files.digest(seed), 16))
    @hypothesis.settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
        report_multiple_bugs=False,
    )
    @hypothesis.given(strategy)
    def run(value: T) -> None:
        visit(value)

    run()


def objection(checks: list[Check], methods: dict[str, Caller], case: Case) -> str:
    """Why the case is unfit to grade with; empty if it is fit."""
    try:
        for check in checks:
            for name, method in methods.items():
                for verdict in check.run(method, case):
                    if not verdict.expected.sharp:
                        return "the tolerance is too loose to prove anything"
                    if verdict.fault:
                        return f"the sound method {name} fails ({verdict.fault.text})"
    except UnfairError:
        return "the reference refuses it"
    return ""


def sound_callers(suite: Suite) -> dict[str, Caller]:
    return {method.name: remembering(method.caller()) for method in suite.exercise.sound_methods}


def _for_suite(suite: Suite, seed: str) -> SuiteCases:
    cases: list[Case] = []
    checks: dict[str, list[int]] = {}
    redrawn: list[str] = []
    for check in suite.checks:
        if check.name not in checks:
            sharing = [c for c in suite.checks if c.strategy is check.strategy and c.repeats == check.repeats]
            drawn = _for_checks(suite, sharing, f"{seed} {suite.name} {check.name}", redrawn)
            checks |= {c.name: list(range(len(cases), len(cases) + len(drawn))) for c in sharing}
            cases += drawn
    return SuiteCases(suite.version, cases, checks, redrawn)


def _for_checks(suite: Suite, checks: list[Check], seed: str, redrawn: list[str]) -> list[Case]:
    slots = [branch for branch in checks[0].strategy.branches for _ in range(checks[0].repeats)]
    filled: dict[int, Case] = {}
    methods, reason = sound_callers(suite), ""
    for attempt in range(MAX_ROUNDS):
        vacant = [slot for slot in range(len(slots)) if slot not in filled]
        if not vacant:
            return [filled[slot] for slot in range(len(slots))]
        # Hypothesis starts with its simplest example, which is the same under every seed. We take the next.
        batches: list[tuple[Case, ...]] = []
        explore(st.tuples(*(slots[slot] for slot in vacant)), batches.append, f"{seed} {attempt}", examples=2)
        for slot, case in zip(vacant, batches[-1], strict=True):
            if found := objection(checks, methods, case):
                reason = found
                redrawn += [found] if "sound method" in found else []
            else:
                filled[slot] = case
    raise UserError(f"{suite.name}: no fair case could be drawn for {checks[0].name}, because {reason}.")
