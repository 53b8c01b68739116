"""Why a self-check did not pass, as a few labelled lines."""

import linecache
import textwrap
from collections.abc import Collection
from types import CodeType

MAX_SHOWN = 240
WIDTH, INDENT = 88, 13  # JupyterLab has room for that in a window of 1280 pixels, beside its list of files
CAUSE = "Mistake"  # the label of a cause that is known
CODE_ROWS = ("Call", "Your line", "Line", "Returned", "Expected")  # not wrapped, so that they can be pasted


class Failure(Exception):
    """`reason` completes "gram ...". `called` names the notebook's functions that had a part in it."""

    outcome = ""  # of the call, if the result is what is wrong: see `outcomes.py`

    def __init__(self, rows: dict[str, str], reason: str = "fails its self-check", called: Collection[str] = ()):
        self.rows, self.reason, self.called = rows, reason, called


def laid_out(heading: str, rows: dict[str, str]) -> str:
    lines = [heading]
    for label, text in sorted(rows.items(), key=lambda row: row[0] in (CAUSE, "Hint", "Also", "First")):
        start = f"  {label}:".ljust(INDENT)
        if label not in CODE_ROWS:
            lines += textwrap.wrap(
                text, WIDTH, initial_indent=start, subsequent_indent=" " * INDENT, break_on_hyphens=False
            )
        elif text:
            lines.append(start + text)
    return "\n".join(lines)


def clipped(text: str) -> str:
    return textwrap.shorten(text, MAX_SHOWN, placeholder=" ...")


def quoted_line(code: CodeType, number: int) -> str:
    source = linecache.getline(code.co_filename, number).strip()
    return f"{source}    (line {number}, in {code.co_name})"
