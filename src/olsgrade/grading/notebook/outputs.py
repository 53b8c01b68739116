"""Reads the outputs that were saved with a code cell, and turns them into Markdown for a marker.

An output is JSON that may be malformed. So `part_of(output, "data", "text/html")` stands for
`output["data"]["text/html"]`, and gives None if that fails. `text_of` makes a string of it, which is "" for None.
"""

import re

from olsgrade.grading.notebook import pictures
from olsgrade.grading.notebook.cells import Cell, data_address, part_of, text_of

PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
SVG_TYPE = "image/svg+xml"
PROSE_TYPES = ("text/markdown", "text/latex")
MAX_TEXT = 20_000  # the characters of one plain output that are shown
TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*m")
STYLE_OR_SCRIPT = re.compile(r"(?is)<(style|script)\b.*?(</\1>|\Z)")  # a whole element, or one left open to the end
SHORTEST_FENCE = 4  # backticks


def as_markdown(cell: Cell) -> list[str]:
    """Return each of a cell's outputs as Markdown. Those that show nothing are left out."""
    return [markdown for markdown in map(_markdown_of, cell.output_list) if markdown]


def has_prose(cell: Cell) -> bool:
    """Tell whether any output of a cell is Markdown or LaTeX."""
    return any(part_of(output, "data", media_type) for output in cell.output_list for media_type in PROSE_TYPES)


def fenced(text: str, language: str = "") -> str:
    """Return the text as a Markdown code block, whose fence is longer than any run of backticks in the text."""
    longest_run = max(map(len, re.findall(r"`+", text)), default=0)
    fence = "`" * max(SHORTEST_FENCE, longest_run + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def ran_cleanly(cell: Cell) -> bool:
    """Tell whether a cell's outputs show that it printed something, raised no error and wrote nothing to stderr."""
    # Printed text has the "name" stdout or stderr. Any other output only has an "output_type", such as "error".
    kinds = {text_of(part_of(output, "name") or part_of(output, "output_type")) for output in cell.output_list}
    return "stdout" in kinds and "stderr" not in kinds and "error" not in kinds


def _markdown_of(output: object) -> str:
    """Return one output as Markdown. As in Jupyter, its richest form counts: a picture, prose, HTML or plain text."""

    def content(media_type: str) -> str:
        """Return the output in this form, or "" if it has none."""
        return text_of(part_of(output, "data", media_type))

    for media_type in PICTURE_TYPES:
        if encoded := content(media_type):
            return f"![]({data_address(media_type, encoded)})"
    if svg := content(SVG_TYPE):
        return f'<img src="{pictures.address_of(SVG_TYPE, svg.encode())}">'
    for media_type in PROSE_TYPES:
        if prose := content(media_type):
            return prose
    if html := content("text/html"):
        html = STYLE_OR_SCRIPT.sub("", html)
        # Remove blank lines and indents. In Markdown, a blank line ends a block of HTML.
        return re.sub(r"\n\s*", "\n", html).strip()

    text = content("text/plain") or _printed_text_or_error(output)
    text = TERMINAL_COLOUR.sub("", text).rstrip()
    if len(text) > MAX_TEXT:
        text = f"{text[:MAX_TEXT]} …"
    return fenced(text) if text else ""


def _printed_text_or_error(output: object) -> str:
    """Return the text that an output says was printed, or else its error, like "ValueError: too few rows"."""
    if printed := text_of(part_of(output, "text")):
        return printed
    class_and_message = (text_of(part_of(output, key)) for key in ("ename", "evalue"))
    return ": ".join(filter(None, class_and_message))
