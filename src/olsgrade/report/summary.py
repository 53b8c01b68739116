"""What the terminal says when a command has finished."""

import shlex
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from olsgrade.marks import scores
from olsgrade.marks.final import Final
from olsgrade.people.roll import Roll
from olsgrade.report.table import number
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
    lines += about_the_roster(folder.roll)
    lines += about_time(folder.roll, finals)
    if waiting := sum(len(each.unmarked) for each in finals if each.total is not None):
        lines.append(f"Written answers to mark: {waiting}. Run: olsgrade mark {shlex.quote(str(folder.path))}")
    return [*lines, f"Marks:  {folder.path / 'grades.csv'}", f"Report: {folder.path / 'index.html'}"]


def about_the_roster(roll: Roll) -> list[str]:
    seats = [seat for seat in roll.seating.seats if seat.work is None and not seat.member.exemption]
    absent = (seat.label + (" (gets 0)" if seat.is_zero else "") for seat in seats if seat.is_absent)
    unclear = (f"{seat.label}: {seat.doubt}" for seat in seats if not seat.is_absent)
    strays = (f"{each} {roll.everyone[each].name}".strip() for each in roll.seating.strays)
    return [
        *listing("On the roster, with no submission", absent, LISTED),
        *listing("On the roster, but their work is in doubt", unclear, LISTED),
        *listing("Submitted, but not on the roster", strays, LISTED),
        *listing("Teams with more than one submission, whose members each keep their own", _split_teams(roll), LISTED),
    ]


def about_time(roll: Roll, finals: list[Final]) -> list[str]:
    unclaimed = (who for who, days in roll.unclaimed.items() if days)
    lines = listing("Extensions for ids that have not turned up", unclaimed, LISTED)
    timeless = sum(each.days_late is None and not _is_on_time(each) for each in finals)
    if roll.deadline.due and timeless:
        lines.append(
            f"Submissions that have no time, and so no penalty: {timeless} of {len(finals)}. "
            "Enter days late with `olsgrade deadline --late`, or give Moodle's worksheet to `olsgrade roster`."
        )
    return lines


def _is_on_time(final: Final) -> bool:
    """By Canvas's word, which marks every late file."""
    return final.student.current.origin.lms == "Canvas" and not final.is_marked_late


def _split_teams(roll: Roll) -> Iterator[str]:
    for team in roll.seating.teams.values():
        works = sorted({seat.work for seat in team if seat.work is not None})
        if len(works) > 1 and any(seat.of_team for seat in team):
            yield f"{team[0].member.team}: {', '.join(works)}"
