"""Reads a notebook's cells. Asks for no more than that takes, so old and invalid notebooks open too."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.notebook.set_up import without_self_checks

MAX_BYTES = 32 << 20
MAX_DEPTH = 100
MAX_CONTAINERS = 500_000
MAX_CELLS = 2000
MAX_CODE = 500_000

LOOKALIKES = {b"%pdf": Message("file.pdf"), b"<": Message("file.web-page"), b"pk\x03": Message("file.archive")}


class UnreadableError(Exception):
    def __init__(self, problem: Words) -> None:
        super().__init__(problem)
        self.problem = problem  # completes "The file ..."


@dataclass(frozen=True)
class Cell:
    number: int  # from 1, as a reader counts
    kind: str
    source: str
    tag: str  # nbgrader's grade_id, else the cell's id
    pictures: tuple[tuple[str, str], ...] = ()  # attachments: each one's name, and its data as an address
    ran_cleanly: bool = False  # its saved output has text, and no error
    outputs: Any = field(default=None, compare=False, repr=False)  # as they were saved; `outputs.py` reads them
    part: str = ""  # the notebook that it is in, where an assignment is nbgrader's


def read(data: bytes) -> list[Cell]:
    return cells_of(parse(data))


def parse(data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise UnreadableError(message("file.large-notebook", limit=MAX_BYTES >> 20))
    start = data[:200].removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    for signature, problem in LOOKALIKES.items():
        if start.startswith(signature):
            raise UnreadableError(problem)
    try:
        text = data.decode(json.detect_encoding(data))
        _check_nesting(text)
        notebook = json.loads(text, strict=False)
    except UnicodeDecodeError:
        raise UnreadableError(Message("file.not-text")) from None
    except ValueError:
        cause = Message("file.cut-short") if start.startswith(b"{") else Message("file.no-notebook")
        raise UnreadableError(cause if data.strip() else Message("file.empty")) from None
    if not isinstance(notebook, dict):
        raise UnreadableError(Message("file.no-notebook"))
    return notebook


def cells_of(notebook: dict[str, Any]) -> list[Cell]:
    raw = notebook.get("cells")
    if isinstance(sheets := notebook.get("worksheets"), list) and sheets:  # format 3
        raw = part_of(sheets[0], "cells")
    if not isinstance(raw, list):
        raise UnreadableError(Message("file.no-cells"))
    if len(raw) > MAX_CELLS:
        raise UnreadableError(message("file.many-cells", limit=MAX_CELLS))
    cells = [
        Cell(
            number,
            text_of(part_of(cell, "cell_type")) or "code",
            without_self_checks(text_of(part_of(cell, "source") or part_of(cell, "input"))),
            text_of(part_of(cell, "metadata", "nbgrader", "grade_id") or part_of(cell, "id")),
            tuple(_pictures(part_of(cell, "attachments"))),
            _ran_cleanly(part_of(cell, "outputs")),
            part_of(cell, "outputs"),
            text_of(part_of(cell, "metadata", "olsgrade", "part")),
        )
        for number, cell in enumerate(raw, 1)
    ]
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE:
        raise UnreadableError(message("file.much-code", limit=MAX_CODE))
    return cells


def _check_nesting(text: str) -> None:
    unescaped = text.replace("\\\\", "").replace('\\"', "")
    signs = np.frombuffer(unescaped.encode(errors="ignore"), "u1")
    in_string = np.logical_xor.accumulate(signs == ord('"'))
    opens = ((signs == ord("[")) | (signs == ord("{"))) & ~in_string
    closes = ((signs == ord("]")) | (signs == ord("}"))) & ~in_string
    if np.count_nonzero(opens) > MAX_CONTAINERS:
        raise UnreadableError(message("file.many-objects", limit=MAX_CONTAINERS))
    steps = opens.view("i1") - closes.view("i1")
    if steps[steps != 0].cumsum(dtype="i4").max(initial=0) > MAX_DEPTH:
        raise UnreadableError(message("file.deep", limit=MAX_DEPTH))


def _pictures(attachments: object) -> Iterator[tuple[str, str]]:
    for name, forms in attachments.items() if isinstance(attachments, dict) else ():
        for kind, data in forms.items() if isinstance(forms, dict) else ():
            if re.fullmatch(r"image/[\w.+-]+", kind):
                yield text_of(name), f"data:{kind};base64,{re.sub(r'[^A-Za-z0-9+/=]', '', text_of(data))}"


def _ran_cleanly(outputs: object) -> bool:
    listed = outputs if isinstance(outputs, list) else []
    kinds = {text_of(part_of(each, "name") or part_of(each, "output_type")) for each in listed}
    return "stdout" in kinds and not kinds & {"stderr", "error"}


def part_of(value: object, *path: str) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_of(value: object) -> str:
    """Return the text that a notebook stores as a string or as a list of lines. Anything else in it is left out."""
    parts: list[Any] = value if isinstance(value, list) else [value]
    try:
        text = "".join(parts)
    except TypeError:  # which is rare, and looking at each line takes most of the time of reading a notebook
        text = "".join(part for part in parts if isinstance(part, str))
    return text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace").decode()
