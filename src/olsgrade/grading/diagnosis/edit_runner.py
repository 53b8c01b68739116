"""Runs a student's answer in the sandbox, with one of their top-level statements replaced by an edited version.

The sandbox takes two kinds of request. A `wire.Run` executes a statement, such as a `def`, and a `wire.Call` calls the
student's function. A *verdict* is the outcome of one call on one test case.
"""

import dataclasses
from collections.abc import Iterator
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
    """One of the student's statements, and the source to run in its place."""

    statement: Statement
    source: str


class EditRunner:
    """Runs edited versions of one answer.

    Many edits make an endless loop. So the calls of `replies` are *hurried*, which stops a loop after few laps. Set
    `is_hurried` to False if the student's own loops need more laps than that.
    """

    def __init__(self, attempt: Attempt) -> None:
        self.is_hurried = True
        self._remote = attempt.remote_function
        self._checks_with_cases = attempt.suite_run.cases
        self._last_edited: Statement | None = None

    def replies(self, versions: list[EditedCode], probes: list[Verdict]) -> list[list[wire.Reply]]:
        """Make the call of each probe with each version of the code, and return a list of replies for each version.

        A *probe* is an earlier verdict, whose call is made again. A version's list is empty if that version does not
        load, hangs or crashes.
        """
        calls = [replace(probe.call, hurried=self.is_hurried) for probe in probes]
        # With `afresh`, the code is reloaded before each call, because the answer keeps state between calls. A reload
        # would undo an edit made by a `wire.Run`, so the edit goes into the code that is loaded.
        if self._remote.setup.afresh:
            return [_run_one_by_one(self._loaded_with(version), runs=[], calls=calls) for version in versions]

        # All requests go in one batch, which is fast. It gives no replies at all if any version hangs or crashes.
        requests: list[wire.Run | wire.Call] = []
        ends = []  # for each version, the index after its last call
        for version in versions:
            requests += self._switch_to(version) + calls
            ends.append(len(requests))
        replies = remote_function.replies(self._remote, requests)
        if not replies:  # so try each version by itself, and only the culprit goes without replies
            return [_run_one_by_one(self._remote, self._switch_to(version), calls) for version in versions]

        replies_by_version = []
        for end in ends:
            first_call = end - len(calls)
            reply_to_edit = replies[first_call - 1]  # the edited statement is run just before the calls
            replies_by_version.append([] if reply_to_edit.raised else replies[first_call:end])
        return replies_by_version

    def verdicts(self, version: EditedCode) -> Iterator[Verdict]:
        """Yield the verdict on a version of the code for each case of each check.

        The code is loaded from the start and has the whole time limit, as in grading. So if we tell the student that
        this edit makes their answer right, that is true.
        """
        edited_function = self._loaded_with(version)
        # Both wrappers only save time. One sends calls ahead in batches, and the other never makes a call twice.
        batched = remote_function.batched_caller(edited_function, self._checks_with_cases)
        caller = remembering(batched)
        for check, case in self._checks_with_cases:
            yield check.run(caller, case)[-1]  # a check stops at its first fault, so its last verdict decides

    def _loaded_with(self, version: EditedCode) -> RemoteFunction:
        """Return the student's function, set up to load all their code anew with the edited statement in its place."""
        edited = dataclasses.replace(version.statement, source=version.source)
        program = [edited if original is version.statement else original for original in self._remote.setup.program]
        return self._remote.with_setup(program=program)

    def _switch_to(self, version: EditedCode) -> list[wire.Run]:
        """Return the requests that put this version into the running process. The last one runs the edited statement.

        If the edit before this one was to another statement, a first request restores that statement.
        """
        statement = version.statement
        previous = self._last_edited
        self._last_edited = statement
        runs = [wire.Run(statement.cell_number, statement.line, version.source)]
        if previous and previous != statement:
            runs.insert(0, wire.Run(previous.cell_number, previous.line, previous.source))
        return runs


def _run_one_by_one(remote: RemoteFunction, runs: list[wire.Run], calls: list[wire.Call]) -> list[wire.Reply]:
    """Send the runs and then the calls as separate requests, and return the replies to the calls.

    The last of the `runs`, if there are any, must be the edited statement. Return no replies if the edited statement
    raises, or if any request hangs or crashes.
    """
    try:
        replies_to_runs = list(map(remote, runs))
        replies_to_calls = list(map(remote, calls))
    except StoppedError:
        return []
    edit_raised = replies_to_runs and replies_to_runs[-1].raised
    return [] if edit_raised else replies_to_calls
