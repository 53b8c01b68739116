"""Notes the barred library functions that a student's code calls while it runs."""

import contextlib
import sys
import types
from collections.abc import Iterator

from olsgrade.sandbox import wire
from olsgrade.sandbox.invoke import is_students


@contextlib.contextmanager
def watching(bars: wire.Bars) -> Iterator[list[str]]:
    """Gives the list to which their dotted names are added."""
    called: list[str] = []
    names = {*bars.functions, *bars.in_libraries}

    def on_call(frame: types.FrameType, *_: object) -> None:
        name, caller = frame.f_code.co_name, frame.f_back
        if name not in names or caller is None or is_students(frame):
            return
        if (name in bars.in_libraries or is_students(caller)) and not _is_excused(frame, bars):
            path = (part for part in frame.f_globals.get("__name__", "").split(".") if not part.startswith("_"))
            called.append(".".join([*path, name]))

    sys.settrace(on_call if names else None)
    try:
        yield called
    finally:
        sys.settrace(None)


def _is_excused(frame: types.FrameType | None, bars: wire.Bars) -> bool:
    """It runs inside the answer to an earlier exercise, or as part of an import."""
    while frame:
        code = frame.f_code
        if code.co_filename.startswith("<frozen importlib") or (is_students(frame) and code.co_name in bars.earlier):
            return True
        frame = frame.f_back
    return False
