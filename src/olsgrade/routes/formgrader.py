"""Opens nbgrader's formgrader on a results folder."""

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

SPECIAL = set("?%#[]*{}")  # nbgrader puts its root in an address, a pattern and a format string as it is


def prepare(session: ResultsSession) -> list[Message]:
    with session.changing() as folder:
        return [*session.publish(), *sync.write(folder, _books_for(folder))]


def _books_for(folder: ResultsFolder) -> Path:
    """The course's own gradebook if nbgrader can open that, else one in the results folder."""
    books = sync.course_books(folder)
    usable = books and SPECIAL.isdisjoint(str(books)) and (books.parent / "nbgrader_config.py").exists()
    return books if books and usable else folder.path


def serve(session: ResultsSession, port: int, browser: bool) -> None:
    """Runs until Ctrl-C, and collects the marks each second. Jupyter prints the address, with its token."""
    stop = threading.Event()  # a KeyboardInterrupt is lost if it is raised inside a finaliser
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    folder = session.glance()
    with _root(folder) as root:
        command = _command(root, quote(folder.register.assignment), port, browser)
        with subprocess.Popen(command, cwd=root, env=os.environ | {"PATH": path}) as server:
            try:
                _wait(server, session, stop)
            finally:
                server.terminate()


def _wait(server: "subprocess.Popen[bytes]", session: ResultsSession, stop: threading.Event) -> None:
    while server.poll() is None and not stop.is_set():
        with contextlib.suppress(subprocess.TimeoutExpired):
            server.wait(1)
        with contextlib.suppress(UserError):  # else it waits for the next round
            session.keep_up()
    if server.returncode and not stop.is_set():
        raise UserError("The formgrader stopped with an error; see its messages above.")


@contextlib.contextmanager
def _root(folder: ResultsFolder) -> Iterator[Path]:
    """The course, or else a folder with a plain name that links to the gradebook."""
    books = _books_for(folder)
    if books != folder.path:
        yield books.parent
        return
    with tempfile.TemporaryDirectory(prefix="olsgrade-") as root:
        for name in (sync.NAME, "autograded"):
            Path(root, name).symlink_to(books / name)
        yield Path(root)


def _command(root: Path, name: str, port: int, browser: bool) -> list[str]:
    options = {"ip": "127.0.0.1", "port": port, "root_dir": root, "open_browser": browser, "allow_root": True}
    options |= {"default_url": f"/formgrader/gradebook/{name}/{name}", "terminals_enabled": False, "answer_yes": True}
    command = [
        sys.executable,
        "-P",
        "-m",
        "jupyter_server",
        *(f"--ServerApp.{key}={value}" for key, value in options.items()),
    ]
    # The formgrader's pages would set the login cookie for their own path alone, and then fail to load their data.
    command.append("--IdentityProvider.cookie_options=path=/")
    return command
