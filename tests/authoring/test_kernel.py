"""Running one of the course's own notebooks."""

import nbclient
import nbformat
import pytest
from nbclient.exceptions import DeadKernelError

from olsgrade.authoring import kernel


def test_a_kernel_that_dies_before_any_cell_is_reported(monkeypatch):
    def die(_client, **_options):
        raise DeadKernelError("Kernel died")

    monkeypatch.setattr(nbclient.NotebookClient, "execute", die)
    with pytest.raises(kernel.RunStopped, match=r"^Before the first cell: DeadKernelError$"):
        kernel.run(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1")]), {})
