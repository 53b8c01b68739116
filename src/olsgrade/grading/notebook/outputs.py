"""A code cell's saved outputs, as Markdown. Of each, the richest form counts, as in Jupyter."""

import base64
import re
from collections.abc import Iterator

from olsgrade.grading.notebook.cells import Cell, part_of, text_of

PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
DRAWING, PROSE = "image/svg+xml", ("text/markdown", "text/latex")
MAX_TEXT = 20_000
COLOUR = re.compile(r"\x1b\[[\d;]*m")


def as_markdown(cell: Cell) -> list[str]:
    return list(filter(None, map(_shown, _saved_outputs(cell))))


def has_prose(cell: Cell) -> bool:
    return any(part_of(each, "data", kind) for each in _saved_outputs(cell) for kind in PROSE)


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([4, *(len(each) + 1 for each in re.findall(r"`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _saved_outputs(cell: Cell) -> Iterator[object]:
    yield from cell.outputs if isinstance(cell.outputs, list) else ()


def _shown(output: object) -> str:
    def form(kind: str) -> str:
        return text_of(part_of(output, "data", kind))

    if kind := next(filter(form, PICTURES), None):
        return f"![](data:{kind};base64,{re.sub(r'[^A-Za-z0-9+/=]', '', form(kind))})"
    if form(DRAWING):
        return f'<img src="data:{DRAWING};base64,{base64.b64encode(form(DRAWING).encode()).decode()}">'
    if kind := next(filter(form, PROSE), None):
        return form(kind)
    if form("text/html"):  # with a blank line in it, the rest would be read as Markdown
        return re.sub(r"\n\s*", "\n", re.sub(r"(?is)<(style|script)\b.*?(</\1>|\Z)", "", form("text/html"))).strip()
    error = ": ".join(filter(None, (text_of(part_of(output, each)) for each in ("ename", "evalue"))))
    text = COLOUR.sub("", form("text/plain") or text_of(part_of(output, "text")) or error).rstrip()
    return text and fenced(text if len(text) <= MAX_TEXT else f"{text[:MAX_TEXT]} …")
