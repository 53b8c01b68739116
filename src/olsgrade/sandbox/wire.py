"""Every message between the grader and a student's process: typed, size-capped data and nothing else.

The student's process is also called the *child*. To *pack* a Python value is to turn it into a `Value`, which is plain
data that can cross between the two processes. To *unpack* is the reverse. A *stand-in* is a function in the child that
takes the place of the answer to an earlier exercise, and that asks the grader for its results.
"""

import math
import socket
from collections.abc import Callable, Set
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from olsgrade.common.notebook_rules.comparing import MAX_PARTS, numbers_in
from olsgrade.common.notebook_rules.dataframes import is_table, table_in

MAX_MESSAGE = 4 << 20  # bytes
MAX_ENTRIES = 10_000  # of an array or a table
MAX_DIMENSIONS = 4  # of an array
MAX_TEXT = 500  # characters
MAX_TYPE_NAME = 80  # characters
MAX_ITEMS = 1000  # of a tuple, a list or a dict
MAX_NESTING = 4  # levels of those inside each other
INT_LIMIT = 2**63  # an int must be smaller than this to cross as it is
HEADER_BYTES = 4  # each message starts with its length
READ_BYTES = 1 << 16  # are asked of the socket at a time
OWN_MODULE = "__students__"  # the name of a global that marks a module as the student's

Dtype = Literal["<f8", "<i8", "<c16", "?"]
DTYPES: dict[str, Dtype] = {"f": "<f8", "i": "<i8", "u": "<i8", "c": "<c16", "b": "?"}  # by NumPy's `dtype.kind`
ENTRY_BYTES = {dtype: np.dtype(dtype).itemsize for dtype in DTYPES.values()}

Text = Annotated[str, msgspec.Meta(max_length=MAX_TEXT)]
Size = Annotated[int, msgspec.Meta(ge=0, le=MAX_ENTRIES)]
Point = tuple[float, float]
Key = Text | int | float | bool
Change = Literal["removed", "refused", "one-entry"]


