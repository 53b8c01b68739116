"""Draws a class's test cases once, from its secret seed, and keeps only the fair ones.

A *check* is one test function of an exercise's suite, and a *case* is one input to it. A *regime* is one kind of input
that a check asks for, such as `tall` in `@given(case=tall | wide)`. A case is fair if every *sound method*, which is a
right answer that the author has listed, passes it. docs/exercises.md has the rules, under "Checks and cases".
"""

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
MAX_ROUNDS = 60  # how often an unfair case is drawn again before we give up


def draw(suites: dict[str, Suite], seed: str, saved: CaseSet | None = None) -> CaseSet:
    """Return the cases of all the suites. An exercise keeps its `saved` cases, unless its files have changed since."""
    exercises = {}
    for name, suite in suites.items():
        earlier = saved.exercises.get(name) if saved else None
        if earlier and earlier.version == suite.version:  # the version changes whenever the exercise's files do
            exercises[name] = earlier
        else:
            exercises[name] = _draw_for_suite(suite, seed)
    return CaseSet(seed=seed, exercises=exercises)


def explore(strategy: st.SearchStrategy[T], visit: Callable[[T], None], seed: str, examples: int) -> None:
    """Call `visit` with each of up to `examples` values that Hypothesis draws from the strategy.

    The values depend on the seed alone. Nothing is left to chance, to the clock or to a cache on disk.
    """
    hypothesis.configuration.set_hypothesis_home_dir(os.devnull)
    # This warning is a false alarm. On Python 3.14, the gc.freeze() in a grading process makes Hypothesis think that
    # nothing refers to its own random generator.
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
    """Return the reason why the case is unfit to grade these checks with, or None if it is fit.

    `methods` are answers that are known to be right, by name. A case is unfit if one of them fails it, or if a check
    throws it out by raising `UnfairError`. With `must_be_sharp`, it is also unfit if its tolerance is so wide that
    wrong results would pass.
    """
    try:
        for check in checks:
            for name, method in methods.items():
                for verdict in check.run(method, case):  # one for each assertion of the check
                    has_tight_tolerance = verdict.expected.sharp
                    if must_be_sharp and not has_tight_tolerance:
                        return Message("unfit.loose")
                    if verdict.fault:
                        return message("unfit.method", method=name, fault=verdict.fault.text)
    except UnfairError as error:
        return error.reason
    return None


def sound_callers(suite: Suite) -> dict[str, Caller]:
    """Return, by name, a function that calls each of the exercise's sound methods and caches the results."""
    return {method.name: remembering(method.caller()) for method in suite.exercise.sound_methods}


def _draw_for_suite(suite: Suite, seed: str) -> SuiteCases:
    """Return one suite's cases: first the random ones, and then those that its checks state with `@example`.

    Checks that ask for the same inputs share their random cases, so that a student's function is called less often.
    """
    # `drawn.checks` has, by a check's name, the positions of its cases in the list `drawn.cases`. `drawn.redrawn`
    # collects the reason for each case that was thrown away because a sound method failed it.
    drawn = SuiteCases(suite.version, cases=[], checks={}, redrawn=[])

    def add(cases: list[Case], checks: list[Check]) -> None:
        """Add the cases to the suite's, and note their positions under each of these checks."""
        positions = range(len(drawn.cases), len(drawn.cases) + len(cases))
        for check in checks:
            drawn.checks.setdefault(check.name, []).extend(positions)
        drawn.cases.extend(cases)

    # Any error is reported as a fault in the suite's file, and the exercise's folder is the working directory.
    with blaming(suite.path), inside(suite.exercise.folder):
        for check in suite.checks:
            if check.name in drawn.checks:  # it already shares the cases of an earlier check
                continue
            sharing = [other for other in suite.checks if _ask_for_the_same_inputs(other, check)]  # includes `check`
            random_cases = _fair_random_cases(suite, sharing, f"{seed} {suite.name} {check.name}", drawn.redrawn)
            add(random_cases, sharing)
        for check in suite.checks:
            add(_stated_cases(suite, check), [check])
    return drawn


