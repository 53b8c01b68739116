"""Reads the fields and the files of the form that the current request sends."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from flask import request
from werkzeug.exceptions import RequestEntityTooLarge

from olsgrade.common import tables
from olsgrade.common.errors import ChoiceError, UserError
from olsgrade.grading import file_listing
from olsgrade.teaching.steps.export import ExportOptions

MAX_UPLOAD = file_listing.CLASS_ZIP.size  # bytes
MAX_FILES = 500  # the server holds each in memory or open until all are in. A zip can have more
MILLISECONDS_PER_SECOND = 1000


def text(name: str) -> str:
    """Return a field's text without the spaces around it. A missing field is empty."""
    return request.form.get(name, "").strip()


def student_id(name: str) -> str:
    """Return the student's id in a field, and raise `UserError` if it is empty or not printable."""
    typed = text(name)
    if not typed or not typed.isprintable():
        raise UserError("Give the student's id, as plain text.")
    return typed


def is_ticked(name: str) -> bool:
    """Tell whether the form has this field at all, as it does for a ticked box or for the button that was pressed."""
    return name in request.form


def number(name: str) -> float | None:
    """Return the number in a field, or None if the field is empty. Raise `UserError` for any other text."""
    typed = text(name)
    value = tables.typed_number(typed)  # None for any text that is no number, the empty one too
    if typed and value is None:
        raise UserError(f"{typed!r} is not a number.")
    return value


def whole_number(name: str) -> int | None:
    """Return the whole number in a field, or None if the field is empty. Raise `UserError` for any other text."""
    typed = text(name)
    if not typed:
        return None
    if not typed.isdecimal():
        raise UserError(f"{typed!r} is not a whole number.")
    return int(typed)


def export_options(is_trusted: bool = False) -> ExportOptions:
    """Return which column of a grade sheet the form says to fill in, and with what maximum.

    With `is_trusted`, the instructor vouches for the sheet. It is then used even if it looks like the wrong one, for
    example because its students' names differ from those that we have.
    """
    return ExportOptions(column=text("column") or None, maximum=number("max"), is_trusted=is_trusted)


def has_files() -> bool:
    """Tell whether any file was chosen. A browser sends one without a name when none was."""
    return any(upload.filename for upload in request.files.getlist("files"))


def save_files(folder: Path) -> list[Path]:
    """Save the form's files in the folder, and return their paths.

    Raise an error if there is no file, if there are too many, or if a name is unusable or taken.

    Each file gets the time at which it was saved on the instructor's computer, which the page sends in the field
    `saved`. That time tells which of two grade sheets or files of marks is the newer.
    """
    if not has_files():
        raise UserError("Choose a file first.")
    uploads = request.files.getlist("files")
    if len(uploads) > MAX_FILES:
        raise RequestEntityTooLarge
    times_saved = request.form.getlist("saved", type=int)  # one for each file
    paths = []
    for upload, milliseconds_since_1970 in zip(uploads, times_saved, strict=True):
        name = (upload.filename or "").replace("\\", "/").rpartition("/")[2]  # without any folders
        path = folder / name
        is_unusable = not name.strip(".") or "\0" in name  # such as "" or ".."
        if is_unusable or path.exists():
            raise UserError(f"Two files are called {name!r}, or no file can be. Rename it, or put them all in one zip.")
        upload.save(path)
        saved_at = milliseconds_since_1970 / MILLISECONDS_PER_SECOND
        os.utime(path, (saved_at, saved_at))
        paths.append(path)
    return paths


@contextlib.contextmanager
def temporary_files() -> Iterator[list[Path]]:
    """Save the form's files for the length of a `with` block, and yield their paths.

    If the block raises a `UserError`, the temporary folder's path is cut out of its text, since it means nothing to the
    instructor. A `ChoiceError`, which is a `UserError` that asks them to pick from a list, is passed on unchanged.
    """
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as folder:
        try:
            yield save_files(Path(folder))
        except ChoiceError:
            raise  # a new `UserError` would lose the list
        except UserError as error:
            raise UserError(str(error).replace(folder + os.sep, "")) from error
