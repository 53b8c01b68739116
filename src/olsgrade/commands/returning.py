"""Commands that take marks back to the LMS."""

from pathlib import Path

from olsgrade.commands.arguments import Commands
from olsgrade.commands.shared import changing, say
from olsgrade.course import Course
from olsgrade.results import lateness
from olsgrade.routes import desk
from olsgrade.run import batch


def declare(commands: Commands) -> None:
    sub = commands.add(deadline, "set or show the due date, the late penalty and extensions", "results")
    sub.add_argument("--due", metavar="TIME", help="like '2027-01-15 23:59', or 'none'")
    sub.add_argument("--zone", help="like Europe/Brussels")
    sub.add_argument("--penalty", type=float, metavar="PERCENT", help="of the maximum, for each day begun")
    sub.add_argument("--extend", action="append", default=[], metavar="STUDENT=DAYS", help="may be repeated")

    sub = commands.add(export, "fill in a Canvas or Moodle grade sheet, and zip the feedback", "results")
    sub.add_argument("sheet", type=Path, help="the CSV file that you downloaded")
    sub.add_argument("--column", help="the title of the column that takes the grade")

    commands.add(gradescope, "build the autograder zip for Gradescope", "assignment", "--out", "--seed")


def deadline(results: Path, due: str | None, zone: str | None, penalty: float | None, extend: list[str]) -> None:
    with changing(results) as folder:
        folder.decide(lateness.changes(folder.roll, due, zone, penalty, extend))
        say([lateness.in_words(folder.roll)])


def export(results: Path, sheet: Path, column: str | None) -> None:
    from olsgrade.routes import lms

    with desk.opened(results) as folder:
        desk.publish(folder)
        say(lms.export(folder, sheet, column))


def gradescope(assignment: str, out: Path | None, seed: int | None) -> None:
    from olsgrade.grading import sampling, suite
    from olsgrade.routes.gradescope import build

    chosen = Course.find().assignment(assignment)
    with desk.opened(out or chosen.results, chosen) as folder:
        case_set = sampling.draw(suite.load(chosen), batch.seed_for(folder, seed), folder.case_set())
        folder.use(chosen, case_set)
        build(chosen, case_set, target := folder.path / "export" / "gradescope.zip")
    say([f"Upload {target} as the autograder. Its points: {sum(chosen.lesson.exercises.values()):g}."])
