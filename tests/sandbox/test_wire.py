import contextlib
import socket
from fractions import Fraction

import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from olsgrade.grading.display import show
from olsgrade.grading.execution import as_code
from olsgrade.grading.expected import Close, like
from olsgrade.sandbox import wire
from olsgrade.sandbox.child.invoke import Invoker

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


PLAIN = st.none() | st.booleans() | st.integers(-99, 99) | st.floats(-9, 9) | st.text("ab", max_size=2)
CONTAINERS = st.lists(PLAIN) | st.tuples(PLAIN, st.lists(PLAIN)) | st.dictionaries(st.text("ab"), st.tuples(PLAIN))


@given(PLAIN | CONTAINERS)
def test_an_argument_is_saved_and_arrives_as_it_was(value):
    saved = msgspec.json.encode(wire.pack_argument(value))
    assert repr(wire.unpack(msgspec.json.decode(saved, type=wire.Value))) == repr(value)


def test_columns_that_share_a_label_both_cross():
    table = pd.DataFrame([[1.0, 2.0]], columns=["x", "x"])
    assert wire.unpack(wire.pack(table)).equals(table)


ODD = np.array([1, np.nan, -np.inf])
BY_YEAR = pd.DataFrame({"year": [2020, 2021], "a": [1.0, 2.0]}).set_index("year")


@pytest.mark.parametrize("table", [BY_YEAR, BY_YEAR["a"], BY_YEAR[:0]])
def test_a_table_with_a_named_index_is_not_changed_by_crossing(table):
    reply = Invoker()(lambda table: table.index.name, wire.Call("f", (wire.pack_argument(table),)))
    assert (reply.value, reply.changed_args) == ("year", ())


@pytest.mark.parametrize(
    "value",
    [ODD, (ODD, 1), pd.DataFrame({"inf": ODD}), pd.Series(ODD), BY_YEAR, np.zeros((0, 3), int), np.zeros((3, 0))],
)
def test_an_odd_argument_is_written_as_code_that_gives_it_back(value):
    variables = {"np": np}
    exec(as_code.assignments({"X": wire.pack_argument(value)}), variables)
    assert wire.pack_argument(variables["X"]) == wire.pack_argument(value)


def test_deep_nesting_is_refused():
    nested = None
    for _ in range(wire.MAX_NESTING + 1):
        nested = {"type": "Items", "kind": "list", "values": [nested]}
    body = msgspec.msgpack.encode({"type": "Reply", "items": nested})
    with pytest.raises(wire.GarbledError):
        received(len(body).to_bytes(4, "big") + body)


@pytest.mark.parametrize(
    ("right", "result", "kind"),
    [
        ((1.0, 2.0), np.array([1, 2]), None),
        ((1.0, 2.0), (2, 1), "value"),
        ((1.0, 2.0), (1, 2, 3), "shape"),
        ((1.0, 2.0), {0: 1, 1: 2}, "type"),
        ((1.0, [2, 3]), [1, (2, 3)], None),
        ((1.0, [2, 3]), 1.0, "type"),
        (dict.fromkeys(range(9), 1.5), dict.fromkeys(np.arange(9)[::-1], 1.5), None),
        ({"a": ("yes", True)}, {"a": ["yes", np.True_]}, None),
        ({"a": ("yes", True)}, {"a": ["yes", False]}, "value"),
        ({"a": 1}, {"a": 1, "b": 2}, "shape"),
        ({"a": 1}, {"a": None}, "type"),
        (["a", "b"], np.array(["a", "b"]), None),
        (["a", "b"], ["b", "a"], "property"),
        (np.array([True, False]), [1, 0], None),
        (10**9, 10**9 + 1, "value"),
        (0.0, 1e-17, None),
    ],
)
def test_ordinary_answers(right, result, kind):
    reply = received(wire.frame(Invoker()(lambda: result, wire.Call("f", ()))))
    fault = like(right).fault(reply)
    assert (fault and fault.kind) == kind
