"""Why a self-check did not pass, as a few labelled lines. A label is a key, such as `row.hint`."""

import linecache
import textwrap
from collections.abc import Collection
from types import CodeType

from olsgrade.grading.selfcheck.state import message_text

MAX_SHOWN = 240
WIDTH = 88  # JupyterLab has room for that in a window of 1280 pixels, beside its list of files
CAUSE = "row.mistake"  # the label of a cause that is known
# These are not wrapped, so that they can be pasted.
CODE_ROWS = ("row.call", "row.your-line", "row.line", "row.returned", "row.expected")
LAST_ROWS = (CAUSE, "row.hint", "row.first")


class Failure(Exception):
    """`reason` completes "gram ...". `called` names the notebook's functions that had a part in it."""

    outcome = ""  # of the call, if the result is what is wrong: see `outcomes.py`
    is_endless = False

    def __init__(self, rows: dict[str, str], reason: str = "", called: Collection[str] = ()):
        self.rows, self.reason, self.called = rows, reason or message_text("state.fails"), called


def laid_out(heading: str, rows: dict[str, str]) -> str:
    lines, indent = (
        [heading],
        4 + max(len(message_text(each)) for each in (*CODE_ROWS, *LAST_ROWS, "row.problem", "row.raised")),
    )
    for label, text in sorted(rows.items(), key=lambda row: row[0] in LAST_ROWS):
        start = f"  {message_text(label)}:".ljust(indent - 1) + " "
        if label not in CODE_ROWS:
            lines += textwrap.wrap(
                text, WIDTH, initial_indent=start, subsequent_indent=" " * indent, break_on_hyphens=False
            )
        elif text:
            lines.append(start + text)
    return "\n".join(lines)


def clipped(text: str) -> str:
    return textwrap.shorten(text, MAX_SHOWN, placeholder=" ...")


def quoted_line(code: CodeType, number: int) -> str:
    source = linecache.getline(code.co_filename, number).strip()
    return message_text("check.place", source=source, number=number, name=code.co_name)
