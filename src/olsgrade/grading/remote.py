"""A student's function in the sandbox, as something to call. Restarts the process when it dies."""

from collections.abc import Mapping

from olsgrade.grading.student import Caller
from olsgrade.notebook.statements import Statement
from olsgrade.sandbox import wire
from olsgrade.sandbox.launcher import Sandbox
from olsgrade.sandbox.process import Process, StoppedError

MAX_FATAL_STATEMENTS = 3
MAX_STAND_IN_SIDE = 100


class Host:
    """One student's process, kept from exercise to exercise for as long as it lives."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.process: Process | None = None
        self.guest: Remote | None = None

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
        self.errors: dict[Statement, wire.Raised] = {}  # of statements that failed while loading
        self.fatal: dict[Statement, str] = {}

    def __call__(self, request: wire.Message) -> wire.Reply:
        while self.host.guest is not self:
            self._load()
        return self._request(request)

    def _load(self) -> None:
        if len(self.fatal) >= MAX_FATAL_STATEMENTS:
            raise StoppedError(next(iter(self.fatal.values())))
        if self.host.process is None:
            self.host.process = self.host.sandbox.start()
        self._request(self._begin)
        self.errors = {}
        pending = [statement for statement in self.program if statement not in self.fatal]
        # A statement that lacks a name gets a second turn, in case the cells were put out of order.
        for _ in range(2):
            for statement in pending:
                self.errors.pop(statement, None)
                try:
                    reply = self._request(wire.Run(statement.cell, statement.line, statement.source))
                except StoppedError as error:
                    self.fatal[statement] = str(error)
                    return
                if reply.raised:
                    self.errors[statement] = reply.raised
            pending = [statement for statement, raised in self.errors.items() if "NameError" in raised.types]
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
        """The arguments come from student code, so they are kept small enough to do the grader no harm."""
        values = (*call.args, *call.kwargs.values())
        arrays = [array for value in values if (array := wire.numbers(value)) is not None]
        counts = [array for array in arrays if array.ndim == 0 and array.dtype.kind != "f"]
        counts += [wire.unpack(value) for value in values if isinstance(value, int)]
        large = any(max(array.shape, default=0) > MAX_STAND_IN_SIDE for array in arrays)
        if call.function not in self.stand_ins or large or any(abs(count) > 1000 for count in counts):
            return wire.Reply(raised=wire.Raised(["ValueError"], "outside what the exercise covers"))
        reply = self.stand_ins[call.function](call)
        return wire.Reply(reply.value, reply.raised)