def _ask_for_the_same_inputs(first: Check, second: Check) -> bool:
    return first.inputs.strategies == second.inputs.strategies and first.cases_per_regime == second.cases_per_regime


def _stated_cases(suite: Suite, check: Check) -> list[Case]:
    """Return a case for each `@example` of the check, or one empty case if the check takes no inputs.

    These are the same under every seed. They cannot be drawn again, so an unfair one raises `UnusableError`. Unlike a
    random case, a stated one may have a wide tolerance.
    """
    takes_inputs = bool(check.inputs.names)
    examples = check.inputs.examples if takes_inputs else [{}]
    cases = list(map(check.case_of, examples))
    for number, case in enumerate(cases, 1):
        if reason := objection([check], sound_callers(suite), case, must_be_sharp=False):
            culprit = f"example {number} of {check.name}" if takes_inputs else check.name
            raise UnusableError(f"{culprit} is unfit to grade with, because {reason}. Correct it or the method.")
    return cases


def _fair_random_cases(suite: Suite, checks: list[Check], seed: str, redrawn: list[Words]) -> list[Case]:
    """Draw the random cases of checks that ask for the same inputs, and draw each unfair case again.

    Whenever a case is thrown away because a sound method failed it, the reason is added to `redrawn`.
    """
    first = checks[0]  # it stands for them all, since their inputs are the same
    # There is a slot for each case that we need. It says which regime that case must come from.
    regime_of_slot = [regime for regime in first.inputs.regimes() for _ in range(first.cases_per_regime)]
    slots = range(len(regime_of_slot))
    fair_cases: dict[int, Case] = {}  # by slot
    methods = sound_callers(suite)
    last_reason = None
    for attempt in range(MAX_ROUNDS):
        vacant = [slot for slot in slots if slot not in fair_cases]
        candidates = _one_case_from_each(first, [regime_of_slot[slot] for slot in vacant], f"{seed} {attempt}")
        for slot, case in zip(vacant, candidates, strict=True):
            if reason := objection(checks, methods, case):
                last_reason = reason
                if reason.key == "unfit.method":  # a sound method failed the case
                    redrawn.append(reason)
            else:
                fair_cases[slot] = case
        if len(fair_cases) == len(slots):
            return [fair_cases[slot] for slot in slots]
    raise UnusableError(
        f"no fair case could be drawn for {first.name}, because {last_reason}. Correct that, or draw other inputs."
    )


def _one_case_from_each(check: Check, regimes: list[st.SearchStrategy[Drawn]], seed: str) -> list[Case]:
    """Draw one case of the check from each of the regimes.

    Drawing all the cases as one tuple is faster, but Hypothesis limits the random data in one draw. A check whose only
    input is `case` has few cases by default, so they fit. A check with other inputs, such as `x=st.integers()`, may
    have too many, so its cases are drawn one by one.
    """
    if check.inputs.names == ["case"]:
        drawn = list(_random_value(st.tuples(*regimes), seed))
    else:
        drawn = [_random_value(regime, f"{seed} {number}") for number, regime in enumerate(regimes)]
    return list(map(check.case_of, drawn))


def _random_value(strategy: st.SearchStrategy[T], seed: str) -> T:
    """Draw one value from the strategy, which depends on the seed.

    Hypothesis always starts with its simplest example, which is the same under every seed. To get past that, we ask for
    two examples, each of which is `()` or `(value,)`. The first is `()`, as the simplest. The second must differ from
    it, and so holds a random value.
    """
    values: list[T] = []
    none_or_one = st.booleans().flatmap(lambda is_wanted: st.tuples(strategy) if is_wanted else st.tuples())
    explore(none_or_one, values.extend, seed, examples=2)
    return values[-1]  # the one value that the tuples held
