"""Notes the barred library functions that a student's code calls while it runs.

An exercise bars a function that would do the work for the student, such as `lstsq`.
"""

import contextlib
import sys
import types
from collections.abc import Iterator

from olsgrade.common.notebook_rules.barred_calls import barred_call
from olsgrade.sandbox import wire
from olsgrade.sandbox.child.invoke import is_students


@contextlib.contextmanager
def watching(bars: wire.Bars) -> Iterator[list[str]]:
    """Watch for barred calls during the `with` block, and yield the list to which their dotted names are added."""
    called: list[str] = []

    def on_call(frame: types.FrameType, *_: object) -> None:
        """Note the function that Python has just entered in this frame, if the call is barred.

        Student code may not call `bars.functions`. Not even a library may call `bars.in_libraries`. Nothing is barred
        inside `bars.earlier`, the answers to earlier exercises.
        """
        if name := barred_call(frame, bars.functions, bars.in_libraries, bars.earlier, is_students):
            called.append(name)

    # Python calls `on_call` whenever it enters a Python function. That is slow, so we skip it if nothing is barred.
    sys.settrace(on_call if bars.functions or bars.in_libraries else None)
    try:
        yield called
    finally:
        sys.settrace(None)
