"""The grader's handle on one student process: asks, waits, and enforces the limits from outside."""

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

TICK = 0.05
SLOWEST = 10  # a busy machine may take so many times a cell's timeout, before that counts as its fault


class SandboxError(Exception):
    """Our fault or the machine's, never the student's."""


class StoppedError(Exception):
    """The student's code ended its process, or passed a limit."""

    def __init__(self, deed: Message) -> None:
        super().__init__(deed)
        self.deed = deed  # completes "Your code ..."


class Process:
    def __init__(self, connection: socket.socket, pid: int, folder: str, scale: int = 1) -> None:
        """`scale` multiplies the limits on memory and files."""
        self._channel = wire.Channel(connection, wire.TO_GRADER)
        self._process = psutil.Process(pid)
        self._folder, self._scale = folder, scale
        connection.settimeout(limits.WALL_SECONDS)
        greeting = self._channel.receive()
        if isinstance(greeting, wire.Reply) and greeting.value:
            raise SandboxError(f"the sandbox could not be set up: {greeting.value}")
        connection.settimeout(TICK)

    def request(self, payload: wire.Payload, stand_in: Callable[[wire.Call], wire.Reply]) -> wire.Reply:
        """Send a request and return its reply. `stand_in` answers the calls that the process makes meanwhile."""
        meter = _Meter(self._process, self._folder, self._scale, payload)
        try:
            self._send(payload, meter)
            while True:
                try:
                    answer = self._channel.poll()
                except TimeoutError:
                    answer = None
                if isinstance(answer, wire.Reply):
                    meter.check_disk()
                    return answer
                if isinstance(answer, wire.Call):
                    self._send(stand_in(answer), meter)
                meter.tick()
        except wire.GarbledError:
            raise StoppedError(Message("stopped.garbled")) from None
        except (EOFError, ConnectionError, psutil.NoSuchProcess):
            raise StoppedError(Message("stopped.crashed")) from None

    def _send(self, payload: wire.Payload, meter: "_Meter") -> None:
        data = memoryview(wire.frame(payload))
        while data:
            with contextlib.suppress(TimeoutError):
                data = data[self._channel.connection.send(data) :]
            meter.tick()


def _seconds_for(payload: wire.Payload) -> tuple[float, float]:
    """Of computing, and of waiting."""
    if isinstance(payload, wire.Calls):
        return limits.BULK_SECONDS, limits.BULK_SECONDS
    if isinstance(payload, wire.RunCell):
        return payload.timeout or math.inf, payload.timeout or math.inf
    if isinstance(payload, wire.Call) and payload.hurried:
        return limits.CPU_SECONDS, limits.HURRIED_IDLE_SECONDS
    return limits.CPU_SECONDS, limits.IDLE_SECONDS


class _Meter:
    """Measures one request. Most end within a tick, and then cost no look at the process."""

    def __init__(self, process: psutil.Process, folder: str, scale: int, payload: wire.Payload) -> None:
        self._process, self._folder, self._scale = process, folder, scale
        self._timeout = payload.timeout if isinstance(payload, wire.RunCell) else 0
        self._most_wall = max(limits.WALL_SECONDS, SLOWEST * self._timeout)
        self._most_cpu, self._most_idle = _seconds_for(payload)
        self._start = self._last = time.monotonic()
        self._first_cpu: float | None = None
        self._cpu = self._idle = 0.0

    def tick(self) -> None:
        if (now := time.monotonic()) - self._last < TICK:
            return
        self._last = now
        with self._process.oneshot():
            cpu = sum(self._process.cpu_times()[:2])
            runnable = self._process.status() in ("running", "disk-sleep")
            memory = self._process.memory_info().rss
        if self._first_cpu is None:
            self._first_cpu = cpu
        if cpu == self._cpu and not runnable:
            self._idle += TICK
        self._cpu = cpu
        self.check_disk()
        if memory > self._scale * limits.MEMORY:
            raise StoppedError(message("stopped.memory", limit=self._scale * limits.MEMORY // limits.MB))
        if self._timeout and cpu - self._first_cpu + self._idle > self._timeout:
            self._interrupt()
        if cpu - self._first_cpu > self._most_cpu:
            raise StoppedError(message("stopped.computing", seconds=self._most_cpu))
        if self._idle > self._most_idle:
            raise StoppedError(message("stopped.waiting", seconds=self._most_idle))
        if now - self._start > self._most_wall:
            raise SandboxError("the machine was too busy to finish a call")

    def _interrupt(self) -> None:
        """Interrupt a cell as Jupyter does, so that what it has defined is kept. It then has a moment to end."""
        self._process.send_signal(signal.SIGINT)
        self._most_cpu = self._most_idle = self._timeout + limits.INTERRUPT_SECONDS
        self._timeout = 0

    def check_disk(self) -> None:
        if scratch.overfull(self._folder, self._scale):
            raise StoppedError(Message("stopped.disk"))
