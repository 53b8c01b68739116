"""Opens nbgrader's formgrader on a results folder."""

import contextlib
import os
import signal
import subprocess
import sys
import sysconfig
from urllib.parse import quote

from olsgrade.errors import UserError
from olsgrade.results.folder import Folder


def serve(folder: Folder, port: int, browser: bool) -> None:
    """Runs until Ctrl-C. Jupyter prints the address, with its token."""
    name = quote(folder.settings.assignment)
    course = folder.books.parent
    root = course if folder.settings.shared_gradebook and (course / "nbgrader_config.py").exists() else folder.books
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
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with subprocess.Popen(command, cwd=root, env=os.environ | {"PATH": path}) as server:
        try:
            with contextlib.suppress(KeyboardInterrupt):
                if server.wait():
                    raise UserError("The formgrader stopped with an error; see its messages above.")
        finally:
            server.terminate()
