"""Writes files whole or not at all, and saves and loads JSON that carries the number of its format."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from olsgrade.common.errors import DamagedError, UserError

FORMAT = 4  # the version of the stored files' shape that this release writes


class Stored(msgspec.Struct, frozen=True, kw_only=True):
    """The base of everything that is saved as JSON. A change of shape needs a new FORMAT and a migration."""

    format: int = FORMAT


S = TypeVar("S", bound=Stored)


@contextlib.contextmanager
def writing(path: Path, is_durable: bool = True) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` in one step when the block ends. After an error, `path` is untouched.

    With `is_durable`, the data are first forced onto the disk, so that they outlast a power cut.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name is fixed, so that the next run clears what a killed one left.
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
    """Replace the file's content in one step, unless it holds these very bytes already."""
    if path.is_file() and path.read_bytes() == data:
        return
    with writing(path) as file:
        file.write(data)


def refresh(path: Path, sources: str, page: Callable[[], str], is_forced: bool = False) -> None:
    """Write the HTML that `page` renders, unless the file is up to date already.

    `sources` is a digest of all that the page is made from. It is kept in the file's first line, and a file with the
    same digest is up to date. With `is_forced`, the page is written in any case.
    """
    first_line = f"<!doctype html><!-- {sources} -->\n".encode()
    with contextlib.suppress(FileNotFoundError), path.open("rb", buffering=0) as old_file:
        if not is_forced and old_file.read(len(first_line)) == first_line:
            return
    with writing(path, is_durable=False) as new_file:
        new_file.write(first_line + page().encode())


def stamp(path: Path) -> tuple[int, int, int] | None:
    """Return a value that changes when the file changes, or when a folder gains or loses a file. None if missing."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def save(path: Path, value: Stored) -> None:
    """Save the value as compact JSON."""
    write(path, msgspec.json.encode(value))


def save_readably(path: Path, value: Stored) -> None:
    """Save the value as indented JSON, for a file that people read or keep under git."""
    write(path, msgspec.json.format(msgspec.json.encode(value), indent=1))


def load(path: Path, kind: type[S]) -> S:
    """Read a JSON file as the class `kind`. Raise `DamagedError` if it is missing or does not fit."""
    return decoded(path, read(path), kind)


def read(path: Path) -> bytes:
    """Return the bytes of a stored file. Raise `DamagedError` if it is missing."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise DamagedError(f"{path} is missing. Restore it from a backup.") from None


def decoded(path: Path, data: bytes, kind: type[S]) -> S:
    """Decode JSON as the class `kind`, refusing a newer format than ours. `path` only names the file in an error."""
    try:
        # The format's number is decoded by itself first, because the rest of a newer file may not fit `kind`.
        file_format = msgspec.json.decode(data, type=Stored).format
        if file_format > FORMAT:
            raise UserError(f"{path} was written by a newer olsgrade. Upgrade olsgrade to open it.")
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedError(f"{path} is damaged ({error}). Restore it from a backup.") from error


def digest(*parts: object) -> str:
    """Return a SHA-256 fingerprint of these values, in hexadecimal."""
    return hashlib.sha256(msgspec.msgpack.encode(parts)).hexdigest()
