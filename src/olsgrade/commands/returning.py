"""Commands for the roster and for lateness, and those that take marks back to the LMS."""

import argparse
import contextlib
import math
from collections.abc import Iterator
from pathlib import Path

from olsgrade import files
from olsgrade.commands.arguments import Commands
from olsgrade.commands.shared import changing, publish, say
from olsgrade.course import Course
from olsgrade.decisions.log import AnyDecision
from olsgrade.errors import UserError
from olsgrade.results import opening
from olsgrade.results.folder import Folder
from olsgrade.run import batch
from olsgrade.week import desk

VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")


def declare(commands: Commands) -> None:
    sub = commands.add(roster, "take in or show the list of the class, and give 0 to absent students", "results")
    sub.add_argument("sheet", nargs="?", type=Path, help="the LMS's grade sheet, or a list of students and teams")
    sub.add_argument("--replace", action="store_true", help="forget the sheets that were taken in before")
    sub.add_argument("--zero-absent", action="store_true", help="give 0 to all who have handed in nothing")
    sub.add_argument("--zero", action="append", default=[], metavar="STUDENT", help="give 0 to one absent student")
    sub.add_argument("--no-zero", action="append", default=[], metavar="STUDENT", help="take that 0 back")
    _about_the_sheet(sub)
    _about_a_new_folder(sub)

    sub = commands.add(deadline, "set or show the due date, the late penalty, extensions and days late", "results")
    sub.add_argument("--due", metavar="TIME", help="like '2027-01-15 23:59', or 'none'")
    sub.add_argument("--zone", help="like Europe/Brussels")
    sub.add_argument("--penalty", type=float, metavar="PERCENT", help="of the maximum, for each day begun")
    sub.add_argument("--extend", action="append", default=[], metavar="STUDENT=DAYS", help="may be repeated")
    sub.add_argument("--late", action="append", default=[], metavar="STUDENT=DAYS", help="days late; may be repeated")
    sub.add_argument("--late-from", type=Path, metavar="FILE", help="a CSV file with student and days_late")
    _about_a_new_folder(sub)

    sub = commands.add(export, "fill in the LMS's grade sheet, and pack the feedback", "results")
    sub.add_argument("sheet", nargs="?", type=Path, help="the sheet that you downloaded; none packs the feedback alone")
    sub.add_argument("--max", type=_points, dest="maximum", metavar="POINTS", help="if the sheet gives no maximum")
    _about_the_sheet(sub)

    sub = commands.add(term, "write one table of final marks over several assignments")
    sub.add_argument("paths", nargs="+", type=Path, metavar="DIR", help="the folders that `grade` wrote")
    sub.add_argument("--out", type=Path, default=Path("term.csv"), metavar="FILE", help="default: term.csv")

    sub = commands.add(gradescope, "build the autograder zip for Gradescope", "assignment", "--out", "--seed")
    sub.add_argument("--visibility", choices=VISIBILITIES, default="visible", help="when students see their results")
    sub.add_argument("--package", action="append", default=[], metavar="NAME", help="also ship this installed package")


def roster(
    results: Path,
    sheet: Path | None,
    replace: bool,
    zero_absent: bool,
    zero: list[str],
    no_zero: list[str],
    column: str | None,
    trust_ids: bool,
    assignment: str | None,
) -> None:
    from olsgrade.week import roster

    if replace and not sheet:
        raise UserError("--replace goes with the sheet that takes the place of the others.")
    with _perhaps_new(results, assignment) as folder:
        if sheet:
            say(roster.take_file(folder, sheet, column, replace, trust_ids))
            say([f"On the roster: {len(folder.roll.seating.seats)}. Teams: {len(folder.roll.seating.teams)}."])
        elif not (zero_absent or zero or no_zero):
            say(roster.lines(folder.roll))
        absences, said = roster.all_absences(folder.roll) if zero_absent else ([], [])
        absences += [roster.absence(folder.roll, each, is_zero=True) for each in zero]
        absences += [roster.absence(folder.roll, each, is_zero=False) for each in no_zero]
        folder.decide(absences)
        say(said)


