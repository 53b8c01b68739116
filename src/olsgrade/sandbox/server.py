"""The warm process. It starts by exec with a bare environment, and forks a confined child on request.

It never reads a byte of a test, a seed or a notebook: the grader talks to each child on a socket of its own.
When the grader goes, however abruptly, this process ends the child and removes the temporary files.
"""

import contextlib
import functools
import gc
import os
import signal
import socket
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from olsgrade.sandbox import wire
from olsgrade.sandbox.confinement import advice, scratch
from olsgrade.sandbox.confinement.isolation import Isolation

if TYPE_CHECKING:
    from olsgrade.sandbox.confinement.confine import Confinement

# How a child is asked for. Only the last finds the files that the child before it left.
EXERCISES, FIRST_NOTEBOOK, NEXT_NOTEBOOK = "+", "1", "2"
WARM_UP = """
import matplotlib.pyplot as plt, numpy as np
def draw():
    np.linalg.svd(np.linalg.inv(np.random.default_rng(0).normal(size=(3, 3))))
    axes = plt.subplots()[1]
    axes.scatter([0, 1], [0, 1], label="a")
    axes.plot([0, 1], [1, 0], "--", label="b")
    axes.set(xlabel="x", ylabel="y")
    axes.legend()
    return axes
"""


def main(isolation: str, *hidden: str) -> None:
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDWR), 0)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as home, contextlib.suppress(ConnectionError):
        folder = Path(home, "scratch")
        folder.mkdir(0o700)
        os.chdir(folder)
        os.environ.update(HOME=str(folder), TMPDIR=str(folder))
        os.environ.setdefault("MPLCONFIGDIR", home)
        tempfile.tempdir = str(folder)
        try:
            _serve(control, Isolation(isolation), folder, [Path(path) for path in hidden])
        finally:
            scratch.wipe(folder)


def _serve(control: socket.socket, isolation: Isolation, folder: Path, hidden: list[Path]) -> None:
    gc.disable()  # what is loaded now stays, so a search for garbage would only take time
    from olsgrade.sandbox.child import serving  # Matplotlib reads the environment when it is imported
    from olsgrade.sandbox.confinement import confine  # Matplotlib reads the environment when it is imported

    channel = wire.Channel(control, wire.TO_CHILD)
    session = serving.ExerciseNamespace(channel, wire.Begin())
    for request in (wire.Run(0, 1, WARM_UP), wire.Call("draw", ()), wire.Photograph()):
        session.answer(request)
    session.close()
    confinement = confine.Confinement(isolation, folder, hidden)
    gc.freeze()
    gc.enable()
    channel.send(wire.Reply(str(folder)))

    while (order := socket.recv_fds(control, 1, 1))[1]:
        kind = order[0].decode()
        if kind != EXERCISES:
            _warm_shell()
        if kind != NEXT_NOTEBOOK:
            scratch.wipe(folder)
        with socket.socket(fileno=order[1][0]) as connection:
            if (pid := os.fork()) == 0:
                _be_child(connection, confinement, kind != EXERCISES)
        try:
            channel.send(wire.Reply(pid))
            control.recv(1)
        finally:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


@functools.cache
def _warm_shell() -> None:
    from olsgrade.sandbox.child import shell

    shell.made().run_cell("None")
    gc.freeze()


def _be_child(connection: socket.socket, confinement: "Confinement", for_notebook: bool) -> NoReturn:
    """The first message is empty if the child is confined. If not, it says why, and nothing is run."""
    from olsgrade.sandbox.child import refusals, serving
    from olsgrade.sandbox.confinement import proof

    try:
        os.dup2(0, 2)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        try:
            confinement.apply(connection.fileno(), for_notebook)
        except proof.UnfitError as error:
            _refuse(connection, str(error))
        except Exception as error:
            _refuse(connection, f"the system refused ({error}). {advice.for_refused_call()}")
        else:
            if for_notebook:
                refusals.watch()
            serving.serve(connection, for_notebook)
    finally:
        os._exit(1)


def _refuse(connection: socket.socket, reason: str) -> None:
    connection.sendall(wire.frame(wire.Reply(wire.clip(reason))))
