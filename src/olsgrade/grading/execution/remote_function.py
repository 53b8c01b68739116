"""A student's function in the sandbox, as something to call. Restarts the process when it dies."""

import contextlib
import posixpath
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from olsgrade.common.messages import Message, message
from olsgrade.grading.case import Case
from olsgrade.grading.notebook.statements import Statement
from olsgrade.grading.student import Caller, identity_of
from olsgrade.grading.suites.suite import Check, steps_of
from olsgrade.sandbox import limits, wire
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.sandbox.process import Process, SandboxError, StoppedError

MAX_FATAL_STATEMENTS = 3
MAX_LOADING_SECONDS = 60
STAND_IN_SHAPE, STAND_IN_COUNT = (2000, 100), 1000


@dataclass(frozen=True)
class FunctionSetup:
    """All that is set up in the student's process before their function is called."""

    program: list[Statement]
    primers: list[wire.Call]  # calls to make once, for what they leave behind
    stand_ins: Mapping[str, Callable[[wire.Call], tuple[Caller, wire.Call]]]  # who answers in the grader, and to what
    begin: wire.Begin
    afresh: bool = False  # the program is loaded again for each call

    @property
    def key(self) -> object:
        return tuple(self.program), self.begin.stand_ins, self.begin.own_form, self.begin.older, self.afresh


class StudentProcess:
    """One student's process, kept from exercise to exercise for as long as it lives."""

    def __init__(self, sandbox: Sandbox, data: Mapping[str, bytes] | None = None) -> None:
        """`data` has the assignment's data files."""
        self.sandbox, self.data = sandbox, data or {}
        self.process: Process | None = None
        self.guest: RemoteFunction | None = None
        self.is_older = False  # the process imitates the older libraries, which cannot be undone
        self.fatal: dict[Statement, Message] = {}  # statements that hung or crashed, and are not run again
        self.hung: set[str] = set()  # exercises whose calls did
        self.loading_seconds = 0.0

    @property
    def overtaxed(self) -> bool:
        """The notebook's own statements have cost so much that no optional run is worth it."""
        return len(self.fatal) >= MAX_FATAL_STATEMENTS or self.loading_seconds > MAX_LOADING_SECONDS

    def start(self) -> Process:
        """A clean process, with the data files."""
        self.process, self.guest = self.sandbox.start(), None
        for name, content in self.data.items():
            if failure := self.process.request(wire.DataFile(name, content), lambda _: wire.Reply()).raised:
                raise SandboxError(f"the data file {name} could not be put in the sandbox: {failure.message}")
        return self.process

    def vacate(self) -> None:
        """The next call loads its code again, in the same process."""
        self.guest = None

    def discard(self) -> None:
        self.sandbox.stop()
        self.process = self.guest = None


class RemoteFunction:
    def __init__(self, student_process: StudentProcess, setting: FunctionSetup) -> None:
        self.student_process, self.setting = student_process, setting
        self._errors: dict[Statement, wire.Raised] = {}  # of statements that failed while loading
        self._deaths: list[Message] = []

    def __call__(self, request: wire.Payload) -> wire.Reply:
        if self.setting.afresh and isinstance(request, wire.Call | wire.Calls):
            self.student_process.vacate()
        while self.student_process.guest is not self:
            if len(self._deaths) >= MAX_FATAL_STATEMENTS:
                raise StoppedError(self._deaths[0])
            start = time.monotonic()
            self._load()
            self.student_process.loading_seconds += time.monotonic() - start
        reply = self._request(request)
        if reply.raised and reply.raised.is_endless_loop:
            raise StoppedError(message("stopped.looping", laps=limits.HURRIED_LAPS))
        return reply

    def with_setup(self, **changes: Any) -> "RemoteFunction":
        """Return the same function in the same process, with these parts of its set-up changed."""
        return RemoteFunction(self.student_process, replace(self.setting, **changes))

    def causes(self, raised: wire.Raised) -> list[wire.Raised]:
        """For a NameError, the errors of the statements that should have made the name."""
        wanted, causes = raised.message, []
        for statement, error in reversed(self._errors.items()) if "NameError" in raised.types else ():
            if statement.blanket_import or any(f"'{name}'" in wanted for name in statement.binds):
                causes.append(error)
                wanted = error.message
        return causes

    def _load(self) -> None:
        if self.setting.begin.older or self.student_process.is_older:
            self.student_process.discard()
        self.student_process.is_older = self.setting.begin.older
        if self.student_process.process is None:
            self.student_process.start()
        failure = self._request(self.setting.begin).raised
        if failure and self.setting.begin.older:
            raise SandboxError(f"the older libraries could not be imitated: {failure.message}")
        self._errors = {}
        pending = [statement for statement in self.setting.program if statement not in self.student_process.fatal]
        # A statement that lacks a name gets a second turn, in case the cells were put out of order.
        for _ in range(2):
            for statement in pending:
                self._errors.pop(statement, None)
                try:
                    reply = self._request(wire.Run(statement.cell, statement.line, statement.source))
                except StoppedError as error:
                    self.student_process.fatal[statement] = error.deed
                    self._deaths.append(error.deed)
                    return
                if reply.raised:
                    self._errors[statement] = reply.raised
            pending = [statement for statement, raised in self._errors.items() if "NameError" in raised.types]
        for call in self.setting.primers:
            self._request(call)
        self.student_process.guest = self

    def _request(self, payload: wire.Payload) -> wire.Reply:
        assert self.student_process.process
        try:
            return self.student_process.process.request(payload, lambda call: self._stand_in(call, payload))
        except StoppedError:
            self.student_process.sandbox.ensure_healthy()
            self.student_process.discard()
            raise

    def _stand_in(self, call: wire.Call, running: wire.Payload) -> wire.Reply:
        if call.function in self.setting.stand_ins:
            method, request = self.setting.stand_ins[call.function](call)
            ours = (*self.student_process.data, *(running.args if isinstance(running, wire.Call) else ()))
            if all(_harmless(value, ours) for value in request.args):
                reply = method(request)
                return wire.Reply(reply.items or reply.value, reply.raised)
        return wire.Reply(raised=wire.Raised(["ValueError"], f"{call.function} is not meant for such arguments"))


def _harmless(value: wire.Value, ours: tuple[wire.Value, ...]) -> bool:
    """A stand-in's arguments come from student code. They must not tie up the grader, nor name a file of its own."""
    if value in ours:
        return True
    if isinstance(value, wire.Items):
        return all(_harmless(each, ours) for each in (*value.keys, *value.values))
    if isinstance(value, str):
        return posixpath.normpath(value) in ours or not re.search(r"[/\\:~]|\.\.", value)
    if isinstance(value, wire.Array) and (value.shape or value.dtype != "<i8"):
        return len(value.shape) <= 2 and all(n <= most for n, most in zip(value.shape, STAND_IN_SHAPE, strict=False))
    return not isinstance(value, wire.Array | int) or bool(abs(wire.unpack(value)) <= STAND_IN_COUNT)


SIZE = 48


def in_advance(remote: RemoteFunction, cases: list[tuple[Check, Case]]) -> Caller:
    """Like `remote`, with each case's first call made already. If one hangs or crashes, they are all made singly."""
    if remote.setting.stand_ins or remote.setting.afresh:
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
