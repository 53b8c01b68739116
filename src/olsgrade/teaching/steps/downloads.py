"""The files of an export that the page has made, and that the instructor has yet to download."""

from pathlib import Path

from olsgrade.common import files

AWAITED = "export/.not-downloaded"  # a line for each file's name


def awaited(results: Path) -> list[str]:
    path = results / AWAITED
    return path.read_text("utf-8").splitlines() if path.exists() else []


def expect(results: Path, names: list[str]) -> None:
    """Note that these files, and no others, are still to be downloaded."""
    if names:
        files.write(results / AWAITED, "\n".join(names).encode())
    else:
        (results / AWAITED).unlink(missing_ok=True)
