"""A child for trusted notebooks on Linux or macOS: started afresh, with no fork and no confinement."""

import contextlib
import os
import shutil
import socket
import tempfile
import threading

import psutil

from olsgrade.sandbox.server import EXERCISES


def main(descriptor: str, kind: str) -> None:
    connection = socket.socket(fileno=int(descriptor))
    connection.set_inheritable(False)
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDWR), 0)
    tempfile.tempdir = os.getcwd()
    watcher = threading.Thread(target=_leave_with_grader, args=(lifeline, os.getcwd()))
    watcher.start()
    with contextlib.suppress(EOFError, OSError):
        from olsgrade.sandbox.child import serving  # slow, so only once the watcher runs

        serving.serve(connection, kind != EXERCISES)
    watcher.join()


def kill_descendants(process: psutil.Process) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        for descendant in process.children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                descendant.kill()


def _leave_with_grader(lifeline: int, folder: str) -> None:
    os.read(lifeline, 1)
    kill_descendants(psutil.Process())
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)
