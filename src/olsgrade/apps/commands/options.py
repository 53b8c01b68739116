"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from olsgrade.common.errors import UserError


def student_id(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise typer.BadParameter("must be printable text, and not empty")
    return text.strip()


def switch(name: str, text: str) -> Any:
    return Option(name, help=text)


def at_most_one(**given: object) -> None:
    named = [f"--{name.strip('_').replace('_', '-')}" for name, value in given.items() if value]
    if len(named) > 1:
        raise UserError(f"{' and '.join(named)} do not go together. Give one at a time.")


AssignmentName = Annotated[str, Argument(metavar="ASSIGNMENT", help="Such as closed-form.")]
AssignmentNames = Annotated[list[str] | None, Argument(metavar="[ASSIGNMENT]...", help="The default is all.")]
Results = Annotated[Path, Argument(metavar="DIR", help="The folder that `grade` wrote.")]
Who = Annotated[str, Argument(metavar="STUDENT", help="Any id of the student.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="The results folder. The default is results/ASSIGNMENT.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Notebooks at a time. By default, up to one a core.")]
Seed = Annotated[int | None, Option(metavar="N", help="Draw the cases from this, and not from a new secret.")]
Unconfined = Annotated[bool, switch("--unconfined", "Trust the notebooks, and run them without a sandbox.")]
Column = Annotated[str | None, Option(metavar="TITLE", help="The column that takes this assignment's grade.")]
TrustIds = Annotated[
    bool, switch("--trust-ids", "Match the sheet although its names differ, or it lacks many students.")
]
NewFolder = Annotated[
    str | None, Option(metavar="NAME", help="For a new folder that is not named after its assignment.")
]
Port = Annotated[int | None, Option(min=0, max=65535, metavar="N", help="Each folder has a usual one.")]
NoBrowser = Annotated[bool, switch("--no-browser", "Only print the address.")]
Maximum = Annotated[float | None, Option("--max", metavar="POINTS", help="If the sheet gives no maximum.")]
