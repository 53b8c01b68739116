"""The files in `export/`, and which of them the instructor has yet to download from the page."""

from pathlib import Path

from olsgrade.common import files

QUIZ_PREFIX = "quiz-"  # before the name of a sheet that was filled in for the quiz
OUTDATED = "outdated"  # the folder in export/ to which the files of earlier exports go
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


def put_away(paths: list[Path]) -> None:
    """Move these files of an earlier export to where nobody uploads them by mistake."""
    for path in paths:
        files.write(path.parent / OUTDATED / path.name, path.read_bytes())
        path.unlink()


def exported_in(results: Path) -> list[Path]:
    """Return the files that an export of the assignment's own marks has left in the results folder."""
    found = (path for path in sorted(results.glob("export/[!.]*")) if path.is_file())
    return [path for path in found if not path.name.startswith((QUIZ_PREFIX, "gradescope."))]
