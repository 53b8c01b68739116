"""Commands for a course's author. Each imports what only it needs, so that the others start quickly."""

import contextlib
from pathlib import Path

from olsgrade.commands.arguments import Commands, positive
from olsgrade.commands.shared import say
from olsgrade.course import Assignment, Course
from olsgrade.errors import UserError
from olsgrade.sandbox import isolation
from olsgrade.sandbox.launcher import Sandbox

NO_COURSE = "This is not a course folder. Make one with `olsgrade init DIR`"


def declare(commands: Commands) -> None:
    commands.add(init, "copy the course to a folder of your own, to edit").add_argument("folder", type=Path)

    sub = commands.add(add, "start a new exercise, and its assignment if that is new too", "assignment")
    sub.add_argument("function", help="the name of the function that students write")

    sub = commands.add(release, "generate assignments/ from solutions/")
    sub.add_argument("names", nargs="*", metavar="ASSIGNMENT", help="default: all")
    sub.add_argument("--zip", type=Path, metavar="FILE", dest="archive", help="also zip these for the students")

    sub = commands.add(validate, "prove the solutions, the suites and the self-checks")
    sub.add_argument("names", nargs="*", metavar="ASSIGNMENT", help="default: all")
    sub.add_argument("--seeds", type=positive, default=3, metavar="N", help="how many to try (default: 3)")
    sub.add_argument("--strict", action="store_true", help="also fail on what is not yet proved")
    sub.add_argument("--mutants", action="store_true", help="mutate every solution, and list all that survive")


def init(folder: Path) -> None:
    from olsgrade.authoring import provenance

    original = Course.find()
    original.copy_to(folder)
    provenance.record(original, folder)
    say([f"The course is in {folder}. Commands that you run inside it use that copy."])


def add(assignment: str, function: str) -> None:
    from olsgrade.authoring import release, scaffold

    course = Course.around(Path.cwd())
    if not course:
        raise UserError(f"{NO_COURSE}, and run this inside it.")
    chosen = Assignment(course, assignment)
    scaffold.add(chosen, function)
    say([f"Added {function}. Edit its three cells in {chosen.solution}, and {chosen.suites / f'test_{function}.py'}."])
    say(release.release(course, [assignment]))


def release(names: list[str], archive: Path | None) -> None:
    from olsgrade.authoring import handout, release

    course = Course.find()
    names = [each.name for each in _chosen(course, names)]
    if Course.around(Path.cwd()):
        say(release.release(course, names))
        say([f"Up to date in {course.root / 'assignments'}: {', '.join(names)}."])
    elif not archive:
        raise UserError(f"{NO_COURSE}, or pass --zip FILE.")
    if archive:
        handout.write_zip(course, _chosen(course, names), archive)
        say([f"Give students {archive}."])


def validate(names: list[str], seeds: int, strict: bool, mutants: bool) -> bool:
    course = Course.find()
    chosen = _chosen(course, names)
    with contextlib.closing(Sandbox(isolation.for_our_own(), [course.root])) as sandbox:  # it warms up meanwhile
        from olsgrade.authoring import handout, validate

        strays = handout.course_strays(course)
        say(f"PROBLEM {path} is not part of the release. Delete it." for path in strays)
        problems, notes = len(strays), 0
        for assignment in chosen:
            report = validate.validate(assignment, sandbox, validate.Options(seeds, strict, mutants))
            say([*report.lines(every_mutant=mutants), ""])
            problems, notes = problems + len(report.problems), notes + len(report.notes)
    if problems:
        say([f"Problems: {problems}."])
    else:
        say([f"The course is sound, as far as it is proved. Notes: {notes}." if notes else "The course is sound."])
    return bool(problems)


def _chosen(course: Course, names: list[str]) -> list[Assignment]:
    return [course.assignment(name) for name in dict.fromkeys(names)] or course.assignments
