"""Commands for a course's author. Each imports what only it needs, so that the others start quickly.

A command's docstring is its help. When the working directory is in no course folder, `course.outside_folder` is set,
and the commands use the course that olsgrade comes with, which is not for editing.
"""

import contextlib
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from olsgrade.apps.commands.options import AssignmentName, AssignmentNames
from olsgrade.apps.commands.terminal import current_course, say
from olsgrade.authoring.release import release as release_course
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH
from olsgrade.grading.course import Assignment, Course
from olsgrade.sandbox.confinement import isolation
from olsgrade.sandbox.launcher import Sandbox

NO_COURSE = "This is not a course folder. Make one with `olsgrade init DIR`"


def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Copy the course to a folder of your own, to edit."""
    current_course().copy_to(folder)
    say([f"The course is in {folder}. Commands that you run inside it use that copy."])


def add(
    assignment: AssignmentName, function: Annotated[str, Argument(metavar="FUNCTION", help="What students write.")]
) -> None:
    """Start a new exercise, and its assignment if that is new too."""
    from olsgrade.authoring import scaffold
    from olsgrade.authoring.handout import generating

    course = _editable_course()
    chosen = Assignment(course, assignment)
    scaffold.add(chosen, function)
    suite_file = chosen.suites_folder / f"test_{function}.py"
    say([f"Added {function}. Edit its three cells in {chosen.solution_path}, and {suite_file}."])
    say(generating.release(course, [assignment]))  # writes the students' copy, so that it has the new exercise too


def release(
    names: AssignmentNames = None,
    archive: Annotated[Path | None, Option("--zip", metavar="FILE", help="Also zip these for the students.")] = None,
    language: Annotated[str, Option(metavar="CODE", help="The edition to zip, such as nl.")] = ENGLISH,
    single_file: Annotated[
        bool, Option("--single-file", help="Zip the self-checks inside the notebook, for Colab.")
    ] = False,
) -> None:
    """Generate assignments/ from solutions/."""
    course = current_course()
    names = [assignment.name for assignment in _named_or_all(course, names)]
    if course.outside_folder and not archive:  # olsgrade's own copy of the course may be zipped, but not changed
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

    course = _editable_course()
    assignments = _named_or_all(course, names)
    # A plain nbgrader assignment cannot be translated, so the default of "all" leaves such assignments out.
    if not names:
        assignments = [assignment for assignment in assignments if assignment.is_own_format]
    names = [assignment.name for assignment in assignments]
    say(generating.release(course, names))  # writes the English hand-outs, from which the texts to translate come
    reloaded_assignments = _named_or_all(course, names)  # the old objects may have cached the earlier hand-outs
    say(translating.update(course, language, reloaded_assignments))


def validate(
    names: AssignmentNames = None,
    seeds: Annotated[int, Option(min=1, metavar="N", help="How many to try.")] = 3,
    strict: Annotated[bool, Option("--strict", help="Also fail on what is not yet proved.")] = False,
    mutants: Annotated[bool, Option("--mutants", help="Mutate every solution, and list all that survive.")] = False,
) -> None:
    """Prove the solutions, the suites and the self-checks."""
    course = current_course()
    assignments = _named_or_all(course, names)
    # The solutions run as a student's code does, in a sandbox that hides the course's files. They are trusted, so
    # `for_our_own` lets them run unconfined on a machine that cannot confine code.
    with contextlib.closing(Sandbox(isolation.for_our_own(), hidden=[course.root])) as sandbox:
        # These slow imports come after the sandbox's start, so that the sandbox warms up meanwhile.
        from olsgrade.authoring.handout import packing
        from olsgrade.authoring.validation import validate as validation

        stray_files = packing.course_strays(course)  # files in assignments/ that belong to no assignment
        say(f"PROBLEM {path} is not part of the release. Delete it." for path in stray_files)
        problems = len(stray_files)
        notes = 0  # a note says what is not yet proved. Unlike a problem, it does not fail the command
        for assignment in assignments:
            report = validation.validate(assignment, sandbox, validation.Options(seeds, strict, mutants))
            say([*report.lines(every_mutant=mutants), ""])
            problems += len(report.problems)
            notes += len(report.notes)
    if problems:
        say([f"Problems: {problems}."])
        raise typer.Exit(1)
    say([f"The course is sound, as far as it is proved. Notes: {notes}." if notes else "The course is sound."])


def _editable_course() -> Course:
    """Return the course that the working directory is in, and raise `UserError` if it is in none."""
    course = current_course()
    if course.outside_folder:
        raise UserError(f"{NO_COURSE}, and run this inside it.")
    return course


def _named_or_all(course: Course, names: list[str] | None) -> list[Assignment]:
    """Return the named assignments, each once, or all of the course's if none is named."""
    if not names:
        return course.assignments
    return [course.assignment(name) for name in dict.fromkeys(names)]
