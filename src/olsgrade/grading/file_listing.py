"""Lists the files in folders and zips. Nothing is unpacked to disk, and no link is followed."""

import contextlib
import datetime
import io
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.notebook.cells import UnreadableError

IS_UTF8 = 1 << 11
MAX_FILE = 128 << 20
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OSError)


class Limit(NamedTuple):
    entries: int
    size: int  # unpacked


CLASS_ZIP = Limit(50_000, 16 << 30)
STUDENT_ZIP = Limit(5_000, 256 << 20)


@dataclass(frozen=True)
class ListedFile:
    """A file, or with `opener` None a folder. `parts` is its path from the folder or zip that was named."""

    parts: tuple[str, ...]
    opener: Callable[[], IO[bytes]] | None = None
    size: int = 0
    problem: Words = ""
    changed: datetime.datetime | None = None  # without a zone

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_work(self) -> bool:
        return bool(self.opener) and is_work(self.name)

    def read(self, limit: int = MAX_FILE) -> bytes:
        if self.problem or not self.opener:
            raise UnreadableError(self.problem)
        if self.size > limit:
            raise UnreadableError(message("file.large", limit=limit >> 20))
        try:
            with self.opener() as file:
                return file.read(self.size + 1)
        except ZIP_ERRORS as error:
            raise UnreadableError(message("file.unreadable", error=str(error))) from error

    def start(self, length: int) -> bytes:
        """Return the file's first bytes, or none if it cannot be read."""
        if self.opener and not self.problem:
            with contextlib.suppress(*ZIP_ERRORS), self.opener() as file:
                return file.read(length)
        return b""


def is_work(name: str) -> bool:
    """Is the file named as a notebook or a zip is? A browser may add an ending of its own."""
    return name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt", ".zip"))


def is_clutter(name: str) -> bool:
    """What an operating system or an editor leaves behind. A hidden notebook may still be someone's work."""
    hidden = name.startswith("._") or (name.startswith(".") and not name.lower().endswith(".ipynb"))
    return hidden or name in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages")


def printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def list_file(path: Path, parts: tuple[str, ...]) -> ListedFile:
    status = path.lstat()
    problem: Words = "" if stat.S_ISREG(status.st_mode) else Message("file.link")
    return ListedFile(
        parts, lambda: path.open("rb"), status.st_size, problem, datetime.datetime.fromtimestamp(status.st_mtime)
    )


def list_folder(root: Path, skip: Collection[Path]) -> Iterator[ListedFile]:
    pending: list[tuple[Path, tuple[str, ...]]] = [(root, ())]
    while pending:
        folder, above = pending.pop()
        try:
            paths = sorted(folder.iterdir())
        except OSError as error:
            yield ListedFile(
                (*above, "*.ipynb"), io.BytesIO, problem=message("file.unreadable", error=str(error.strerror))
            )
            continue
        for path in paths:
            parts = (*above, printable(path.name))
            if is_clutter(path.name) or path in skip:
                continue
            if path.is_dir() and not path.is_symlink():
                yield ListedFile(parts)
                pending.append((path, parts))
            else:
                yield list_file(path, parts)


def list_zip(file: Any, limit: Limit) -> list[ListedFile]:
    """`file` is a raw binary stream, which must stay open while entries are read."""
    too_many = UnreadableError(message("file.many-entries", limit=limit.entries))
    try:
        archive = zipfile.ZipFile(_Wary(file, 400 * limit.entries, too_many))
    except ZIP_ERRORS as error:
        raise UnreadableError(Message("file.damaged-archive")) from error
    members = archive.infolist()
    if len(members) > limit.entries:
        raise too_many
    if sum(member.file_size for member in members) > limit.size:
        raise UnreadableError(message("file.large-archive", limit=limit.size >> 20))
    found = []
    for member in members:
        parts = tuple(part for part in _name(member).replace("\\", "/").split("/") if part.strip("."))
        if parts and not any(map(is_clutter, parts)):
            opener = None if member.is_dir() else partial(archive.open, member)
            found.append(ListedFile(parts, opener, member.file_size, _zip_problem(member), _changed(member)))
    archive.fp.limit = MAX_FILE  # type: ignore[union-attr]
    return found


def _name(member: zipfile.ZipInfo) -> str:
    """Some archivers write UTF-8 and do not say so."""
    if member.filename.isascii() or member.flag_bits & IS_UTF8:
        return member.filename
    import ftfy  # slow to import

    return ftfy.fix_encoding(member.filename)


def _changed(member: zipfile.ZipInfo) -> datetime.datetime | None:
    """An archiver that knows no time writes the start of 1980."""
    with contextlib.suppress(ValueError):
        return datetime.datetime(*member.date_time) if member.date_time[0] > 1980 else None
    return None


def _zip_problem(member: zipfile.ZipInfo) -> Words:
    if stat.S_ISLNK(member.external_attr >> 16):
        return Message("file.link")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without bound
        return Message("file.odd-compression")
    return ""


class _Wary(io.BufferedReader):
    """ZipFile reads its whole directory in one go. Refusing a huge read keeps that quick and small."""

    def __init__(self, raw: Any, limit: int, refusal: Exception) -> None:
        super().__init__(raw)
        self.limit, self._refusal = limit, refusal

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > self.limit + 1:
            raise self._refusal
        return super().read(size)
