"""The warm process, which loads the libraries once and then forks a confined child for student code on request.

It starts by exec with a bare environment, and takes orders from the grader on the *control* socket. It never reads a
byte of a test, a seed or a notebook: the grader talks to each child on a socket of its own. When the grader goes,
however abruptly, this process ends the child and removes the temporary files.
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

# The kinds of child. The grader asks for one by sending this character.
EXERCISES = "+"  # runs statements and calls functions
FIRST_NOTEBOOK = "1"  # runs a whole notebook
NEXT_NOTEBOOK = "2"  # runs a whole notebook too. Only this kind finds the files that the previous child left
END_CHILD = b"-"  # the grader sends this when it is done with the child

STDIN = 0
STDERR = 2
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
    """Make the children's scratch folder, serve the grader until it hangs up, and remove the folder.

    The control socket arrives as stdin. `hidden` are the paths that no child may read.
    """
    control = socket.socket(fileno=detach_stdin())
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # SIGTERM acts as Ctrl-C, so the folder is still removed
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as temp_folder, contextlib.suppress(ConnectionError):
        scratch_folder = Path(temp_folder, "scratch")
        scratch_folder.mkdir(0o700)
        os.chdir(scratch_folder)
        os.environ.update(HOME=str(scratch_folder), TMPDIR=str(scratch_folder))
        # Matplotlib needs a folder for its list of fonts. The grader may have named a permanent one already.
        os.environ.setdefault("MPLCONFIGDIR", temp_folder)
        tempfile.tempdir = str(scratch_folder)
        try:
            _serve(control, Isolation(isolation), scratch_folder, [Path(path) for path in hidden])
        finally:
            scratch.wipe(scratch_folder)


def detach_stdin() -> int:
    """Return a new file descriptor for what stdin was, and point stdin at /dev/null for the student's code."""
    descriptor = os.dup(STDIN)
    os.dup2(os.open(os.devnull, os.O_RDWR), STDIN)
    return descriptor


def _serve(control: socket.socket, isolation: Isolation, scratch_folder: Path, hidden: list[Path]) -> None:
    """Warm up, tell the grader where the scratch folder is, and then fork one child for each of the grader's orders.

    An order is one character for the kind of child, together with the socket on which that child is to answer. The
    reply is the child's process id. The child is killed as soon as the grader sends anything more, or hangs up.
    """
    gc.disable()  # what is loaded now stays, so a search for garbage would only take time
    # This import loads Matplotlib, so it must wait until `main` has set MPLCONFIGDIR.
    from olsgrade.sandbox.confinement import confine

    channel = wire.Channel(control, wire.TO_CHILD)
    _warm_up(channel)
    confinement = confine.Confinement(isolation, scratch_folder, hidden)
    gc.freeze()  # later searches skip these objects, so a forked child does not have to copy their memory
    gc.enable()
    channel.send(wire.Reply(str(scratch_folder)))

    while True:
        order, descriptors, *_ = socket.recv_fds(control, bufsize=1, maxfds=1)
        if not descriptors:  # the grader has hung up
            return
        kind = order.decode()
        for_notebook = kind != EXERCISES
        if for_notebook:
            _warm_up_shell()
        if kind != NEXT_NOTEBOOK:  # a student's next notebook may need the files that their last one wrote
            scratch.wipe(scratch_folder)
        with socket.socket(fileno=descriptors[0]) as connection:
            pid = os.fork()
            if pid == 0:
                _be_child(connection, confinement, for_notebook)
        try:
            channel.send(wire.Reply(pid))
            control.recv(len(END_CHILD))  # waits until the grader is done with the child
        finally:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _warm_up(channel: wire.Channel) -> None:
    """Run some linear algebra and draw a plot, so that every child inherits NumPy and Matplotlib fully loaded.

    Three requests are answered here, as a child would answer them: to define `draw`, to call it, and to make a PNG of
    its plot. Nothing is sent on `channel`, which is passed only because `ExerciseNamespace` requires a channel.
    """
    # This import loads Matplotlib, so it must wait until `main` has set MPLCONFIGDIR.
    from olsgrade.sandbox.child import serving

    namespace = serving.ExerciseNamespace(channel, wire.Begin())
    for request in (wire.Run(cell=0, line=1, source=WARM_UP), wire.Call("draw", args=()), wire.Photograph()):
        namespace.answer(request)
    namespace.close()


@functools.cache
def _warm_up_shell() -> None:
    """Load IPython and run one cell, only once, so that every child for a notebook inherits a ready shell."""
    from olsgrade.sandbox.child import shell

    shell.shared_shell().run_cell("None")
    gc.freeze()


def _be_child(connection: socket.socket, confinement: "Confinement", for_notebook: bool) -> NoReturn:
    """Confine this newly forked process, answer the grader's requests, and exit.

    The grader waits for a first message. If confinement fails, that message gives the reason, and the child exits.
    Otherwise the message is empty, and `serving.serve` sends it.
    """
    from olsgrade.sandbox.child import refusals, serving
    from olsgrade.sandbox.confinement import proof

    try:
        os.dup2(STDIN, STDERR)  # stdin is /dev/null by now, so this silences stderr
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        try:
            confinement.apply(connection.fileno(), for_notebook)
        except proof.UnfitError as error:
            _report_not_confined(connection, str(error))
        except Exception as error:
            _report_not_confined(connection, f"the system refused ({error}). {advice.FOR_REFUSED_CALL}")
        else:
            if for_notebook:
                refusals.watch()  # to tell the grader what the sandbox did not let a cell do
            serving.serve(connection, for_notebook)
    finally:
        os._exit(1)  # a child must never return into the server's loop, or run the server's clean-up


def _report_not_confined(connection: socket.socket, reason: str) -> None:
    """Send the grader, as the child's first message, the reason why the child could not be confined."""
    connection.sendall(wire.frame(wire.Reply(wire.clip(reason))))
