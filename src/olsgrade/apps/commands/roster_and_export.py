"""Commands for the roster and for lateness, and those that take marks back to the LMS.

A command's docstring is its help. The *roster* is the class as the LMS's grade sheets list it. `docs/people.md` has the
rules of the roster and of lateness, and `docs/term.md` those of the term's mark.
In the help, "the page" is the instructor's web page.
"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from olsgrade.apps.commands.options import (
    AssignmentName,
    Column,
    Maximum,
    NewFolder,
    Out,
    Results,
    Seed,
    TrustIds,
)
from olsgrade.apps.commands.terminal import current_course, say, session_at
from olsgrade.common.errors import UserError
from olsgrade.teaching.steps import deadline as deadlines
from olsgrade.teaching.steps import export as exports
from olsgrade.teaching.steps import roster as rosters
from olsgrade.teaching.steps import term as terms
from olsgrade.teaching.steps.course_results import CourseResults
from olsgrade.teaching.steps.deadline import DeadlineOptions
from olsgrade.teaching.steps.roster import GivenSheet

Visibility = Literal["visible", "after_due_date", "after_published", "hidden"]


def roster(
    results: Results,
    sheet: Annotated[
        Path | None, Argument(metavar="[SHEET]", help="The LMS's grade sheet, or a list of your own.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Forget the sheets that were taken in before.")] = False,
    zero_absent: Annotated[bool, Option("--zero-absent", help="Give 0 to all who have handed in nothing.")] = False,
    zero: Annotated[list[str] | None, Option(metavar="STUDENT", help="Give 0 to one absent student.")] = None,
    no_zero: Annotated[list[str] | None, Option(metavar="STUDENT", help="Take that 0 back.")] = None,
    excuse: Annotated[list[str] | None, Option(metavar="STUDENT", help="Leave this out of their term.")] = None,
    no_excuse: Annotated[list[str] | None, Option(metavar="STUDENT", help="Take that back.")] = None,
    add: Annotated[list[str] | None, Option(metavar="STUDENT", help="Add one whose work matches nobody.")] = None,
    column: Column = None,
    trust_ids: TrustIds = False,
    assignment: NewFolder = None,
) -> None:
    """Take in or show the list of the class, give 0 to absent students, and excuse others."""
    if (replace or trust_ids) and not sheet:
        raise UserError("--replace and --trust-ids go with a sheet.")
    absences = rosters.AbsenceOptions(zero_absent, zero or (), no_zero or (), excuse or (), no_excuse or (), add or ())
    has_absence_option = absences != rosters.AbsenceOptions()
    if sheet or has_absence_option:
        new_sheet = GivenSheet(sheet, column, trust_ids, replace) if sheet else None
        # If the results folder does not exist yet, `change` makes it for `assignment`.
        say(rosters.change(session_at(results), new_sheet, absences, assignment))
    else:
        say(rosters.show(session_at(results)))


def deadline(
    results: Results,
    due: Annotated[str | None, Option(metavar="TIME", help="Like '2027-01-15 23:59', or 'none'.")] = None,
    zone: Annotated[str | None, Option(metavar="NAME", help="Like Europe/Brussels.")] = None,
    penalty: Annotated[float | None, Option(metavar="PERCENT", help="Of the maximum, for each day begun.")] = None,
    grace: Annotated[float | None, Option(metavar="MINUTES", help="Taken off any lateness.")] = None,
    extend: Annotated[list[str] | None, Option(metavar="STUDENT=DAYS", help="An extension. May be repeated.")] = None,
    late: Annotated[list[str] | None, Option(metavar="STUDENT=DAYS", help="Days late. May be repeated.")] = None,
    late_from: Annotated[Path | None, Option(metavar="FILE", help="A CSV file with student and days_late.")] = None,
    assignment: NewFolder = None,
) -> None:
    """Set or show the due date, the late penalty, extensions and days late."""
    session = session_at(results)
    changes = DeadlineOptions(due, zone, penalty, grace, extend or (), late or (), late_from)
    if changes == DeadlineOptions():  # no option was given
        say(deadlines.show(session))
    else:
        # If the results folder does not exist yet, `change` makes it for `assignment`.
        say(deadlines.change(session, changes, assignment))


def export(
    results: Results,
    sheet: Annotated[
        Path | None, Argument(metavar="[SHEET]", help="As downloaded. None uses the last one again.")
    ] = None,
    maximum: Maximum = None,
    column: Column = None,
    trust_ids: TrustIds = False,
) -> None:
    """Fill in the LMS's grade sheet, and pack the feedback."""
    say(exports.export(session_at(results), sheet, exports.ExportOptions(column, maximum, trust_ids)))


def term(
    folders: Annotated[
        list[Path] | None, Argument(metavar="[DIR]...", help="The default is those that count on the page.")
    ] = None,
    out: Annotated[Path, Option(metavar="FILE", help="The table to write.")] = Path("term.csv"),
    weight: Annotated[list[str] | None, Option(metavar="NAME=W", help="An assignment's. At first it is 1.")] = None,
    drop_lowest: Annotated[
        int | None, Option(min=0, metavar="N", help="Leave out the N that help each student most.")
    ] = None,
    out_of: Annotated[float | None, Option(metavar="N", help="The scale of the mark. At first it is 100.")] = None,
    last: Annotated[bool | None, Option("--last/--higher", help="Which mark counts after a resit.")] = None,
    count: Annotated[list[str] | None, Option(metavar="NAME", help="Another folder that belongs to the term.")] = None,
    export: Annotated[Path | None, Option(metavar="SHEET", help="Fill in the LMS's sheet with the mark.")] = None,
    resit: Annotated[bool, Option("--resit", help="Export the mark after the second exam period.")] = False,
    column: Column = None,
    maximum: Maximum = None,
) -> None:
    """Write one table of final marks. Options replace the page's settings for this run."""
    if (resit or column or maximum) and not export:
        raise UserError("--resit, --column and --max go with --export.")
    extra_folder_names = [Path(folder).name for folder in count or ()]  # --count takes "results/hw1" as well as "hw1"
    options = terms.TermOptions(weight or (), drop_lowest, out_of, is_last_counted=last, count=extra_folder_names)
    sheet_to_fill = terms.TermExport(export, exports.ExportOptions(column, maximum), resit) if export else None
    say(terms.write(CourseResults(current_course()), folders or (), out, options, sheet_to_fill))


def gradescope(
    assignment: AssignmentName,
    out: Out = None,
    seed: Seed = None,
    visibility: Annotated[Visibility, Option(help="When students see their results.")] = "visible",
    package: Annotated[list[str] | None, Option(metavar="NAME", help="Also ship this installed package.")] = None,
) -> None:
    """Build the autograder zip for Gradescope."""
    from olsgrade.routes.gradescope import archive

    chosen = current_course().assignment(assignment)
    # The zip takes its test cases from a results folder, so that Gradescope and `olsgrade grade` give the same marks.
    session = session_at(out or chosen.results)
    say(archive.make(session, chosen, seed, visibility, package or []))
