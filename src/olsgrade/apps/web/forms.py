"""Reads what a form sends."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from flask import abort, request

from olsgrade.common import tables
from olsgrade.common.errors import ChoiceError, UserError
from olsgrade.grading import file_listing

MAX_UPLOAD = file_listing.CLASS_ZIP.size
MAX_FILES = 500  # the server holds each in memory or open until all are in. A zip can have more


def text(name: str) -> str:
    return request.form.get(name, "").strip()


def student_id(name: str) -> str:
    if not text(name) or not text(name).isprintable():
        raise UserError("Give the student's id, as plain text.")
    return text(name)


def is_ticked(name: str) -> bool:
    return name in request.form


def number(name: str) -> float | None:
    """None if the field is empty."""
    value = tables.typed_number(text(name))
    if text(name) and value is None:
        raise UserError(f"{text(name)!r} is not a number.")
    return value


def whole_number(name: str) -> int | None:
    if text(name) and not text(name).isdecimal():
        raise UserError(f"{text(name)!r} is not a whole number.")
    return int(text(name)) if text(name) else None


def has_files() -> bool:
    return any(each.filename for each in request.files.getlist("files"))


def save_files(folder: Path) -> list[Path]:
    """Each gets the time at which it was saved on the instructor's computer, by which sheets and marks are judged."""
    if not has_files():
        raise UserError("Choose a file first.")
    if len(request.files.getlist("files")) > MAX_FILES:
        abort(413)
    paths: list[Path] = []
    for sent, milliseconds in zip(request.files.getlist("files"), request.form.getlist("saved", int), strict=True):
        name = (sent.filename or "").replace("\\", "/").rpartition("/")[2]
        if not name.strip(".") or "\0" in name or (folder / name).exists():
            raise UserError(f"Two files are called {name!r}, or no file can be. Rename it, or put them all in one zip.")
        paths.append(folder / name)
        sent.save(paths[-1])
        os.utime(paths[-1], (milliseconds / 1000, milliseconds / 1000))
    return paths


@contextlib.contextmanager
def files_for_now() -> Iterator[list[Path]]:
    """For a step that keeps what it needs of them."""
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as folder:
        try:
            yield save_files(Path(folder))
        except ChoiceError:
            raise  # with its choices, which the page offers
        except UserError as error:
            raise UserError(str(error).replace(folder + os.sep, "")) from error
