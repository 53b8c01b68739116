"""What a confined child checks on itself, before it runs anything."""

import sysconfig
from pathlib import Path

import numpy as np


def prove() -> None:
    """Too tight a confinement would fail right answers, and too loose a one would show them."""
    for library in (sysconfig, np):
        Path(str(library.__file__)).open("rb").close()
    try:
        Path(__file__).open("rb").close()
    except PermissionError:
        return
    raise PermissionError(f"student code could read {Path(__file__).parent.parent}")
