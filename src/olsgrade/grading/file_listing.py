"""Lists the files in folders and zips, which students and LMSs made. Nothing is unpacked, and no link is followed."""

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
from olsgrade.grading.notebook.cells import MEGABYTE, UnreadableError

MAX_FILE = 128 * MEGABYTE
CLUTTER = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "site-packages")

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OSError)
ZIP_UTF8_FLAG = 1 << 11  # says that an entry's name is in UTF-8
ZIP_FIRST_YEAR = 1980  # an archiver that knows no time writes the start of this year
ZIP_INDEX_BYTES_PER_ENTRY = 400  # a zip's index may take so many bytes for each entry that the zip may have


class Limit(NamedTuple):
    """The most that a zip may hold."""

    entries: int
    size: int  # in bytes, once it is unpacked


CLASS_ZIP = Limit(50_000, 16 * 1024 * MEGABYTE)
STUDENT_ZIP = Limit(5_000, 256 * MEGABYTE)


@dataclass(frozen=True)
class ListedFile:
    """A file or a folder that was found in a folder or a zip. Its content is only read on demand."""

    path_parts: tuple[str, ...]  # its path from the folder or zip that was listed
    opener: Callable[[], IO[bytes]] | None = None  # opens the file. None for a folder
    size: int = 0
    problem: Words = ""  # why it must not be read, if it must not
    changed_at: datetime.datetime | None = None  # without a time zone. None if it is unknown

    @property
    def name(self) -> str:
        return self.path_parts[-1]

    @property
    def is_file(self) -> bool:
        return self.opener is not None

    @property
    def is_notebook_or_zip(self) -> bool:
        """Whether this is a file with the name of a notebook or a zip."""
        return self.is_file and is_notebook_or_zip(self.name)

    def read(self, limit: int = MAX_FILE) -> bytes:
        """Return the file's content. Raise `UnreadableError` if it cannot be read, or has more than `limit` bytes."""
        if self.problem or not self.opener:  # a folder has no opener, and gives an error without a text
            raise UnreadableError(self.problem)
        if self.size > limit:
            raise UnreadableError(message("file.large", limit=limit // MEGABYTE))
        try:
            with self.opener() as file:
                # A zip may lie about a file's size, so we read at most one byte more than the stated size.
                return file.read(self.size + 1)
        except ZIP_ERRORS as error:
            raise UnreadableError(message("file.unreadable", error=str(error))) from error

    def first_bytes(self, length: int) -> bytes:
        """Return the file's first bytes, or b"" if it cannot be read."""
        if self.opener and not self.problem:
            with contextlib.suppress(*ZIP_ERRORS), self.opener() as file:
                return file.read(length)
        return b""


def is_notebook_or_zip(name: str) -> bool:
    """Tell whether this is the name of a notebook or a zip. A browser may have added an ending to a notebook's."""
    return name.lower().endswith((".ipynb", ".ipynb.json", ".ipynb.txt", ".zip"))


def _is_clutter(name: str) -> bool:
    """Tell whether a file or folder of this name is something that an operating system or an editor leaves behind.

    Hidden files count as clutter, except for a hidden notebook, which may still be someone's work.
    """
    if name.startswith("._") or name in CLUTTER:  # `._hw.ipynb` is only what macOS keeps about `hw.ipynb`
        return True
    return name.startswith(".") and not name.lower().endswith(".ipynb")


def printable(name: str) -> str:
    """Return a name from the file system with each byte that is not UTF-8 written as an escape, so that it prints."""
    return os.fsencode(name).decode(errors="backslashreplace")


def list_file(path: Path, parts: tuple[str, ...]) -> ListedFile:
    """Return the entry for one file on disk, under the path `parts`. A link or a device is marked as not to be read."""
    status = path.lstat()
    problem: Words = "" if stat.S_ISREG(status.st_mode) else Message("file.link")
    changed = datetime.datetime.fromtimestamp(status.st_mtime)
    return ListedFile(parts, lambda: path.open("rb"), status.st_size, problem, changed)


def list_folder(root: Path, skip: Collection[Path]) -> Iterator[ListedFile]:
    """Yield every file and folder below `root`, except for clutter and the paths in `skip`.

    A folder that cannot be read may hold someone's work. So it is reported as holding one unreadable notebook.
    """
    pending: list[tuple[Path, tuple[str, ...]]] = [(root, ())]
    while pending:
        folder, folder_parts = pending.pop()
        try:
            paths = sorted(folder.iterdir())
        except OSError as error:
            problem = message("file.unreadable", error=str(error.strerror))
            # Any opener makes the entry a file. This one is never called, because there is a problem.
            yield ListedFile((*folder_parts, "*.ipynb"), opener=io.BytesIO, problem=problem)
            continue
        for path in paths:
            if _is_clutter(path.name) or path in skip:
                continue
            parts = (*folder_parts, printable(path.name))
            if path.is_dir() and not path.is_symlink():
                yield ListedFile(parts, opener=None)
                pending.append((path, parts))
            else:
                yield list_file(path, parts)


def list_zip(file: Any, limit: Limit) -> list[ListedFile]:
    """Return the files and folders in a zip, without clutter. Raise `UnreadableError` if it is damaged or too large.

    `file` is a raw binary stream, which must stay open for as long as the entries are read.
    """
    too_many_error = UnreadableError(message("file.many-entries", limit=limit.entries))
    try:
        # Opening reads the zip's index in one go. A huge index means too many entries, and is refused unread.
        reader = _LimitedReader(file, ZIP_INDEX_BYTES_PER_ENTRY * limit.entries, too_many_error)
        archive = zipfile.ZipFile(reader)
    except ZIP_ERRORS as error:
        raise UnreadableError(Message("file.damaged-archive")) from error
    reader.limit = MAX_FILE  # the index has been read, and from now on a read may be of a whole file
    members = archive.infolist()
    if len(members) > limit.entries:
        raise too_many_error
    if sum(member.file_size for member in members) > limit.size:
        raise UnreadableError(message("file.large-archive", limit=limit.size // MEGABYTE))

    entries = []
    for member in members:
        path = _name_of(member).replace("\\", "/")
        parts = tuple(part for part in path.split("/") if part.strip("."))  # which drops "", "." and ".."
        if parts and not any(map(_is_clutter, parts)):
            opener = None if member.is_dir() else partial(archive.open, member)
            entries.append(ListedFile(parts, opener, member.file_size, _problem_of(member), _time_of(member)))
    return entries


def _name_of(member: zipfile.ZipInfo) -> str:
    """Return the path of a zip's entry. Some archivers write UTF-8 without saying so, and such a path is repaired."""
    if member.filename.isascii() or member.flag_bits & ZIP_UTF8_FLAG:
        return member.filename
    import ftfy  # slow to import

    return ftfy.fix_encoding(member.filename)


def _time_of(member: zipfile.ZipInfo) -> datetime.datetime | None:
    """Return when a zip's entry was last changed, or None if the archiver wrote no real time."""
    year = member.date_time[0]
    try:
        return datetime.datetime(*member.date_time) if year > ZIP_FIRST_YEAR else None
    except ValueError:
        return None


def _problem_of(member: zipfile.ZipInfo) -> Words:
    """Return why a zip's entry must not be read, or "" if it may be."""
    unix_mode = member.external_attr >> 16  # a zip keeps it in the upper two of these four bytes
    if stat.S_ISLNK(unix_mode):
        return Message("file.link")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without bound
        return Message("file.odd-compression")
    return ""


class _LimitedReader(io.BufferedReader):
    """A binary stream that raises `refusal` if a single `read` names a size of more than `limit` + 1 bytes.

    `ZipFile` reads a zip's whole index in one go. Refusing a huge read keeps that quick and small.
    """

    def __init__(self, raw: Any, limit: int, refusal: Exception) -> None:
        super().__init__(raw)
        self.limit = limit
        self._refusal = refusal

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > self.limit + 1:  # `ListedFile.read` asks for one byte more than a file has
            raise self._refusal
        return super().read(size)
