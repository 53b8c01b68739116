"""Commands that grade a class, and put right who is who.

A command's docstring is its help. A *version* is one of a student's submissions, and a *step* is all that the
instructor did in one go.
"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from olsgrade.apps.commands.options import (
    AssignmentName,
    Jobs,
    Out,
    Results,
    Seed,
    Unconfined,
    Who,
    at_most_one,
    student_id,
)
from olsgrade.apps.commands.terminal import current_course, progress_bar, say, session_at
from olsgrade.authoring.demo import grade_sample_class
from olsgrade.common.errors import UserError
from olsgrade.results.storage.folder import RESIT
from olsgrade.sandbox.confinement import isolation
from olsgrade.teaching.steps import grade as grading
from olsgrade.teaching.steps import history, mark, students, uploads
from olsgrade.teaching.steps.course_results import DEMO
from olsgrade.teaching.steps.grade import GradingOptions


def demo(
    assignment: AssignmentName = "closed-form",
    out: Annotated[Path, Option(metavar="DIR", help="The results folder.")] = Path(DEMO),
    jobs: Jobs = None,
) -> None:
    """Make a sample class and grade it."""
    with progress_bar() as progress:
        chosen = current_course().assignment(assignment)
        # The sample class's code is trusted, so it may run unconfined on a machine that cannot confine it.
        options = GradingOptions(isolation.for_our_own(), jobs, progress=progress)
        messages = grade_sample_class(session_at(out), chosen, options)
    say(messages)


def grade(
    assignment: AssignmentName,
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH]...", help="A notebook, a folder, a zip or a sheet. None regrades.")
    ] = None,
    out: Out = None,
    jobs: Jobs = None,
    seed: Seed = None,
    student: Annotated[
        str | None, Option(parser=student_id, metavar="ID", help="All the paths are this student's.")
    ] = None,
    resit: Annotated[
        bool, Option("--resit", help="Grade the second exam period, in results/ASSIGNMENT-resit.")
    ] = False,
    unconfined: Unconfined = False,
) -> None:
    """Grade a class."""
    if resit:
        if out is None:
            out = current_course().results / (assignment + RESIT)
        elif not out.name.endswith(RESIT):
            raise UserError(f"The name of a resit's folder must end in {RESIT}. Choose another --out.")
    chosen = current_course().assignment(assignment)
    session = session_at(out or chosen.results)
    with progress_bar() as progress:
        options = GradingOptions(isolation.for_students(unconfined), jobs, seed, progress)
        if paths or student:  # `grading.grade` raises the error for a --student without any path
            messages = grading.grade(session, chosen, paths or [], options, student)
        else:  # take in any files that were uploaded in the browser and still wait, and grade whatever needs it
            messages = uploads.grade_all(session, chosen, options)
    say(messages)


def student(
    results: Results,
    who: Who,
    choose: Annotated[int | None, Option(min=1, metavar="N", help="Let version N count.")] = None,
    rename: Annotated[str | None, Option(parser=student_id, metavar="ID", help="Give the student a new id.")] = None,
    merge_into: Annotated[str | None, Option(metavar="ID", help="Give their versions to another student.")] = None,
    remove: Annotated[bool, Option("--remove", help="Leave the student out. Their files and marks are kept.")] = False,
    version: Annotated[int | None, Option(min=1, metavar="N", help="Rename, merge or remove only version N.")] = None,
) -> None:
    """List a student's versions, choose one, or rename, merge or remove the student."""
    at_most_one(choose=choose, rename=rename, merge_into=merge_into, remove=remove)
    session = session_at(results)
    if rename:
        say(students.rename(session, who, version, rename))
    elif merge_into:
        say(students.merge(session, who, version, merge_into))
    elif remove:
        say(students.remove(session, who, version))
    elif version:  # without any of the three options above
        raise UserError("--version goes with --rename, --merge-into or --remove.")
    elif choose:
        say(students.choose(session, who, choose))
    else:
        say(students.show(session, who))


def report(results: Results) -> None:
    """Write grades.csv and the pages again."""
    say(mark.report(session_at(results)))


def appeal(
    results: Results,
    who: Who,
    exercise: Annotated[str, Argument(metavar="EXERCISE")],
    everything: Annotated[bool, Option("--all", help="Show every failing case, and not one for each check.")] = False,
    unconfined: Unconfined = False,
) -> None:
    """Replay one student's exercise on the saved cases."""
    say(grading.appeal(session_at(results), who, exercise, isolation.for_students(unconfined), everything))


def undo(
    results: Results,
    list_: Annotated[bool, Option("--list", help="Only list the steps that can be undone.")] = False,
    redo: Annotated[bool, Option("--redo", help="Bring back what was last undone.")] = False,
) -> None:
    """Take back the last step as a whole. Run again, it takes back the one before."""
    at_most_one(list_=list_, redo=redo)
    session = session_at(results)
    if list_:
        say(history.show(session))
    elif redo:
        say(history.redo(session))
    else:
        say(history.undo(session))
