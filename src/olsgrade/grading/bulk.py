"""Makes a suite's calls many at a time, since a message to the sandbox costs more than most calls do."""

import functools

from olsgrade.grading.case import Case
from olsgrade.grading.remote import Remote
from olsgrade.grading.student import Caller, key_of
from olsgrade.grading.suite import Check
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

SIZE = 48


def in_advance(remote: Remote, cases: list[tuple[Check, Case]]) -> Caller:
    """Like `remote`, with each case's first call made already. If one hangs or crashes, they are all made singly."""
    if remote.setting.stand_ins:
        return remote
    calls = list({key_of(call): call for call in (_first_call(*each) for each in cases)}.values())
    replies: list[wire.Reply] = []
    try:
        while len(replies) < len(calls):
            more = remote(wire.Calls(calls[len(replies) :][:SIZE])).several
            if not more:
                remote.host.discard()
                return remote
            replies += more
    except StoppedError:
        return remote
    known = dict(zip(map(key_of, calls), replies, strict=False))
    return lambda call: known.get(key_of(call)) or remote(call)


@functools.lru_cache(maxsize=20_000)
def _first_call(check: Check, case: Case) -> wire.Call:
    return check.run(lambda _: wire.Reply(), case)[0].call
