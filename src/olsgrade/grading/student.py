"""What a test sees of the student's function, and the one assertion that tests make."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from olsgrade.grading.case import Case
from olsgrade.grading.expected import Expected, Fault, like
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError
from olsgrade.words.messages import Message, message

Caller = Callable[[wire.Call], wire.Reply]


@dataclass(frozen=True)
class Verdict:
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


@dataclass(frozen=True)
class Called:
    student: "StudentCode"
    call: wire.Call
    reply: wire.Reply
    stopped: Message | None = None


class StudentCode:
    """`student.gram(X)` calls the student's function, wherever it runs. One instance serves one case."""

    def __init__(self, caller: Caller, case: Case, may_change: bool = False) -> None:
        self._caller, self._may_change = caller, may_change
        self.case = case
        self.verdicts: list[Verdict] = []

    def __getattr__(self, function: str) -> Callable[..., Called]:
        def call(*args: object) -> Called:
            request = wire.Call(function, tuple(map(wire.pack_argument, args)))
            try:
                reply = self._caller(request)
            except StoppedError as error:
                return Called(self, request, wire.Reply(), error.deed)
            return Called(self, request, replace(reply, args=request.args) if self._may_change else reply)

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
    expected = like(expected)
    call, reply, case = called.call, called.reply, called.student.case
    fault = Fault("stopped", message("fault.stopped", deed=called.stopped)) if called.stopped else expected.fault(reply)
    if fault is None and reply.args != call.args:
        changed = [name for name, old, new in zip(case.args, call.args, reply.args, strict=False) if old != new]
        fault = Fault("changed", message("fault.changed", names=changed), slip=True)
    called.student.verdicts.append(Verdict(case, call, reply, expected, fault, called.stopped))
    if fault:
        raise Disagreement(fault.text)


class Disagreement(AssertionError):
    """Ends a test whose verdict is already noted. Any other exception in a test is the test's own fault."""
