"""Draws a class's cases once, from its secret seed, and keeps only those that every sound method passes."""

import os
import warnings
from collections.abc import Callable
from typing import TypeVar

import hypothesis
import hypothesis.configuration
from hypothesis import HealthCheck, Phase, Verbosity
from hypothesis import strategies as st

from olsgrade.common import files
from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.author_errors import UnusableError, blaming
from olsgrade.grading.case import Case, CaseSet, SuiteCases, UnfairError
from olsgrade.grading.catalogue import inside
from olsgrade.grading.student import Caller, remembering
from olsgrade.grading.suites.hypothesis_inputs import Drawn, without_local_constants
from olsgrade.grading.suites.suite import Check, Suite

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
    # On Python 3.14, a worker's gc.freeze() makes Hypothesis think that nothing refers to its own generator.
    warnings.filterwarnings("ignore", "It looks like `register_random` was passed")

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

    with without_local_constants():
        run()


def objection(
    checks: list[Check], methods: dict[str, Caller], case: Case, must_be_sharp: bool = True
) -> Message | None:
    """Why the case is unfit to grade with; None if it is fit."""
    try:
        for check in checks:
            for name, method in methods.items():
                for verdict in check.run(method, case):
                    if must_be_sharp and not verdict.expected.sharp:
                        return Message("unfit.loose")
                    if verdict.fault:
                        return message("unfit.method", method=name, fault=verdict.fault.text)
    except UnfairError as error:
        return error.reason
    return None


def sound_callers(suite: Suite) -> dict[str, Caller]:
    return {method.name: remembering(method.caller()) for method in suite.exercise.sound_methods}


def _for_suite(suite: Suite, seed: str) -> SuiteCases:
    cases: list[Case] = []
    checks: dict[str, list[int]] = {}
    redrawn: list[Words] = []

    def add(new: list[Case], users: list[Check]) -> None:
        for user in users:
            checks.setdefault(user.name, []).extend(range(len(cases), len(cases) + len(new)))
        cases.extend(new)

    with blaming(suite.path), inside(suite.exercise.folder):
        for check in suite.checks:
            if check.name not in checks:
                sharing = [each for each in suite.checks if _draws_alike(each, check)]
                add(_for_checks(suite, sharing, f"{seed} {suite.name} {check.name}", redrawn), sharing)
        for check in suite.checks:
            add(_stated(suite, check), [check])
    return SuiteCases(suite.version, cases, checks, redrawn)


def _draws_alike(one: Check, other: Check) -> bool:
    return one.given.strategies == other.given.strategies and one.repeats == other.repeats


def _stated(suite: Suite, check: Check) -> list[Case]:
    """Its examples, which everyone gets. A check without inputs has one case."""
    cases = [check.case_of(each) for each in (check.given.examples if check.given.names else [{}])]
    for number, case in enumerate(cases, 1):
        if reason := objection([check], sound_callers(suite), case, must_be_sharp=False):
            which = f"example {number} of {check.name}" if check.given.names else check.name
            raise UnusableError(f"{which} is unfit to grade with, because {reason}. Correct it or the method.")
    return cases


def _for_checks(suite: Suite, checks: list[Check], seed: str, redrawn: list[Words]) -> list[Case]:
    first = checks[0]
    slots = [regime for regime in first.given.regimes() for _ in range(first.repeats)]
    filled: dict[int, Case] = {}
    methods, reason = sound_callers(suite), None
    for attempt in range(MAX_ROUNDS):
        vacant = [slot for slot in range(len(slots)) if slot not in filled]
        if not vacant:
            return [filled[slot] for slot in range(len(slots))]
        drawn = _one_each(first, [slots[slot] for slot in vacant], f"{seed} {attempt}")
        for slot, case in zip(vacant, drawn, strict=True):
            if found := objection(checks, methods, case):
                reason = found
                redrawn += [found] if found.key == "unfit.method" else []
            else:
                filled[slot] = case
    raise UnusableError(
        f"no fair case could be drawn for {first.name}, because {reason}. Correct that, or draw other inputs."
    )


def _one_each(check: Check, regimes: list[st.SearchStrategy[Drawn]], seed: str) -> list[Case]:
    """Cases are drawn in one go, for speed. Many plain values at once are more than Hypothesis will draw."""
    if check.given.names == ["case"]:
        drawn = list(_at_random(st.tuples(*regimes), seed))
    else:
        drawn = [_at_random(regime, f"{seed} {number}") for number, regime in enumerate(regimes)]
    return [check.case_of(each) for each in drawn]


def _at_random(strategy: st.SearchStrategy[T], seed: str) -> T:
    """Hypothesis starts with its simplest example, which is the same under every seed. We make that an empty one."""
    values: list[T] = []
    none_or_one = st.booleans().flatmap(lambda is_wanted: st.tuples(strategy) if is_wanted else st.tuples())
    explore(none_or_one, values.extend, seed, examples=2)
    return values[-1]
