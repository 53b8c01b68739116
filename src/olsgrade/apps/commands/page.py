"""Commands that show the whole course: in a browser, as the instructor's page, or in the terminal."""

from pathlib import Path

from olsgrade.apps.commands.options import NoBrowser, Port, Unconfined
from olsgrade.apps.commands.terminal import current_course, say
from olsgrade.teaching.steps import status as standing
from olsgrade.teaching.steps.course_results import CourseResults


def open_page(port: Port = None, no_browser: NoBrowser = False, unconfined: Unconfined = False) -> None:
    """Open the page from which the whole term is run."""
    course_results = CourseResults(current_course())
    folder_of_all_results = course_results.course.results
    serve(course_results, folder_of_all_results, port, in_browser=not no_browser, unconfined=unconfined)


def status() -> None:
    """Print where each assignment stands, and what comes next."""
    say(standing.show(CourseResults(current_course())))


def serve(
    course_results: CourseResults,
    folder: Path,
    port: int | None,
    in_browser: bool,
    first_screen: str = "",
    unconfined: bool = False,
) -> None:
    """Print the address of the instructor's page, and serve the page until Ctrl-C.

    `folder` only decides the port, if no `port` is given: each folder has a usual one. `first_screen` is the path at
    which the page opens, by default the course's overview. With `unconfined`, the page grades without a sandbox.
    """
    from olsgrade.apps.web import server, server_state  # slow to import

    ports = server.usual_ports(folder) if port is None else [port]
    page = server.Server(server_state.ServerState(course_results, unconfined), ports, first_screen)
    say([f"Your page is at {page.address}", "Press Ctrl-C when you are done. Everything is saved as you go."])
    page.serve(in_browser)
