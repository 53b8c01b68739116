"""Commands for a course's author. Each imports what only it needs, so that the others start quickly."""

from pathlib import Path

from olsgrade.commands.arguments import Commands, positive
from olsgrade.commands.shared import say
from olsgrade.course import Course
from olsgrade.errors import UserError


def declare(commands: Commands) -> None:
    commands.add(init, "copy the course to a folder of your own, to edit").add_argument("folder", type=Path)

    sub = commands.add(release, "generate assignments/ from solutions/")
    sub.add_argument("--zip", type=Path, metavar="FILE", dest="archive", help="also zip it for the students")

    sub = commands.add(validate, "prove the solutions, the suites and the self-checks")
    sub.add_argument("names", nargs="*", metavar="ASSIGNMENT", help="default: all")
    sub.add_argument("--seeds", type=positive, default=3, metavar="N", help="how many to try (default: 3)")


def init(folder: Path) -> None:
    Course.find().copy_to(folder)
    say([f"The course is in {folder}. Commands that you run inside it use that copy."])


def release(archive: Path | None) -> None:
    from olsgrade.authoring import release

    course = Course.find()
    if Course.around(Path.cwd()):
        release.release(course)
        say([f"{course.root / 'assignments'} is up to date."])
    elif not archive:
        raise UserError("This is not a course folder. Make one with `olsgrade init DIR`, or pass --zip FILE.")
    if archive:
        release.write_zip(course, archive)
        say([f"Give students {archive}."])


def validate(names: list[str], seeds: int) -> bool:
    from olsgrade.authoring import validate

    course = Course.find()
    chosen = [course.assignment(name) for name in names] or course.assignments
    say(problems := validate.strays(course))
    for assignment in chosen:
        found = validate.validate(assignment, seeds)
        say([*found.lines(), ""])
        problems += found.problems
    say([f"Problems: {len(problems)}." if problems else "The course is sound."])
    return bool(problems)
