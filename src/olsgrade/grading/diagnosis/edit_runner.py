"""Runs the student's own code in the sandbox with one statement edited."""

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from olsgrade.grading.diagnosis.result_form import Leniency
from olsgrade.grading.execution import remote_function
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.execution.remote_function import RemoteFunction
from olsgrade.grading.notebook.statements import Statement
from olsgrade.grading.student import Verdict, remembering
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError


class EditedCode(NamedTuple):
    statement: Statement
    source: str


class EditRunner:
    """Calls are hurried, since edits make endless loops, unless the student's own loops need more laps than that."""

    def __init__(self, attempt: Attempt, leniency: Leniency) -> None:
        self._attempt, self._leniency, self._remote = attempt, leniency, attempt.remote
        self._edited: Statement | None = None
        self.is_hurried = True

    def replies(self, versions: list[EditedCode], probes: list[Verdict]) -> list[list[wire.Reply]]:
        """Each version's, to the calls of the probes. It has none if it does not run, hangs or crashes."""
        calls = [replace(each.call, hurried=self.is_hurried) for each in probes]
        requests = [[*self._changes(version), *calls] for version in versions]
        replies = iter(remote_function.replies(self._remote, [request for each in requests for request in each]))
        with contextlib.suppress(StopIteration):
            return [_to_calls([next(replies) for _ in each], len(calls)) for each in requests]
        return [self._singly(version, calls) for version in versions]

    def mended(self, probes: list[Verdict], replies: list[wire.Reply]) -> int:
        """How many of these replies are right, whatever their form."""
        return sum(self._is_right(probe, reply) for probe, reply in zip(probes, replies, strict=False))

    def failures(self, version: EditedCode) -> Iterator[Verdict]:
        """On all cases, loaded afresh and with the whole time limit, so that what we tell the student is so."""
        edited = dataclasses.replace(version.statement, source=version.source)
        program = [edited if each is version.statement else each for each in self._remote.setting.program]
        remote = RemoteFunction(
            self._remote.student_process, dataclasses.replace(self._remote.setting, program=program)
        )
        cases = self._attempt.suite_run.cases
        call = remembering(remote_function.in_advance(remote, cases))
        for check, case in cases:
            verdict = self._leniency.mend(check.run(call, case)[-1])[0]
            if verdict.fault or verdict.reply.barred:
                yield verdict

    def _is_right(self, probe: Verdict, reply: wire.Reply) -> bool:
        fault = probe.expected.fault(reply)
        verdict = Verdict(probe.case, probe.call, reply, probe.expected, fault)
        return not reply.barred and self._leniency.is_right(verdict)

    def _singly(self, version: EditedCode, calls: list[wire.Call]) -> list[wire.Reply]:
        try:
            return _to_calls(list(map(self._remote, [*self._changes(version), *calls])), len(calls))
        except StoppedError:
            return []

    def _changes(self, version: EditedCode) -> list[wire.Run | wire.Call]:
        """Undoes the last edit, if that was to another statement, and makes this one."""
        last, statement = self._edited, version.statement
        self._edited = statement
        undoing = [wire.Run(last.cell, last.line, last.source)] if last and last != statement else []
        return [*undoing, wire.Run(statement.cell, statement.line, version.source)]


def _to_calls(replies: list[wire.Reply], count: int) -> list[wire.Reply]:
    """The reply before them is to the edited statement."""
    return [] if replies[-count - 1].raised else replies[-count:]
