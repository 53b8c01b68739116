"""The student's process: runs statements and answers calls until the grader hangs up."""

import builtins
import codeop
import contextlib
import functools
import socket
import sys
import types
from collections.abc import Callable
from typing import Any
from unittest import mock

import matplotlib.pyplot as plt
import msgspec
import numpy as np
from matplotlib.figure import Figure

from olsgrade.sandbox import figure, wire
from olsgrade.sandbox.invoke import CELL_FILE, Invoker, raised

LIBRARIES = (np, np.linalg, np.polynomial.polynomial)


class Session:
    """The namespace of one exercise."""

    def __init__(self, channel: wire.Channel, begin: wire.Begin) -> None:
        self.channel = channel
        self.invoke = Invoker()
        self.barred: set[str] = set()
        self.compile = codeop.Compile()  # remembers `from __future__ import`, as a kernel does
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        self.namespace = vars(main)
        self.namespace |= {"display": print, "get_ipython": mock.Mock}  # magics do nothing
        self.namespace |= {name: functools.partial(self._ask_grader, name) for name in begin.stand_ins}
        self.patches = contextlib.ExitStack()
        # Saving a plot has no bearing on the mark, so it must not fail for its size or its path.
        self.patches.enter_context(mock.patch.object(Figure, "savefig", lambda *_, **__: None))
        for library in LIBRARIES:
            for name in set(begin.barred) & set(vars(library)):
                self.patches.enter_context(mock.patch.object(library, name, self._watched(library, name)))

    def close(self) -> None:
        self.patches.close()
        plt.close("all")

    def answer(self, request: wire.Message) -> wire.Reply:
        match request:
            case wire.Run(cell, line, source):
                exec(self.compile("\n" * (line - 1) + source + "\n", f"<cell {cell}>", "exec"), self.namespace)
            case wire.Call(function):
                self.barred.clear()
                reply = self.invoke(eval(function, self.namespace), request)
                return msgspec.structs.replace(reply, barred=tuple(self.barred)) if self.barred else reply
            case wire.Photograph() if self.invoke.axes:
                return wire.Reply(png=figure.photograph(self.invoke.axes))
        return wire.Reply()

    def _ask_grader(self, function: str, /, *args: object, **kwargs: object) -> Any:
        packed = {name: wire.pack(value) for name, value in kwargs.items()}
        self.channel.send(wire.Call(function, tuple(map(wire.pack, args)), packed))
        reply = self.channel.receive()
        assert isinstance(reply, wire.Reply)
        if reply.raised:
            known = vars(builtins) | {"LinAlgError": np.linalg.LinAlgError}
            raise next(known[name] for name in reply.raised.types if name in known)(reply.raised.message)
        value = wire.unpack(reply.value)
        return value[()] if isinstance(value, np.ndarray) else value

    def _watched(self, library: Any, name: str) -> Callable[..., Any]:
        function = getattr(library, name)

        def watched(*args: object, **kwargs: object) -> Any:
            if CELL_FILE.fullmatch(sys._getframe(1).f_code.co_filename):
                self.barred.add(f"{library.__name__}.{name}")
            return function(*args, **kwargs)

        return watched


def serve(connection: socket.socket) -> None:
    channel = wire.Channel(connection, wire.TO_CHILD)
    session = Session(channel, wire.Begin((), ()))
    channel.send(wire.Reply())
    while True:
        request = channel.receive()
        try:
            if isinstance(request, wire.Begin):
                session.close()
                np.random.seed(0)
                session = Session(channel, request)
            reply = session.answer(request)
        except BaseException as error:
            reply = wire.Reply(raised=raised(error))
        channel.send(reply)
