"""Runs one answer through the hidden checks of its exercise, and counts the points.

A check earns its points only if the answer is right on all of its cases, as docs/grading.md says at its start. Any
partial credit is worked out later, in `grading/diagnosis/`.

A `Caller` makes one call of the answer's function and returns the reply. A *verdict* says whether one reply was right.
A call is *stopped* if it passes one of the sandbox's limits, such as that on time.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from olsgrade.grading.case import Case, SuiteCases
from olsgrade.grading.findings import CheckResult
from olsgrade.grading.student import Caller, Verdict, remembering
from olsgrade.grading.suites.suite import Check, Suite

# After too many stopped calls in a row, the rest of that check's cases are not tried. Most stops are slow, such as a
# time-out. But a call that is *looping* was stopped because a loop made too many laps, which takes next to no time.
MAX_STOPS = 3  # slow stops
MAX_LOOPING = 12  # stops of both kinds together


@dataclass
class SuiteRun:
    """What came of running one answer through one suite."""

    checks: list[CheckResult] = field(default_factory=list)
    cases: list[tuple[Check, Case]] = field(default_factory=list)  # all of them, tried or not
    verdicts: list[Verdict] = field(default_factory=list)  # on every reply, right or wrong
    failures: list[tuple[Check, Verdict]] = field(default_factory=list)  # one for each case that a check failed

    @property
    def score(self) -> float:
        """The points of the checks that passed."""
        return sum(check.points for check in self.checks if check.passed)

    @property
    def stops(self) -> int:
        """The number of failures in which the call was stopped."""
        return sum(1 for _, verdict in self.failures if verdict.stopped)

    @property
    def barred(self) -> str:
        """The name of the first function that the answer called though the task bars it. Empty if there is none."""
        return next((name for verdict in self.verdicts for name in verdict.reply.barred), "")


def run(suite: Suite, cases: SuiteCases, caller: Caller, to_first_failure: bool = False) -> SuiteRun:
    """Try the answer on the cases of every check, and note which checks it passes.

    A *slip* is a fault with `is_only_form`: the numbers are right, but the call changed an argument, for example. Each
    kind of slip fails only the first check in which it shows. Every case with a slip is still listed in `failures`.

    With `to_first_failure`, the run ends at the first case that fails, and `checks` has only the checks before that.
    """
    suite_run = SuiteRun(cases=cases_in_order(suite, cases))
    caller = remembering(caller)  # checks that share a case then share the call
    slips_paid_for: set[str] = set()  # the kinds of slip that have already cost a check
    for check in suite.checks:
        faults = []
        for verdicts in _verdicts_by_case(check, cases, caller):
            suite_run.verdicts += verdicts
            last = verdicts[-1]  # a case ends at its first fault
            if last.fault:
                faults.append(last.fault)
                suite_run.failures.append((check, last))
                if to_first_failure:
                    return suite_run
        # A check passes if it has no faults, or only slips that an earlier check has paid for.
        passed = all(fault.is_only_form and fault.kind in slips_paid_for for fault in faults)
        slips_paid_for |= {fault.kind for fault in faults if fault.is_only_form}
        suite_run.checks.append(CheckResult(check.name, check.title, check.points, passed))
    return suite_run


def cases_in_order(suite: Suite, cases: SuiteCases) -> list[tuple[Check, Case]]:
    """Return each check paired with each of its cases, in the order in which they are run."""
    # `cases.checks` has, by a check's name, the positions of its cases in the list `cases.cases`.
    return [(check, cases.cases[position]) for check in suite.checks for position in cases.checks[check.name]]


def _verdicts_by_case(check: Check, cases: SuiteCases, caller: Caller) -> Iterator[list[Verdict]]:
    """Run the check on each of its cases, and yield that case's verdicts. Give up after too many stops in a row.

    Once a call has been stopped, the check has failed. To save time, its later calls then get a short time limit.
    """
    current_caller = caller
    stops_in_a_row: list[Verdict] = []
    for position in cases.checks[check.name]:
        verdicts = check.run(current_caller, cases.cases[position])
        yield verdicts
        last = verdicts[-1]  # a case ends at its first fault, so only this one can have been stopped
        if not last.stopped:
            stops_in_a_row.clear()
            continue
        stops_in_a_row.append(last)
        slow_stops = sum(not stop.is_looping for stop in stops_in_a_row)
        if slow_stops == MAX_STOPS or len(stops_in_a_row) == MAX_LOOPING:
            return
        current_caller = hurried(caller)


def hurried(caller: Caller) -> Caller:
    """Return a caller that makes the same calls under the sandbox's short time limit."""
    return lambda call: caller(replace(call, hurried=True))


def passes(suite: Suite, cases: SuiteCases, caller: Caller) -> bool:
    """Tell whether the answer is right on every case, and so earns full marks."""
    return not run(suite, cases, caller, to_first_failure=True).failures
