"""Arguments and exit codes. The work is in `commands`, which loads only after the arguments have parsed."""

import argparse
import io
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
    sub.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a notebook, a folder or a zip")

    sub = command("mark", "open the formgrader, to mark written answers or override a mark", "results")
    sub.add_argument("--port", type=int, default=8888)
    sub.add_argument("--no-browser", action="store_true", help="only print the address")

    sub = command("resolve", "let a flagged student's marks stand", "results")
    sub.add_argument("student")
    sub.add_argument("--drop-old-marks", action="store_true", help="first remove manual marks from an older submission")

    command("report", "write grades.csv and the pages again, from the gradebook", "results")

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


SHARED: dict[str, dict[str, Any]] = {
    "assignment": {"help": "such as closed-form"},
    "results": {"type": Path, "metavar": "DIR", "help": "the folder that `grade` wrote"},
    "--out": {"type": Path, "metavar": "DIR", "help": "the results folder (default: results/ASSIGNMENT)"},
    "--jobs": {"type": positive, "metavar": "N", "help": "notebooks at a time (default: one for each core)"},
    "--seed": {"type": int, "metavar": "N", "help": "draw the cases from this, and not from a new secret"},
    "--unconfined": {"action": "store_true", "help": "trust the notebooks, and run them without a sandbox"},
}


def main(argv: Sequence[str] | None = None) -> int:
    arguments = vars(parser().parse_args(argv))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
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
