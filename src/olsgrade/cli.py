"""Runs a command, and turns errors into messages and exit codes. The commands are in `apps/commands`."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from olsgrade.common.errors import UserError
from olsgrade.sandbox.confinement.isolation import ONE_THREAD

INTERRUPTED = 130  # the exit code after Ctrl-C
ALLOCATIONS_PER_COLLECTION = 100_000


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command that `argv` gives, by default the process's own arguments, and return its exit code.

    An error that the user can put right is printed as one line, and gives exit code 1.
    """
    os.environ.update(ONE_THREAD)  # NumPy reads its number of threads as it loads, so `app` is imported only after this
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a character that the terminal lacks is printed as an escape
    from olsgrade.apps.commands.app import app

    try:
        app(argv, prog_name="olsgrade")
    except SystemExit as end:  # Typer always ends like this, also after a success
        if end.code == INTERRUPTED:
            print("olsgrade: stopped. Run the same command to go on.", file=sys.stderr)
        return int(end.code or 0)  # a code of None means success
    except UserError as error:
        print(f"olsgrade: {error}", file=sys.stderr)
    except OSError as error:
        print(f"olsgrade: {error}. Nothing is lost: put that right, and run the command again.", file=sys.stderr)
    return 1


def program() -> int:
    """Run `main` as the `olsgrade` program, with less garbage collection, and return its exit code.

    Most objects come from importing libraries and live until the end, so searching them for garbage only costs time.
    """
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    status = main()
    gc.freeze()  # so that Python does not search for garbage as it exits
    return status
