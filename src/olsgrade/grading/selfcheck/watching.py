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
from olsgrade.grading.selfcheck.state import NOTEBOOK, ExerciseRules

MAX_SECONDS = 20
MAX_LIBRARY_ARGUMENTS = 1000  # only so many of the latest are kept


class Watch:
    """What one call of the student's function did. A barred call is one that the exercise's `rules` forbid."""

    def __init__(self, rules: ExerciseRules) -> None:
        self.called: set[str] = set()  # the names of the notebook's functions that ran
        self.barred: dict[str, str] = {}  # by the name of each barred function that ran: the student's line behind it
        # The values that the student's code passed to library functions. A self-check may look for XᵀX among them.
        self.library_arguments: deque[object] = deque(maxlen=MAX_LIBRARY_ARGUMENTS)
        self.has_printed = False
        self.return_line = ""  # the line at which the outermost of the notebook's functions returned
        self.out_of_time = False
        self._rules = rules
        # The student may reuse their answer to an earlier exercise, even if that answer makes a barred call.
        self._earlier_exercises = NOTEBOOK.exercises_before(NOTEBOOK.current_exercise)
        self._stack: list[FrameType] = []  # the notebook's functions that are running, with the innermost last

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """Record the calls that the block makes, and stop it with a `KeyboardInterrupt` after `MAX_SECONDS`."""
        timer = threading.Timer(MAX_SECONDS, self._interrupt)
        timer.start()
        previous_profiler = sys.getprofile()
        sys.setprofile(self._record_event)
        try:
            yield
        finally:
            sys.setprofile(previous_profiler)
            timer.cancel()

    def _interrupt(self) -> None:
        """Stop the student's code as Ctrl-C would. This runs in the timer's thread."""
        self.out_of_time = True
        _thread.interrupt_main()

    def _record_event(self, frame: FrameType, event: str, builtin: object) -> None:
        """Record one call or return, as `sys.setprofile` reports it. For a "c_call", `builtin` is what is called."""
        if event == "call" and NOTEBOOK.owns_frame(frame):  # one of the student's functions starts
            self._stack.append(frame)
            self.called.add(frame.f_code.co_name)
        elif event == "return" and self._stack and frame is self._stack[-1]:  # the innermost of those ends
            self._stack.pop()
            if not self._stack:  # it was the outermost too, and so the answer itself
                self.return_line = quoted_line(frame.f_code, frame.f_lineno)
        elif event == "c_call" and builtin is print:
            self.has_printed = True
        elif event == "call" and self._stack:  # a library's function starts, while the student's code is running
            students_frame = self._stack[-1]
            if frame.f_back is students_frame:  # the student's code calls it directly
                self.library_arguments.extend(frame.f_locals.values())  # its only locals so far are its arguments
            barred_name = barred_call(
                frame, self._rules.barred, self._rules.barred_in_libraries, self._earlier_exercises, NOTEBOOK.owns_frame
            )
            if barred_name:  # such as "numpy.linalg.lstsq". It is "" if the call is allowed
                self.barred[barred_name] = quoted_line(students_frame.f_code, students_frame.f_lineno)
