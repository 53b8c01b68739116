"""Starts and ends student processes, one at a time.

A confined student process is a *child* of the *server*: a long-lived process, also called the warm process, that has
the libraries loaded and forks on request (`server.py`). The grader gives it orders on the *control* socket. Without
confinement there is no server, and each student process is a new Python (`unconfined.py`).
"""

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
from olsgrade.sandbox.server import END_CHILD, EXERCISES, NEXT_NOTEBOOK

# Takes its `sys.path` from the first argument, and passes the other arguments to a module's `main`.
BOOT_SCRIPT = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); from {} import main; main(*sys.argv[2:])"
INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OLSGRADE_CONTAINER", "TMPDIR")
FIXED_VARIABLES = {"LC_CTYPE": "C.UTF-8", "PYTHONHASHSEED": "0"}


class Sandbox:
    """A place to run student code, which holds at most one student process at a time."""

    def __init__(self, isolation: Isolation, hidden: Iterable[Path] = ()) -> None:
        """Start the server, unless there is no isolation.

        The `hidden` paths stay unreadable to student code, even where they lie inside a folder of libraries.
        """
        self._isolation = isolation
        self._hidden = [str(path.resolve()) for path in hidden]
        self._child_cleanup = contextlib.ExitStack()  # closing this ends the current student process
        self._folder_cleanup = contextlib.ExitStack()  # closing this removes an unconfined process's scratch folder
        self._server: subprocess.Popen[bytes] | None = None
        self._scratch_folder = ""
        if isolation is not Isolation.NONE:
            self._start_server()

    def close(self) -> None:
        """End the student process and the server, and have their temporary files removed."""
        self.stop()
        self._folder_cleanup.close()
        if self._server:
            self._control.connection.close()  # at which the server removes its files and exits
            self._server.wait()

    def probe(self) -> None:
        """Check that confinement works here, by starting one confined child and ending it.

        Raise `UserError`, with the remedy, if it does not work. Without isolation there is nothing to check.
        """
        if self._server is None:
            return
        self.stop()
        try:
            connection, _ = self._fork(self._server, EXERCISES)  # the kind of child that runs students' functions
            # The child's first message is empty if it is confined, and otherwise says why it is not.
            why_not_confined = _receive_value(wire.Channel(connection, wire.TO_GRADER))
        except (EOFError, OSError) as error:
            raise advice.refusal(f"the sandbox did not start. {advice.FOR_CRASH}") from error
        finally:
            self.stop()
        if why_not_confined:
            raise advice.refusal(why_not_confined)

    def start(self, kind: str = EXERCISES) -> Process:
        """End the current student process, and start a clean one.

        `kind` is `EXERCISES` to call functions, or `FIRST_NOTEBOOK` or `NEXT_NOTEBOOK` to run a whole notebook. Only
        with `NEXT_NOTEBOOK` does the new process find the files that the one before it left in the scratch folder.
        """
        self.stop()
        limit_scale = 1 if kind == EXERCISES else limits.NOTEBOOK_SCALE
        try:
            connection, pid = self._fork(self._server, kind) if self._server else self._spawn_unconfined(kind)
            return Process(connection, pid, self._scratch_folder, limit_scale)
        except (EOFError, OSError, psutil.Error) as error:
            raise SandboxError(f"the sandbox did not start: {error!r}") from error

    def stop(self) -> None:
        """End the current student process, if there is one."""
        with contextlib.suppress(ConnectionError):  # the server has died, and its child with it
            self._child_cleanup.close()

    def ensure_healthy(self) -> None:
        """Raise `SandboxError` if the server has died.

        A child dies with the server, and that must not count against the student.
        """
        if self._server and self._server.poll() is not None:
            raise SandboxError("the sandbox's warm process was killed")

    def _start_server(self) -> None:
        """Start the server, with its end of the control socket as its stdin. Do not wait for it to warm up."""
        environment = _bare_environment() | _font_cache_variable()
        grader_end, server_end = socket.socketpair()
        with server_end:
            self._server = _start_module("server", self._isolation, *self._hidden, env=environment, stdin=server_end)
        self._control = wire.Channel(grader_end, wire.TO_GRADER)
        self._scratch_folder = ""  # not known until the server has warmed up

    def _fork(self, server: "subprocess.Popen[bytes]", kind: str) -> tuple[socket.socket, int]:
        """Have the server fork a confined child, and return a socket to the child and the child's process id.

        A server that has died is started again first.
        """
        if server.poll() is not None:
            self._control.connection.close()
            self._start_server()
        if not self._scratch_folder:  # a new server sends this path as soon as it has warmed up
            self._scratch_folder = _receive_value(self._control)
        grader_end, child_end = socket.socketpair()
        self._child_cleanup.enter_context(grader_end)
        with child_end:  # the server receives a duplicate of this socket, so the grader can close its own
            # The order to fork is the kind of child, together with the socket on which that child is to answer.
            socket.send_fds(self._control.connection, [kind.encode()], [child_end.fileno()])
        self._child_cleanup.callback(self._control.connection.send, END_CHILD)  # `stop` will send this order
        pid = _receive_value(self._control)  # the server's reply to the order
        return grader_end, pid

    def _spawn_unconfined(self, kind: str) -> tuple[socket.socket, int]:
        """Start an unconfined child as a new Python, and return a socket to the child and the child's process id.

        The child gets a new scratch folder, unless it is to run the same student's next notebook.
        """
        if kind != NEXT_NOTEBOOK:
            self._folder_cleanup.close()
            self._scratch_folder = self._folder_cleanup.enter_context(tempfile.TemporaryDirectory(prefix="olsgrade-"))
        grader_end, child_end = socket.socketpair()
        self._child_cleanup.enter_context(grader_end)
        with child_end:
            child = _start_module(
                "unconfined",
                str(child_end.fileno()),
                kind,
                env=_bare_environment(),
                cwd=self._scratch_folder,
                stdin=subprocess.PIPE,  # never written to. It closes when the grader ends, and the child then exits
                stderr=subprocess.DEVNULL,
                pass_fds=[child_end.fileno()],
            )
        # `stop` runs the next three clean-ups in reverse order, so the child's descendants are killed first.
        self._child_cleanup.enter_context(child)  # on exit, a `Popen` waits for its process to end
        self._child_cleanup.callback(child.kill)
        self._child_cleanup.callback(unconfined.kill_descendants, psutil.Process(child.pid))
        return grader_end, child.pid


