"""Commands that show the whole course."""

from pathlib import Path

from olsgrade.apps.commands.options import NoBrowser, Port, Unconfined
from olsgrade.apps.commands.terminal import course, say
from olsgrade.teaching.steps import status as standing
from olsgrade.teaching.steps.course_results import CourseResults


def open_page(port: Port = None, no_browser: NoBrowser = False, unconfined: Unconfined = False) -> None:
    """Open the page from which the whole term is run."""
    course_results = CourseResults(course())
    serve(course_results, course_results.course.results, "", port, not no_browser, unconfined)


def status() -> None:
    """Print where each assignment stands, and what comes next."""
    say(standing.show(CourseResults(course())))


def serve(
    course_results: CourseResults, home: Path, screen: str, port: int | None, in_browser: bool, unconfined: bool = False
) -> None:
    """Until Ctrl-C. Each `home` has a usual port."""
    from olsgrade.apps.web import server, server_state  # slow to import

    ports = server.usual_ports(home) if port is None else [port]
    page = server.Server(server_state.ServerState(course_results, unconfined), ports, screen)
    say([f"Your page is at {page.address}", "Press Ctrl-C when you are done. Everything is saved as you go."])
    page.serve(in_browser)
