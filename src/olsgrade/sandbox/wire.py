"""Every message between the grader and a student's process: typed, size-capped data and nothing else."""

import math
import socket
from collections.abc import Callable, Set
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from olsgrade.common.notebook_rules.comparing import MAX_PARTS, numbers_in
from olsgrade.common.notebook_rules.dataframes import is_table, table_in

MAX_MESSAGE = 4 << 20
MAX_ENTRIES = 10_000
MAX_TEXT = 500
MAX_ITEMS, MAX_NESTING = 1000, 4  # of a tuple, list or dict
OWN_MODULE = "__students__"  # a global of each module that is the student's
DTYPES: dict[str, Literal["<f8", "<i8", "<c16", "?"]] = {"f": "<f8", "i": "<i8", "c": "<c16", "b": "?"}
ENTRY_BYTES = {name: np.dtype(name).itemsize for name in DTYPES.values()}

Text = Annotated[str, msgspec.Meta(max_length=MAX_TEXT)]
Size = Annotated[int, msgspec.Meta(ge=0, le=MAX_ENTRIES)]
Point = tuple[float, float]
Key = Text | int | float | bool
Change = Literal["removed", "refused", "one-entry"]


class Payload(msgspec.Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    """Base of every message. Values are also saved in `cases.json`, so their tags are spelt out and never change."""


class Array(Payload, frozen=True, tag="Array"):
    dtype: Literal["<f8", "<i8", "<c16", "?"]
    shape: Annotated[tuple[Size, ...], msgspec.Meta(max_length=4)]
    data: bytes
    column_major: bool = False  # as a transposed array is; `data` is always row by row

    def __post_init__(self) -> None:
        if len(self.data) != math.prod(self.shape) * ENTRY_BYTES[self.dtype]:
            raise ValueError("the data do not fit the shape")


class Stroke(Payload, frozen=True, tag="Stroke"):
    """Straight pieces through `points`, or the endless line through two of them."""

    points: list[Point]
    endless: bool = False


class Drawing(Payload, frozen=True, tag="Drawing"):
    """What a Matplotlib Axes shows, in data coordinates."""

    markers: list[Point]
    strokes: list[Stroke]
    xlabel: Text
    ylabel: Text
    legend: list[Text]
    xlim: Point
    ylim: Point
    new_figure: bool


class Other(Payload, frozen=True, tag="Other"):
    """A value that cannot cross."""

    kind: Text  # the name of its type
    flaw: Literal["foreign", "too-big", "irregular"] = "foreign"


class Items(Payload, frozen=True, tag="Items"):
    """A tuple, a list, a dict, or an array of strings."""

    kind: Literal["tuple", "list", "dict", "array"]
    values: "Annotated[tuple[Value, ...], msgspec.Meta(max_length=MAX_ITEMS)]"
    keys: tuple[Key, ...] = ()

    def __post_init__(self) -> None:
        if len(self.keys) != (len(self.values) if self.kind == "dict" else 0) or self.nesting > MAX_NESTING:
            raise ValueError("the keys do not fit the values, or these are nested too deeply")

    @property
    def nesting(self) -> int:
        return 1 + max((each.nesting for each in self.values if isinstance(each, Items)), default=0)


class DataTable(Payload, frozen=True, tag="DataTable"):
    """A DataFrame, or a Series as its one column."""

    is_series: bool
    index: tuple[Key | None, ...]
    labels: tuple[Key | None, ...]
    columns: tuple[tuple[Key | None, ...], ...]
    dtypes: tuple[Literal["float64", "int64", "bool"] | None, ...]

    def __post_init__(self) -> None:
        widths = {len(self.labels), len(self.columns), len(self.dtypes), *([1] if self.is_series else [])}
        is_regular = len(widths) == 1 and all(len(each) == len(self.index) for each in self.columns)
        if not is_regular or (len(self.index) or 1) * (len(self.labels) or 1) > MAX_ENTRIES:
            raise ValueError("the columns do not fit the labels, or there are too many entries")


Value = Array | Drawing | Other | Items | DataTable | Text | int | float | bool | None


class Run(Payload, frozen=True):
    cell: int
    line: int
    source: str


class RunCell(Payload, frozen=True):
    """A whole cell, as Jupyter runs it."""

    cell: int
    source: str
    timeout: float  # in seconds, or 0 for none
    with_pictures: bool = False


class Outputs(Payload, frozen=True):
    """What such a cell showed."""

    text: str = ""
    complains: bool = False  # on stderr, warnings aside
    line: int = 0  # of the cell, at which an exception left it
    pictures: list[bytes] = []
    refused: list[Text] = []  # what the sandbox did not let it do


class Bars(Payload, frozen=True):
    """Calls to report, by the function's name."""

    functions: tuple[str, ...] = ()  # where the student's code makes them
    in_libraries: tuple[str, ...] = ()  # also where a library makes them for it
    earlier: tuple[str, ...] = ()  # answers inside which nothing is barred


class Begin(Payload, frozen=True):
    """Start an empty namespace."""

    stand_ins: tuple[str, ...] = ()  # functions that ask the grader
    own_form: bool = False  # they pack their results as the student's own functions do
    bars: Bars = Bars()
    modules: dict[str, Run] = {}  # the student's own files
    older: bool = False  # see `numpy_compat.py`


class DataFile(Payload, frozen=True):
    """One of the assignment's files, to keep in the working folder."""

    name: str
    content: bytes


class Call(Payload, frozen=True):
    function: Text
    args: tuple[Value, ...]
    kwargs: dict[Text, Value] = {}
    hurried: bool = False  # a hang is likely, and no check depends on waiting it out


class Calls(Payload, frozen=True):
    """Several requests in order. The child answers as many as it gets through in a moment, and at least one."""

    calls: list[Run | Call]


class Photograph(Payload, frozen=True):
    """Ask for a PNG of the Axes that the last call returned."""


class Raised(Payload, frozen=True):
    types: Annotated[list[Text], msgspec.Meta(min_length=1)]  # the exception's class, then its bases
    message: Text
    cell: int | None = None
    line: int | None = None
    is_deliberate: bool = False  # by a `raise` or an `assert` of the function's own

    @property
    def is_endless_loop(self) -> bool:
        return self.types[0] == "EndlessLoop"

    @property
    def missing_module(self) -> str:
        """The package that an import did not find. Empty for any other error."""
        is_missing = "ModuleNotFoundError" in self.types and self.message.startswith("No module named '")
        return self.message.split("'")[1].split(".")[0] if is_missing else ""


class Advice(Payload, frozen=True):
    """What to write today for something old. Both are code."""

    change: Change
    old: Text = ""
    new: Text = ""


class Reply(Payload, frozen=True):
    value: Value = None
    raised: Raised | None = None
    args: tuple[Value, ...] = ()  # as they are after the call, if it changed any
    barred: tuple[Text, ...] = ()
    advice: tuple[Advice, ...] = ()
    png: bytes = b""
    items: Items | None = None  # where the value is a tuple, a dict, or a list of unlike things
    left_open: Drawing | None = None  # what it drew, where the value is not the Axes
    outputs: Outputs | None = None  # to `RunCell`. The value is then that of its last line, if it is a number
    lost_model: bool = False  # a class's `fit` did not return it
    several: "list[Reply]" = []  # to `Calls`

    @property
    def parts(self) -> tuple[Value, ...]:
        """The items, if they are few enough that one of them may be the result."""
        return self.items.values if self.items and len(self.items.values) <= MAX_PARTS else ()


# The child may send a Call of its own: that is a stand-in asking the grader.
TO_GRADER: msgspec.msgpack.Decoder[Reply | Call] = msgspec.msgpack.Decoder(Reply | Call)
TO_CHILD: msgspec.msgpack.Decoder[Payload] = msgspec.msgpack.Decoder(
    Begin | DataFile | Run | RunCell | Call | Calls | Photograph | Reply
)


class GarbledError(Exception):
    pass


def clip(text: object) -> str:
    return str(text)[:MAX_TEXT].encode(errors="replace").decode()


def pack(value: object) -> Value:
    """Turn a Python value into data. Lists, tuples, sets and NumPy scalars become arrays."""
    if value is None or type(value) is float or (type(value) is int and abs(value) < 2**63):
        return value
    if isinstance(value, str):
        return clip(str.__str__(value))
    if type(value) is np.ndarray and value.dtype == "<f8" and 0 < value.size <= MAX_ENTRIES and value.ndim <= 4:
        return Array("<f8", value.shape, value.tobytes(), value.flags.fnc)  # by far the commonest
    if is_table(value) and (table := _table(value)):
        return table
    kind = clip(type(value).__name__)[:80]
    too_big = Other(kind, "too-big")
    if isinstance(value, list | tuple | range | Set) and len(value) > MAX_ENTRIES:
        return too_big
    if (array := numbers_in(value)) is None:
        return Other(kind, "irregular" if isinstance(value, list | tuple | np.ndarray) else "foreign")
    if max((array.size, *array.shape)) > MAX_ENTRIES or array.ndim > 4:
        return too_big
    dtype = DTYPES[array.dtype.kind.replace("u", "i")]
    return Array(dtype, array.shape, array.astype(dtype, copy=False).tobytes(), array.flags.fnc)


def _table(value: Any) -> DataTable | None:
    try:
        return msgspec.convert(table_in(value), DataTable, from_attributes=True) if value.size <= MAX_ENTRIES else None
    except msgspec.ValidationError:
        return None


def pack_nested(value: object, room: int = MAX_NESTING) -> Value:
    """Like `pack`, but a container that makes no array of numbers is packed item by item."""
    packed = pack(value)
    return (itemised(value, pack_nested, room) or packed) if isinstance(packed, Other) else packed


def pack_argument(value: object, room: int = MAX_NESTING) -> Value:
    """Like `pack`, but a list arrives as a list, a tuple as a tuple, and so on."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, np.ndarray):
        is_text = value.size and all(isinstance(entry, str) for entry in value.flat)
        labels = itemised(value, pack_argument, room) if is_text else None
        return Items("array", labels.values) if labels else pack(value)
    if is_table(value):
        return _table(value) or Other(type(value).__name__)
    if isinstance(value, float) and not math.isfinite(value):  # JSON cannot store it, and nan differs from itself
        return pack(np.array(value))
    return value if isinstance(value, bool) else itemised(value, pack_argument, room) or pack(value)


def itemised(value: Any, pack_item: Callable[[object, int], Value], room: int = MAX_NESTING) -> Items | None:
    """None unless the value is a container within the limits. `room` is how deeply it may nest."""
    value = value.tolist() if isinstance(value, np.ndarray) and len(value.flat) <= MAX_ITEMS else value
    if not isinstance(value, tuple | list | dict) or len(value) > MAX_ITEMS or not room:
        return None
    if not isinstance(value, dict):
        return Items("tuple" if isinstance(value, tuple) else "list", tuple(pack_item(v, room - 1) for v in value))
    keys: list[Any] = [pack_argument(key, 0) for key in value]
    if not all(isinstance(key, str | int | float) for key in keys):
        return None
    return Items("dict", tuple(pack_item(each, room - 1) for each in value.values()), tuple(keys))


def unpack(value: Value) -> Any:
    """The inverse of `pack`. An array comes back as a fresh, writable copy."""
    if isinstance(value, Items):
        items = list(map(unpack, value.values))
        if value.kind == "dict":
            return dict(zip(value.keys, items, strict=True))
        if value.kind == "array":
            return np.array(items)
        return tuple(items) if value.kind == "tuple" else items
    if isinstance(value, DataTable):
        import pandas as pd  # only an exercise with tables needs it

        pairs = zip(value.columns, value.dtypes, value.labels, strict=True)
        columns = [pd.Series(list(column), list(value.index), dtype, label) for column, dtype, label in pairs]
        return columns[0] if value.is_series else pd.DataFrame({each.name: each for each in columns}, list(value.index))
    if isinstance(value, Array):
        return np.frombuffer(value.data, value.dtype).reshape(value.shape).copy("F" if value.column_major else "C")
    return value


def numbers(value: Value) -> NDArray[Any] | None:
    """The value as an array, if it is a number or an array of them."""
    if isinstance(value, Array):
        return np.frombuffer(value.data, value.dtype).reshape(value.shape)
    if isinstance(value, DataTable):
        array = numbers_in(value.columns[0] if value.is_series else value.columns)
        return None if array is None else array.T
    return np.array(float(value)) if isinstance(value, int | float) else None


def all_numbers(reply: Reply) -> NDArray[Any] | None:
    """The result as an array or, failing that, its items in a row if they are all numbers."""
    if (array := numbers(reply.value)) is not None or reply.items is None:
        return array
    arrays = list(map(numbers, leaves(reply.items)))
    rows = [each.ravel() for each in arrays if each is not None]
    return np.concatenate(rows) if rows and len(rows) == len(arrays) else None


def leaves(value: Value) -> list[Value]:
    """The value itself, or all that it holds."""
    return [leaf for each in value.values for leaf in leaves(each)] if isinstance(value, Items) else [value]


def frame(message: Payload) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(4, "big") + body


class Channel:
    """Length-prefixed messages on a socket."""

    def __init__(
        self, connection: socket.socket, decoder: msgspec.msgpack.Decoder[Any], longest: int = MAX_MESSAGE
    ) -> None:
        self.connection = connection
        self._decoder, self._longest = decoder, longest
        self._buffer = bytearray()

    def send(self, message: Payload) -> None:
        self.connection.sendall(frame(message))

    def poll(self) -> Payload | None:
        """Read once, and return the next message if all of it has arrived."""
        if self._next_end() is None:
            chunk = self.connection.recv(1 << 16)
            if not chunk:
                raise EOFError
            self._buffer += chunk
        if (end := self._next_end()) is None:
            return None
        body, self._buffer = self._buffer[4:end], self._buffer[end:]
        try:
            message: Payload = self._decoder.decode(body)
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
            raise GarbledError from error
        return message

    def receive(self) -> Payload:
        while (message := self.poll()) is None:
            pass
        return message

    def _next_end(self) -> int | None:
        end = 4 + int.from_bytes(self._buffer[:4], "big")
        if end > self._longest:
            raise GarbledError
        return end if len(self._buffer) >= end else None
