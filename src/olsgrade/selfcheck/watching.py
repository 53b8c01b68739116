"""Watches the student's function while it runs: what it calls, where it returns, and for how long."""

import _thread
import contextlib
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from types import FrameType

from olsgrade.selfcheck.failure import quoted_line
from olsgrade.selfcheck.state import NOTEBOOK

MAX_SECONDS = 20
LIBRARIES = ("numpy", "scipy", "sklearn", "matplotlib")


@dataclass(frozen=True)
class LibraryCall:
    library: str
    function: str
    direct: bool  # made by the student's code, and not by another library function
    line: str


class Watch:
    def __init__(self) -> None:
        self.called: set[str] = set()  # the notebook's functions
        self.library_calls: dict[LibraryCall, None] = {}  # in order, less those inside earlier exercises
        self.return_line = ""
        self.out_of_time = False
        self._earlier = NOTEBOOK.before(NOTEBOOK.checking)
        self._stack: list[FrameType] = []  # the notebook's functions that are running

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        timer = threading.Timer(MAX_SECONDS, self._interrupt)
        timer.start()
        previous = sys.getprofile()
        sys.setprofile(self._note)
        try:
            yield
        finally:
            sys.setprofile(previous)
            timer.cancel()

    def _interrupt(self) -> None:
        self.out_of_time = True
        _thread.interrupt_main()

    def _note(self, frame: FrameType, event: str, function: object) -> None:
        if event == "call" and NOTEBOOK.owns(frame):
            self._stack.append(frame)
            self.called.add(frame.f_code.co_name)
        elif event == "return" and self._stack and frame is self._stack[-1]:
            self._stack.pop()
            if not self._stack:
                self.return_line = quoted_line(frame.f_code, frame.f_lineno)
        elif event == "call" and self._stack and (library := _library(frame)):
            self._note_library_call(library, frame.f_code.co_name, frame.f_back)
        elif event == "c_call" and self._stack and frame is self._stack[-1]:  # such as `sorted`, or a list's `sort`
            self._note_library_call("builtins", getattr(function, "__name__", ""), frame)

    def _note_library_call(self, library: str, function: str, called_from: FrameType | None) -> None:
        caller = self._stack[-1]
        direct = called_from is caller
        # Drawing makes a great many inner calls, and no bar concerns them.
        if library == "matplotlib" and not direct:
            return
        if not any(each.f_code.co_name in self._earlier for each in self._stack):
            line = quoted_line(caller.f_code, caller.f_lineno)
            self.library_calls[LibraryCall(library, function, direct, line)] = None


def _library(frame: FrameType) -> str:
    package = str(frame.f_globals.get("__name__")).partition(".")[0]
    return package if package in LIBRARIES else ""
