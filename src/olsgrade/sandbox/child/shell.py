"""In the student's process: runs a notebook's cells in IPython, as a Jupyter kernel does.

A *refusal* is something that the sandbox did not let a cell do, such as reaching the network. The grader is told of
each, so that it does not blame the student for the result.
"""

import asyncio
import atexit
import functools
import io
import multiprocessing.context
import os
import random
import signal
import sys
import threading
import traceback
import warnings
from pathlib import Path
from typing import Any, NoReturn

import matplotlib.pyplot as plt
import numpy as np
from IPython.core.compilerop import CachingCompiler
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from matplotlib.figure import Figure
from traitlets.config import Config

from olsgrade.sandbox import wire
from olsgrade.sandbox.child import desktop, refusals
from olsgrade.sandbox.child.invoke import describe_error, photograph

MAX_TEXT = 20_000  # characters that are kept of what a cell writes to one stream
MAX_PICTURES = 6  # of one cell


class _Compiler(CachingCompiler):
    """Compiles each cell under a file name that we choose, so that a traceback shows which cell a frame is in."""

    file_name = ""

    def get_code_name(self, *_: Any) -> str:
        """Return the file name that was set for the running cell, in place of one that IPython would make up."""
        return self.file_name


class _Shell(InteractiveShell):
    """IPython's shell, without windows, other programs and printed tracebacks."""

    def enable_matplotlib(self, gui: Any = None) -> tuple[str, str]:
        """Answer `%matplotlib` as if inline plots had been switched on, and change nothing."""
        return "inline", "agg"

    def system(self, cmd: str) -> None:
        """Skip a `!` line, since no other program can be started, and let the cell run on.

        The line is noted as a refusal, unless it is a `pip install`. A skipped install matters only if an import fails
        later, and the grader sees that error anyway.
        """
        if "pip install" not in cmd:
            refusals.noted.append(f"!{cmd}")

    def getoutput(self, cmd: str, *_: Any, **__: Any) -> SList:
        """Skip the command of a line such as `files = !ls`, and return no lines of output."""
        self.system(cmd)
        return SList()

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """Print nothing. The error goes to the grader as data."""

    showsyntaxerror = show_usage_error = showtraceback


