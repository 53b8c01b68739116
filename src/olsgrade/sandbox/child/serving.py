"""The student's process: runs statements and answers calls until the grader hangs up.

A *stand-in* is a function that takes the place of the answer to an earlier exercise, and that gets the right result
from the grader. *Advice* says what to write today in place of something that only an older NumPy accepts.
"""

import contextlib
import importlib
import random
import socket
import sys
import time
import types
from collections.abc import Callable
from unittest import mock

import matplotlib.pyplot as plt
import numpy as np
from msgspec.structs import replace

from olsgrade.sandbox import limits, wire
from olsgrade.sandbox.child import barred_call_watch, desktop, numpy_compat, own_modules, stand_in
from olsgrade.sandbox.child.data_files import DataFiles
from olsgrade.sandbox.child.invoke import Invoker, compiled, describe_error, photograph

MAX_ADVICE = 5  # pieces in one reply
BATCH_TIME_SHARE = 0.1  # of a batch's time limit, within which a request of the batch may be started

desktop.ignore_settings()
# scikit-learn uses threadpoolctl to list the loaded libraries. That would read /proc, which is closed, so we make it
# use its other method.
with contextlib.suppress(ImportError, AttributeError):
    _pools = importlib.import_module("threadpoolctl").ThreadpoolController
    _pools._find_libraries_with_linux = _pools._find_libraries_with_dl_iterate_phdr


class ExerciseNamespace:
    """The global variables in which the student's code for one exercise is run and called."""

    def __init__(self, channel: wire.Channel, begin: wire.Begin) -> None:
        """Make a new `__main__` module, with the stand-ins and the student's importable modules that `begin` lists.

        If `begin` asks for it, also patch NumPy and Matplotlib to behave as their older versions did.
        """
        self._begin = begin
        self._invoker = Invoker()
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        self._globals = vars(main)
        self._globals["display"] = print  # Jupyter has `display` without an import
        self._globals["get_ipython"] = mock.Mock  # a `%magic` line arrives as a call of this, and must do nothing
        self._globals[wire.OWN_MODULE] = True  # marks the module as the student's
        # The student's code may redefine a stand-in's name. So each is *pending* until `_install_stand_ins` resets it.
        self._pending_stand_ins = {name: stand_in.asking_grader(channel, name) for name in begin.stand_ins}
        self._globals |= self._pending_stand_ins
        self._cleanup = contextlib.ExitStack()
        self._cleanup.enter_context(own_modules.importable(begin.modules))
        if begin.imitates_old_libraries:
            numpy_compat.restore()

    def close(self) -> None:
        """Forget the student's own modules, and close all figures."""
        self._cleanup.close()
        plt.close("all")

    def answer(self, request: wire.Payload) -> wire.Reply:
        """Run code, call a function, or take a picture of the last plot. Any other request gets an empty reply."""
        match request:
            case wire.Run():
                advice_before = dict(numpy_compat.advice)
                exec(compiled(request), self._globals)
                # `from numpy import *` sets off advice on every removed name, used or not. Drop that advice.
                if "import *" in request.source:
                    numpy_compat.advice = advice_before
            case wire.Call():
                return self._call(request)
            case wire.Photograph() if self._invoker.axes:
                return wire.Reply(png=photograph(self._invoker.axes))
        return wire.Reply()

    def _call(self, request: wire.Call) -> wire.Reply:
        """Call the requested function and return the outcome, with the first barred call that it made and any advice.

        A *barred* call is one of a library function that the exercise does not allow.
        If the request has no arguments and names something that cannot be called, the result is that variable's value.
        """
        # The grader may begin by calling the student's own answers to earlier exercises, for the globals that they set.
        # So the stand-ins must not replace those answers until the grader calls some other function.
        calls_earlier_answer = request.function in self._pending_stand_ins
        if not calls_earlier_answer:
            self._install_stand_ins()
        if request.function in self._globals:  # a plain name is looked up, which is quicker than `eval`
            target = self._globals[request.function]
        else:  # an expression
            target = eval(request.function, self._globals)
        is_variable = not callable(target) and not request.args
        function = (lambda: target) if is_variable else target
        with barred_call_watch.watching(self._begin.bars) as barred_calls:
            reply = self._invoker(function, request)
        if barred_calls or numpy_compat.advice:
            first_barred_if_any = tuple(barred_calls[:1])
            return replace(reply, barred=first_barred_if_any, advice=tuple(numpy_compat.advice)[:MAX_ADVICE])
        return reply

    def _install_stand_ins(self) -> None:
        """Put each pending stand-in back under its name, which the student's code may have redefined by now.

        If the grader asked for `own_form`, a stand-in returns its results in the form that the student's own function
        uses, such as a column in place of a vector. Afterwards no stand-in is pending, so a second call does nothing.
        """
        while self._pending_stand_ins:
            name, right_function = self._pending_stand_ins.popitem()
            own_function = self._globals.get(name, right_function)  # a deleted name counts as not redefined
            is_redefined = own_function is not right_function
            if self._begin.own_form and is_redefined:
                self._globals[name] = stand_in.in_own_form(right_function, own_function)
            else:
                self._globals[name] = right_function


def serve(connection: socket.socket, for_notebook: bool) -> None:
    """Answer the grader's requests until it hangs up: those for a whole notebook, or else those for exercises."""
    largest_data_file = limits.NOTEBOOK_SCALE * limits.FILE_SIZE
    channel = wire.Channel(connection, wire.TO_CHILD, max_bytes=largest_data_file)
    if for_notebook:
        from olsgrade.sandbox.child import shell  # IPython is slow to load

        shell.serve(channel)  # never returns
    namespace = ExerciseNamespace(channel, wire.Begin())
    data_files = DataFiles()

    def answer(request: wire.Payload) -> wire.Reply:
        """Return the reply to one request, with any exception as data. `Begin` starts a new exercise."""
        nonlocal namespace
        try:
            if isinstance(request, wire.DataFile):
                data_files.add(request.name, request.content)
            if isinstance(request, wire.Begin):
                namespace.close()
                np.random.seed(0)
                random.seed(0)
                namespace = ExerciseNamespace(channel, request)
                data_files.start_afresh()
            data_files.restore()  # writes any data file that is new, or that the student's code has changed
            return namespace.answer(request)  # for a `DataFile` or a `Begin`, that is an empty reply
        except BaseException as error:
            return wire.Reply(raised=describe_error(error))

    channel.send(wire.Reply())  # tells the grader that this process is ready
    while True:
        request = channel.receive()
        channel.send(_answer_batch(answer, request.calls) if isinstance(request, wire.Calls) else answer(request))


def _answer_batch(answer: Callable[[wire.Payload], wire.Reply], requests: list[wire.Run | wire.Call]) -> wire.Reply:
    """Answer the requests in order, and return their replies as one reply.

    Stop early once `BATCH_TIME_SHARE` of the batch's time limit has passed. At least one request is answered, and the
    grader sends the unanswered requests again.
    """
    deadline = time.monotonic() + BATCH_TIME_SHARE * limits.BULK_SECONDS
    replies = []
    for request in requests:
        replies.append(answer(request))
        if time.monotonic() > deadline:
            break
    return wire.Reply(batch_replies=replies)
