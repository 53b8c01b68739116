"""The list of commands, in the order in which `olsgrade --help` shows them."""

import importlib.metadata
from typing import Annotated

import typer

from olsgrade.apps.commands import authoring, grading, marking, page, quiz, roster_and_export

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
app.command("open")(page.open_page)
for command in (
    page.status,
    grading.demo,
    grading.grade,
    grading.student,
    grading.report,
    grading.appeal,
    marking.mark,
    marking.resolve,
    grading.undo,
    quiz.quiz,
    roster_and_export.roster,
    roster_and_export.deadline,
    roster_and_export.export,
    roster_and_export.term,
    roster_and_export.gradescope,
    authoring.init,
    authoring.add,
    authoring.release,
    authoring.translate,
    authoring.validate,
):
    app.command()(command)


def _print_version(is_asked: bool) -> None:
    """Print olsgrade's version and exit, if `--version` was given."""
    if is_asked:
        print(f"olsgrade {importlib.metadata.version('olsgrade')}")
        raise typer.Exit


@app.callback(help="An autograded course on ordinary least squares.")
def olsgrade(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Declare the options that come before any command."""
