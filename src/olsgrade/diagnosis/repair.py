"""Looks, in the sandbox, for one small edit that makes the student's own code pass. It is bounded by counts."""

import dataclasses
import heapq
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from olsgrade.diagnosis import edits
from olsgrade.diagnosis.edits import Edit
from olsgrade.diagnosis.form import Reading
from olsgrade.grading import trial
from olsgrade.grading.attempt import Attempt
from olsgrade.grading.case import Case
from olsgrade.grading.expected import Numeric, Raises, Word
from olsgrade.grading.remote import Remote
from olsgrade.grading.student import Caller, Verdict, remembering
from olsgrade.grading.suite import Check
from olsgrade.notebook.statements import Statement
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

MAX_CALLS = 1200
MAX_PLOTS = 40  # a plot takes as long as fifty calls that return numbers
MAX_STOPS = 10
MAX_SOURCE = 5000  # characters in one statement


@dataclass(frozen=True)
class Repair:
    statement: Statement
    edit: Edit
    failing: int  # how many cases still fail with it

    @property
    def line(self) -> int:
        return self.statement.line + self.edit.line - 1

    @property
    def place(self) -> str:
        return self.statement.source[self.edit.start : self.edit.end]


def find(attempt: Attempt, reading: Reading, failures: list[tuple[Check, Verdict]]) -> Repair | None:
    """An edit that mends every failing case or, failing that, more than half of them."""
    search = _Search(attempt, reading, failures)
    try:
        best = search.run()
        return best if best and search.confirms(best) else None
    finally:
        attempt.remote.host.discard()


class _Search:
    def __init__(self, attempt: Attempt, reading: Reading, failures: list[tuple[Check, Verdict]]) -> None:
        self.attempt, self.reading = attempt, reading
        self.first = min(failures, key=lambda each: (each[1].case.degenerate, each[1].case.size[-1]))
        failing = [(check, verdict.case) for check, verdict in [self.first, *failures]]
        self.cases = list(dict.fromkeys([*failing, *attempt.trial.cases]))  # those likeliest to fail come first
        self.allowed = (len(failures) - 1) // 2
        is_plot = not isinstance(self.first[1].expected, Numeric | Raises | Word)
        self.calls_left = MAX_PLOTS if is_plot else MAX_CALLS
        self.stops = 0

    def run(self) -> Repair | None:
        best, edited = None, None
        for statement, edit in self._candidates():
            if self.calls_left <= 0 or self.stops >= MAX_STOPS:
                break
            if edited not in (None, statement):
                self._define(edited, edited.source)
            edited = statement
            failing = self._failing(self._counted()) if self._define(statement, edit.source) else None
            if failing is not None:
                best, self.allowed = Repair(statement, edit, failing), failing - 1
                if not failing:
                    break
        return best

    def confirms(self, repair: Repair) -> bool:
        """In a clean process, with the whole time limit, so that what we tell the student is so."""
        remote = self.attempt.remote
        edited = dataclasses.replace(repair.statement, source=repair.edit.source)
        program = [edited if each is repair.statement else each for each in remote.setting.program]
        remote.host.discard()
        self.allowed = repair.failing
        again = Remote(remote.host, dataclasses.replace(remote.setting, program=program))
        return self._failing(remembering(again)) is not None

    def _candidates(self) -> Iterator[tuple[Statement, Edit]]:
        """Edits to the answer and its own helpers. A line that raises comes first."""
        namespace, name = self.attempt.namespace, self.attempt.suite.name
        reached = namespace.reach(namespace.definition(name), namespace.answers.keys() - {name})
        own = [each for each in reached if each.cell > 0 and len(each.source) <= MAX_SOURCE]
        streams = [zip(itertools.repeat(each), edits.edits(each.source)) for each in reversed(own)]
        merged = heapq.merge(*streams, key=lambda each: each[1].rank)
        raised = self.first[1].reply.raised
        if raised is None:
            return merged
        place = raised.cell, raised.line
        found = itertools.islice(merged, 2 * MAX_CALLS)
        return iter(sorted(found, key=lambda each: (each[0].cell, each[0].line + each[1].line - 1) != place))

    def _define(self, statement: Statement, source: str) -> bool:
        try:
            return not self.attempt.remote(wire.Run(statement.cell, statement.line, source)).raised
        except StoppedError:
            self.stops = MAX_STOPS
            return False

    def _counted(self) -> Caller:
        def call(request: wire.Call) -> wire.Reply:
            self.calls_left -= 1
            return self.attempt.remote(request)

        return remembering(trial.hurried(call))

    def _failing(self, caller: Caller) -> int | None:
        """How many cases fail. None if the first does, or too many do."""
        failed: list[tuple[Check, Case]] = []
        for check, case in self.cases:
            verdict = check.run(caller, case)[-1]
            fault = self.reading.mend(verdict)[0].fault
            if verdict.reply.barred or (fault and fault.kind == "stopped"):
                self.stops += not verdict.reply.barred
                return None
            if fault:
                failed.append((check, case))
                if failed[0] == self.cases[0] or len(failed) > self.allowed:
                    self.cases[1:] = dict.fromkeys(
                        [*(each for each in failed if each != self.cases[0]), *self.cases[1:]]
                    )
                    return None
        return len(failed)
