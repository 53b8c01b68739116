"""What a test sees of the student's function, and the one assertion that tests make.

A test cannot look at a result, so what it does depends on its case alone. It is run once, to note its steps, and every
answer is then taken through those.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from olsgrade.common.messages import Message, message
from olsgrade.grading.case import Case
from olsgrade.grading.expected import Expected, Fault, like
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

Caller = Callable[[wire.Call], wire.Reply]


class Verdict(msgspec.Struct, frozen=True, gc=False):
    case: Case
    call: wire.Call
    reply: wire.Reply
    expected: Expected
    fault: Fault | None
    stopped: Message | None = None  # what it did, if it passed a limit

    @property
    def is_looping(self) -> bool:
        """It was stopped by the count of a loop's laps, which costs next to no time."""
        return self.stopped is not None and self.stopped.key == "stopped.looping"


@dataclass
class Called:
    """One step of a test. A call that is not judged may still leave something behind for the next."""

    case: Case
    call: wire.Call
    expected: list[Expected] = field(default_factory=list)

    def fit(self, *args: object) -> "Called":
        """As in `student.Ridge(lam).fit(X, y).predict(X_new)`, which is one call with all those arguments."""
        self.call = replace(self.call, args=(*self.call.args, *map(wire.pack_argument, args)))
        return self

    predict = fit

    def verdicts(self, caller: Caller, may_change_arguments: bool) -> list[Verdict]:
        try:
            reply = caller(self.call)
        except StoppedError as error:
            stop = Fault("stopped", message("fault.stopped", deed=error.deed))
            return [Verdict(self.case, self.call, wire.Reply(), each, stop, error.deed) for each in self.expected]
        reply = replace(reply, args=()) if may_change_arguments else reply
        return [
            Verdict(self.case, self.call, reply, each, each.fault(reply) or self._slip(reply)) for each in self.expected
        ]

    def _slip(self, reply: wire.Reply) -> Fault | None:
        if not reply.args:
            return Fault("lost-model", Message("form.lost-model"), slip=True) if reply.lost_model else None
        changed = [
            name for name, old, new in zip(self.case.args, self.call.args, reply.args, strict=False) if old != new
        ]
        return Fault("changed", message("fault.changed", names=changed), slip=True)


class StudentCode:
    """`student.gram(X)` stands for a call of the student's function. One instance serves one case."""

    def __init__(self, case: Case, steps: list[Called]) -> None:
        self._case, self._steps = case, steps

    def __getattr__(self, function: str) -> Callable[..., Called]:
        def call(*args: object) -> Called:
            self._steps.append(Called(self._case, wire.Call(function, tuple(map(wire.pack_argument, args)))))
            return self._steps[-1]

        return call


def identity_of(call: wire.Call) -> object:
    return call.function, call.args


def remembering(caller: Caller) -> Caller:
    """Checks that share their cases then share the calls as well."""
    replies: dict[object, wire.Reply] = {}

    def call(request: wire.Call) -> wire.Reply:
        if (key := identity_of(request)) not in replies:
            replies[key] = caller(request)
        return replies[key]

    return call


def assert_agrees(called: Called, expected: object) -> None:
    """The result is right, and the arguments hold what they held before."""
    called.expected.append(like(expected))
