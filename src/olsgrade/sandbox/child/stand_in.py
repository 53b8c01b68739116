"""In the student's process: stand-ins, which take the place of the answers to earlier exercises.

A stand-in gets the right result from the grader. So a mistake in an earlier exercise costs nothing in a later one that
calls it.
"""

import builtins
import contextlib
import copy
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from olsgrade.sandbox import wire

MATRIX_NDIM = 2


def asking_grader(channel: wire.Channel, function_name: str) -> Callable[..., Any]:
    """Return a stand-in that has the grader call the right version of the named function."""

    def call(*args: object, **options: object) -> Any:
        """Send the arguments to the grader, and return the result or raise the exception that comes back."""
        # To pack a value is to turn it into plain data, which can be sent to another process.
        packed_options = {name: wire.pack_nested(value) for name, value in options.items()}
        packed_args = tuple(map(wire.pack_nested, args))
        channel.send(wire.Call(function_name, packed_args, packed_options))
        reply = channel.receive()
        assert isinstance(reply, wire.Reply)
        if reply.raised:
            # The exception arrives as the names of its class and its bases. We raise the first one that we know.
            known_classes = vars(builtins) | {"LinAlgError": np.linalg.LinAlgError}
            class_then_bases = reply.raised.types
            nearest_class = next(known_classes[name] for name in class_then_bases if name in known_classes)
            raise nearest_class(reply.raised.message)
        value = wire.unpack(reply.value)
        return value[()] if isinstance(value, np.ndarray) else value  # an array of no dimensions becomes a scalar

    return call


def in_own_form(right_function: Callable[..., Any], own_function: Callable[..., Any]) -> Callable[..., Any]:
    """Return a stand-in that converts the right result to the type and shape that the student's own function returns.

    The student's later code may rely on that form, such as a column in place of a vector.
    """

    def call(*args: object, **options: object) -> Any:
        """Return the right result in the student's form, or as it is if their function or the conversion fails."""
        right = right_function(*args, **options)
        with contextlib.suppress(Exception):
            own = own_function(*copy.deepcopy(args), **copy.deepcopy(options))  # copies, since it may change them
            return _in_form_of(own, right)
        return right

    return call


def _in_form_of(own: Any, right: Any) -> Any:
    """Return the right result in the form of the student's own result.

    1. If `own` is a tuple or a dict in which a part has the shape of `right`, only that part is replaced. So an `own`
       of `(beta, 0.5)` gives `(right, 0.5)`.
    2. Otherwise, if `own` is 2-D and `right` is a vector or a number, `right` is made 2-D too. It becomes a column if
       `own` is a column, and a row in any other case.
    3. Then `right` gets the type of `own`, such as a list. That raises an error if the type cannot be made from it.
    """
    if isinstance(own, dict | tuple):  # rule 1
        parts = dict(own) if isinstance(own, dict) else dict(enumerate(own))
        # A part fits loosely if it differs from `right` at most as a column does from a vector. An exact fit wins.
        loose_fits = [key for key, part in parts.items() if _squeezed_shape(part) == _squeezed_shape(right)]
        if loose_fits:
            exact_fits = [key for key in loose_fits if np.shape(parts[key]) == np.shape(right)]
            best_key = exact_fits[0] if exact_fits else loose_fits[0]
            parts[best_key] = _in_form_of(parts[best_key], right)
            return parts if isinstance(own, dict) else _tuple_like(own, parts.values())
    if np.ndim(own) == MATRIX_NDIM and np.ndim(right) < MATRIX_NDIM:  # rule 2
        is_column = np.shape(own)[1] == 1
        right = np.reshape(right, (-1, 1) if is_column else (1, -1))
    if isinstance(own, list):  # rule 3, from here on
        return np.asarray(right).tolist()
    if isinstance(own, tuple):
        return _tuple_like(own, right)
    if type(own) is np.ndarray or np.isscalar(own):
        return right
    return type(own)(right)  # such as an `np.matrix`


def _tuple_like(own: tuple[Any, ...], items: Iterable[Any]) -> Any:
    """Return the items as a tuple. If `own` is a named tuple, the result has the same names."""
    make = getattr(own, "_make", tuple)  # only a named tuple has `_make`
    return make(items)


def _squeezed_shape(value: Any) -> tuple[int, ...]:
    """Return the shape without its axes of length 1, so that a vector, a row and a column compare equal."""
    return tuple(length for length in np.shape(value) if length != 1)
