"""Everything that we ask of IPython: to let "Run all" go on after an error, and to show no test plots.

An editor stops a run when the kernel reports that a cell failed. The kernel reads that from the cell's result after
the `post_run_cell` event, so clearing the error there lets the run go on.
"""

import contextlib
import re
import sys
from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.getipython import get_ipython
from IPython.utils.capture import capture_output

from olsgrade.selfcheck.failure import laid_out
from olsgrade.selfcheck.hints import error_rows
from olsgrade.selfcheck.state import NOTEBOOK

UNFINISHED = "This cell could not finish."


class EndOfCell(Exception):
    """Skips the rest of a guarded cell. The reason has been printed."""


def guard_cell() -> None:
    """From here to the end of this cell, an error gives a few lines in place of a traceback, and stops no run."""
    if shell := get_ipython():
        shell.set_custom_exc((Exception,), _explain)


def keep_runs_going() -> None:
    if shell := get_ipython():
        shell.events.register("post_run_cell", _after_cell)


@contextlib.contextmanager
def no_plots() -> Iterator[None]:
    already_open = set(plt.get_fignums())
    try:
        with capture_output(stdout=False, stderr=False, display=True):
            yield
    finally:
        for number in set(plt.get_fignums()) - already_open:
            plt.close(number)


def _explain(_shell: object, _type: object, error: Exception, *_: object, **__: object) -> None:
    if isinstance(error, EndOfCell):
        return
    plt.close("all")
    rows = error_rows(error)
    if isinstance(error, NameError):
        hint = "It needs the result of an earlier cell. Run the cells above it, or restart the kernel and run all."
    else:
        hint = "A function of yours passes its self-check but may fail on the lesson's data. Read its task again."
    print(laid_out(UNFINISHED, {"Line": rows["Your line"], "Raised": rows["Raised"], "Hint": hint}), file=sys.stderr)


def _after_cell(result: Any) -> None:
    NOTEBOOK.awaited.clear()
    shell: Any = get_ipython()
    guarded = shell.custom_exceptions == (Exception,)
    if guarded:
        shell.set_custom_exc((), None)
    if result is None or isinstance(result.error_in_exec, KeyboardInterrupt):
        return
    defined = re.findall(r"\bdef\s+(\w+)", result.info.raw_cell)
    # An answer cell has shown its own error by now, and its self-check will fail in turn.
    if guarded or set(defined) & set(NOTEBOOK.exercises):
        result.error_before_exec = result.error_in_exec = None
