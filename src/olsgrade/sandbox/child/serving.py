"""The student's process: runs statements and answers calls until the grader hangs up."""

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
from olsgrade.sandbox.child.invoke import Invoker, compiled, photograph, raised

desktop.ignore()
# scikit-learn has this package list the loaded libraries. Its first way is to read /proc, which is closed.
with contextlib.suppress(ImportError, AttributeError):
    _pools = importlib.import_module("threadpoolctl").ThreadpoolController
    _pools._find_libraries_with_linux = _pools._find_libraries_with_dl_iterate_phdr


class ExerciseNamespace:
    """The namespace of one exercise."""

    def __init__(self, channel: wire.Channel, begin: wire.Begin) -> None:
        self.begin = begin
        self.invoke = Invoker()
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        self.namespace = vars(main)
        self.namespace |= {"display": print, "get_ipython": mock.Mock, wire.OWN_MODULE: True}  # magics do nothing
        self.stand_ins = {name: stand_in.plain(channel, name) for name in begin.stand_ins}
        self.namespace |= self.stand_ins
        self.cleanup = contextlib.ExitStack()
        self.cleanup.enter_context(own_modules.importable(begin.modules))
        if begin.older:
            numpy_compat.restore()

    def close(self) -> None:
        self.cleanup.close()
        plt.close("all")

    def answer(self, request: wire.Payload) -> wire.Reply:
        match request:
            case wire.Run():
                before = dict(numpy_compat.advice)
                exec(compiled(request), self.namespace)
                if "import *" in request.source:  # which fetches every old name, used or not
                    numpy_compat.advice = before
            case wire.Call():
                return self._call(request)
            case wire.Photograph() if self.invoke.axes:
                return wire.Reply(png=photograph(self.invoke.axes))
        return wire.Reply()

    def _call(self, request: wire.Call) -> wire.Reply:
        while self.stand_ins and request.function not in self.stand_ins:  # now that the student's own are defined
            name, right = self.stand_ins.popitem()
            own = self.namespace.get(name, right)
            keeps_form = self.begin.own_form and own is not right
            self.namespace[name] = stand_in.in_own_form(right, own) if keeps_form else right
        is_defined = request.function in self.namespace  # then `eval` would only compile the name for each call
        answer = self.namespace[request.function] if is_defined else eval(request.function, self.namespace)
        function = answer if callable(answer) or request.args else lambda: answer  # a variable is its own result
        with barred_call_watch.watching(self.begin.bars) as barred:
            reply = self.invoke(function, request)
        if barred or numpy_compat.advice:
            return replace(reply, barred=tuple(barred[:1]), advice=tuple(numpy_compat.advice)[:5])
        return reply


def serve(connection: socket.socket, for_notebook: bool = False) -> None:
    """Answer the grader's requests until it hangs up."""
    channel = wire.Channel(connection, wire.TO_CHILD, limits.NOTEBOOK_SCALE * limits.FILE_SIZE)
    if for_notebook:
        from olsgrade.sandbox.child import shell  # IPython is slow to load

        shell.serve(channel)
    session, data = ExerciseNamespace(channel, wire.Begin()), DataFiles()

    def answer(request: wire.Payload) -> wire.Reply:
        nonlocal session
        try:
            if isinstance(request, wire.DataFile):
                data.add(request.name, request.content)
            if isinstance(request, wire.Begin):
                session.close()
                np.random.seed(0)
                random.seed(0)
                session = ExerciseNamespace(channel, request)
                data.start_afresh()
            data.restore()
            return session.answer(request)
        except BaseException as error:
            return wire.Reply(raised=raised(error))

    channel.send(wire.Reply())
    while True:
        request = channel.receive()
        channel.send(_in_a_moment(answer, request.calls) if isinstance(request, wire.Calls) else answer(request))


def _in_a_moment(answer: Callable[[wire.Payload], wire.Reply], calls: list[wire.Run | wire.Call]) -> wire.Reply:
    end, replies = time.monotonic() + limits.BULK_SECONDS / 10, []
    for call in calls:
        replies.append(answer(call))
        if time.monotonic() > end:
            break
    return wire.Reply(several=replies)
