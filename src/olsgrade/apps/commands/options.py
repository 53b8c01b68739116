"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from olsgrade.common.errors import UserError


def student_id(text: str) -> str:
    """Return a student's id from the command line without the spaces around it. Refuse an empty or unprintable one."""
    if not text.strip() or not text.isprintable():
        raise typer.BadParameter("must be printable text, and not empty")
    return text.strip()


def at_most_one(**options: object) -> None:
    """Raise `UserError` if more than one of these options was given, which is to say that its value is true.

    Each keyword is an option's name in Python: `merge_into` is `--merge-into`, and `list_` is `--list`.
    """
    given_names = [name for name, value in options.items() if value]
    if len(given_names) > 1:
        flags = ["--" + name.strip("_").replace("_", "-") for name in given_names]
        raise UserError(f"{' and '.join(flags)} do not go together. Give one at a time.")


AssignmentName = Annotated[str, Argument(metavar="ASSIGNMENT", help="Such as closed-form.")]
AssignmentNames = Annotated[list[str] | None, Argument(metavar="[ASSIGNMENT]...", help="The default is all.")]
Results = Annotated[Path, Argument(metavar="DIR", help="The folder that `grade` wrote.")]
Who = Annotated[str, Argument(metavar="STUDENT", help="Any id of the student.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="The results folder. The default is results/ASSIGNMENT.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Notebooks at a time. By default, up to one a core.")]
Seed = Annotated[int | None, Option(metavar="N", help="Draw the cases from this, and not from a new secret.")]
Unconfined = Annotated[bool, Option("--unconfined", help="Trust the notebooks, and run them without a sandbox.")]
Column = Annotated[str | None, Option(metavar="TITLE", help="The column that takes this assignment's grade.")]
TrustIds = Annotated[
    bool, Option("--trust-ids", help="Match the sheet although its names differ, or it lacks many students.")
]
NewFolder = Annotated[
    str | None, Option(metavar="NAME", help="For a new folder that is not named after its assignment.")
]
Port = Annotated[int | None, Option(min=0, max=65535, metavar="N", help="Each folder has a usual one.")]
NoBrowser = Annotated[bool, Option("--no-browser", help="Only print the address.")]
Maximum = Annotated[float | None, Option("--max", metavar="POINTS", help="If the sheet gives no maximum.")]
