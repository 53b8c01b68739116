"""Arguments and exit codes. The work is in `commands`, which loads only after the arguments have parsed."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from olsgrade.errors import UserError


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="olsgrade", description="An autograded course on ordinary least squares.")
    commands = top.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def command(name: str, text: str, *shared: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text)
        for argument in shared:
            sub.add_argument(argument, **SHARED[argument])
        return sub

    sub = command("demo", "make a sample class and grade it", "--jobs")
    sub.add_argument("assignment", nargs="?", default="closed-form", help="default: closed-form")
    sub.add_argument("--out", type=Path, default=Path("olsgrade-demo"), metavar="DIR", help="default: olsgrade-demo")

    sub = command("grade", "grade a class", "assignment", "--out", "--jobs", "--seed", "--unconfined")
    sub.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a notebook, a folder or a zip; none regrades")
    sub.add_argument("--student", type=student_id, metavar="ID", help="all the paths are this student's")

    sub = command("mark", "open the formgrader, to mark written answers or override a mark", "results")
    sub.add_argument(
        "--import", nargs="+", type=Path, metavar="FILE", dest="imports", help="enter the marks in a CSV file"
    )
    sub.add_argument("--port", type=int, default=8888)
    sub.add_argument("--no-browser", action="store_true", help="only print the address")

    sub = command("resolve", "let a flagged student's marks stand", "results")
    sub.add_argument("student")
    sub.add_argument("--drop-old-marks", action="store_true", help="first remove manual marks from an older submission")

    sub = command("student", "list a student's versions; choose one; rename, merge or remove the student", "results")
    sub.add_argument("student")
    one = sub.add_mutually_exclusive_group()
    one.add_argument("--choose", type=positive, metavar="N", help="let version N count")
    one.add_argument("--rename", type=student_id, metavar="ID", help="give the student a new id")
    one.add_argument("--merge-into", metavar="ID", help="give the student's versions to another student")
    one.add_argument("--remove", action="store_true", help="leave the student out; their files and marks are kept")
    sub.add_argument("--version", type=positive, metavar="N", help="rename, merge or remove only version N")

    command("report", "write grades.csv and the pages again", "results")

    sub = command("appeal", "replay one student's exercise on the saved cases", "results", "--unconfined")
    sub.add_argument("student")
    sub.add_argument("exercise")
    sub.add_argument("--all", action="store_true", dest="everything", help="show every failing case, not one a check")

    sub = command("deadline", "set or show the due date, the late penalty and extensions", "results")
    sub.add_argument("--due", metavar="TIME", help="like '2027-01-15 23:59', or 'none'")
    sub.add_argument("--zone", help="like Europe/Brussels")
    sub.add_argument("--penalty", type=float, metavar="PERCENT", help="of the maximum, for each day begun")
    sub.add_argument("--extend", action="append", default=[], metavar="STUDENT=DAYS", help="may be repeated")

    sub = command("export", "fill in a Canvas or Moodle grade sheet, and zip the feedback", "results")
    sub.add_argument("sheet", type=Path, help="the CSV file that you downloaded")
    sub.add_argument("--column", help="the title of the column that takes the grade")

    command("gradescope", "build the autograder zip for Gradescope", "assignment", "--out", "--seed")

    command("init", "copy the course to a folder of your own, to edit").add_argument("folder", type=Path)

    sub = command("release", "generate assignments/ from solutions/")
    sub.add_argument("--zip", type=Path, metavar="FILE", dest="archive", help="also zip it for the students")

    sub = command("validate", "prove the solutions, the suites and the self-checks")
    sub.add_argument("names", nargs="*", metavar="ASSIGNMENT", help="default: all")
    sub.add_argument("--seeds", type=positive, default=3, metavar="N", help="how many to try (default: 3)")
    return top


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError("must be a whole number, 1 or more")
    return int(text)


def student_id(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise argparse.ArgumentTypeError("must be printable text, and not empty")
    return text.strip()


def parse(argv: Sequence[str] | None) -> dict[str, Any]:
    """argparse leaves over the paths that follow an option, where none came before it."""
    top = parser()
    arguments, rest = top.parse_known_args(argv)
    if rest and (arguments.command != "grade" or any(each.startswith("-") for each in rest)):
        top.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        arguments.paths += map(Path, rest)
    return vars(arguments)


SHARED: dict[str, dict[str, Any]] = {
    "assignment": {"help": "such as closed-form"},
    "results": {"type": Path, "metavar": "DIR", "help": "the folder that `grade` wrote"},
    "--out": {"type": Path, "metavar": "DIR", "help": "the results folder (default: results/ASSIGNMENT)"},
    "--jobs": {"type": positive, "metavar": "N", "help": "notebooks at a time (default: one for each core)"},
    "--seed": {"type": int, "metavar": "N", "help": "draw the cases from this, and not from a new secret"},
    "--unconfined": {"action": "store_true", "help": "trust the notebooks, and run them without a sandbox"},
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from olsgrade.sandbox.isolation import ONE_THREAD

        os.environ.update(ONE_THREAD)  # before NumPy loads
        from olsgrade import commands

        return int(getattr(commands, arguments.pop("command"))(**arguments) or 0)
    except UserError as error:
        print(f"olsgrade: {error}", file=sys.stderr)
    except OSError as error:
        print(f"olsgrade: {error}. Nothing is lost: put that right, and run the command again.", file=sys.stderr)
    except KeyboardInterrupt:
        print("olsgrade: stopped. Run the same command to go on.", file=sys.stderr)
        return 130
    return 1
