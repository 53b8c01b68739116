"""Whole-or-nothing writes, and versioned JSON."""

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from olsgrade.errors import UserError

FORMAT = 1


class Stored(msgspec.Struct, frozen=True, kw_only=True):
    """Base of everything saved as JSON. A change of shape needs a new FORMAT and a migration in `load`."""

    format: int = FORMAT


S = TypeVar("S", bound=Stored)


@contextlib.contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """The file is replaced in one step when the block ends, or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so that the next run clears what a killed one left.
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, data: bytes) -> None:
    if not (path.is_file() and path.read_bytes() == data):
        with writing(path) as file:
            file.write(data)


def save(path: Path, value: Stored) -> None:
    write(path, msgspec.json.encode(value))


def load(path: Path, kind: type[S]) -> S:
    data = path.read_bytes()
    try:
        if msgspec.json.decode(data, type=Stored).format > FORMAT:
            raise UserError(f"{path} was written by a newer olsgrade. Upgrade olsgrade to open it.")
        return msgspec.json.decode(data, type=kind)
    except msgspec.DecodeError as error:
        raise UserError(f"{path} is damaged ({error}). Restore it, or grade into a new folder.") from error


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()
