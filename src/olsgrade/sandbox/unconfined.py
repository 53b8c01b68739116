"""A student process for trusted notebooks on Linux or macOS: started afresh, with no fork and no confinement.

Its stdin is a *lifeline*: a pipe to which the grader never writes, and which closes when the grader ends.
"""

import contextlib
import os
import shutil
import socket
import tempfile
import threading

import psutil

from olsgrade.sandbox.server import EXERCISES, detach_stdin


def main(socket_descriptor: str, kind: str) -> None:
    """Answer the grader's requests on an inherited socket, and end when the grader does.

    `kind` says whether this process runs exercises or a whole notebook. It starts in its scratch folder.
    """
    connection = socket.socket(fileno=int(socket_descriptor))
    connection.set_inheritable(False)  # a program that the student's code starts must not hold the socket open
    lifeline = detach_stdin()  # a new descriptor for the pipe. The student's code gets /dev/null as its stdin
    tempfile.tempdir = os.getcwd()
    watcher = threading.Thread(target=_exit_with_grader, args=(lifeline, os.getcwd()))
    watcher.start()
    with contextlib.suppress(EOFError, OSError):  # serving ends with one of these when the grader hangs up
        # This import is slow. The watcher is started first, in case the grader ends meanwhile.
        from olsgrade.sandbox.child import serving

        serving.serve(connection, for_notebook=kind != EXERCISES)
    watcher.join()  # the watcher ends this process, unless the grader kills it first


def kill_descendants(process: psutil.Process) -> None:
    """Kill every process that this one has started, directly or not. The process itself lives on."""
    with contextlib.suppress(psutil.NoSuchProcess):
        for descendant in process.children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                descendant.kill()


def _exit_with_grader(lifeline: int, scratch_folder: str) -> None:
    """Wait until the grader has gone. Then kill what this process started, remove its scratch folder, and exit."""
    os.read(lifeline, 1)  # nothing is ever written, so this returns when the pipe closes
    kill_descendants(psutil.Process())
    shutil.rmtree(scratch_folder, ignore_errors=True)
    os._exit(0)