class Payload(msgspec.Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    """Base of every message. Values are also saved in `cases.json`, so their tags are spelt out and never change."""


class Array(Payload, frozen=True, tag="Array"):
    """A NumPy array of numbers or booleans."""

    dtype: Dtype
    shape: Annotated[tuple[Size, ...], msgspec.Meta(max_length=MAX_DIMENSIONS)]
    data: bytes
    column_major: bool = False  # as a transposed array is; `data` is always row by row

    def __post_init__(self) -> None:
        """Refuse data that have another length than the shape and the dtype call for."""
        if len(self.data) != math.prod(self.shape) * ENTRY_BYTES[self.dtype]:
            raise ValueError("the data do not fit the shape")


class Stroke(Payload, frozen=True, tag="Stroke"):
    """A line in a plot: straight pieces through `points`, or the endless line through two of them."""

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
    new_figure: bool  # the call did not draw into the figure of the call before it


class Other(Payload, frozen=True, tag="Other"):
    """What is sent in place of a value that cannot cross."""

    kind: Text  # the name of its type
    # Why not: we do not send its type, it passes a limit, or it is a sequence that makes no array of numbers.
    flaw: Literal["foreign", "too-big", "irregular"] = "foreign"


class Items(Payload, frozen=True, tag="Items"):
    """A tuple, a list, a dict, or an array of strings."""

    kind: Literal["tuple", "list", "dict", "array"]
    values: "Annotated[tuple[Value, ...], msgspec.Meta(max_length=MAX_ITEMS)]"
    keys: tuple[Key, ...] = ()  # of a dict, one for each value

    def __post_init__(self) -> None:
        """Refuse a dict without one key for each value, any other container with keys, and too deep a nesting."""
        keys_needed = len(self.values) if self.kind == "dict" else 0
        if len(self.keys) != keys_needed or self.nesting > MAX_NESTING:
            raise ValueError("the keys do not fit the values, or these are nested too deeply")

    @property
    def nesting(self) -> int:
        """The number of levels of containers: 1 for `[1, 2]`, and 2 for `[1, [2]]`."""
        return 1 + max((item.nesting for item in self.values if isinstance(item, Items)), default=0)


class DataTable(Payload, frozen=True, tag="DataTable"):
    """A DataFrame, or a Series as its one column."""

    is_series: bool
    index: tuple[Key | None, ...]
    labels: tuple[Key | None, ...]  # of the columns
    columns: tuple[tuple[Key | None, ...], ...]
    dtypes: tuple[Literal["float64", "int64", "bool"] | None, ...]
    index_name: Key | None = None  # such as "year" after `groupby("year")`

    def __post_init__(self) -> None:
        """Refuse a table that is not rectangular, or that has too many entries."""
        height = len(self.index)
        width = 1 if self.is_series else len(self.labels)
        fits_width = len(self.labels) == len(self.columns) == len(self.dtypes) == width
        fits_height = all(len(column) == height for column in self.columns)
        is_too_big = max(height, 1) * max(width, 1) > MAX_ENTRIES  # with no rows or no columns, the labels still count
        if not fits_width or not fits_height or is_too_big:
            raise ValueError("the columns do not fit the labels, or there are too many entries")


Value = Array | Drawing | Other | Items | DataTable | Text | int | float | bool | None


class Run(Payload, frozen=True):
    """A request to run a piece of code, which starts at this line of this cell of the notebook."""

    cell: int
    line: int
    source: str


class RunCell(Payload, frozen=True):
    """A request to run a whole cell, as Jupyter does."""

    cell: int
    source: str
    timeout: float  # in seconds, or 0 for none
    with_pictures: bool = False


class Outputs(Payload, frozen=True):
    """What a cell showed when it was run by `RunCell`."""

    text: str = ""
    wrote_to_stderr: bool = False  # it wrote something other than a warning on stderr
    line: int = 0  # the line at which an exception left the cell, or 0
    pictures: list[bytes] = []
    refused: list[Text] = []  # what the sandbox did not let it do


class Bars(Payload, frozen=True):
    """The names of the library functions that an exercise bars. The child reports any call of them."""

    functions: tuple[str, ...] = ()  # barred where the student's code calls them
    in_libraries: tuple[str, ...] = ()  # barred also where a library calls them for the student's code
    earlier: tuple[str, ...] = ()  # the answers to earlier exercises, inside which nothing is barred


class Begin(Payload, frozen=True):
    """A request to start an empty namespace, for a new exercise."""

    stand_ins: tuple[str, ...] = ()  # the names of the functions that are to be stand-ins
    own_form: bool = False  # the stand-ins return their results in the form in which the student's own functions do
    bars: Bars = Bars()
    modules: dict[str, Run] = {}  # the student's own `.py` files, by the name under which they are imported
    # Whether to imitate older versions of NumPy and Matplotlib, as `child/numpy_compat.py` does.
    imitates_old_libraries: bool = False


class DataFile(Payload, frozen=True):
    """One of the assignment's files, to keep in the working folder."""

    name: str
    content: bytes


class Call(Payload, frozen=True):
    """A request to call a function, or to read a variable."""

    function: Text  # its name, or an expression for it
    args: tuple[Value, ...]
    kwargs: dict[Text, Value] = {}
    hurried: bool = False  # a hang is likely, and no check depends on waiting it out


class Calls(Payload, frozen=True):
    """Several requests in order. The child answers as many as it gets through in a moment, and at least one."""

    calls: list[Run | Call]


class Photograph(Payload, frozen=True):
    """A request for a PNG of the Axes that the last call returned."""


class Raised(Payload, frozen=True):
    """An exception, with the innermost cell and line of the student's code that it passed through, if any."""

    types: Annotated[list[Text], msgspec.Meta(min_length=1)]  # the exception's class, then its bases
    message: Text
    cell: int | None = None
    line: int | None = None
    is_deliberate: bool = False  # by a `raise` or an `assert` of the function's own

    @property
    def is_endless_loop(self) -> bool:
        """Whether the exception is the one with which `child/loop_counter.py` ends a loop of too many laps."""
        return self.types[0] == "EndlessLoop"

    @property
    def missing_module(self) -> str:
        """The package that an import did not find: "a" for "No module named 'a.b'". Empty for any other error."""
        if "ModuleNotFoundError" not in self.types or not self.message.startswith("No module named '"):
            return ""
        dotted_name = self.message.split("'")[1]
        return dotted_name.split(".")[0]


class Advice(Payload, frozen=True):
    """What to write today in place of something that only an older library accepts. `old` and `new` are code."""

    change: Change  # a name was removed, a call is now refused, or an array of one entry no longer passes for a number
    old: Text = ""
    new: Text = ""


class Reply(Payload, frozen=True):
    """The answer to any request. For a call, it has the result as `value`, or the exception as `raised`."""

    value: Value = None
    raised: Raised | None = None
    changed_args: tuple[Value, ...] = ()  # the arguments as they are after the call, if it changed any
    barred: tuple[Text, ...] = ()  # the dotted name of the first barred function that was called
    advice: tuple[Advice, ...] = ()
    png: bytes = b""  # the answer to `Photograph`
    items: Items | None = None  # the result item by item, if it is a tuple, a dict, or a list of unlike things
    left_open: Drawing | None = None  # what the call drew, if it did not return the Axes
    outputs: Outputs | None = None  # the answer to `RunCell`. `value` is then that of the last line, if it is a number
    lost_model: bool = False  # a model's `fit` did not return the model
    batch_replies: "list[Reply]" = []  # the answer to `Calls`

    @property
    def parts(self) -> tuple[Value, ...]:
        """The items of the tuple, list or dict that the call returned. Empty if it has more than `MAX_PARTS` of them.

        The grader searches these for the wanted result, as when a student returns `(beta, rss)` in place of `beta`.
        """
        return self.items.values if self.items and len(self.items.values) <= MAX_PARTS else ()


# The child may send a Call of its own: that is a stand-in asking the grader.
TO_GRADER: msgspec.msgpack.Decoder[Reply | Call] = msgspec.msgpack.Decoder(Reply | Call)
TO_CHILD: msgspec.msgpack.Decoder[Payload] = msgspec.msgpack.Decoder(
    Begin | DataFile | Run | RunCell | Call | Calls | Photograph | Reply
)


class GarbledError(Exception):
    """What arrived is too long, or is not a valid message."""


def clip(text: object) -> str:
    """Return `str(text)`, cut to the length that can cross, and with "?" for what UTF-8 cannot encode."""
    return str(text)[:MAX_TEXT].encode(errors="replace").decode()


def pack(value: object) -> Value:
    """Turn a Python value into data.

    - None, and Python's own float and int of 64 bits, stay what they are. A string is clipped.
    - A pandas table becomes a `DataTable`.
    - Any other number or rectangular collection of numbers becomes an `Array`: a bool, a NumPy scalar, a list, a set.
    - All else becomes `Other`, and so does whatever is too big.
    """
    if value is None or type(value) is float:
        return value
    if type(value) is int and abs(value) < INT_LIMIT:
        return value
    if isinstance(value, str):
        return clip(str.__str__(value))  # the text itself, also if a subclass has its own `__str__`
    if type(value) is np.ndarray and value.dtype == "<f8":  # a short cut for float64, by far the commonest case
        is_within_limits = 0 < value.size <= MAX_ENTRIES and value.ndim <= MAX_DIMENSIONS
        if is_within_limits:  # `flags.fnc` is NumPy's "in Fortran order, and not in C order"
            return Array("<f8", value.shape, value.tobytes(), column_major=value.flags.fnc)
    if is_table(value) and (table := _pack_table(value)):  # a table that cannot cross as such is tried as an array
        return table
    return _pack_as_array(value)


def _pack_as_array(value: object) -> Array | Other:
    """Return a number or a regular collection of numbers as an `Array`, or else an `Other` that says why it is none."""
    type_name = clip(type(value).__name__)[:MAX_TYPE_NAME]
    if isinstance(value, list | tuple | range | Set) and len(value) > MAX_ENTRIES:
        return Other(type_name, "too-big")
    array = numbers_in(value)
    if array is None:
        return Other(type_name, "irregular" if isinstance(value, list | tuple | np.ndarray) else "foreign")
    size_or_longest_axis = max((array.size, *array.shape))  # an empty array can still have a long axis
    if size_or_longest_axis > MAX_ENTRIES or array.ndim > MAX_DIMENSIONS:
        return Other(type_name, "too-big")
    dtype = DTYPES[array.dtype.kind]
    data = array.astype(dtype, copy=False).tobytes()
    return Array(dtype, array.shape, data, column_major=array.flags.fnc)  # `fnc`: in Fortran order, and not in C order


def _pack_table(table: Any) -> DataTable | None:
    """Return a DataFrame or a Series as data. None if it is too big, or holds something that cannot cross."""
    if table.size > MAX_ENTRIES:
        return None
    as_lists = table_in(table)  # an object with the same fields as a `DataTable`
    if as_lists is None:  # the table holds something other than text and numbers, such as dates
        return None
    try:
        return msgspec.convert(as_lists, DataTable, from_attributes=True)
    except msgspec.ValidationError:  # the table exceeds a limit of `DataTable`, such as the length of a text
        return None


def pack_nested(value: object, levels_left: int = MAX_NESTING) -> Value:
    """Pack a value as `pack` does, but pack a container that makes no array of numbers item by item.

    So `[1, 2]` becomes an `Array`, and `[1, "a"]` becomes `Items`. `levels_left` is how deeply containers may still be
    nested.
    """
    packed = pack(value)
    if isinstance(packed, Other):  # `pack` could not send it as a whole
        return pack_items(value, pack_nested, levels_left) or packed
    return packed


def pack_argument(value: object, levels_left: int = MAX_NESTING) -> Value:
    """Pack a function's argument so that it keeps its type: a list arrives as a list, a tuple as a tuple, and so on.

    But a NumPy scalar arrives as Python's own number, and inf or nan as an array of no dimensions.
    `levels_left` is how deeply containers may still be nested.
    """
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, np.ndarray):  # an array of strings goes item by item, and any other as a whole
        holds_strings = value.size and all(isinstance(entry, str) for entry in value.flat)
        if not holds_strings:
            return pack(value)
        as_list = pack_items(value, pack_argument, levels_left)  # None if it is too big
        return Items("array", as_list.values) if as_list else pack(value)
    if is_table(value):
        return _pack_table(value) or Other(type(value).__name__)
    if isinstance(value, float) and not math.isfinite(value):
        # JSON cannot store inf or nan, and nan does not equal itself. The bytes of an `Array` have neither problem.
        return pack(np.array(value))
    if isinstance(value, bool):  # `pack` would make an array of it
        return value
    return pack_items(value, pack_argument, levels_left) or pack(value)  # a container, or else a single value


