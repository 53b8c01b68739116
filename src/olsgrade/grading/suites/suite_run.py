"""Runs one function through one suite, and counts the points."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from olsgrade.grading.case import Case, SuiteCases
from olsgrade.grading.findings import CheckResult
from olsgrade.grading.student import Caller, Verdict, remembering
from olsgrade.grading.suites.suite import Check, Suite

# After so many stops in a row, the rest of that check's cases are not tried. A count of laps ends a call far sooner.
MAX_STOPS, MAX_LOOPING = 3, 12


@dataclass
class SuiteRun:
    checks: list[CheckResult] = field(default_factory=list)
    cases: list[tuple[Check, Case]] = field(default_factory=list)  # all of them, tried or not
    verdicts: list[Verdict] = field(default_factory=list)
    failures: list[tuple[Check, Verdict]] = field(default_factory=list)

    @property
    def score(self) -> float:
        return sum(check.points for check in self.checks if check.passed)

    @property
    def stops(self) -> int:
        return sum(1 for _, verdict in self.failures if verdict.fault and verdict.fault.kind == "stopped")

    @property
    def barred(self) -> str:
        return next((name for verdict in self.verdicts for name in verdict.reply.barred), "")


def run(suite: Suite, cases: SuiteCases, caller: Caller, to_first_failure: bool = False) -> SuiteRun:
    suite_run, call = SuiteRun(cases=cases_in_order(suite, cases)), remembering(caller)
    slips_paid: set[str] = set()
    for check in suite.checks:
        first = len(suite_run.failures)
        for verdicts in _replay(check, cases, call):
            suite_run.verdicts += verdicts
            if verdicts[-1].fault:
                suite_run.failures.append((check, verdicts[-1]))
                if to_first_failure:
                    return suite_run
        faults = [verdict.fault for _, verdict in suite_run.failures[first:] if verdict.fault]
        passed = all(fault.slip and fault.kind in slips_paid for fault in faults)
        slips_paid |= {fault.kind for fault in faults if fault.slip}
        suite_run.checks.append(CheckResult(check.name, check.title, check.points, passed))
    return suite_run


def cases_in_order(suite: Suite, cases: SuiteCases) -> list[tuple[Check, Case]]:
    return [(check, cases.cases[position]) for check in suite.checks for position in cases.checks[check.name]]


def _replay(check: Check, cases: SuiteCases, caller: Caller) -> Iterator[list[Verdict]]:
    """A check's first hang gets the whole time limit. The check is then lost, so its other cases are hurried."""
    call, in_a_row = caller, list[Verdict]()
    for position in cases.checks[check.name]:
        verdicts = check.run(call, cases.cases[position])
        yield verdicts
        in_a_row = [*in_a_row, verdicts[-1]] if verdicts[-1].stopped else []
        if len(in_a_row) == MAX_LOOPING or sum(not each.is_looping for each in in_a_row) == MAX_STOPS:
            return
        if in_a_row:
            call = hurried(caller)


def hurried(caller: Caller) -> Caller:
    return lambda call: caller(replace(call, hurried=True))


def passes(suite: Suite, cases: SuiteCases, caller: Caller) -> bool:
    """Whether it earns full marks."""
    return not run(suite, cases, caller, to_first_failure=True).failures
