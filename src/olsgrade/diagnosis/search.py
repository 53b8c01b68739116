"""Tries edits to the student's own code in the sandbox. It is bounded by counts, so every run finds the same."""

import dataclasses
import heapq
import itertools
import re
from collections.abc import Iterator, Sequence

from olsgrade.attempts import bulk
from olsgrade.attempts.attempt import Attempt
from olsgrade.attempts.remote import Remote
from olsgrade.diagnosis import edits, form
from olsgrade.diagnosis.edits import Edit, EditKind
from olsgrade.diagnosis.form import Leniency
from olsgrade.diagnosis.steps import Steps
from olsgrade.grading import trial
from olsgrade.grading.case import Case
from olsgrade.grading.student import Caller, Verdict, remembering
from olsgrade.grading.suite import Check
from olsgrade.notebook.statements import Statement
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

MAX_CALLS = 1200
MAX_SLOW_CALLS = 400  # with these packages, a call takes ten times as long
SLOW_IMPORT = re.compile(r"(import|from) (pandas|sklearn|sympy)\b")
MAX_PLOTS = 40  # a plot takes as long as fifty calls that return numbers
BATCH = 16
MAX_STOPS = 8
MAX_SOURCE = 5000  # characters in one statement


class Search:
    def __init__(self, attempt: Attempt, leniency: Leniency, failures: list[tuple[Check, Verdict]]) -> None:
        self._attempt, self._leniency = attempt, leniency
        self._remote = attempt.remote
        self._steps: Steps | None = None
        self._edited: Statement | None = None
        first = min(failures, key=lambda each: (each[1].case.degenerate, each[1].case.size[-1]))
        self.sample = first[1]
        failing = [(check, verdict.case) for check, verdict in [first, *failures]]
        self._cases = list(dict.fromkeys([*failing, *attempt.trial.cases]))  # those likeliest to fail come first
        self.is_plot = form.is_plot(self.sample.expected)
        is_slow = any(SLOW_IMPORT.match(each.source) for each in attempt.remote.setting.program)
        self._calls_left = MAX_PLOTS if self.is_plot else MAX_SLOW_CALLS if is_slow else MAX_CALLS
        self._stops = 0

    @property
    def has_hung_too_often(self) -> bool:
        return self._stops >= MAX_STOPS

    def offer(self, steps: Steps) -> None:
        self._steps = steps
        self._remote = Remote(self._remote.host, steps.offered_in(self._remote.setting))

    def candidates(self, kinds: Sequence[EditKind]) -> Iterator[tuple[Statement, Edit]]:
        """Edits to the answer and its own helpers, for as long as the counts allow."""
        return itertools.takewhile(lambda _: self._calls_left > 0 and not self.has_hung_too_often, self._ordered(kinds))

    def promising(self, kinds: Sequence[EditKind]) -> Iterator[tuple[Statement, Edit]]:
        """The candidates that mend the sample. Few do, so they are tried many at a time."""
        candidates = self.candidates(kinds)
        while batch := list(itertools.islice(candidates, BATCH)):
            replies = self._on_the_sample(batch)
            yield from (itertools.compress(batch, map(self._mends, replies)) if replies else batch)

    def verdicts(self, statement: Statement, source: str) -> Iterator[Verdict]:
        """With the statement changed to `source`. They end early if it does not run, hangs or breaks a bar."""
        if self._calls_left > 0 and not self.has_hung_too_often and self._define(statement, source):
            yield from self._run(trial.hurried(self._counted))

    def verdicts_afresh(self, statement: Statement, source: str) -> Iterator[Verdict]:
        """In a clean process, with the whole time limit, so that what we tell the student is so."""
        edited = dataclasses.replace(statement, source=source)
        program = [edited if each is statement else each for each in self._remote.setting.program]
        self._remote.host.discard()
        self._edited = None
        remote = Remote(self._remote.host, dataclasses.replace(self._remote.setting, program=program))
        return self._run(bulk.in_advance(remote, self._cases))

    def failing(self, verdicts: Iterator[Verdict], allowed: int) -> int | None:
        """How many cases fail. None if the sample does, or more than `allowed` do."""
        failed: list[tuple[Check, Case]] = []
        for case, verdict in itertools.zip_longest(list(self._cases), verdicts):
            if verdict is None or (verdict.fault and case == self._cases[0]):
                return None
            failed += [case] if verdict.fault else []
            if len(failed) > allowed:
                self._cases[1:] = dict.fromkeys([*failed, *self._cases[1:]])
                return None
        return len(failed)

    def is_all(self, verdicts: list[Verdict]) -> bool:
        return len(verdicts) == len(self._cases)

    def _ordered(self, kinds: Sequence[EditKind]) -> Iterator[tuple[Statement, Edit]]:
        """After the known habits, a line that raises comes first."""
        namespace, name = self._attempt.namespace, self._attempt.suite.name
        reached = namespace.reach(namespace.definition(name), namespace.answers.keys() - {name})
        own = [each for each in reached if each.cell > 0 and len(each.source) <= MAX_SOURCE]
        streams = [zip(itertools.repeat(each), edits.edits(each.source, kinds)) for each in reversed(own)]
        merged = heapq.merge(*streams, key=lambda each: each[1].rank)
        raised = self.sample.reply.raised
        if raised is None:
            return merged

        def lateness(candidate: tuple[Statement, Edit]) -> tuple[bool, bool]:
            statement, edit = candidate
            return not edit.kind.habit, (statement.cell, statement.line + edit.line - 1) != (raised.cell, raised.line)

        return iter(sorted(itertools.islice(merged, 2 * MAX_CALLS), key=lateness))

    def _on_the_sample(self, batch: list[tuple[Statement, Edit]]) -> list[wire.Reply]:
        """Empty if one of the edits hangs or crashes."""
        requests: list[wire.Run | wire.Call] = []
        for statement, edit in batch:
            requests += [*self._changes(statement, edit.source), self.sample.call]
        if self._steps:
            self._steps.call = self.sample.call
        replies = bulk.replies(self._remote, requests)
        self._calls_left -= len(batch) if replies else 0
        return [reply for request, reply in zip(requests, replies, strict=False) if isinstance(request, wire.Call)]

    def _mends(self, reply: wire.Reply) -> bool:
        verdict = dataclasses.replace(self.sample, reply=reply, fault=self.sample.expected.fault(reply))
        return self._leniency.mend(verdict)[0].fault is None

    def _changes(self, statement: Statement, source: str) -> list[wire.Run]:
        """Undoes the last edit, if that was to another statement, and makes this one."""
        last, self._edited = self._edited, statement
        undoing = [wire.Run(last.cell, last.line, last.source)] if last and last != statement else []
        return [*undoing, wire.Run(statement.cell, statement.line, source)]

    def _define(self, statement: Statement, source: str) -> bool:
        try:
            replies = [self._remote(request) for request in self._changes(statement, source)]
        except StoppedError:
            self._stops = MAX_STOPS
            return False
        return not replies[-1].raised

    def _counted(self, request: wire.Call) -> wire.Reply:
        self._calls_left -= 1
        return self._remote(request)

    def _run(self, caller: Caller) -> Iterator[Verdict]:
        call = remembering(self._steps.following(caller) if self._steps else caller)
        for check, case in list(self._cases):
            verdict = self._leniency.mend(check.run(call, case)[-1])[0]
            is_stopped = verdict.fault is not None and verdict.fault.kind == "stopped"
            self._stops += is_stopped
            if is_stopped or verdict.reply.barred:
                return
            yield verdict