def _receive_value(channel: wire.Channel) -> Any:
    """Wait for the next reply on the channel, and return its value."""
    reply = channel.receive()
    assert isinstance(reply, wire.Reply)
    return reply.value


def _font_cache_variable() -> dict[str, str]:
    """Return the environment variable that tells Matplotlib where to keep its list of fonts from run to run.

    The result is like `{"MPLCONFIGDIR": "/home/me/.cache/olsgrade"}`, or is empty if that folder cannot be made or
    written in. Only the server uses the folder: a confined child cannot reach it.
    """
    try:
        cache_home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        folder = Path(cache_home, "olsgrade").absolute()
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except (OSError, RuntimeError):  # there is no home to write in
        return {}
    return {"MPLCONFIGDIR": str(folder)} if os.access(folder, os.W_OK) else {}


def _bare_environment() -> dict[str, str]:
    """Return the environment for student code, which has only a few harmless variables of the grader's."""
    inherited = {name: os.environ[name] for name in INHERITED_VARIABLES if name in os.environ}
    return inherited | FIXED_VARIABLES | ONE_THREAD


def _start_module(module: str, *args: str, **popen_options: Any) -> "subprocess.Popen[bytes]":
    """Start a new Python that calls `main(*args)` of a module of `olsgrade.sandbox`."""
    # A relative entry, such as "", would let the new Python import from its working folder.
    import_path = json.dumps([entry for entry in sys.path if os.path.isabs(entry)])
    script = BOOT_SCRIPT.format(f"olsgrade.sandbox.{module}")
    command = [sys.executable, "-P", "-c", script, import_path, *args]  # -P: import nothing from the working folder
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True, **popen_options)
