"""Runs a command, and turns errors into messages and exit codes. The commands are in `commands`."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from olsgrade.common.errors import UserError
from olsgrade.sandbox.confinement.isolation import ONE_THREAD


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.update(ONE_THREAD)  # before NumPy loads
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    from olsgrade.apps.commands.app import app

    try:
        app(argv, prog_name="olsgrade")
    except SystemExit as end:
        if end.code == 130:
            print("olsgrade: stopped. Run the same command to go on.", file=sys.stderr)
        return int(end.code or 0)
    except UserError as error:
        print(f"olsgrade: {error}", file=sys.stderr)
    except OSError as error:
        print(f"olsgrade: {error}. Nothing is lost: put that right, and run the command again.", file=sys.stderr)
    return 1


def program() -> int:
    """`main` as a process of its own. Most of what it allocates is libraries, where a search for garbage finds none."""
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status