def pack_items(value: Any, pack_item: Callable[[object, int], Value], levels_left: int = MAX_NESTING) -> Items | None:
    """Pack a tuple, a list or a dict item by item, each with `pack_item(item, levels)`. An array is packed as a list.

    `levels_left` is how deeply containers may still be nested. Return None if no level is left, if the value is no such
    container, if it has too many items, or if a key of a dict is neither a string nor a number.
    """
    if isinstance(value, np.ndarray) and len(value.flat) <= MAX_ITEMS:
        value = value.tolist()
    is_small_container = isinstance(value, tuple | list | dict) and len(value) <= MAX_ITEMS
    if not is_small_container or levels_left == 0:
        return None
    if not isinstance(value, dict):
        items = tuple(pack_item(item, levels_left - 1) for item in value)
        return Items("tuple" if isinstance(value, tuple) else "list", items)
    # Keys are packed to turn NumPy scalars into plain numbers. A tuple as a key is refused, so it needs no levels.
    keys: list[Any] = [pack_argument(key, levels_left=0) for key in value]
    if not all(isinstance(key, str | int | float) for key in keys):
        return None
    items = tuple(pack_item(item, levels_left - 1) for item in value.values())
    return Items("dict", items, tuple(keys))


def unpack(value: Value) -> Any:
    """Turn packed data back into a Python value. An array comes back as a fresh, writable copy.

    A `Drawing` or an `Other` only describes a value, and is returned as it is.
    """
    if isinstance(value, Items):
        items = list(map(unpack, value.values))
        if value.kind == "dict":
            return dict(zip(value.keys, items, strict=True))
        if value.kind == "array":
            return np.array(items)
        return tuple(items) if value.kind == "tuple" else items
    if isinstance(value, DataTable):
        return _unpack_table(value)
    if isinstance(value, Array):
        read_only = np.frombuffer(value.data, value.dtype).reshape(value.shape)
        return read_only.copy(order="F" if value.column_major else "C")
    return value


