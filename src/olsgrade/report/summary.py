"""What the terminal says when a command has finished."""

import shlex
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from olsgrade.report.table import number
from olsgrade.results import scores
from olsgrade.results.final import Final
from olsgrade.results.folder import Folder

LISTED = 25


class Standing(NamedTuple):
    submission: str
    points: dict[str, float | None]  # by question, with any manual mark


def listing(heading: str, lines: Iterable[str], most: int | None = None) -> list[str]:
    shown = ["  " + line.replace("\n", " ") for line in lines]
    rest = [f"  and {len(shown) - most} more"] if most and len(shown) > most else []
    return [f"{heading} ({len(shown)}):", *shown[:most], *rest] if shown else []


def standings(folder: Folder) -> dict[str, Standing]:
    """Of those who have been graded, to compare before and after a run."""
    found = {}
    for student in folder.roll.students:
        if record := folder.record(student.current):
            maxima = {each.name: each.max_score for each in record.findings.exercises}
            maxima |= {each.name: each.max_score for each in record.findings.written}
            standing = scores.scores(maxima, folder.scheme, student, record)
            found[student.id] = Standing(record.submission, {name: score.points for name, score in standing.items()})
    return found


def moves(before: dict[str, Standing], after: dict[str, Standing]) -> Iterator[str]:
    for student in sorted(before.keys() & after.keys()):
        old, new = before[student], after[student]
        changes = [
            f"{name} {number(old.points.get(name)) or 'none'} -> {number(new.points.get(name)) or 'none'}"
            for name in old.points | new.points
            if old.points.get(name) != new.points.get(name)
        ]
        if changes:
            source = ", from a new submission" if old.submission != new.submission else ""
            yield f"{student}: {', '.join(changes)}{source}"


def resubmitted(before: dict[str, Standing], after: dict[str, Standing]) -> Iterator[str]:
    """Those whose new version left every mark as it was."""
    for student in sorted(before.keys() & after.keys()):
        if before[student] != after[student] and before[student].points == after[student].points:
            yield student


def closing(folder: Folder, finals: list[Final]) -> list[str]:
    flagged = (f"{each.student.id}: {' '.join(map(str, each.doubts))}" for each in finals if each.doubts)
    lines = listing("Need attention", flagged, LISTED) or ["Nobody needs attention."]
    if waiting := sum(len(each.unmarked) for each in finals if each.total is not None):
        lines.append(f"Written answers to mark: {waiting}. Run: olsgrade mark {shlex.quote(str(folder.path))}")
    return [*lines, f"Marks:  {folder.path / 'grades.csv'}", f"Report: {folder.path / 'index.html'}"]
