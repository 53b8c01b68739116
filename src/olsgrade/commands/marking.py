"""Commands for marking by hand."""

import contextlib
from pathlib import Path

from olsgrade.commands.arguments import Commands
from olsgrade.commands.shared import changing, publish, say
from olsgrade.errors import UserError
from olsgrade.results import corrections, final, opening
from olsgrade.routes import desk
from olsgrade.run import batch


def declare(commands: Commands) -> None:
    sub = commands.add(mark, "open the formgrader, to mark written answers or override a mark", "results")
    sub.add_argument(
        "--import", nargs="+", type=Path, metavar="FILE", dest="imports", help="enter the marks in a CSV file"
    )
    sub.add_argument("--port", type=int, default=8888)
    sub.add_argument("--no-browser", action="store_true", help="only print the address")

    sub = commands.add(resolve, "let a flagged student's marks stand", "results")
    sub.add_argument("student")
    sub.add_argument("--drop-old-marks", action="store_true", help="first remove manual marks from an older submission")


def mark(results: Path, imports: list[Path] | None, port: int, no_browser: bool) -> None:
    if imports:
        _import_marks(results, imports)
    else:
        _formgrader(results, port, no_browser)


def resolve(results: Path, student: str, drop_old_marks: bool) -> None:
    with changing(results) as folder:
        _, standing = final.final_in(folder, folder.roll.find(student))
        folder.decide(corrections.resolve(standing, drop_old_marks))


def _import_marks(results: Path, paths: list[Path]) -> None:
    from olsgrade.routes import marksheet

    with changing(results) as folder:
        say(marksheet.enter(folder, paths))


def _formgrader(results: Path, port: int, no_browser: bool) -> None:
    from olsgrade.routes.nbgrader import formgrader, sync

    def keep_up() -> None:
        with contextlib.suppress(UserError), opening.opened(results) as folder:  # else it waits for the next round
            if sync.collect(folder):
                desk.publish(folder)

    with desk.opened(results) as folder:
        batch.rebuild(folder)
        say(sync.write(folder, formgrader.books_for(folder)))
    say([f"Marking {folder.register.assignment}. Press Ctrl-C when you are done."])
    try:
        formgrader.serve(folder, port, not no_browser, keep_up)
    finally:
        with desk.opened(results) as folder:
            publish(folder)