class _Stream(io.StringIO):
    """Captures stdout or stderr. One object serves all cells, since a logger keeps the stream that it first found."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        """Keep the text, or drop it if the stream is full. Either way, report that all of it was written."""
        return super().write(text) if self.tell() < MAX_TEXT else len(text)

    def take(self) -> str:
        """Return what was written, up to `MAX_TEXT` characters, and empty the stream."""
        text = self.getvalue()
        self.seek(0)
        self.truncate()
        return text[:MAX_TEXT].encode(errors="replace").decode()  # with "?" for what UTF-8 cannot encode


@functools.cache
def shared_shell() -> Any:
    """Return the one IPython shell, which is made on the first call.

    Making the shell is slow. So `server.py` calls this before it forks a notebook's process, which inherits the shell.
    """
    config = Config({"HistoryManager": {"enabled": False}})
    shell = _Shell.instance(config=config, compiler_class=_Compiler, ipython_dir=".")
    shell.register_magic_function(desktop.nothing, magic_name="autosave")  # Jupyter has it, and plain IPython does not
    shell.displayhook.write_output_prompt = desktop.nothing  # type: ignore[method-assign]  # no "Out[1]:"
    atexit.unregister(shell.atexit_operations)  # IPython's clean-up needs `ipython_dir`, which is gone at exit
    return shell


def serve(channel: wire.Channel) -> NoReturn:
    """Answer the grader until it hangs up: save each file that it sends, and run each cell."""
    kernel = _Kernel()
    channel.send(wire.Reply())  # tells the grader that this process is ready
    while True:
        request = channel.receive()
        if isinstance(request, wire.DataFile):
            path = Path(request.name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(request.content)
        channel.send(kernel.run(request) if isinstance(request, wire.RunCell) else wire.Reply())


class _Kernel:
    """Runs the cells of one notebook, and collects what each prints and draws."""

    def __init__(self) -> None:
        """Set this process up as nbgrader's kernel would be, with its output captured and its random draws seeded."""
        self._shell = shared_shell()
        self._shell.init_sys_modules()  # makes the notebook's variables the module `__main__`, as `pickle` needs
        self._loop = asyncio.new_event_loop()
        self._stdout = sys.stdout = _Stream()
        self._stderr = sys.stderr = _Stream()
        self._figures: list[Figure] = []  # the figures that the running cell has shown
        np.random.seed(0)
        random.seed(0)
        sys.path.insert(0, "")  # so that the files in the working folder can be imported
        for name, module in sys.modules.items():
            if name.startswith("olsgrade"):
                module.__file__ = None  # or `%autoreload` would try to read that file, which the sandbox hides
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        # Output on stderr counts against a test, so warnings are not printed. A test can still catch them.
        warnings.showwarning = desktop.nothing
        plt.show = self._show_figures
        # `desktop` has switched off the saving of figures, but a notebook's test may look for the file.
        Figure.savefig = desktop.REAL_SAVEFIG  # type: ignore[method-assign]
        # `multiprocessing`'s `ThreadPool` asks for a process lock, which the sandbox refuses. A thread lock will do.
        multiprocessing.context.BaseContext.Lock = lambda _: threading.Lock()  # type: ignore[method-assign, assignment, return-value]

    def run(self, request: wire.RunCell) -> wire.Reply:
        """Run a cell, and return a reply with its outputs and any exception.

        If the cell's last line evaluates to a number or a bool, the reply has that as its `value`.
        """
        file_name = self._shell.compile.file_name = f"<cell {request.cell}>"
        value, error = self._execute(request.source)
        refusals.note_if_from_sandbox(error)
        frames = traceback.walk_tb(error.__traceback__) if error else ()
        lines_in_this_cell = (line for frame, line in frames if frame.f_code.co_filename == file_name)
        error_line = next(lines_in_this_cell, 0)  # a traceback starts with the outermost frame. 0 is for no line
        outputs = self._take_outputs(error_line, request.with_pictures)
        if isinstance(value, np.generic):
            value = value.item()
        # `pack_argument` makes data that can be sent to the grader. We use it because it keeps a bool a bool.
        number = wire.pack_argument(value) if isinstance(value, int | float) else None
        return wire.Reply(number, raised=describe_error(error) if error else None, outputs=outputs)

    def _take_outputs(self, error_line: int, with_pictures: bool) -> wire.Outputs:
        """Return the text, the pictures and the refusals of the cell that has just run, and clear them for the next.

        The result also carries `error_line`: the line of the cell at which an exception arose, or 0.
        """
        self._show_figures()  # figures that the cell left open count as shown too
        # Given any one Axes, `photograph` takes the whole figure.
        pictures = [photograph(figure.axes[0]) for figure in self._figures if figure.axes and with_pictures]
        stderr_text = self._stderr.take()
        refused = list(map(wire.clip, refusals.noted[: wire.MAX_ITEMS]))
        self._figures.clear()
        refusals.noted.clear()
        text = self._stdout.take() + stderr_text
        return wire.Outputs(
            text, wrote_to_stderr=bool(stderr_text), line=error_line, pictures=pictures, refused=refused
        )

    def _execute(self, source: str) -> tuple[object, BaseException | None]:
        """Run a cell's code in the event loop, and return its value and its exception. Either may be None.

        The grader's interrupt is heeded only while the code runs.
        """
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            python = self._shell.transform_cell(source)
            running = self._shell.run_cell_async(source, store_history=True, transformed_cell=python)
            outcome = self._loop.run_until_complete(running)
            self._shell.events.trigger("post_execute")  # IPython leaves this to the caller of `run_cell_async`
            return outcome.result, outcome.error_before_exec or outcome.error_in_exec
        except BaseException as error:  # one that IPython did not catch, such as an interrupt during an `await`
            return None, error
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)

    def _show_figures(self, *_: Any, **__: Any) -> None:
        """Close the open figures, as Jupyter does once it has shown them, and keep the first few."""
        self._figures += map(plt.figure, plt.get_fignums())  # given a number, `plt.figure` returns that open figure
        del self._figures[MAX_PICTURES:]
        plt.close("all")
