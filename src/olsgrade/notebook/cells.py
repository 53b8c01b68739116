"""Reads a notebook's cells. Asks for no more than that takes, so old and invalid notebooks open too."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

MAX_BYTES = 32 << 20
MAX_DEPTH = 100
MAX_CONTAINERS = 500_000
MAX_CELLS = 2000
MAX_CODE = 500_000

STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
LOOKALIKES = {b"%pdf": "a PDF", b"<": "a web page", b"pk\x03": "an archive or an office document"}


class UnreadableError(Exception):
    """The message completes "The file ..."."""


@dataclass(frozen=True)
class Cell:
    number: int  # from 1, as a reader counts
    kind: str
    source: str
    tag: str  # nbgrader's grade_id, else the cell's id
    pictures: tuple[tuple[str, str], ...] = ()  # attachments: each one's name, and its data as an address
    ran_cleanly: bool = False  # its saved output has text, and no error


def read(data: bytes) -> list[Cell]:
    return cells_of(parse(data))


def parse(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise UnreadableError(f"is larger than {MAX_BYTES >> 20} MB; clear its outputs")
    start = data[:200].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    for signature, kind in LOOKALIKES.items():
        if start.startswith(signature):
            raise UnreadableError(f"is {kind}, not a notebook")
    try:
        text = data.decode(json.detect_encoding(data))
        _check_nesting(text)
        notebook = json.loads(text, strict=False)
    except UnicodeDecodeError:
        raise UnreadableError("is not UTF-8 text; save it again from Jupyter") from None
    except ValueError:
        cause = "is cut short or damaged" if start.startswith(b"{") else "is not a notebook"
        raise UnreadableError(cause if data.strip() else "is empty") from None
    if not isinstance(notebook, dict):
        raise UnreadableError("is not a notebook")
    return notebook


def cells_of(notebook: dict[str, Any]) -> list[Cell]:
    raw = notebook.get("cells")
    if isinstance(sheets := notebook.get("worksheets"), list) and sheets:  # format 3
        raw = _field(sheets[0], "cells")
    if not isinstance(raw, list):
        raise UnreadableError("is not a notebook: it has no cells")
    if len(raw) > MAX_CELLS:
        raise UnreadableError(f"has more than {MAX_CELLS} cells")
    cells = [
        Cell(
            number,
            _text(_field(cell, "cell_type")) or "code",
            _text(_field(cell, "source") or _field(cell, "input")),
            _text(_field(cell, "metadata", "nbgrader", "grade_id") or _field(cell, "id")),
            tuple(_pictures(_field(cell, "attachments"))),
            _ran_cleanly(_field(cell, "outputs")),
        )
        for number, cell in enumerate(raw, 1)
    ]
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE:
        raise UnreadableError(f"has more than {MAX_CODE:,} characters of code")
    return cells


def _check_nesting(text: str) -> None:
    outside_strings = STRING.sub("", text)
    if outside_strings.count("[") + outside_strings.count("{") > MAX_CONTAINERS:
        raise UnreadableError(f"holds more than {MAX_CONTAINERS:,} lists and objects; clear its outputs")
    signs = np.frombuffer(outside_strings.encode(errors="ignore"), "S1")
    steps = ((signs == b"[") | (signs == b"{")).view("i1") - ((signs == b"]") | (signs == b"}")).view("i1")
    if steps[steps != 0].cumsum(dtype="i4").max(initial=0) > MAX_DEPTH:
        raise UnreadableError(f"is nested more than {MAX_DEPTH} levels deep")


def _pictures(attachments: object) -> Iterator[tuple[str, str]]:
    for name, forms in attachments.items() if isinstance(attachments, dict) else ():
        for kind, data in forms.items() if isinstance(forms, dict) else ():
            if re.fullmatch(r"image/[\w.+-]+", kind):
                yield _text(name), f"data:{kind};base64,{re.sub(r'[^A-Za-z0-9+/=]', '', _text(data))}"


def _ran_cleanly(outputs: object) -> bool:
    listed = outputs if isinstance(outputs, list) else []
    kinds = {_text(_field(each, "name") or _field(each, "output_type")) for each in listed}
    return "stdout" in kinds and not kinds & {"stderr", "error"}


def _field(value: object, *path: str) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: object) -> str:
    parts = value if isinstance(value, list) else [value]
    text = "".join(part for part in parts if isinstance(part, str))
    return re.sub(r"\r\n?", "\n", text).encode(errors="replace").decode()
