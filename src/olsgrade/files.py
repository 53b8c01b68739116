"""Whole-or-nothing writes, and versioned JSON."""

import hashlib
import os
from pathlib import Path
from typing import TypeVar

import msgspec

from olsgrade.errors import UserError

FORMAT = 1


class Stored(msgspec.Struct, frozen=True, kw_only=True):
    """Base of everything saved as JSON. A change of shape needs a new FORMAT and a migration in `load`."""

    format: int = FORMAT


S = TypeVar("S", bound=Stored)


def write(path: Path, data: bytes) -> None:
    """Replace the file in one step, unless it already holds `data`."""
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # One name per folder, so that the next write clears what a killed run left.
    partial = path.with_name(".partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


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
