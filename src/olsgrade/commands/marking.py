"""Commands for marking by hand."""

import argparse
import contextlib
from pathlib import Path

from olsgrade.commands.arguments import Commands, positive
from olsgrade.commands.shared import changing, publish, say
from olsgrade.errors import UserError
from olsgrade.marks import corrections, final
from olsgrade.results import model_answers, opening
from olsgrade.run import batch
from olsgrade.week import desk

PORT, ANY_PORT = 8888, 0
WAIT_FOR_LOCK = 600  # seconds, for a `grade` that is still running when the marking ends


def declare(commands: Commands) -> None:
    sub = commands.add(mark, "open the marking page, to mark written answers or override a mark", "results")
    one = sub.add_mutually_exclusive_group()
    one.add_argument("--pack", type=positive, metavar="N", help="write the page as N files, for other markers")
    one.add_argument(
        "--import", nargs="+", type=Path, metavar="FILE", dest="imports", help="enter markers' files, or CSV files"
    )
    one.add_argument("--formgrader", action="store_true", help="open nbgrader's formgrader instead")
    sub.add_argument("--by", choices=["question", "share"], help="how --pack splits the work (default: question)")
    sub.add_argument("--port", type=_port, help=f"default: {PORT}, or a free one if that is taken")
    sub.add_argument("--no-browser", action="store_true", help="only print the address")

    sub = commands.add(resolve, "let a flagged student's marks stand", "results")
    sub.add_argument("student")
    sub.add_argument("--drop-old-marks", action="store_true", help="first drop the manual marks that are in doubt")


def mark(
    results: Path,
    pack: int | None,
    imports: list[Path] | None,
    formgrader: bool,
    by: str | None,
    port: int | None,
    no_browser: bool,
) -> None:
    if by and not pack:
        raise UserError("--by goes with --pack.")
    if pack:
        _pack(results, pack, by != "share")
    elif imports:
        _import_marks(results, imports)
    elif formgrader:
        _formgrader(results, PORT if port is None else port, no_browser)
    else:
        _marking_page(results, [PORT, ANY_PORT] if port is None else [port], no_browser)


def resolve(results: Path, student: str, drop_old_marks: bool) -> None:
    with changing(results) as folder:
        _, standing = final.final_in(folder, folder.roll.find(student))
        folder.decide(corrections.resolve(standing, drop_old_marks))


def _marking_page(results: Path, ports: list[int], no_browser: bool) -> None:
    from olsgrade.web import page_server

    with desk.opened(results) as folder:
        batch.rebuild(folder)
        model_answers.keep(folder)
    page = page_server.listening(folder, ports)
    try:
        with page:
            say([f"Marking {folder.register.assignment} at {page.address}", "Press Ctrl-C when you are done."])
            page.serve(in_browser=not no_browser)
    finally:
        with desk.opened(results, wait=WAIT_FOR_LOCK) as folder:
            publish(folder)


def _pack(results: Path, count: int, by_question: bool) -> None:
    from olsgrade.marking import packets

    with desk.opened(results) as folder:
        batch.rebuild(folder)
        model_answers.keep(folder)
        say(packets.write(folder, count, by_question))
    say(["Send each marker a packet. Enter the files that they send back with `olsgrade mark DIR --import FILE...`."])


def _import_marks(results: Path, paths: list[Path]) -> None:
    from olsgrade.marking import marksheet

    with changing(results) as folder:
        say(marksheet.enter(folder, paths))


def _formgrader(results: Path, port: int, no_browser: bool) -> None:
    from olsgrade.gradebook import sync
    from olsgrade.routes import formgrader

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


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("must be a whole number, from 0 to 65535")
    return int(text)
