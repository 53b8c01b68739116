"""Notes in a new copy of the course where it came from."""

import importlib.metadata
import shutil
import subprocess
from pathlib import Path

from olsgrade.common import files
from olsgrade.grading.course import Course

FILE = "ORIGIN.txt"


def record(original: Course, folder: Path) -> None:
    lines = [
        "`olsgrade init` made this copy of the course. To take in later fixes, see docs/lessons.md in olsgrade.",
        "",
        f"Version: {importlib.metadata.version('olsgrade')}",
        f"From: {original.root}",
    ]
    if commit := _commit(original.root):
        lines.append(f"Commit: {commit}")
    files.write(folder / FILE, "\n".join([*lines, ""]).encode(errors="replace"))


def _commit(root: Path) -> str:
    """Empty unless the course is a git checkout."""
    if not (root / ".git").exists() or not shutil.which("git"):
        return ""
    return (
        subprocess.run(["git", "rev-parse", "-q", "--verify", "HEAD"], cwd=root, capture_output=True)
        .stdout.decode()
        .strip()
    )
