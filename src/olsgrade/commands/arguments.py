"""How a command declares its arguments, and those that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Commands:
    def __init__(self, top: argparse.ArgumentParser) -> None:
        self._parsers = top.add_subparsers(metavar="COMMAND", required=True)

    def add(self, command: Callable[..., bool | None], text: str, *shared: str) -> argparse.ArgumentParser:
        """The command takes its arguments by name. It returns True to fail with no further message."""
        sub = self._parsers.add_parser(command.__name__, help=text, description=text)
        sub.set_defaults(command=command)
        for argument in shared:
            sub.add_argument(argument, **SHARED[argument])
        return sub


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def student_id(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise argparse.ArgumentTypeError("must be printable text, and not empty")
    return text.strip()


SHARED: dict[str, dict[str, Any]] = {
    "assignment": {"help": "such as closed-form"},
    "results": {"type": Path, "metavar": "DIR", "help": "the folder that `grade` wrote"},
    "--out": {"type": Path, "metavar": "DIR", "help": "the results folder (default: results/ASSIGNMENT)"},
    "--jobs": {"type": positive, "metavar": "N", "help": "notebooks at a time (default: one for each core)"},
    "--seed": {"type": int, "metavar": "N", "help": "draw the cases from this, and not from a new secret"},
    "--unconfined": {"action": "store_true", "help": "trust the notebooks, and run them without a sandbox"},
}
