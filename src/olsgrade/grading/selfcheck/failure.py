"""Why a self-check did not pass, as the few labelled lines that the student reads.

Those lines are called rows, and are kept as a dict from the key of a label to its text. For example,
`{"row.returned": "None"}` is shown as `Returned: None`. A row with an empty text is not shown.
"""

import linecache
import textwrap
from collections.abc import Collection
from types import CodeType

from olsgrade.grading.selfcheck.state import message_text

MAX_SHOWN = 240  # characters of one value or error
WIDTH = 88  # JupyterLab has room for that in a window of 1280 pixels, beside its list of files
CAUSE = "row.mistake"  # the key of the row that names the mistake, where that is known
# These rows are not wrapped, so that they can be pasted.
CODE_ROWS = ("row.call", "row.your-line", "row.line", "row.returned", "row.expected")
# These rows are shown below all others. "row.first" says which earlier exercise to put right first.
LAST_ROWS = (CAUSE, "row.hint", "row.first")
ALIGNED_ROWS = (*CODE_ROWS, *LAST_ROWS, "row.problem", "row.raised")  # the longest of their labels sets the column

Rows = dict[str, str]


class Failure(Exception):
    """The reason why an answer does not pass its self-check.

    `rows` explain it in full. `reason` says it in a few words that follow the exercise's name, as in "gram is not
    written yet". `called` names the notebook's functions that ran during the failing call.
    """

    outcome = ""  # sums up a wrong result or an exception, so that `outcomes.py` can recognise a known mistake by it
    is_endless = False  # the call ran out of time

    def __init__(self, rows: Rows, reason: str = "", called: Collection[str] = ()):
        self.rows = rows
        self.reason = reason or message_text("state.fails")
        self.called = called


def failure_with_hint(hint_key: str, reason_key: str, **fields: str) -> Failure:
    """Return a failure whose only row is a hint. The two keys name messages, and `fields` fill in both."""
    return Failure({"row.hint": message_text(hint_key, **fields)}, message_text(reason_key, **fields))


def laid_out(heading: str, rows: Rows) -> str:
    """Return the heading with the rows under it, in two columns: the labels and their texts."""
    label_width = max(len(message_text(key)) for key in ALIGNED_ROWS)
    indent = " " * (label_width + len("  : "))  # up to the second column: two spaces, a label, a colon and a space
    lines = [heading]
    # False sorts before True, so `LAST_ROWS` go last. The order is otherwise kept.
    for key in sorted(rows, key=lambda key: key in LAST_ROWS):
        text = rows[key]
        label = f"  {message_text(key)}: ".ljust(len(indent))
        if not text:
            continue
        if key in CODE_ROWS:
            lines.append(label + text)
        else:
            lines += textwrap.wrap(text, WIDTH, initial_indent=label, subsequent_indent=indent, break_on_hyphens=False)
    return "\n".join(lines)


def clipped(text: str) -> str:
    """Return the text on one line, cut short if it is long."""
    return textwrap.shorten(text, MAX_SHOWN, placeholder=" ...")


def quoted_line(code: CodeType, number: int) -> str:
    """Return a line of the student's code with its place, as in `return X @ X    (line 3, in gram)`."""
    source = linecache.getline(code.co_filename, number).strip()
    return message_text("check.place", source=source, number=number, name=code.co_name)
