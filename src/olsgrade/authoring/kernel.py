"""Runs one of the course's own notebooks in a real kernel, outside the sandbox, and reads what its cells showed.

A *self-check* is a cell that tries a student's function on visible examples. When it fails, it prints a report and
raises no error, so that the rest of the notebook still runs.
"""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import nbclient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from olsgrade.common import files
from olsgrade.common.messages import message

KERNEL_OPTIONS = ["--IPKernelApp.log_level=ERROR", "--InteractiveShell.xmode=Minimal"]


class RunStopped(Exception):
    """A notebook did not run to its end. The message says in which cell, and why."""


def run(notebook: NotebookNode, data: Mapping[str, bytes]) -> None:
    """Run all the cells in a fresh kernel, and leave their outputs in the notebook.

    `data` maps the name of each data file to its content, and the cells run in a temporary folder with those files.
    Raise `RunStopped` if a cell raises an error or takes too long, or if the kernel dies.
    """
    reached = ["Before the first cell"]  # each cell is added as it starts, so the last item says where a run stopped
    client = nbclient.NotebookClient(
        notebook,
        timeout=120,
        kernel_name="python3",
        extra_arguments=KERNEL_OPTIONS,
        on_cell_execute=lambda cell, cell_index: reached.append(f"Cell {cell.get('id', '?')}"),
    )
    try:
        with tempfile.TemporaryDirectory(prefix="olsgrade-", ignore_cleanup_errors=True) as folder:
            for name, content in data.items():
                files.write(Path(folder, name), content)
            client.execute(cwd=folder)
    except CellExecutionError as error:
        raise RunStopped(f"{reached[-1]}: {error.ename}: {error.evalue}") from error
    except (CellTimeoutError, DeadKernelError) as error:
        raise RunStopped(f"{reached[-1]}: {type(error).__name__}") from error


def printed(cell: NotebookNode) -> str:
    """Return all that the cell wrote to stdout and stderr."""
    return "".join(output.text for output in cell.get("outputs", ()) if output.output_type == "stream")


def fault(cell: NotebookNode) -> str:
    """Return the error that the cell raised, or all that it printed if that reports a failure. Otherwise return ""."""
    for output in cell.get("outputs", ()):
        if output.output_type == "error":
            return f"{output.ename}: {output.evalue}"
    text = printed(cell)
    not_passed = message("check.not-passed", name="")  # ": self-check not passed.", which follows any exercise's name
    unfinished = message("check.unfinished")  # "This cell could not finish.", printed in place of a traceback
    if str(not_passed) in text or str(unfinished) in text:
        return " ".join(text.split())
    return ""


def is_waiting(cell: NotebookNode) -> bool:
    """Tell whether the cell printed that it waits for an exercise to be solved.

    That message is recognised by its opening words, up to the number of the exercise.
    """
    sample = str(message("check.waiting", number="|", name="", state=""))  # the | marks where the number goes
    opening_words = sample.partition("|")[0]
    return opening_words in printed(cell)
