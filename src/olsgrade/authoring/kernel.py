"""Runs a notebook in a real kernel, and reads what its cells showed."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

import nbclient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from olsgrade.common import files
from olsgrade.common.messages import Message, message

KERNEL = ["--IPKernelApp.log_level=ERROR", "--InteractiveShell.xmode=Minimal"]


class RunStopped(Exception):
    """The message says where and why."""


def run(notebook: NotebookNode, data: Mapping[str, bytes]) -> None:
    """As "Restart and run all" does, in a new folder with the data files. The outputs are left in the notebook."""
    started: list[str] = []
    client = nbclient.NotebookClient(
        notebook,
        timeout=120,
        kernel_name="python3",
        extra_arguments=KERNEL,
        on_cell_execute=lambda cell, cell_index: started.append(cell.get("id", "?")),
    )
    try:
        with tempfile.TemporaryDirectory(prefix="olsgrade-", ignore_cleanup_errors=True) as folder:
            for name, content in data.items():
                files.write(Path(folder, name), content)
            client.execute(cwd=folder)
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
    signs = (message("check.not-passed", name=""), Message("check.unfinished"))
    return " ".join(text.split()) if any(str(each) in text for each in signs) else ""


def is_waiting(cell: NotebookNode) -> bool:
    return str(message("check.waiting", number="|", name="", state="")).partition("|")[0] in printed(cell)
