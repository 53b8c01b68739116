"""The command for the quiz, which each student sits on a printed page of their own. `docs/quiz.md` has the rules."""

from pathlib import Path
from typing import Annotated

from typer import Option

from olsgrade.apps.commands.options import Column, Maximum, Results, Unconfined
from olsgrade.apps.commands.terminal import progress_bar, say, session_at
from olsgrade.common.errors import UserError
from olsgrade.sandbox.confinement import isolation
from olsgrade.teaching.steps import quiz as quizzes
from olsgrade.teaching.steps import quiz_export
from olsgrade.teaching.steps.export import ExportOptions
from olsgrade.teaching.steps.grade import GradingOptions


def quiz(
    results: Results,
    resit: Annotated[int, Option(min=0, metavar="N", help="Make, release or give a spare page of resit N.")] = 0,
    student: Annotated[list[str] | None, Option(metavar="ID", help="Make pages only for these students.")] = None,
    import_: Annotated[list[Path] | None, Option("--import", metavar="FILE", help="A filled-in answers.csv.")] = None,
    spare: Annotated[list[str] | None, Option(metavar="PAGE=STUDENT", help="Who took a spare page.")] = None,
    drop: Annotated[list[str] | None, Option(metavar="N", help="Drop question N for everyone.")] = None,
    restore: Annotated[list[str] | None, Option(metavar="N", help="Let it count again.")] = None,
    release: Annotated[bool | None, Option("--release/--withhold", help="Show it on the feedback, or not.")] = None,
    export: Annotated[Path | None, Option(metavar="SHEET", help="Fill in the LMS's sheet for the quiz.")] = None,
    column: Column = None,
    maximum: Maximum = None,
    unconfined: Unconfined = False,
) -> None:
    """Write a page of questions for each student, with a key. Or enter the answers, and export the marks."""
    if (column or maximum) and not export:
        raise UserError("--column and --max go with --export.")
    session = session_at(results)
    changes = quizzes.QuizOptions(import_ or (), drop or (), restore or (), spare or (), release)
    has_changes = changes != quizzes.QuizOptions()  # any of those five options was given
    makes_pages = not has_changes and not export  # the command's default, when nothing else is asked
    if student and not makes_pages:
        raise UserError("--student is only for making pages.")
    if has_changes:
        say(quizzes.change(session, changes, resit))
    if makes_pages:
        with session.reading() as folder:
            assignment = session.course.assignment(folder.register.assignment)
        with progress_bar() as progress:
            options = GradingOptions(isolation.for_students(unconfined), progress=progress)
            messages = quizzes.write(session, assignment, options, resit, student or ())
        say(messages)
    if export:
        say(quiz_export.export(session, export, ExportOptions(column, maximum), resit))