def _unpack_table(table: DataTable) -> Any:
    """Return the table as a pandas Series or DataFrame."""
    import pandas as pd  # only an exercise with tables needs it

    index = pd.Index(list(table.index), name=table.index_name)
    columns = [
        pd.Series(list(entries), index=index, dtype=dtype, name=label)
        for entries, dtype, label in zip(table.columns, table.dtypes, table.labels, strict=True)
    ]
    if table.is_series:
        return columns[0]
    by_position = pd.DataFrame(dict(enumerate(columns)), index=index)  # two columns may share a label
    return by_position.set_axis(list(table.labels), axis="columns")


def numbers(value: Value) -> NDArray[Any] | None:
    """Return a packed number, array or table of numbers as a NumPy array. None for any other value.

    A plain number or bool gives a float array of no dimensions. An `Array` gives a read-only view of its bytes.
    """
    if isinstance(value, Array):
        return np.frombuffer(value.data, value.dtype).reshape(value.shape)
    if isinstance(value, DataTable):
        by_column = numbers_in(value.columns[0] if value.is_series else value.columns)
        return None if by_column is None else by_column.T  # so that its rows are the table's rows
    return np.array(float(value)) if isinstance(value, int | float) else None


def all_numbers(reply: Reply) -> NDArray[Any] | None:
    """Return the reply's result as an array or, if it is a container, all the numbers in it as one flat array.

    For example, `(1.0, [2, 3])` gives `[1, 2, 3]`. Return None if the result is or holds anything but numbers, or is a
    container with nothing in it, such as `{}`.
    """
    array = numbers(reply.value)
    if array is not None:
        return array
    if reply.items is None:  # it is no container either
        return None
    flattened = []
    for leaf in leaves(reply.items):
        array = numbers(leaf)
        if array is None:
            return None
        flattened.append(array.ravel())
    return np.concatenate(flattened) if flattened else None


