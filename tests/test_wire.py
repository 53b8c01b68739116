import contextlib
import socket
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from olsgrade.grading.display import show
from olsgrade.grading.expected import Close
from olsgrade.sandbox import wire

REPLY = wire.frame(wire.Reply(wire.pack(np.eye(2)), wire.Raised(["E"], "m"), (1.0,)))


def received(data):
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            theirs.sendall(data)
        return wire.Channel(ours, wire.TO_GRADER).receive()


@given(npst.arrays(st.sampled_from(["f8", "i8", "c16"]), npst.array_shapes(min_dims=0, min_side=0)), st.booleans())
def test_arrays_cross_bit_for_bit(array, transposed):
    array = array.T if transposed else array
    back = wire.unpack(received(wire.frame(wire.Reply(wire.pack(array)))).value)
    assert (back.shape, back.dtype, back.tobytes()) == (array.shape, array.dtype, array.tobytes())
    assert back.flags.fnc == array.flags.fnc


@given(st.dictionaries(st.integers(4, len(REPLY) - 1), st.integers(0, 255), max_size=3) | st.binary())
def test_garbage_is_refused_or_is_a_message_that_can_be_judged(damage):
    data = damage if isinstance(damage, bytes) else bytes(damage.get(i, byte) for i, byte in enumerate(REPLY))
    with contextlib.suppress(wire.GarbledError, EOFError):
        reply = received(data)
        assert Close([7.0], 0).fault(reply).text
        assert show(reply.value)


def test_an_oversized_message_is_refused_from_its_header():
    with pytest.raises(wire.GarbledError):
        received((wire.MAX_MESSAGE + 1).to_bytes(4, "big"))


@pytest.mark.parametrize(
    "value", [[1, 2], (1.0, 2), np.array([1 + 0j, 2]), np.uint8([1, 2]), [Fraction(1), 2], range(1, 3)]
)
def test_any_container_of_the_right_numbers_is_right(value):
    assert Close([1, 2], 0).judge(wire.pack(value)) is None


@pytest.mark.parametrize("value", [[[1], [2]], [1 + 1j, 2], [[1], 2], "12", [1, np.nan], iter([1, 2]), ["1", "2"]])
def test_lookalikes_are_not(value):
    assert Close([1, 2], 1e-9).judge(wire.pack(value))
