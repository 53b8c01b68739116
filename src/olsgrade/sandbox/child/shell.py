"""In the student's process: runs a whole cell in IPython, so that magics work as in Jupyter."""

import atexit
import contextlib
import functools
import io
import sys
import traceback
import warnings
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.core.compilerop import CachingCompiler
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from traitlets.config import Config

from olsgrade.sandbox import wire
from olsgrade.sandbox.child import desktop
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
        """No other program can be started, and an install must not stop the rest of its cell."""

    def showtraceback(self, *_: Any, **__: Any) -> None:
        pass

    showsyntaxerror = show_usage_error = showtraceback


@functools.cache
def made() -> Any:
    """That is slow, so the warm process does it for all its children."""
    config = Config({"HistoryManager": {"enabled": False}})
    shell = _Shell.instance(config=config, compiler_class=_Compiler, cache_size=0, ipython_dir=".")
    atexit.unregister(shell.atexit_operations)  # by then its folder is gone
    return shell


def run(cell: wire.RunCell) -> wire.Reply:
    shell, text, errors = _ready(), io.StringIO(), io.StringIO()
    name = shell.compile.file_name = f"<cell {cell.cell}>"
    with contextlib.redirect_stdout(text), contextlib.redirect_stderr(errors), warnings.catch_warnings(action="ignore"):
        outcome = shell.run_cell(cell.source)
    error = outcome.error_before_exec or outcome.error_in_exec
    steps = traceback.walk_tb(error.__traceback__) if error else ()
    line = next((number for frame, number in steps if frame.f_code.co_filename == name), 0)
    axes = (each.axes[0] for each in map(plt.figure, plt.get_fignums()[:MAX_PICTURES]) if each.axes)
    pictures = list(map(photograph, axes)) if cell.with_pictures else []
    plt.close("all")
    shown = (text.getvalue() + errors.getvalue())[:MAX_TEXT].encode(errors="replace").decode()
    value = outcome.result.item() if isinstance(outcome.result, np.generic) else outcome.result
    number = wire.pack_argument(value) if isinstance(value, int | float) else None
    outputs = wire.Outputs(shown, bool(errors.getvalue()), line, pictures)
    return wire.Reply(number, raised(error) if error else None, outputs=outputs)


@functools.cache
def _ready() -> Any:
    shell = made()
    shell.init_sys_modules()
    shell.displayhook.write_output_prompt = lambda: None
    sys.path.insert(0, "")  # for the assignment's own modules
    Figure.savefig = desktop.SAVE_FIGURE  # type: ignore[method-assign]  # a test may look for the file
    return shell