def leaves(value: Value) -> list[Value]:
    """Return all that a container holds, at any depth, as one flat list. Any other value is its own only leaf."""
    if isinstance(value, Items):
        return [leaf for item in value.values for leaf in leaves(item)]
    return [value]


def frame(message: Payload) -> bytes:
    """Return the bytes that are sent for a message: its length, and then the message as MessagePack."""
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(HEADER_BYTES, "big") + body


class Channel:
    """Length-prefixed messages on a socket."""

    def __init__(
        self, connection: socket.socket, decoder: msgspec.msgpack.Decoder[Any], max_bytes: int = MAX_MESSAGE
    ) -> None:
        """Wrap a socket. `decoder` says which kinds of message may arrive, and `max_bytes` how long one may be."""
        self.connection = connection
        self._decoder = decoder
        self._max_bytes = max_bytes
        self._buffer = bytearray()  # what has arrived, and is not yet decoded

    def send(self, message: Payload) -> None:
        self.connection.sendall(frame(message))

    def poll(self) -> Payload | None:
        """Read from the socket at most once, and return the next message. None if not all of it has arrived yet.

        The read waits for data, as long as the socket's timeout allows. Raise `EOFError` if the other side has hung up,
        and `GarbledError` if what it sent is no valid message.
        """
        if self._end_of_message() is None:  # read only if the buffer does not hold a whole message already
            chunk = self.connection.recv(READ_BYTES)
            if not chunk:
                raise EOFError
            self._buffer += chunk
        end = self._end_of_message()
        if end is None:
            return None
        body = self._buffer[HEADER_BYTES:end]
        self._buffer = self._buffer[end:]
        try:
            message: Payload = self._decoder.decode(body)
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
            raise GarbledError from error
        return message

    def receive(self) -> Payload:
        """Wait until the next message has arrived whole, and return it."""
        while (message := self.poll()) is None:
            pass
        return message

    def _end_of_message(self) -> int | None:
        """Return where the first message in the buffer ends. None if not all of it has arrived yet.

        Raise `GarbledError` as soon as its header announces too long a message.
        """
        # An incomplete header needs no case of its own, since `end` is at least HEADER_BYTES, and so beyond the buffer.
        end = HEADER_BYTES + int.from_bytes(self._buffer[:HEADER_BYTES], "big")
        if end > self._max_bytes:
            raise GarbledError
        return end if len(self._buffer) >= end else None
