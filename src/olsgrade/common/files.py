"""Whole-or-nothing writes, and versioned JSON."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from olsgrade.common.errors import DamagedError, UserError

FORMAT = 4


class Stored(msgspec.Struct, frozen=True, kw_only=True):
    """Base of everything saved as JSON. A change of shape needs a new FORMAT and a migration."""

    format: int = FORMAT


S = TypeVar("S", bound=Stored)


@contextlib.contextmanager
def writing(path: Path, is_durable: bool = True) -> Iterator[BinaryIO]:
    """The file is replaced in one step when the block ends, or not at all. A durable one outlasts a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so that the next run clears what a killed one left.
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if is_durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write(path: Path, data: bytes) -> None:
    if not (path.is_file() and path.read_bytes() == data):
        with writing(path) as file:
            file.write(data)


def refresh(path: Path, sources: str, page: Callable[[], str], is_forced: bool = False) -> None:
    """Write a page, unless its first line says that it was made from these very sources."""
    first_line = f"<!doctype html><!-- {sources} -->\n".encode()
    with contextlib.suppress(FileNotFoundError), path.open("rb", buffering=0) as file:
        if not is_forced and file.read(len(first_line)) == first_line:
            return
    with writing(path, is_durable=False) as written:
        written.write(first_line + page().encode())


def stamp(path: Path) -> tuple[int, int, int] | None:
    """Changes when the file does, or when a folder gains or loses one."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def save(path: Path, value: Stored) -> None:
    write(path, msgspec.json.encode(value))


def save_readably(path: Path, value: Stored) -> None:
    write(path, msgspec.json.format(msgspec.json.encode(value), indent=1))


def load(path: Path, kind: type[S]) -> S:
    return decoded(path, read(path), kind)


def read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise DamagedError(f"{path} is missing. Restore it from a backup.") from None


def decoded(path: Path, data: bytes, kind: type[S]) -> S:
    try:
        if msgspec.json.decode(data, type=Stored).format > FORMAT:
            raise UserError(f"{path} was written by a newer olsgrade. Upgrade olsgrade to open it.")
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedError(f"{path} is damaged ({error}). Restore it from a backup.") from error


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()
