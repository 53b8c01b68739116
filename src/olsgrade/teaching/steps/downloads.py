"""Keeps track of the files in a results folder's `export/`, and of those that the instructor has yet to download.

The instructor's page offers those files as downloads. `results` is always the path of the results folder.
"""

from pathlib import Path

from olsgrade.common import files

QUIZ_PREFIX = "quiz-"  # before the name of a sheet that was filled in for the quiz
OUTDATED = "outdated"  # the folder in export/ to which the files of earlier exports go
AWAITED = "export/.not-downloaded"  # this file lists the names of those still to download, one to a line


def awaited(results: Path) -> list[str]:
    """Return the names of the exported files that the instructor has not yet downloaded from the page."""
    path = results / AWAITED
    return path.read_text("utf-8").splitlines() if path.exists() else []


def set_awaited(results: Path, names: list[str]) -> None:
    """Note that these files, and no others, are still to be downloaded."""
    if names:
        files.write(results / AWAITED, "\n".join(names).encode())
    else:
        (results / AWAITED).unlink(missing_ok=True)


def move_to_outdated(paths: list[Path]) -> None:
    """Move these files of an earlier export to `export/outdated/`, where nobody uploads them by mistake."""
    for path in paths:
        files.write(path.parent / OUTDATED / path.name, path.read_bytes())
        path.unlink()


def unused_path(path: Path, used: list[Path]) -> Path:
    """Return `path`, numbered if its name is used already. Two sections' `grades.csv` give `grades-2.csv` too."""
    used_names = {other.name.casefold() for other in used}  # some disks ignore case
    candidate = path
    number = 1
    while candidate.name.casefold() in used_names:
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate


def exported_in(results: Path) -> list[Path]:
    """Return the files in `export/` that hold the assignment's own marks or feedback.

    Hidden files, the quiz's sheets and `gradescope.zip`, which is the autograder for Gradescope, are left out.
    """
    visible = sorted(results.glob("export/[!.]*"))
    return [path for path in visible if path.is_file() and not path.name.startswith((QUIZ_PREFIX, "gradescope."))]
