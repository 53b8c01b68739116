"""Reads a folder of labelled answers: <assignment>/<function>.py, in blocks that start `# %% label: name`."""

import re
from pathlib import Path
from typing import NamedTuple

FOLDERS = [Path(__file__).parents[1] / "tests/answers" / name for name in ("plain", "habits", "practice")]
SHARED = Path(__file__).resolve().parents[2] / "shared"


class Labelled(NamedTuple):
    """One answer to an exercise, with a label that says whether it is right."""

    function: str
    label: str  # right, wrong or barred
    name: str
    source: str


def read(folder, assignment):
    """Return all the answers that the folder has for the assignment of this name."""
    return [
        Labelled(path.stem, *block)
        for path in sorted(Path(folder, assignment).glob("*.py"))
        for block in re.findall(r"^# %% (\w+): (\S+)\n(.*?)(?=^# %%|\Z)", path.read_text("utf-8"), re.S | re.M)
    ]
