"""Calls a function on data and reports the outcome as data, for students' code and the catalogue's alike."""

import __future__

import re
import sys
import traceback
import types
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from olsgrade.sandbox import figure
from olsgrade.sandbox.wire import OWN_MODULE, Call, Raised, Reply, Run, Value, clip, pack, unpack

CELL_FILE = re.compile(r"<cell (-?\d+)>")


class Invoker:
    def __init__(self) -> None:
        self.axes: Axes | None = None

    def __call__(self, function: Callable[..., Any], call: Call) -> Reply:
        args = [unpack(arg) for arg in call.args]
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                value = self._data(function(*args, **{k: unpack(v) for k, v in call.kwargs.items()}))
        except BaseException as error:  # sys.exit() too is the function's own fault
            if isinstance(error, KeyboardInterrupt) and raised(error).cell is None:
                raise
            return Reply(raised=raised(error), args=tuple(map(pack, args)))
        return Reply(value, args=tuple(map(pack, args)))

    def _data(self, value: object) -> Value:
        if not isinstance(value, Axes):
            return pack(value)
        # The last figure stays open, so that a function which draws into it again shows itself.
        new_figure = self.axes is None or value.figure is not self.axes.figure
        for number in plt.get_fignums():
            if number != getattr(value.figure, "number", None):
                plt.close(number)
        self.axes = value
        return figure.describe(value, new_figure)


def compiled(code: Run) -> types.CodeType:
    """Annotations are not evaluated, as from Python 3.14 on."""
    source = "\n" * (code.line - 1) + code.source + "\n"
    result: types.CodeType = compile(source, f"<cell {code.cell}>", "exec", __future__.annotations.compiler_flag)
    return result


def is_students(frame: types.FrameType) -> bool:
    return frame.f_code.co_filename.startswith("<cell ")


def raised(error: BaseException) -> Raised:
    """The exception, with the innermost line of the student's own code."""
    cell = line = None
    for frame, number in traceback.walk_tb(error.__traceback__):
        if match := CELL_FILE.fullmatch(frame.f_code.co_filename):
            cell, line = int(match[1]), number
    return Raised([_name(kind) for kind in type(error).__mro__], clip(error), cell, line)


def _name(kind: type) -> str:
    """A student's own class does not become NumPy's by taking its name."""
    is_own = hasattr(sys.modules.get(kind.__module__), OWN_MODULE)
    return clip(f"your own {kind.__name__}" if is_own else kind.__name__)
