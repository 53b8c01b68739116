"""Opens nbgrader's formgrader on a results folder, which holds one assignment's submissions and marks.

The formgrader works on nbgrader's gradebook. So we first copy our marks into a gradebook, and then keep reading back
what the marker enters there. A `ResultsSession` opens and locks the results folder.
"""

import contextlib
import os
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from olsgrade.common.errors import UserError
from olsgrade.common.messages import Message
from olsgrade.results.storage.folder import ResultsFolder
from olsgrade.teaching.gradebook import sync
from olsgrade.teaching.steps.session import ResultsSession

# nbgrader puts the path of its root, as it is, in an address, a pattern and a format string. These would break them.
UNSAFE_IN_A_PATH = set("?%#[]*{}")


def prepare(session: ResultsSession) -> list[Message]:
    """Bring the reports and the formgrader's gradebook up to date, and return what the instructor should be told."""
    with session.changing() as folder:
        return [*session.publish(), *sync.write(folder, _gradebook_folder(folder))]


def _gradebook_folder(folder: ResultsFolder) -> Path:
    """Return the folder that holds the formgrader's gradebook.

    That is the course's `results/`, whose gradebook all assignments share, if nbgrader can be run in the course.
    Otherwise this assignment's results folder gets a gradebook of its own.
    """
    course_results = sync.course_gradebook_home(folder)
    if course_results is None:  # this assignment's marks do not go into a course's gradebook
        return folder.path
    has_safe_path = UNSAFE_IN_A_PATH.isdisjoint(str(course_results))
    has_config = (course_results.parent / "nbgrader_config.py").exists()
    return course_results if has_safe_path and has_config else folder.path


def serve(session: ResultsSession, port: int, browser: bool) -> None:
    """Run the formgrader until Ctrl-C, and collect its marks each second. Jupyter prints the address and its token."""
    # Ctrl-C only sets this event. The usual KeyboardInterrupt would be lost if it came during some object's `__del__`.
    stop = threading.Event()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: stop.set())
    # The programs that were installed with this Python come first, even if its environment is not activated.
    search_path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    folder = session.read_without_lock()
    with _nbgrader_root(folder) as root:
        command = _jupyter_command(root, quote(folder.register.assignment), port, browser)
        with subprocess.Popen(command, cwd=root, env=os.environ | {"PATH": search_path}) as server:
            try:
                _collect_marks_until_stopped(server, session, stop)
            finally:
                server.terminate()


def _collect_marks_until_stopped(
    server: "subprocess.Popen[bytes]", session: ResultsSession, stop: threading.Event
) -> None:
    """Take in new marks from the gradebook each second, until `stop` is set or the server ends.

    Raise `UserError` if the server failed by itself.
    """
    while server.poll() is None and not stop.is_set():
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(timeout=1)
        with contextlib.suppress(UserError):  # the folder may be locked, and the marks then wait for the next round
            session.keep_up()  # enters what is new in the gradebook, and writes the reports again
    if server.returncode and not stop.is_set():
        raise UserError("The formgrader stopped with an error; see its messages above.")


@contextlib.contextmanager
def _nbgrader_root(folder: ResultsFolder) -> Iterator[Path]:
    """Provide the folder that nbgrader is to take for its course.

    That is the real course if the gradebook is the course's own. Otherwise it is a temporary folder with a plain
    name, which links to the gradebook and the autograded notebooks in the results folder.
    """
    gradebook_folder = _gradebook_folder(folder)
    if gradebook_folder != folder.path:  # then it is the course's `results/`
        yield gradebook_folder.parent
        return
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as root:
        for name in (sync.NAME, "autograded"):  # `NAME` is "gradebook.db"
            Path(root, name).symlink_to(gradebook_folder / name)
        yield Path(root)


def _jupyter_command(root: Path, assignment: str, port: int, browser: bool) -> list[str]:
    """Return the command that starts a Jupyter server, for this machine alone, on the assignment's formgrader page."""
    return [
        sys.executable,
        "-P",  # so that no file in the working folder is imported
        "-m",
        "jupyter_server",
        "--ServerApp.ip=127.0.0.1",
        f"--ServerApp.port={port}",
        f"--ServerApp.root_dir={root}",
        f"--ServerApp.open_browser={browser}",
        "--ServerApp.allow_root=True",
        f"--ServerApp.default_url=/formgrader/gradebook/{assignment}/{assignment}",
        "--ServerApp.terminals_enabled=False",
        "--ServerApp.answer_yes=True",
        # The formgrader's pages would set the login cookie for their own path alone, and then fail to load their data.
        "--IdentityProvider.cookie_options=path=/",
    ]
