"""Runs a notebook in a real kernel, and reads what its cells showed."""

import nbclient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from olsgrade.authoring.selfcheck.checks import NOT_PASSED
from olsgrade.authoring.selfcheck.kernel import UNFINISHED

KERNEL = ["--IPKernelApp.log_level=ERROR", "--InteractiveShell.xmode=Minimal"]


class RunStopped(Exception):
    """The message says where and why."""


def run(notebook: NotebookNode) -> None:
    """As "Restart and run all" does. The outputs are left in the notebook."""
    started: list[str] = []
    client = nbclient.NotebookClient(
        notebook,
        timeout=120,
        kernel_name="python3",
        extra_arguments=KERNEL,
        on_cell_execute=lambda cell, cell_index: started.append(cell.get("id", "?")),
    )
    try:
        client.execute()
    except CellExecutionError as error:
        raise RunStopped(f"Cell {started[-1]}: {error.ename}: {error.evalue}") from error
    except (CellTimeoutError, DeadKernelError) as error:
        raise RunStopped(f"Cell {started[-1]}: {type(error).__name__}") from error


def printed(cell: NotebookNode) -> str:
    return "".join(output.text for output in cell.get("outputs", ()) if output.output_type == "stream")


def fault(cell: NotebookNode) -> str:
    """The error that the cell raised, or the report that the self-checks gave in place of one. Empty if neither."""
    for output in cell.get("outputs", ()):
        if output.output_type == "error":
            return f"{output.ename}: {output.evalue}"
    text = printed(cell)
    return " ".join(text.split()) if NOT_PASSED in text or UNFINISHED in text else ""
