"""In the student's process: an earlier exercise whose numbers come from the grader."""

import builtins
import contextlib
import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from olsgrade.sandbox import wire


def plain(channel: wire.Channel, function: str) -> Callable[..., Any]:
    """It returns what the exercise asks for."""

    def call(*args: object, **options: object) -> Any:
        packed = {name: wire.pack_nested(value) for name, value in options.items()}
        channel.send(wire.Call(function, tuple(map(wire.pack_nested, args)), packed))
        reply = channel.receive()
        assert isinstance(reply, wire.Reply)
        if reply.raised:
            known = vars(builtins) | {"LinAlgError": np.linalg.LinAlgError}
            raise next(known[name] for name in reply.raised.types if name in known)(reply.raised.message)
        value = wire.unpack(reply.value)
        return value[()] if isinstance(value, np.ndarray) else value

    return call


def in_own_form(right: Callable[..., Any], own: Callable[..., Any]) -> Callable[..., Any]:
    """It returns the right numbers, packed as the student's own function packs its wrong ones."""

    def call(*args: object, **options: object) -> Any:
        value = right(*args, **options)
        with contextlib.suppress(Exception):
            return _packed_like(own(*copy.deepcopy(args), **copy.deepcopy(options)), value)
        return value

    return call


def _packed_like(own: Any, right: Any) -> Any:
    if isinstance(own, dict | tuple):
        parts = dict(own) if isinstance(own, dict) else dict(enumerate(own))
        fitting = [key for key, part in parts.items() if _shape(part) == _shape(right)]
        fitting.sort(key=lambda key: np.shape(parts[key]) != np.shape(right))
        if fitting:
            parts[fitting[0]] = _packed_like(parts[fitting[0]], right)
            return parts if isinstance(own, dict) else tuple(parts.values())
    if np.ndim(own) == 2 and np.ndim(right) < 2:
        right = np.reshape(right, (-1, 1) if np.shape(own)[1] == 1 else (1, -1))
    if isinstance(own, list):
        return np.asarray(right).tolist()
    return right if type(own) is np.ndarray or np.isscalar(own) else type(own)(right)


def _shape(value: Any) -> tuple[int, ...]:
    return tuple(length for length in np.shape(value) if length != 1)
