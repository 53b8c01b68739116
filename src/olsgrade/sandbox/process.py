"""The grader's handle on one student process: asks, waits, and enforces the limits from outside."""

import contextlib
import socket
import time
from collections.abc import Callable

import psutil

from olsgrade.sandbox import limits, scratch, wire

TICK = 0.05


class SandboxError(Exception):
    """Our fault or the machine's, never the student's."""


class StoppedError(Exception):
    """The student's code ended its process, or passed a limit. The message completes "Your code ..."."""


class Process:
    def __init__(self, connection: socket.socket, pid: int, folder: str) -> None:
        self._channel = wire.Channel(connection, wire.TO_GRADER)
        self._process = psutil.Process(pid)
        self._folder = folder
        connection.settimeout(limits.WALL_SECONDS)
        greeting = self._channel.receive()
        if isinstance(greeting, wire.Reply) and greeting.value:
            raise SandboxError(f"the sandbox could not be set up: {greeting.value}")
        connection.settimeout(TICK)

    def request(self, message: wire.Message, stand_in: Callable[[wire.Call], wire.Reply]) -> wire.Reply:
        meter = _Meter(self._process, self._folder, message)
        try:
            self._send(message, meter)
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
            raise StoppedError("sent the grader something that is not a result") from None
        except (EOFError, ConnectionError, psutil.NoSuchProcess):
            raise StoppedError("crashed Python or made it exit") from None

    def _send(self, message: wire.Message, meter: "_Meter") -> None:
        data = memoryview(wire.frame(message))
        while data:
            with contextlib.suppress(TimeoutError):
                data = data[self._channel.connection.send(data) :]
            meter.tick()


def _seconds_for(message: wire.Message) -> tuple[float, float]:
    """Of computing, and of waiting."""
    if isinstance(message, wire.Calls):
        return limits.BULK_SECONDS, limits.BULK_SECONDS
    if isinstance(message, wire.Call) and message.hurried:
        return limits.HURRIED_SECONDS, limits.HURRIED_SECONDS
    return limits.CPU_SECONDS, limits.IDLE_SECONDS


class _Meter:
    """Measures one request. Most end within a tick, and then cost no look at the process."""

    def __init__(self, process: psutil.Process, folder: str, message: wire.Message) -> None:
        self._process, self._folder = process, folder
        self._most_cpu, self._most_idle = _seconds_for(message)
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
        if memory > limits.MEMORY:
            raise StoppedError(f"used more than {limits.MEMORY // limits.MB} MB of memory")
        if cpu - self._first_cpu > self._most_cpu:
            raise StoppedError(f"was still computing after {self._most_cpu:g} seconds. Does a loop never end?")
        if self._idle > self._most_idle:
            raise StoppedError(f"slept or waited for more than {self._most_idle:g} seconds")
        if now - self._start > limits.WALL_SECONDS:
            raise SandboxError("the machine was too busy to finish a call")

    def check_disk(self) -> None:
        if scratch.overfull(self._folder):
            raise StoppedError("wrote too many files, or too large ones")
