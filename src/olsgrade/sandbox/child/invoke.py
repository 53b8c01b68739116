"""Calls a function on data and reports the outcome as data, for students' code and our own solutions alike.

To *pack* a value is to turn it into the plain data of `wire.py`. One that cannot be packed becomes an `Other`, and
`clip` cuts a text to the length that can be sent. Student code is compiled under file names such as `<cell 3>`, by
which its frames are told from a library's.
"""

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
AUTHORS_MODULE = "<run_path>"  # the `__name__` under which the files of a course's author are run
PICTURE_PIXELS = 512  # along the longer side


class Invoker:
    """Calls functions, and remembers the last plot that one of them made."""

    def __init__(self) -> None:
        self.axes: Axes | None = None

    def __call__(self, function: Callable[..., Any], call: Call) -> Reply:
        """Call the function on the call's arguments, and return a reply with its result or its exception.

        If the function changed a positional argument, the reply also has the new values of all positional arguments.
        Warnings are silenced. A `KeyboardInterrupt` that passed through no student code is not caught.
        """
        function = as_function(function)  # a class with `fit` and `predict` becomes a `ModelFunction`, which calls both
        args = [unpack(arg) for arg in call.args]
        # A `hurried` call is likely to hang, so a loop in it raises an error after a set number of laps.
        loop_counter.LAPS.is_limited = call.hurried
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
                kwargs = {name: unpack(value) for name, value in call.kwargs.items()}
                reply = self._reply_for(function(*args, **kwargs))
        except BaseException as error:  # sys.exit() too is the function's own fault
            raised = describe_error(error)
            is_outside_student_code = raised.cell is None
            if isinstance(error, KeyboardInterrupt) and is_outside_student_code:  # the user's Ctrl-C
                raise
            reply = Reply(raised=raised)
        finally:
            loop_counter.LAPS.is_limited = False
        lost_model = isinstance(function, ModelFunction) and function.lost_model  # its `fit` did not return the model
        args_after = tuple(map(wire.pack_argument, args))
        changed_args = args_after if args_after != call.args else ()
        return replace(reply, changed_args=changed_args, lost_model=lost_model)

    def _reply_for(self, result: object) -> Reply:
        """Pack a function's result as a reply.

        - `value` is the whole result. If the result is an Axes, `value` describes the plot.
        - `items` has the items of a tuple, or of a container that cannot be packed as an array, such as a dict.
        - `left_open` describes any plot that was drawn, if the result is None or cannot be packed, such as a Figure.
        """
        if isinstance(result, Axes):
            return Reply(self._describe_plot(result))
        if isinstance(result, np.ndarray) and result.dtype.kind not in "OU":  # only objects or text need `items`
            return Reply(pack(result))
        packed = pack(result)
        cannot_be_packed = isinstance(packed, Other)
        needs_items = isinstance(result, tuple) or cannot_be_packed
        items = wire.pack_items(result, wire.pack_nested) if needs_items else None
        may_have_plotted = result is None or cannot_be_packed
        left_open = self._plot_left_open(result) if may_have_plotted else None
        return Reply(packed, items=items, left_open=left_open)

    def _plot_left_open(self, result: object) -> Drawing | None:
        """Describe the first Axes of the returned Figure, or else of the current figure. None if there is no plot."""
        if isinstance(result, Figure):
            drawn = result
        elif plt.get_fignums():
            drawn = plt.gcf()
        else:
            return None
        return self._describe_plot(drawn.axes[0]) if drawn.axes else None

    def _describe_plot(self, axes: Axes) -> Drawing:
        """Return what the Axes shows as data, remember the Axes, and close all other figures.

        The figure of this Axes stays open, so that we notice if the next call draws into it and makes no new one.
        """
        is_new_figure = self.axes is None or axes.figure is not self.axes.figure
        for number in plt.get_fignums():
            if number != getattr(axes.figure, "number", None):  # a figure that pyplot did not make has no number
                plt.close(number)
        self.axes = axes
        description = figure.describe(axes, is_new_figure, as_text=clip)  # `clip` shortens labels too long to send
        return msgspec.convert(description, Drawing, from_attributes=True)


def photograph(axes: Axes) -> bytes:
    """Return a small PNG of the whole figure that the Axes is in."""
    whole_figure: Any = axes.figure
    dpi = PICTURE_PIXELS / max(whole_figure.get_size_inches())
    image = io.BytesIO()
    FigureCanvasAgg(whole_figure).print_figure(image, format="png", dpi=dpi)
    return image.getvalue()


@functools.lru_cache(maxsize=64)  # a student's helper functions are loaded again for each exercise
def compiled(code: Run) -> types.CodeType:
    """Compile a piece of student code under its cell's name and line numbers, with a lap counter in each loop.

    Annotations are not evaluated, as from Python 3.14 on.
    """
    source = "\n" * (code.line - 1) + code.source + "\n"  # the blank lines move the code down to its own line
    file_name = f"<cell {code.cell}>"
    program: str | ast.Module = source
    if LOOP.search(source):  # most code has no loop, and text compiles sooner than a tree
        program = ast.parse(source, file_name)
        loop_counter.add_counters(program)
    result: types.CodeType = compile(program, file_name, "exec", __future__.annotations.compiler_flag)
    return result


def is_students(frame: types.FrameType) -> bool:
    """Tell whether the frame runs the student's own code."""
    return frame.f_code.co_filename.startswith("<cell ")


def describe_error(error: BaseException) -> Raised:
    """Return an exception as data, with the innermost cell and line of the student's code that it passed through."""
    cell = line = None
    for frame, line_number in traceback.walk_tb(error.__traceback__):  # from the outside in, so the last match stays
        if match := CELL_FILE.fullmatch(frame.f_code.co_filename):
            cell = int(match[1])
            line = line_number
    class_names = [_class_name(error_class) for error_class in type(error).__mro__]
    return Raised(class_names, clip(error), cell, line, _is_deliberate(error))


def _is_deliberate(error: BaseException) -> bool:
    """Tell whether the exception comes from a `raise` or an `assert` in the student's code or in an author's file.

    One that comes from an operation, such as a division, or from inside a library is not deliberate.
    """
    innermost = error.__traceback__
    if innermost is None:
        return False
    while innermost.tb_next:
        innermost = innermost.tb_next
    frame = innermost.tb_frame
    is_authors = frame.f_globals.get("__name__") == AUTHORS_MODULE
    if not (is_students(frame) or is_authors):
        return False
    last_opcode = frame.f_code.co_code[innermost.tb_lasti]
    return dis.opname[last_opcode] == "RAISE_VARARGS"  # what both `raise` and a failed `assert` run


def _class_name(error_class: type) -> str:
    """Return the name of an exception's class, with "your own" before it if the student defined the class.

    So a student's own `LinAlgError` does not pass for NumPy's.
    """
    defining_module = sys.modules.get(error_class.__module__)  # for a class from a cell, that is `__main__`
    is_own = hasattr(defining_module, OWN_MODULE)  # this attribute marks each of the student's modules
    return clip(f"your own {error_class.__name__}" if is_own else error_class.__name__)
