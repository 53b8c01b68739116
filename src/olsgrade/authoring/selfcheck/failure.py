"""Why a self-check did not pass, as a few labelled lines."""

import linecache
import textwrap
from collections.abc import Collection
from types import CodeType

MAX_SHOWN = 240


class Failure(Exception):
    """`reason` completes "gram ...". `called` names the notebook's functions that had a part in it."""

    def __init__(self, rows: dict[str, str], reason: str = "fails its self-check", called: Collection[str] = ()):
        self.rows, self.reason, self.called = rows, reason, called


def laid_out(heading: str, rows: dict[str, str]) -> str:
    lines = [f"  {label + ':':<11}{text}" for label, text in rows.items() if text]
    return "\n".join([heading, *lines])


def clipped(text: str) -> str:
    return textwrap.shorten(text, MAX_SHOWN, placeholder=" ...")


def quoted_line(code: CodeType, number: int) -> str:
    source = linecache.getline(code.co_filename, number).strip()
    return f"{source}    (line {number}, in {code.co_name})"
