"""Cases to show to students. They are drawn for that from a public seed, and no mark depends on them.

The one exception has an empty list, since there is no other like it, and it gives nothing away.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator

from olsgrade.grading.case import Case, SuiteCases, UnfairError
from olsgrade.grading.student import Caller, Verdict
from olsgrade.grading.suites import sampling
from olsgrade.grading.suites.suite import Check, Suite

SEED = "examples"
FEW, SOME, MANY = 10, 50, 250  # most mistakes show on the first few, and drawing is slow
MAX_STOPS = 4


class Examples:
    """One exercise's, drawn when they are first needed."""

    def __init__(self, suite: Suite, marked: SuiteCases, seed: str = SEED) -> None:
        self._suite, self._seed = suite, seed
        self._marked = {tuple(case.args.values()) for case in marked.cases}
        self.is_fair = functools.cache(self._is_fair)
        self._small = functools.cache(self._draw_small)

    def all(self) -> Iterator[Case]:
        """From the easiest to check by hand to the hardest."""
        yield from (case for case in self._small(FEW) if not case.degenerate and case.is_whole)
        yield from (case for case in self._small(SOME) if not case.degenerate and case.by_hand)
        yield from self._small(MANY)
        yield from self._like_the_marked

    def in_whole_numbers(self) -> list[Case]:
        return [case for case in self._small(MANY) if case.by_hand and case.is_whole]

    def verdicts(self, check: Check, caller: Caller) -> Iterator[Verdict]:
        stops = 0
        for case in self.all():
            with contextlib.suppress(UnfairError):
                yield (verdict := check.run(caller, case)[-1])
                stops += verdict.fault is not None and verdict.fault.kind == "stopped"
            if stops == MAX_STOPS:
                return

    def first(self, check: Check, caller: Caller, wanted: Callable[[Verdict], bool]) -> Verdict | None:
        return next(
            (each for each in self.verdicts(check, caller) if wanted(each) and self.is_fair(check, each.case)), None
        )

    def _is_fair(self, check: Check, case: Case) -> bool:
        """Every sound method passes it."""
        return not sampling.objection([check], sampling.sound_callers(self._suite), case)

    @functools.cached_property
    def _like_the_marked(self) -> list[Case]:
        return self._sorted(sampling.draw({"": self._suite}, self._seed).exercises[""].cases)

    def _draw_small(self, count: int) -> list[Case]:
        drawn: list[Case] = []
        if self._suite.exercise.small is not None:
            sampling.explore(self._suite.exercise.small, drawn.append, self._seed, count)
        else:
            for check in self._suite.checks:
                for regime in check.given.regimes()[:FEW]:
                    sampling.explore(regime.map(check.case_of), drawn.append, self._seed, count // 3)
        return self._sorted(drawn)

    def _sorted(self, cases: list[Case]) -> list[Case]:
        distinct = {tuple(case.args.values()): case for case in cases}
        unmarked = (case for args, case in distinct.items() if args not in self._marked or case.has_empty)
        return sorted(unmarked, key=lambda case: case.size)
