"""Calls a function on data and reports the outcome as data, for students' code and the catalogue's alike."""

import __future__

import ast
import dis
import functools
import io
import re
import sys
import traceback
import types
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import msgspec
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from msgspec.structs import replace

from olsgrade.common.notebook_rules import figure
from olsgrade.common.notebook_rules.model_classes import ModelFunction, as_function
from olsgrade.sandbox import wire
from olsgrade.sandbox.child import loop_counter
from olsgrade.sandbox.wire import OWN_MODULE, Call, Drawing, Other, Raised, Reply, Run, clip, pack, unpack

plt.switch_backend("agg")

LOOP = re.compile(r"^\s*(for|while)\b", re.MULTILINE)
CELL_FILE = re.compile(r"<cell (-?\d+)>")


class Invoker:
    def __init__(self) -> None:
        self.axes: Axes | None = None

    def __call__(self, function: Callable[..., Any], call: Call) -> Reply:
        function, args = as_function(function), [unpack(arg) for arg in call.args]
        loop_counter.LAPS.is_limited = call.hurried
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                reply = self._reply(function(*args, **{k: unpack(v) for k, v in call.kwargs.items()}))
        except BaseException as error:  # sys.exit() too is the function's own fault
            if isinstance(error, KeyboardInterrupt) and raised(error).cell is None:
                raise
            reply = Reply(raised=raised(error))
        finally:
            loop_counter.LAPS.is_limited = False
        lost_model = isinstance(function, ModelFunction) and function.lost_model
        after = tuple(map(wire.pack_argument, args))
        return replace(reply, args=() if after == call.args else after, lost_model=lost_model)

    def _reply(self, value: object) -> Reply:
        if isinstance(value, Axes):
            return Reply(self._drawing(value))
        if isinstance(value, np.ndarray) and value.dtype.kind not in "OU":
            return Reply(pack(value))
        packed = pack(value)
        is_several = isinstance(value, tuple) or isinstance(packed, Other)
        items = wire.itemised(value, wire.pack_nested) if is_several else None
        current = value if isinstance(value, Figure) else plt.gcf() if plt.get_fignums() else None
        is_drawn = current is not None and current.axes and (packed is None or isinstance(packed, Other))
        return Reply(packed, items=items, left_open=self._drawing(current.axes[0]) if current and is_drawn else None)

    def _drawing(self, axes: Axes) -> Drawing:
        # The last figure stays open, so that a function which draws into it again shows itself.
        new_figure = self.axes is None or axes.figure is not self.axes.figure
        for number in plt.get_fignums():
            if number != getattr(axes.figure, "number", None):
                plt.close(number)
        self.axes = axes
        return msgspec.convert(figure.describe(axes, new_figure, clip), Drawing, from_attributes=True)


def photograph(axes: Axes) -> bytes:
    whole: Any = axes.figure
    image = io.BytesIO()
    FigureCanvasAgg(whole).print_figure(image, format="png", dpi=512 / max(whole.get_size_inches()))
    return image.getvalue()


@functools.lru_cache(maxsize=64)  # helpers are loaded again for each exercise
def compiled(code: Run) -> types.CodeType:
    """Annotations are not evaluated, as from Python 3.14 on."""
    source = "\n" * (code.line - 1) + code.source + "\n"
    name = f"<cell {code.cell}>"
    tree = ast.parse(source, name) if LOOP.search(source) else None  # most code has none, and text compiles sooner
    if tree:
        loop_counter.add_counters(tree)
    result: types.CodeType = compile(tree or source, name, "exec", __future__.annotations.compiler_flag)
    return result


def is_students(frame: types.FrameType) -> bool:
    return frame.f_code.co_filename.startswith("<cell ")


def raised(error: BaseException) -> Raised:
    """The exception, with the innermost line of the student's own code."""
    cell = line = None
    for frame, number in traceback.walk_tb(error.__traceback__):
        if match := CELL_FILE.fullmatch(frame.f_code.co_filename):
            cell, line = int(match[1]), number
    return Raised([_name(kind) for kind in type(error).__mro__], clip(error), cell, line, _is_deliberate(error))


def _is_deliberate(error: BaseException) -> bool:
    """It comes from a `raise` in a cell, or in an author's file, and not from an operation or a library."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None or not (is_students(last.tb_frame) or last.tb_frame.f_globals.get("__name__") == "<run_path>"):
        return False
    return dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"


def _name(kind: type) -> str:
    """A student's own class does not become NumPy's by taking its name."""
    is_own = hasattr(sys.modules.get(kind.__module__), OWN_MODULE)
    return clip(f"your own {kind.__name__}" if is_own else kind.__name__)
