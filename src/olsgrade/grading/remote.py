"""A student's function in the sandbox, as something to call. Restarts the process when it dies."""

import time
from collections.abc import Mapping

from olsgrade.grading.student import Caller
from olsgrade.notebook.statements import Statement
from olsgrade.sandbox import wire
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.sandbox.process import Process, StoppedError

MAX_FATAL_STATEMENTS = 3
MAX_LOADING_SECONDS = 60
STAND_IN_SHAPE, STAND_IN_COUNT = (2000, 100), 1000


class Host:
    """One student's process, kept from exercise to exercise for as long as it lives."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.process: Process | None = None
        self.guest: Remote | None = None
        self.fatal: dict[Statement, str] = {}  # statements that hung or crashed, and are not run again
        self.loading_seconds = 0.0

    @property
    def overtaxed(self) -> bool:
        """The notebook's own statements have cost so much that no optional run is worth it."""
        return len(self.fatal) >= MAX_FATAL_STATEMENTS or self.loading_seconds > MAX_LOADING_SECONDS

    def discard(self) -> None:
        self.sandbox.stop()
        self.process = self.guest = None


class Remote:
    """`stand_ins` answer, in the grader's process, for earlier exercises that `program` leaves out."""

    def __init__(
        self, host: Host, program: list[Statement], barred: tuple[str, ...], stand_ins: Mapping[str, Caller]
    ) -> None:
        self.host, self.program, self.stand_ins = host, program, stand_ins
        self._begin = wire.Begin(tuple(stand_ins), barred)
        self._errors: dict[Statement, wire.Raised] = {}  # of statements that failed while loading
        self._deaths: list[str] = []

    def __call__(self, request: wire.Message) -> wire.Reply:
        while self.host.guest is not self:
            if len(self._deaths) >= MAX_FATAL_STATEMENTS:
                raise StoppedError(self._deaths[0])
            start = time.monotonic()
            self._load()
            self.host.loading_seconds += time.monotonic() - start
        return self._request(request)

    def causes(self, raised: wire.Raised) -> list[wire.Raised]:
        """For a NameError, the errors of the statements that should have made the name."""
        wanted, causes = raised.message, []
        for statement, error in reversed(self._errors.items()) if "NameError" in raised.types else ():
            if statement.blanket_import or any(f"'{name}'" in wanted for name in statement.binds):
                causes.append(error)
                wanted = error.message
        return causes

    def _load(self) -> None:
        if self.host.process is None:
            self.host.process = self.host.sandbox.start()
        self._request(self._begin)
        self._errors = {}
        pending = [statement for statement in self.program if statement not in self.host.fatal]
        # A statement that lacks a name gets a second turn, in case the cells were put out of order.
        for _ in range(2):
            for statement in pending:
                self._errors.pop(statement, None)
                try:
                    reply = self._request(wire.Run(statement.cell, statement.line, statement.source))
                except StoppedError as error:
                    self.host.fatal[statement] = str(error)
                    self._deaths.append(str(error))
                    return
                if reply.raised:
                    self._errors[statement] = reply.raised
            pending = [statement for statement, raised in self._errors.items() if "NameError" in raised.types]
        self.host.guest = self

    def _request(self, message: wire.Message) -> wire.Reply:
        assert self.host.process
        try:
            return self.host.process.request(message, self._stand_in)
        except StoppedError:
            self.host.sandbox.ensure_healthy()
            self.host.discard()
            raise

    def _stand_in(self, call: wire.Call) -> wire.Reply:
        if call.function not in self.stand_ins or not all(map(_harmless, (*call.args, *call.kwargs.values()))):
            return wire.Reply(raised=wire.Raised(["ValueError"], f"this is too large for {call.function}"))
        reply = self.stand_ins[call.function](call)
        return wire.Reply(reply.value, reply.raised)


def _harmless(value: wire.Value) -> bool:
    """A stand-in's arguments come from student code, and must not keep the grader busy or fill its memory."""
    if isinstance(value, wire.Array) and (value.shape or value.dtype != "<i8"):
        return len(value.shape) <= 2 and all(n <= most for n, most in zip(value.shape, STAND_IN_SHAPE, strict=False))
    return not isinstance(value, wire.Array | int) or bool(abs(wire.unpack(value)) <= STAND_IN_COUNT)
