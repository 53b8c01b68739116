"""Small test cases to show to students. They are drawn for that from a public seed, and no mark depends on them.

A hidden case, which sets marks, is never shown. The one exception is a case with an empty list, since there is no other
like it, and it gives nothing away. A *verdict* is the outcome of one call on one case.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator

from olsgrade.grading.case import Case, SuiteCases, UnfairError
from olsgrade.grading.student import Caller, Verdict
from olsgrade.grading.suites import sampling
from olsgrade.grading.suites.suite import Check, Suite

SEED = "examples"
# How many cases are drawn in each round. Most mistakes show on the first few, and drawing is slow.
FEW = 10
SOME = 50
MANY = 250
MAX_STOPS = 4  # after so many calls that hang or crash, no more examples are tried


class Examples:
    """The cases that may be shown for one exercise. They are drawn when they are first needed, and then kept."""

    def __init__(self, suite: Suite, hidden: SuiteCases, seed: str = SEED) -> None:
        """`hidden` has the cases that set the marks. They are needed only to keep them out of the examples."""
        self._suite = suite
        self._seed = seed
        self._hidden_arguments = {tuple(case.args.values()) for case in hidden.cases}
        self.is_fair = functools.cache(self._is_fair)
        self._small_cases = functools.cache(self._draw_small_cases)

    def all(self) -> Iterator[Case]:
        """Yield all the examples, from the easiest to check by hand to the hardest. A case may come more than once.

        The first round has only small whole numbers, and the second only cases that can be worked through by hand.
        Both leave out *degenerate* cases, which have a single row or column and teach little. The third round has any
        small case, and the last has cases as large as the hidden ones.
        """
        yield from (case for case in self._small_cases(FEW) if not case.degenerate and case.is_whole)
        yield from (case for case in self._small_cases(SOME) if not case.degenerate and case.by_hand)
        yield from self._small_cases(MANY)
        yield from self._full_size_cases

    def in_whole_numbers(self) -> list[Case]:
        """Return the examples that hold small whole numbers, and few enough of them to work through by hand."""
        return [case for case in self._small_cases(MANY) if case.by_hand and case.is_whole]

    def verdicts(self, check: Check, caller: Caller) -> Iterator[Verdict]:
        """Run a check on each example in turn, with `caller` as the answer, and yield each verdict.

        An example that the check refuses as unfair is skipped. We give up after `MAX_STOPS` calls that hang or crash.
        """
        stops = 0
        for case in self.all():
            with contextlib.suppress(UnfairError):
                verdict = check.run(caller, case)[-1]  # a check stops at its first fault, so its last verdict decides
                yield verdict
                if verdict.fault and verdict.fault.kind == "stopped":
                    stops += 1
            if stops == MAX_STOPS:
                return

    def first(self, check: Check, caller: Caller, is_wanted: Callable[[Verdict], bool]) -> Verdict | None:
        """Return the verdict on the easiest fair example for which `is_wanted` holds, or None if there is none."""
        for verdict in self.verdicts(check, caller):
            if is_wanted(verdict) and self.is_fair(check, verdict.case):
                return verdict
        return None

    def _is_fair(self, check: Check, case: Case) -> bool:
        """Tell whether a case is fit to judge an answer by this check.

        Each of the author's right answers, or *sound methods*, must pass, with a tolerance that is not too wide.
        """
        return not sampling.objection([check], sampling.sound_callers(self._suite), case)

    @functools.cached_property
    def _full_size_cases(self) -> list[Case]:
        """Cases that are drawn just as the hidden ones are, but from our own seed."""
        case_set = sampling.draw({"": self._suite}, self._seed)  # it takes suites by name, and any name will do
        return self._fit_to_show(case_set.exercises[""].cases)

    def _draw_small_cases(self, count: int) -> list[Case]:
        """Draw small cases, and return those that may be shown.

        If the author gave a Hypothesis strategy for small cases, up to `count` are drawn from it. Otherwise each check
        gives up to `count // 3` cases from each of its first `FEW` regimes. A *regime* is one kind of input, so
        `@given(case=tall | wide)` has two.
        """
        drawn: list[Case] = []
        if self._suite.exercise.small is not None:  # `explore` passes each case that it draws to `drawn.append`
            sampling.explore(self._suite.exercise.small, drawn.append, self._seed, count)
        else:
            for check in self._suite.checks:
                for regime in check.inputs.regimes()[:FEW]:
                    sampling.explore(regime.map(check.case_of), drawn.append, self._seed, count // 3)
        return self._fit_to_show(drawn)

    def _fit_to_show(self, cases: list[Case]) -> list[Case]:
        """Return the cases without repeats, with the best example first.

        A case that equals a hidden one is dropped, unless it `has_empty`: all its lists and arrays are empty.
        """
        by_arguments = {tuple(case.args.values()): case for case in cases}
        public = [case for args, case in by_arguments.items() if args not in self._hidden_arguments or case.has_empty]
        return sorted(public, key=lambda case: case.size)  # `size` is a key for how hard a case is to check by hand
