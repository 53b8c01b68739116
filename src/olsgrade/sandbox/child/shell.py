"""In the student's process: runs a notebook's cells in IPython, as a Jupyter kernel does."""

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
from olsgrade.sandbox.child.invoke import photograph, raised

MAX_TEXT, MAX_PICTURES = 20_000, 6


class _Compiler(CachingCompiler):
    file_name = ""

    def get_code_name(self, *_: Any) -> str:
        return self.file_name


class _Shell(InteractiveShell):
    def enable_matplotlib(self, gui: Any = None) -> tuple[str, str]:
        return "inline", "agg"

    def system(self, cmd: str) -> None:
        """Skip a `!` line, since no other program can be started. The rest of its cell still runs."""
        if "pip install" not in cmd:  # a package that is then missing has a flag of its own
            refusals.noted.append(f"!{cmd}")

    def getoutput(self, cmd: str, *_: Any, **__: Any) -> SList:
        self.system(cmd)
        return SList()

    def showtraceback(self, *_: Any, **__: Any) -> None:
        pass

    showsyntaxerror = show_usage_error = showtraceback


class _Stream(io.StringIO):
    """Stands for stdout or stderr in all cells, since a logger keeps the one that it first found."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        return super().write(text) if self.tell() < MAX_TEXT else len(text)

    def take(self) -> str:
        """Return what was written, and start again."""
        text = self.getvalue()
        self.seek(0)
        self.truncate()
        return text[:MAX_TEXT].encode(errors="replace").decode()


@functools.cache
def made() -> Any:
    """Return the shell. Making it is slow, so the warm process does that for all its children."""
    config = Config({"HistoryManager": {"enabled": False}})
    shell = _Shell.instance(config=config, compiler_class=_Compiler, ipython_dir=".")
    shell.register_magic_function(desktop.nothing, magic_name="autosave")
    shell.displayhook.write_output_prompt = desktop.nothing  # type: ignore[method-assign]
    atexit.unregister(shell.atexit_operations)  # by then its folder is gone
    return shell


def serve(channel: wire.Channel) -> NoReturn:
    """Take the files of the student's folder, and run cells, until the grader hangs up."""
    kernel = _Kernel()
    channel.send(wire.Reply())
    while True:
        request = channel.receive()
        if isinstance(request, wire.DataFile):
            Path(request.name).parent.mkdir(parents=True, exist_ok=True)
            Path(request.name).write_bytes(request.content)
        channel.send(kernel.run(request) if isinstance(request, wire.RunCell) else wire.Reply())


class _Kernel:
    def __init__(self) -> None:
        self._shell = made()
        self._shell.init_sys_modules()
        self._loop = asyncio.new_event_loop()
        self._stdout = sys.stdout = _Stream()
        self._stderr = sys.stderr = _Stream()
        self._figures: list[Figure] = []
        np.random.seed(0)
        random.seed(0)
        sys.path.insert(0, "")
        for name, module in sys.modules.items():
            if name.startswith("olsgrade"):
                module.__file__ = None  # or `%autoreload` would try to read it
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        warnings.showwarning = desktop.nothing  # a test may still record a warning, but it costs no points
        plt.show = self._show_figures
        Figure.savefig = desktop.SAVE_FIGURE  # type: ignore[method-assign]  # a test may look for the file
        # A pool of threads asks for a lock between processes, which the sandbox refuses.
        multiprocessing.context.BaseContext.Lock = lambda _: threading.Lock()  # type: ignore[method-assign, assignment, return-value]

    def run(self, cell: wire.RunCell) -> wire.Reply:
        """Run a cell. The reply's value is that of its last line, if that is a number."""
        name = self._shell.compile.file_name = f"<cell {cell.cell}>"
        value, error = self._outcome(cell.source)
        refusals.note_if_ours(error)
        frames = traceback.walk_tb(error.__traceback__) if error else ()
        line = next((number for frame, number in frames if frame.f_code.co_filename == name), 0)
        self._show_figures()
        pictures = [photograph(figure.axes[0]) for figure in self._figures if figure.axes and cell.with_pictures]
        complaints = self._stderr.take()
        refused = list(map(wire.clip, refusals.noted[: wire.MAX_ITEMS]))
        outputs = wire.Outputs(self._stdout.take() + complaints, bool(complaints), line, pictures, refused)
        self._figures.clear()
        refusals.noted.clear()
        value = value.item() if isinstance(value, np.generic) else value
        number = wire.pack_argument(value) if isinstance(value, int | float) else None
        return wire.Reply(number, raised(error) if error else None, outputs=outputs)

    def _outcome(self, source: str) -> tuple[object, BaseException | None]:
        """Run code in the event loop, and return its value and its error. The grader may interrupt it meanwhile."""
        try:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            python = self._shell.transform_cell(source)
            running = self._shell.run_cell_async(source, store_history=True, transformed_cell=python)
            outcome = self._loop.run_until_complete(running)
            self._shell.events.trigger("post_execute")
            return outcome.result, outcome.error_before_exec or outcome.error_in_exec
        except BaseException as error:
            return None, error
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)

    def _show_figures(self, *_: Any, **__: Any) -> None:
        """Close the open figures, as Jupyter does once it has shown them, and keep the first few."""
        self._figures = [*self._figures, *map(plt.figure, plt.get_fignums())][:MAX_PICTURES]
        plt.close("all")
