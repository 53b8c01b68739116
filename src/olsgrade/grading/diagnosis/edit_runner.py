"""Runs the student's own code in the sandbox with one statement edited."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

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

    def __init__(self, attempt: Attempt) -> None:
        self._attempt, self._remote = attempt, attempt.remote
        self._edited: Statement | None = None
        self.is_hurried = True

    def replies(self, versions: list[EditedCode], probes: list[Verdict]) -> list[list[wire.Reply]]:
        """Each version's, to the calls of the probes. It has none if it does not run, hangs or crashes."""
        calls = [replace(each.call, hurried=self.is_hurried) for each in probes]
        if self._remote.setting.afresh:  # calls in one batch would share their state
            return [_singly(self._loading(version), calls, len(calls)) for version in versions]
        requests = [[*self._changes(version), *calls] for version in versions]
        replies = iter(remote_function.replies(self._remote, [request for each in requests for request in each]))
        with contextlib.suppress(StopIteration):
            return [_to_calls([next(replies) for _ in each], len(calls)) for each in requests]
        return [_singly(self._remote, [*self._changes(version), *calls], len(calls)) for version in versions]

    def verdicts(self, version: EditedCode) -> Iterator[Verdict]:
        """Try all cases, loaded afresh and with the whole time limit, so that what we tell the student is so."""
        cases = self._attempt.suite_run.cases
        call = remembering(remote_function.in_advance(self._loading(version), cases))
        for check, case in cases:
            yield check.run(call, case)[-1]

    def _loading(self, version: EditedCode) -> RemoteFunction:
        """Return the function that is loaded with the edit in place."""
        edited = dataclasses.replace(version.statement, source=version.source)
        program = self._remote.setting.program
        return self._remote.with_setup(program=[edited if old is version.statement else old for old in program])

    def _changes(self, version: EditedCode) -> list[wire.Run | wire.Call]:
        """Undoes the last edit, if that was to another statement, and makes this one."""
        last, statement = self._edited, version.statement
        self._edited = statement
        undoing = [wire.Run(last.cell, last.line, last.source)] if last and last != statement else []
        return [*undoing, wire.Run(statement.cell, statement.line, version.source)]


def _singly(remote: RemoteFunction, requests: Sequence[wire.Run | wire.Call], count: int) -> list[wire.Reply]:
    try:
        return _to_calls(list(map(remote, requests)), count)
    except StoppedError:
        return []


def _to_calls(replies: list[wire.Reply], count: int) -> list[wire.Reply]:
    """Return the last replies, which are to the calls. Any just before them is to the edited statement."""
    return [] if any(reply.raised for reply in replies[-count - 1 : -count]) else replies[-count:]
