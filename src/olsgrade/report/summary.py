"""What the terminal says when a command has finished."""

from collections.abc import Iterable

from olsgrade.results.final import Mark
from olsgrade.results.folder import Folder

LISTED = 25


def listing(heading: str, lines: Iterable[str], most: int | None = None) -> list[str]:
    shown = ["  " + line.replace("\n", " ") for line in lines]
    rest = [f"  and {len(shown) - most} more"] if most and len(shown) > most else []
    return [f"{heading} ({len(shown)}):", *shown[:most], *rest] if shown else []


def closing(folder: Folder, marks: list[Mark]) -> list[str]:
    flagged = (f"{mark.origin.student}: {' '.join(mark.reasons)}" for mark in marks if mark.reasons)
    lines = listing("Need attention", flagged, LISTED) or ["Nobody needs attention."]
    if waiting := sum(len(mark.unmarked) for mark in marks if mark.score is not None):
        lines.append(f'Written answers to mark: {waiting}. Run: olsgrade mark "{folder.path}"')
    return [*lines, f"Marks:  {folder.path / 'grades.csv'}", f"Report: {folder.path / 'index.html'}"]
