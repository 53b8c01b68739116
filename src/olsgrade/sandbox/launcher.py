"""Starts and ends student processes, one at a time."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import psutil

from olsgrade.sandbox import limits, unconfined, wire
from olsgrade.sandbox.confinement import advice
from olsgrade.sandbox.confinement.isolation import ONE_THREAD, Isolation
from olsgrade.sandbox.process import Process, SandboxError
from olsgrade.sandbox.server import EXERCISES, NEXT_NOTEBOOK

BOOT = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); from {} import main; main(*sys.argv[2:])"
INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OLSGRADE_CONTAINER", "TMPDIR")
FIXED = {"LC_CTYPE": "C.UTF-8", "PYTHONHASHSEED": "0"}


class Sandbox:
    """`hidden` stays unreadable even where it lies inside a folder of libraries."""

    def __init__(self, isolation: Isolation, hidden: Iterable[Path] = ()) -> None:
        self._isolation = isolation
        self._hidden = [str(path.resolve()) for path in hidden]
        self._child = contextlib.ExitStack()
        self._unconfined_folder = contextlib.ExitStack()
        self._server: subprocess.Popen[bytes] | None = None
        self._folder = ""
        if isolation is not Isolation.NONE:
            self._start_server()

    def close(self) -> None:
        self.stop()
        self._unconfined_folder.close()
        if self._server:
            self._control.connection.close()
            self._server.wait()

    def probe(self) -> None:
        """Start one confined child and end it. Raises `UserError`, with the remedy, where that does not work."""
        if self._server is None:
            return
        self.stop()
        try:
            connection, _ = self._fork(self._server)
            reason = _receive(wire.Channel(connection, wire.TO_GRADER))
        except (EOFError, OSError) as error:
            raise advice.refusal(f"the sandbox did not start. {advice.for_crash()}") from error
        finally:
            self.stop()
        if reason:
            raise advice.refusal(reason)

    def start(self, kind: str = EXERCISES) -> Process:
        """End the current process and start a clean one, of a kind that `server.py` names."""
        self.stop()
        try:
            connection, pid = self._fork(self._server, kind) if self._server else self._spawn(kind)
            return Process(connection, pid, self._folder, 1 if kind == EXERCISES else limits.NOTEBOOK_SCALE)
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
        environment = _bare_environment() | _font_cache()
        ours, theirs = socket.socketpair()
        with theirs:
            self._server = _python("server", self._isolation, *self._hidden, env=environment, stdin=theirs)
        self._control = wire.Channel(ours, wire.TO_GRADER)
        self._folder = ""

    def _fork(self, server: "subprocess.Popen[bytes]", kind: str = EXERCISES) -> tuple[socket.socket, int]:
        if server.poll() is not None:
            self._control.connection.close()
            self._start_server()
        self._folder = self._folder or _receive(self._control)
        ours, theirs = socket.socketpair()
        self._child.enter_context(ours)
        with theirs:
            socket.send_fds(self._control.connection, [kind.encode()], [theirs.fileno()])
        self._child.callback(self._control.connection.send, b"-")
        return ours, _receive(self._control)

    def _spawn(self, kind: str) -> tuple[socket.socket, int]:
        if kind != NEXT_NOTEBOOK:
            self._unconfined_folder.close()
            self._folder = self._unconfined_folder.enter_context(tempfile.TemporaryDirectory(prefix="olsgrade-"))
        ours, theirs = socket.socketpair()
        self._child.enter_context(ours)
        with theirs:
            streams = {"stdin": subprocess.PIPE, "stderr": subprocess.DEVNULL, "pass_fds": [theirs.fileno()]}
            child = _python(
                "unconfined", str(theirs.fileno()), kind, env=_bare_environment(), cwd=self._folder, **streams
            )
        self._child.enter_context(child)
        self._child.callback(child.kill)
        self._child.callback(unconfined.kill_descendants, psutil.Process(child.pid))
        return ours, child.pid


def _receive(channel: wire.Channel) -> Any:
    reply = channel.receive()
    assert isinstance(reply, wire.Reply)
    return reply.value


def _font_cache() -> dict[str, str]:
    """Tells Matplotlib where to keep its list of fonts from run to run. Only the warm process can reach the folder."""
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "olsgrade").absolute()
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # there is no home to write in
        return {}
    return {"MPLCONFIGDIR": str(folder)} if os.access(folder, os.W_OK) else {}


def _bare_environment() -> dict[str, str]:
    return {name: os.environ[name] for name in INHERITED if name in os.environ} | FIXED | ONE_THREAD


def _python(module: str, *args: str, **options: Any) -> "subprocess.Popen[bytes]":
    path = json.dumps([entry for entry in sys.path if os.path.isabs(entry)])
    command = [sys.executable, "-P", "-c", BOOT.format(f"olsgrade.sandbox.{module}"), path, *args]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True, **options)
