"""Runs the web server of the instructor's page, until Ctrl-C.

In olsgrade's container, the variable OLSGRADE_HOST gives the address to listen on. Elsewhere that is 127.0.0.1.
"""

import contextlib
import errno
import logging
import os
import signal
import socket
import threading
import webbrowser
from pathlib import Path

from waitress.server import create_server

from olsgrade.apps.web import app
from olsgrade.apps.web.forms import MAX_UPLOAD
from olsgrade.apps.web.server_state import ServerState
from olsgrade.apps.web.token_gate import LOOPBACK, TokenGate
from olsgrade.common import files
from olsgrade.common.errors import UserError

FOLDER_PORTS = range(20_000, 30_000)  # far from Jupyter's
CONTAINER_PORT = 8888
ANY_PORT = 0
THREADS = 8


def usual_ports(folder: Path) -> list[int]:
    """Return the three ports to try for a folder's page, in order: the folder's own, its own plus 1, and any free one.

    A folder's own port is worked out from its path, so that it is the same at every start. A browser stores unsent
    marks by port, and would not find them under another. In a container, `CONTAINER_PORT` replaces the first port.
    """
    path_hash = int(files.digest(str(folder)), 16)
    own_port = FOLDER_PORTS[path_hash % len(FOLDER_PORTS)]
    in_container = bool(os.environ.get("OLSGRADE_HOST"))
    first_port = CONTAINER_PORT if in_container else own_port
    return [first_port, own_port + 1, ANY_PORT]


class Server:
    """The page's web server. `address` is what the instructor opens, with the secret token in it."""

    def __init__(self, state: ServerState, ports: list[int], first_screen: str) -> None:
        """Listen on the first of the ports that is free, and let a signal to end this process count as Ctrl-C.

        `first_screen` is the path to which the browser is sent once it has shown the token.
        """
        self._state = state
        self._gate = TokenGate(app.create(state), first_screen)
        listener = _listen_on_first_free(ports)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a request that waits its turn is no news
        self._server = create_server(self._gate, sockets=[listener], threads=THREADS, max_request_body_size=MAX_UPLOAD)
        port = listener.getsockname()[1]
        self._address_before_token = f"http://{LOOPBACK}:{port}/?token="
        self.address = self._address_before_token + self._gate.token
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):  # Windows has no SIGHUP
                signal.signal(getattr(signal, name), signal.default_int_handler)

    def serve(self, in_browser: bool) -> None:
        """Answer requests until Ctrl-C, and then clean up. With `in_browser`, also open the page in a browser."""
        if in_browser:
            # Other users can read the browser's command line. So it gets a ticket, which works as the token only once.
            one_time_address = self._address_before_token + self._gate.new_ticket()
            threading.Thread(target=webbrowser.open, args=[one_time_address], daemon=True).start()
        threading.Thread(target=self._state.read_ahead, daemon=True).start()  # so that the first screen comes sooner
        with contextlib.closing(self._state), contextlib.suppress(KeyboardInterrupt):
            self._server.run()


def _listen_on_first_free(ports: list[int]) -> socket.socket:
    """Return a socket that listens on the first of the ports that is free. Raise `UserError` if all are taken."""
    host = os.environ.get("OLSGRADE_HOST") or LOOPBACK
    for port in ports:
        try:
            return socket.create_server((host, port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    raise UserError(f"Port {ports[0]} is taken. Choose another with --port.")
