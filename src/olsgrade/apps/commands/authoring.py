"""Commands for a course's author. Each imports what only it needs, so that the others start quickly."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from olsgrade.apps.commands import terminal
from olsgrade.apps.commands.options import AssignmentName, AssignmentNames, switch
from olsgrade.apps.commands.terminal import say
from olsgrade.authoring.release import release as release_course
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH
from olsgrade.grading.course import Assignment, Course
from olsgrade.sandbox.confinement import isolation
from olsgrade.sandbox.launcher import Sandbox

NO_COURSE = "This is not a course folder. Make one with `olsgrade init DIR`"


def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Copy the course to a folder of your own, to edit."""
    terminal.course().copy_to(folder)
    say([f"The course is in {folder}. Commands that you run inside it use that copy."])


def add(
    assignment: AssignmentName, function: Annotated[str, Argument(metavar="FUNCTION", help="What students write.")]
) -> None:
    """Start a new exercise, and its assignment if that is new too."""
    from olsgrade.authoring import scaffold
    from olsgrade.authoring.handout import generating

    course = terminal.course()
    if course.away:
        raise UserError(f"{NO_COURSE}, and run this inside it.")
    chosen = Assignment(course, assignment)
    scaffold.add(chosen, function)
    say([f"Added {function}. Edit its three cells in {chosen.solution}, and {chosen.suites / f'test_{function}.py'}."])
    say(generating.release(course, [assignment]))


def release(
    names: AssignmentNames = None,
    archive: Annotated[Path | None, Option("--zip", metavar="FILE", help="Also zip these for the students.")] = None,
    language: Annotated[str, Option(metavar="CODE", help="The edition to zip, such as nl.")] = ENGLISH,
    single_file: Annotated[
        bool, switch("--single-file", "Zip the self-checks inside the notebook, for Colab.")
    ] = False,
) -> None:
    """Generate assignments/ from solutions/."""
    course = terminal.course()
    names = [each.name for each in _chosen(course, names)]
    if course.away and not archive:
        raise UserError(f"{NO_COURSE}, or pass --zip FILE.")
    if single_file and not archive:
        raise UserError("--single-file changes only what is packed. Pass --zip FILE too.")
    say(release_course(course, names, archive, language, single_file))


def translate(
    language: Annotated[str, Argument(metavar="CODE", help="Such as nl or de.")], names: AssignmentNames = None
) -> None:
    """Start a language's files, or bring them in step with the English."""
    from olsgrade.authoring.handout import generating
    from olsgrade.authoring.translation import translating

    course = terminal.course()
    if course.away:
        raise UserError(f"{NO_COURSE}, and run this inside it.")
    chosen = [each.name for each in _chosen(course, names) if names or each.is_own_format]
    say(generating.release(course, chosen))
    say(translating.update(course, language, _chosen(course, chosen)))


def validate(
    names: AssignmentNames = None,
    seeds: Annotated[int, Option(min=1, metavar="N", help="How many to try.")] = 3,
    strict: Annotated[bool, switch("--strict", "Also fail on what is not yet proved.")] = False,
    mutants: Annotated[bool, switch("--mutants", "Mutate every solution, and list all that survive.")] = False,
) -> None:
    """Prove the solutions, the suites and the self-checks."""
    course = terminal.course()
    chosen = _chosen(course, names)
    with contextlib.closing(Sandbox(isolation.for_our_own(), [course.root])) as sandbox:  # it warms up meanwhile
        from olsgrade.authoring.handout import packing
        from olsgrade.authoring.validation import validate

        strays = packing.course_strays(course)
        say(f"PROBLEM {path} is not part of the release. Delete it." for path in strays)
        problems, notes = len(strays), 0
        for assignment in chosen:
            report = validate.validate(assignment, sandbox, validate.Options(seeds, strict, mutants))
            say([*report.lines(every_mutant=mutants), ""])
            problems, notes = problems + len(report.problems), notes + len(report.notes)
    if problems:
        say([f"Problems: {problems}."])
        raise typer.Exit(1)
    say([f"The course is sound, as far as it is proved. Notes: {notes}." if notes else "The course is sound."])


def _chosen(course: Course, names: list[str] | None) -> list[Assignment]:
    return [course.assignment(name) for name in dict.fromkeys(names or ())] or course.assignments
