"""Processes that are forked from one which has spent its seconds on the imports already."""

import gc
import multiprocessing
import os
import sys

from olsgrade import cli

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(
    [
        "nbgrader.apps.nbgraderapp",
        "olsgrade.apps.commands.app",
        "olsgrade.apps.web.server",
        "olsgrade.grading.engine.engine",
    ]
)


def _program(args, cwd, pipe):
    gc.freeze()  # so that no time goes on searching the imports for garbage
    os.chdir(cwd)
    sys.stdout = sys.stderr = os.fdopen(pipe.fileno(), "w", encoding="utf-8", closefd=False)
    sys.argv = ["olsgrade", *args]
    sys.exit(cli.program())


def start_olsgrade(*args):
    """Starts a command in the working directory. Gives its process, and an open file with all that it prints."""
    receiver, sender = FORKS.Pipe(duplex=False)
    with receiver, sender:
        process = FORKS.Process(target=_program, args=(args, os.getcwd(), sender))
        process.start()
        return process, open(os.dup(receiver.fileno()), encoding="utf-8")
