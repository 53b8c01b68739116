"""Makes a suite's calls many at a time, since a message to the sandbox costs more than most calls do."""

import contextlib
from collections.abc import Sequence

from olsgrade.grading.case import Case
from olsgrade.grading.execution.remote_function import RemoteFunction
from olsgrade.grading.student import Caller, identity_of
from olsgrade.grading.suites.suite import Check, steps_of
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

SIZE = 48


def in_advance(remote: RemoteFunction, cases: list[tuple[Check, Case]]) -> Caller:
    """Like `remote`, with each case's first call made already. If one hangs or crashes, they are all made singly."""
    if remote.setting.stand_ins:
        return remote
    calls = list({identity_of(call): call for call in (steps_of(*each)[0].call for each in cases)}.values())
    known = dict(zip(map(identity_of, calls), replies(remote, calls), strict=False))
    return lambda call: known.get(identity_of(call)) or remote(call)


def replies(remote: RemoteFunction, requests: Sequence[wire.Run | wire.Call]) -> list[wire.Reply]:
    """One for each request. None at all if any hangs or crashes, and the process is then gone."""
    found: list[wire.Reply] = []
    with contextlib.suppress(StoppedError):
        while len(found) < len(requests):
            more = remote(wire.Calls(list(requests[len(found) :][:SIZE]))).several
            if not more:
                break
            found += more
    if len(found) == len(requests):
        return found
    remote.student_process.discard()
    return []
