"""Watches the student's function while it runs: what it calls, where it returns, and for how long."""

import _thread
import contextlib
import sys
import threading
from collections import deque
from collections.abc import Iterator
from types import FrameType

from olsgrade.common.notebook_rules.barred_calls import barred_call
from olsgrade.grading.selfcheck.failure import quoted_line
from olsgrade.grading.selfcheck.state import NOTEBOOK, ExerciseInfo

MAX_SECONDS = 20
MAX_HANDED_ON = 1000


class Watch:
    def __init__(self, task: ExerciseInfo) -> None:
        self.called: set[str] = set()  # the notebook's functions
        self.barred: dict[str, str] = {}  # the line of each barred function that was called
        self.handed_on: deque[object] = deque(maxlen=MAX_HANDED_ON)  # the arguments of its calls to libraries
        self.has_printed = False
        self.return_line = ""
        self.out_of_time = False
        self._bars = (task.barred, task.barred_in_libraries, NOTEBOOK.before(NOTEBOOK.checking))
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

    def _note(self, frame: FrameType, event: str, builtin: object) -> None:
        if event == "call" and NOTEBOOK.owns(frame):
            self._stack.append(frame)
            self.called.add(frame.f_code.co_name)
        elif event == "return" and self._stack and frame is self._stack[-1]:
            self._stack.pop()
            if not self._stack:
                self.return_line = quoted_line(frame.f_code, frame.f_lineno)
        elif event == "c_call" and builtin is print:
            self.has_printed = True
        elif event == "call" and self._stack:
            caller = self._stack[-1]
            if frame.f_back is caller:
                self.handed_on.extend(frame.f_locals.values())
            if name := barred_call(frame, *self._bars, NOTEBOOK.owns):
                self.barred[name] = quoted_line(caller.f_code, caller.f_lineno)
