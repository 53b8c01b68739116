"""Commands for marking by hand, and for settling flags. A command's docstring is its help.

A *flag* is a reason why a person must look before a mark is final.
"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from olsgrade.apps.commands import page
from olsgrade.apps.commands.options import NoBrowser, Port, Results, at_most_one
from olsgrade.apps.commands.terminal import say, session_at
from olsgrade.common.errors import UserError
from olsgrade.teaching.steps import mark as marking
from olsgrade.teaching.steps import regrade
from olsgrade.teaching.steps.course_results import CourseResults
from olsgrade.teaching.steps.session import ResultsSession

FORMGRADER_PORT = 8888
WAIT_FOR_LOCK = 600  # seconds, for a `grade` that is still running when the marking ends


def mark(
    results: Results,
    more: Annotated[list[Path] | None, Argument(metavar="[FILE]...", help="More files for --import.")] = None,
    pack: Annotated[
        int | None, Option(min=1, metavar="N", help="Write the page as N files, for other markers.")
    ] = None,
    by: Annotated[Literal["question", "share"] | None, Option(help="How --pack splits the work.")] = None,
    import_: Annotated[
        list[Path] | None, Option("--import", metavar="FILE", help="Enter markers' files or CSV files.")
    ] = None,
    formgrader: Annotated[bool, Option("--formgrader", help="Open nbgrader's formgrader instead.")] = False,
    port: Port = None,
    no_browser: NoBrowser = False,
) -> None:
    """Open the marking page, to mark written answers or override a mark."""
    at_most_one(pack=pack, import_=import_, formgrader=formgrader)
    if by and not pack:
        raise UserError("--by goes with --pack.")
    if more and not import_:
        raise UserError(f"To enter {more[0]}, put --import before it.")
    session = session_at(results)
    if pack:
        say(marking.pack(session, pack, by_question=by != "share"))  # without --by, it is by question
    elif import_:
        # In `--import a b c`, as a shell's wildcard gives it, `b` and `c` arrive in `more`.
        say(marking.import_marks(session, [*import_, *(more or ())]))
    else:
        serve = _serve_formgrader if formgrader else _serve_marking_page
        serve(session, port, in_browser=not no_browser)
        # The marker has pressed Ctrl-C. Write only the reports that are out of date, and say what is left to do.
        say(marking.report(session, everything=False, wait=WAIT_FOR_LOCK))


def resolve(
    results: Results,
    who: Annotated[str | None, Argument(metavar="[STUDENT]", help="Any id of the student.")] = None,
    drop_old_marks: Annotated[
        bool, Option("--drop-old-marks", help="First drop the manual marks that are in doubt.")
    ] = False,
    zero: Annotated[bool, Option("--zero", help="Give 0 for a file that cannot be graded.")] = False,
    keep: Annotated[
        bool, Option("--keep", help="Keep the marks that went out, and that a regrade would lower.")
    ] = False,
    lower: Annotated[
        bool, Option("--lower", help="Lower those marks. Without a student, both are for everyone.")
    ] = False,
) -> None:
    """Let a flagged student's marks stand. After a regrade, keep or lower the marks that went out."""
    at_most_one(zero=zero, drop_old_marks=drop_old_marks, keep=keep, lower=lower)
    session = session_at(results)
    if keep or lower:
        say(regrade.keep_or_lower(session, who, is_kept=keep))
    elif not who:
        raise UserError("Name the student. Only --keep and --lower can be given for everyone.")
    elif zero:
        say(marking.zero(session, who))
    else:
        say(marking.resolve(session, who, drop_old_marks))


def _serve_marking_page(session: ResultsSession, port: int | None, in_browser: bool) -> None:
    """Update the session's reports, and serve the instructor's web page until Ctrl-C, opened at the marking screen."""
    # `report` also raises an error if the session's folder holds no results, so that no server starts in vain.
    marking.report(session, everything=False)
    # The session's folder may lie outside the course, where the web page would not find it without `extra`.
    course_results = CourseResults(session.course, extra=session)
    marking_url = f"a/{course_results.name_of(session)}/marking"
    page.serve(course_results, session.path, port, in_browser, first_screen=marking_url)


def _serve_formgrader(session: ResultsSession, port: int | None, in_browser: bool) -> None:
    """Prepare the results folder for nbgrader's formgrader, and run that until Ctrl-C."""
    from olsgrade.routes import formgrader

    say([*formgrader.prepare(session), "Press Ctrl-C when you are done."])
    formgrader.serve(session, FORMGRADER_PORT if port is None else port, in_browser)
