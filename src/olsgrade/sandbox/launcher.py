"""Starts and ends student processes, one at a time."""

import contextlib
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import psutil

from olsgrade.sandbox import limits, unconfined, wire
from olsgrade.sandbox.isolation import ONE_THREAD, Isolation
from olsgrade.sandbox.process import Process, SandboxError

BOOT = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); from {} import main; main(*sys.argv[2:])"
INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT", "TMPDIR")
FIXED = {"LC_CTYPE": "C.UTF-8", "PYTHONHASHSEED": "0"}


class Sandbox:
    """`hidden` stays unreadable even where it lies inside a folder of libraries."""

    def __init__(self, isolation: Isolation, hidden: Iterable[Path] = ()) -> None:
        self._isolation = isolation
        self._hidden = [str(path.resolve()) for path in hidden]
        self._child = contextlib.ExitStack()
        self._server: subprocess.Popen[bytes] | None = None
        self._folder = ""
        if isolation is not Isolation.NONE:
            self._start_server()

    def close(self) -> None:
        self.stop()
        if self._server:
            self._control.connection.close()
            self._server.wait()

    def start(self) -> Process:
        """End the current process and start a clean one."""
        self.stop()
        try:
            return self._spawn() if self._server is None else self._fork(self._server)
        except (EOFError, OSError, psutil.Error) as error:
            raise SandboxError(f"the sandbox did not start: {error!r}") from error

    def stop(self) -> None:
        with contextlib.suppress(ConnectionError):
            self._child.close()

    def ensure_healthy(self) -> None:
        """A child dies with the warm process, and that must not count against the student."""
        if self._server and self._server.poll() is not None:
            raise SandboxError("the sandbox's warm process was killed")

    def _start_server(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._server = _python("server", self._isolation, *self._hidden, stdin=theirs)
        self._control = wire.Channel(ours, wire.TO_GRADER)
        self._folder = ""

    def _from_server(self) -> Any:
        reply = self._control.receive()
        assert isinstance(reply, wire.Reply)
        return reply.value

    def _fork(self, server: "subprocess.Popen[bytes]") -> Process:
        if server.poll() is not None:
            self._control.connection.close()
            self._start_server()
        self._folder = self._folder or self._from_server()
        ours, theirs = socket.socketpair()
        self._child.enter_context(ours)
        with theirs:
            socket.send_fds(self._control.connection, [b"+"], [theirs.fileno()])
        self._child.callback(self._control.connection.send, b"-")
        return Process(ours, self._from_server(), self._folder)

    def _spawn(self) -> Process:
        folder = self._child.enter_context(tempfile.TemporaryDirectory(prefix="olsgrade-"))
        token = secrets.token_hex().encode() + b"\n"
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = str(listener.getsockname()[1])
            child = _python("unconfined", port, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=folder)
            self._child.enter_context(child)
            self._child.callback(child.kill)
            self._child.callback(unconfined.kill_descendants, psutil.Process(child.pid))
            assert child.stdin
            child.stdin.write(token)
            child.stdin.flush()
            listener.settimeout(limits.WALL_SECONDS)
            connection = self._child.enter_context(listener.accept()[0])
        if connection.recv(len(token), socket.MSG_WAITALL) != token:
            raise SandboxError("another program answered in place of the student's process")
        # On Windows a virtual environment's python.exe only launches the real one.
        worker = [psutil.Process(child.pid), *psutil.Process(child.pid).children()][-1 if os.name == "nt" else 0]
        return Process(connection, worker.pid, folder)


def _python(module: str, *args: str, **options: Any) -> "subprocess.Popen[bytes]":
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ} | FIXED | ONE_THREAD
    if os.name == "nt":
        environment["USERPROFILE"] = str(Path.home())
    path = json.dumps([entry for entry in sys.path if os.path.isabs(entry)])
    command = [sys.executable, "-P", "-c", BOOT.format(f"olsgrade.sandbox.{module}"), path, *args]
    return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, start_new_session=True, **options)