def deadline(
    results: Path,
    due: str | None,
    zone: str | None,
    penalty: float | None,
    extend: list[str],
    late: list[str],
    late_from: Path | None,
    assignment: str | None,
) -> None:
    from olsgrade.week import deadline

    only_shows = due is None and penalty is None and not (zone or extend or late or late_from)
    with changing(results) if only_shows else _perhaps_new(results, assignment) as folder:
        roll = folder.roll
        decisions: list[AnyDecision] = [*deadline.policy(roll.deadline, due, zone, penalty)]
        decisions += [deadline.extension(roll, each) for each in extend]
        decisions += deadline.late_from(roll, late_from) if late_from else []
        decisions += [deadline.late(roll, each) for each in late]
        folder.decide(decisions)
        say(deadline.in_words(folder.roll))


def export(results: Path, sheet: Path | None, column: str | None, maximum: float | None, trust_ids: bool) -> None:
    from olsgrade.week import export

    with desk.opened(results) as folder:
        say(export.export(folder, sheet, column, maximum, trust_ids) if sheet else export.feedback_only(folder))


def term(paths: list[Path], out: Path) -> None:
    from olsgrade.report.term import Term

    folders = list(dict.fromkeys(path.resolve() for path in paths))
    if out.is_dir() or (opening.holds_results(out.parent) and out.name in opening.OURS):
        raise UserError(f"{out} is a folder, or a part of the results. Choose another --out.")
    if out.is_file() and out.stat().st_size and not out.read_bytes().startswith(b"student,"):
        raise UserError(f"{out} exists, and is not a term's table. Choose another --out.")
    whole = Term()
    for path in folders:
        with desk.opened(path) as folder:
            batch.rebuild(folder)
            whole.add(folder)
    table, said = whole.table()
    files.write(out, table)
    say([*said, f"Marks: {out}"])


def gradescope(assignment: str, out: Path | None, seed: int | None, visibility: str, package: list[str]) -> None:
    from olsgrade.grading import sampling, suite
    from olsgrade.routes.gradescope import archive

    chosen = Course.find().assignment(assignment)
    requirements = archive.requirements(package)
    with desk.opened(out or chosen.results, chosen) as folder:
        case_set = sampling.draw(suite.load(chosen), batch.seed_for(folder, seed), folder.case_set())
        folder.use(chosen, case_set)
        target = folder.path / "export" / "gradescope.zip"
        archive.build(chosen, case_set, requirements, visibility, target)
    say([f"Upload {target} as the autograder. Its points: {sum(chosen.lesson.exercises.values()):g}."])
    say([f"Visibility of the results: {visibility}. Packages: {', '.join(requirements)}."])


@contextlib.contextmanager
def _perhaps_new(results: Path, assignment: str | None) -> Iterator[Folder]:
    """A folder that is made if nobody has been graded yet, and published when the block ends."""
    course = Course.find()
    if not assignment and not opening.holds_results(results):
        assignment = results.resolve().name
        if assignment not in course.names:
            raise UserError(f"{results} holds no results. To start them there, say which with --assignment NAME.")
    with desk.opened(results, course.assignment(assignment) if assignment else None) as folder:
        batch.rebuild(folder)
        yield folder
        publish(folder)


def _about_the_sheet(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--column", metavar="TITLE", help="the column that takes this assignment's grade")
    sub.add_argument("--trust-ids", action="store_true", help="take the sheet although its names all differ from ours")


def _about_a_new_folder(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--assignment", metavar="NAME", help="for a new folder that is not named after its assignment")


def _points(text: str) -> float:
    points = float(text)
    if not 0 < points < math.inf:
        raise argparse.ArgumentTypeError("must be a number above 0")
    return points
