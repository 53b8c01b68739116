"""Reads a notebook's cells. It asks no more of the file than that takes, so old and invalid notebooks open too."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.notebook.set_up import without_self_checks

MEGABYTE = 1 << 20
MAX_NOTEBOOK_BYTES = 32 * MEGABYTE
MAX_DEPTH = 100  # of JSON's lists and objects inside each other
MAX_CONTAINERS = 500_000  # JSON's lists and objects
MAX_CELLS = 2000
MAX_CODE = 500_000  # characters, in all code cells together

BYTE_ORDER_MARK = b"\xef\xbb\xbf"
# Files that students hand in by mistake, by how they start in lower case.
LOOKALIKES = {b"%pdf": Message("file.pdf"), b"<": Message("file.web-page"), b"pk\x03": Message("file.archive")}


class UnreadableError(Exception):
    """A file that was handed in cannot be used. `problem` completes the sentence "The file ..."."""

    def __init__(self, problem: Words) -> None:
        super().__init__(problem)
        self.problem = problem


@dataclass(frozen=True)
class Cell:
    """One cell of a notebook."""

    number: int  # counted from 1. It is negated for a cell of the lesson that runs along with a student's cells
    kind: str  # such as "code" or "markdown"
    source: str
    tag: str  # nbgrader's grade_id, or else the cell's id
    pictures: tuple[tuple[str, str], ...] = ()  # the name and the `data:` address of each attached picture
    outputs: Any = field(default=None, compare=False, repr=False)  # the JSON as it was saved, which may be malformed
    notebook_name: str = ""  # the name of the notebook that the cell is in. Only an nbgrader assignment sets this

    @property
    def output_list(self) -> list[object]:
        """The saved outputs, or an empty list if they are missing or are not a list."""
        return self.outputs if isinstance(self.outputs, list) else []


def read(data: bytes) -> list[Cell]:
    """Return the cells of a notebook's file, or raise `UnreadableError`."""
    return cells_of(parse(data))


def parse(data: bytes) -> dict[str, Any]:
    """Return the JSON object in a notebook's file, or raise `UnreadableError` with what is wrong with the file."""
    if len(data) > MAX_NOTEBOOK_BYTES:
        raise UnreadableError(message("file.large-notebook", limit=MAX_NOTEBOOK_BYTES // MEGABYTE))
    start = data[:200].removeprefix(BYTE_ORDER_MARK).lstrip().lower()
    for signature, problem in LOOKALIKES.items():
        if start.startswith(signature):
            raise UnreadableError(problem)
    try:
        text = data.decode(json.detect_encoding(data))
        _check_nesting(text)
        notebook = json.loads(text, strict=False)  # which allows line breaks and tabs inside strings
    except UnicodeDecodeError:
        raise UnreadableError(Message("file.not-text")) from None
    except ValueError:
        if not data.strip():
            raise UnreadableError(Message("file.empty")) from None
        starts_like_json = start.startswith(b"{")
        raise UnreadableError(Message("file.cut-short" if starts_like_json else "file.no-notebook")) from None
    if not isinstance(notebook, dict):
        raise UnreadableError(Message("file.no-notebook"))
    return notebook


def cells_of(notebook: dict[str, Any]) -> list[Cell]:
    """Return the cells in a notebook's JSON. Raise `UnreadableError` if the cells are missing or exceed our limits.

    A hand-out may hold olsgrade's code for the self-checks, which students run to test their answers. That code is cut
    from each cell's source, since grading does not need it.
    """
    raw_cells = notebook.get("cells")
    worksheets = notebook.get("worksheets")
    if worksheets and isinstance(worksheets, list):  # version 3 of the notebook format keeps its cells there
        raw_cells = part_of(worksheets[0], "cells")
    if not isinstance(raw_cells, list):
        raise UnreadableError(Message("file.no-cells"))
    if len(raw_cells) > MAX_CELLS:
        raise UnreadableError(message("file.many-cells", limit=MAX_CELLS))

    cells = [  # in version 3, the source of a code cell is its "input"
        Cell(
            number,
            kind=text_of(part_of(raw, "cell_type")) or "code",  # a damaged cell may have no type
            source=without_self_checks(text_of(part_of(raw, "source") or part_of(raw, "input"))),
            tag=text_of(part_of(raw, "metadata", "nbgrader", "grade_id") or part_of(raw, "id")),
            pictures=tuple(_attached_pictures(part_of(raw, "attachments"))),
            outputs=part_of(raw, "outputs"),
            notebook_name=text_of(part_of(raw, "metadata", "olsgrade", "part")),  # written by `joining.py`
        )
        for number, raw in enumerate(raw_cells, 1)
    ]
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_CODE:
        raise UnreadableError(message("file.much-code", limit=MAX_CODE))
    return cells


def _check_nesting(text: str) -> None:
    """Raise `UnreadableError` if a JSON text has too many lists and objects, or nests them too deeply.

    This counts the brackets outside strings without parsing the text, which could exhaust the memory or the stack.
    """
    without_escapes = text.replace("\\\\", "").replace('\\"', "")  # each quote that is left opens or closes a string
    characters = np.frombuffer(without_escapes.encode(errors="ignore"), np.uint8)
    in_string = np.logical_xor.accumulate(characters == ord('"'))  # true after an odd number of quotes
    opens = ((characters == ord("[")) | (characters == ord("{"))) & ~in_string
    closes = ((characters == ord("]")) | (characters == ord("}"))) & ~in_string
    if np.count_nonzero(opens) > MAX_CONTAINERS:
        raise UnreadableError(message("file.many-objects", limit=MAX_CONTAINERS))
    changes = opens.view(np.int8) - closes.view(np.int8)  # 1 at an opening bracket, and -1 at a closing one
    depths = changes[changes != 0].cumsum(dtype=np.int32)
    if depths.max(initial=0) > MAX_DEPTH:
        raise UnreadableError(message("file.deep", limit=MAX_DEPTH))


def _attached_pictures(attachments: object) -> Iterator[tuple[str, str]]:
    """Yield the name and the `data:` address of each picture among a cell's attachments. Skip what is malformed."""
    if not isinstance(attachments, dict):
        return
    for name, by_media_type in attachments.items():
        if not isinstance(by_media_type, dict):
            continue
        for media_type, encoded in by_media_type.items():
            if re.fullmatch(r"image/[\w.+-]+", media_type):
                yield text_of(name), data_address(media_type, text_of(encoded))


def data_address(media_type: str, encoded: str) -> str:
    """Return the `data:` address for a text in base 64. Line breaks and other stray characters are left out."""
    clean = re.sub(r"[^A-Za-z0-9+/=]", "", encoded)
    return f"data:{media_type};base64,{clean}"


def line_of(source: str, number: int) -> str:
    """Return the line with this number, counted from 1 and stripped. It is empty if there is no such line."""
    line_if_any = source.split("\n")[number - 1 : number]
    return "".join(line_if_any).strip()


def part_of(value: object, *keys: str) -> object:
    """Look up the keys in turn in nested dicts, as in `value["metadata"]["nbgrader"]`. Return None if that fails."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_of(value: object) -> str:
    """Return the text that a notebook stores as a string or as a list of lines. Anything else in it is left out.

    All lines then end in a plain newline, and a character that UTF-8 cannot encode becomes a question mark.
    """
    parts: list[Any] = value if isinstance(value, list) else [value]
    try:
        text = "".join(parts)
    except TypeError:  # some part is not a string. Only then are the parts checked one by one, since checking is slow
        text = "".join(part for part in parts if isinstance(part, str))
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.encode(errors="replace").decode()
