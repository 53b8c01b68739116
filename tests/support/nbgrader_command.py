"""nbgrader's own command. Each call gets a process."""

import os
import sys
import sysconfig

from forks import FORKS


def _main(args, cwd, log):
    from nbgrader.apps import nbgraderapp

    os.chdir(cwd)
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    os.environ["JUPYTER_DATA_DIR"] = str(cwd / ".data")
    sys.argv = ["nbgrader", *args]
    with log.open("w") as file:
        os.dup2(file.fileno(), sys.stderr.fileno())
    nbgraderapp.main()


def nbgrader(*args, cwd, check=True):
    log = cwd.parent / "nbgrader.log"
    process = FORKS.Process(target=_main, args=(args, cwd, log))
    process.start()
    process.join()
    assert (process.exitcode == 0) == check, log.read_text("utf-8")
