"""Parses the command line, and turns errors into messages and exit codes. The work is in `commands`."""

import argparse
import gc
import importlib.metadata
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from olsgrade.errors import UserError
from olsgrade.sandbox.isolation import ONE_THREAD


def parser() -> argparse.ArgumentParser:
    from olsgrade.commands import arguments, authoring, grading, marking, returning

    top = argparse.ArgumentParser(prog="olsgrade", description="An autograded course on ordinary least squares.")
    top.add_argument("--version", action="version", version=f"olsgrade {importlib.metadata.version('olsgrade')}")
    commands = arguments.Commands(top)
    for group in (grading, marking, returning, authoring):
        group.declare(commands)
    return top


def parse(argv: Sequence[str] | None) -> dict[str, Any]:
    """argparse leaves over the paths that follow an option, where none came before it."""
    top = parser()
    arguments, rest = top.parse_known_args(argv)
    if rest and ("paths" not in arguments or any(each.startswith("-") for each in rest)):
        top.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        arguments.paths += map(Path, rest)
    return vars(arguments)


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.update(ONE_THREAD)  # before NumPy loads
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        arguments = parse(argv)
        return int(arguments.pop("command")(**arguments) or 0)
    except UserError as error:
        print(f"olsgrade: {error}", file=sys.stderr)
    except OSError as error:
        print(f"olsgrade: {error}. Nothing is lost: put that right, and run the command again.", file=sys.stderr)
    except KeyboardInterrupt:
        print("olsgrade: stopped. Run the same command to go on.", file=sys.stderr)
        return 130
    return 1


def program() -> int:
    """`main` as a process of its own. Most of what it allocates is libraries, where a search for garbage finds none."""
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status
