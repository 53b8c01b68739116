"""The grader's handle on one student process: asks, waits, and enforces the limits from outside.

The process may call a *stand-in*: a function that takes the place of the answer to an earlier exercise, and whose
results the grader supplies.
"""

import contextlib
import math
import signal
import socket
import time
from collections.abc import Callable

import psutil

from olsgrade.common.messages import Message, message
from olsgrade.sandbox import limits, wire
from olsgrade.sandbox.confinement import scratch

TICK_SECONDS = 0.05  # between two looks at the process
MAX_SLOWDOWN = 10  # by the clock, a cell may take this many times its timeout before we call the machine too busy


class SandboxError(Exception):
    """Our fault or the machine's, never the student's."""


class StoppedError(Exception):
    """The student's code ended its process, or passed a limit."""

    def __init__(self, deed: Message) -> None:
        super().__init__(deed)
        self.what_happened = deed  # what the code did, in words that complete "Your code ..."


class Process:
    """A running student process, to which requests can be sent."""

    def __init__(self, connection: socket.socket, pid: int, scratch_folder: str, limit_scale: int) -> None:
        """Wait until the process is ready, and raise `SandboxError` if it reports that it could not be confined.

        `limit_scale` multiplies the limits on memory and files.
        """
        self._channel = wire.Channel(connection, wire.TO_GRADER)
        self._process = psutil.Process(pid)
        self._scratch_folder = scratch_folder
        self._limit_scale = limit_scale
        connection.settimeout(limits.WALL_SECONDS)
        greeting = self._channel.receive()  # its value is empty, or else the reason why the process is not confined
        if isinstance(greeting, wire.Reply) and greeting.value:
            raise SandboxError(f"the sandbox could not be set up: {greeting.value}")
        connection.settimeout(TICK_SECONDS)

    def request(self, payload: wire.Payload, stand_in: Callable[[wire.Call], wire.Reply]) -> wire.Reply:
        """Send a request, and return its reply.

        `stand_in` answers the calls that the process makes to the grader meanwhile. Raise `StoppedError` if the process
        passes a limit, crashes, or sends something that is not a message.
        """
        meter = _Meter(self._process, self._scratch_folder, self._limit_scale, payload)
        try:
            self._send(payload, meter)
            while True:
                try:
                    received = self._channel.poll()
                except TimeoutError:  # nothing came during this tick
                    received = None
                if isinstance(received, wire.Reply):
                    meter.check_disk()
                    return received
                if isinstance(received, wire.Call):
                    self._send(stand_in(received), meter)
                meter.check_limits()
        except wire.GarbledError:
            raise StoppedError(Message("stopped.garbled")) from None
        except (EOFError, ConnectionError, psutil.NoSuchProcess):
            raise StoppedError(Message("stopped.crashed")) from None

    def _send(self, payload: wire.Payload, meter: "_Meter") -> None:
        """Send a message, and keep checking the limits meanwhile, since the process may have stopped reading."""
        unsent = memoryview(wire.frame(payload))
        while unsent:
            with contextlib.suppress(TimeoutError):
                bytes_sent = self._channel.connection.send(unsent)
                unsent = unsent[bytes_sent:]
            meter.check_limits()


def _time_limits(payload: wire.Payload) -> tuple[float, float]:
    """Return the seconds that a request may spend computing, and the seconds that it may spend idle."""
    if isinstance(payload, wire.Calls):  # many calls in one request
        return limits.BULK_SECONDS, limits.BULK_SECONDS
    if isinstance(payload, wire.RunCell):
        seconds = payload.timeout or math.inf  # a timeout of 0 means none
        return seconds, seconds
    if isinstance(payload, wire.Call) and payload.hurried:  # likely to hang, and not worth waiting for
        return limits.CPU_SECONDS, limits.HURRIED_IDLE_SECONDS
    return limits.CPU_SECONDS, limits.IDLE_SECONDS


class _Meter:
    """Measures what the process uses during one request.

    It *looks* at the process's use of CPU and memory at most once a *tick*, which is `TICK_SECONDS`. Most requests end
    sooner, and so cost no look at all.
    """

    def __init__(self, process: psutil.Process, scratch_folder: str, limit_scale: int, payload: wire.Payload) -> None:
        self._process = process
        self._scratch_folder = scratch_folder
        self._limit_scale = limit_scale
        # The seconds after which a notebook's cell is interrupted. 0 if there is nothing to interrupt.
        self._cell_timeout = payload.timeout if isinstance(payload, wire.RunCell) else 0
        self._wall_limit = max(limits.WALL_SECONDS, MAX_SLOWDOWN * self._cell_timeout)
        self._cpu_limit, self._idle_limit = _time_limits(payload)
        self._started_at = self._last_look_at = time.monotonic()
        self._cpu_at_first_look: float | None = None
        self._cpu_at_last_look = 0.0
        self._idle_seconds = 0.0

    def check_limits(self) -> None:
        """Look at the process, at most once a tick, and raise `StoppedError` if it has passed a limit.

        CPU time counts from the request's first look. A notebook's cell is interrupted when its CPU time and its idle
        time together pass its timeout, and is stopped only if it then goes on. If only the time by the clock has run
        out, the machine is to blame, and the error is a `SandboxError`.
        """
        now = time.monotonic()
        if now - self._last_look_at < TICK_SECONDS:
            return
        self._last_look_at = now
        with self._process.oneshot():
            cpu_times = self._process.cpu_times()
            is_busy = self._process.status() in ("running", "disk-sleep")
            memory = self._process.memory_info().rss
        total_cpu = cpu_times.user + cpu_times.system  # in the process's whole life
        self._count_tick_if_idle(total_cpu, is_busy)
        if self._cpu_at_first_look is None:
            self._cpu_at_first_look = total_cpu
        cpu_seconds = total_cpu - self._cpu_at_first_look

        self.check_disk()
        memory_limit = self._limit_scale * limits.MEMORY
        if memory > memory_limit:
            raise StoppedError(message("stopped.memory", limit=memory_limit // limits.MB))
        if self._cell_timeout and cpu_seconds + self._idle_seconds > self._cell_timeout:
            self._interrupt_cell()  # this also extends the two limits that are checked next
        if cpu_seconds > self._cpu_limit:
            raise StoppedError(message("stopped.computing", seconds=self._cpu_limit))
        if self._idle_seconds > self._idle_limit:
            raise StoppedError(message("stopped.waiting", seconds=self._idle_limit))
        if now - self._started_at > self._wall_limit:
            raise SandboxError("the machine was too busy to finish a call")

    def check_disk(self) -> None:
        """Raise `StoppedError` if the scratch folder holds too many bytes or too many files."""
        if scratch.is_overfull(self._scratch_folder, self._limit_scale):
            raise StoppedError(Message("stopped.disk"))

    def _count_tick_if_idle(self, total_cpu: float, is_busy: bool) -> None:
        """Add one tick to the idle time, if the process has used no CPU since the last look and is not busy now.

        A process that waits for a core or for the disk counts as busy.
        """
        if total_cpu == self._cpu_at_last_look and not is_busy:
            self._idle_seconds += TICK_SECONDS
        self._cpu_at_last_look = total_cpu

    def _interrupt_cell(self) -> None:
        """Interrupt a cell as Jupyter does, so that what it has defined is kept, and give it a moment more to end."""
        self._process.send_signal(signal.SIGINT)
        self._cpu_limit = self._idle_limit = self._cell_timeout + limits.INTERRUPT_SECONDS
        self._cell_timeout = 0  # a cell is interrupted only once
