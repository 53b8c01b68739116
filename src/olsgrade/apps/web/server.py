"""Runs the page's web server, until Ctrl-C."""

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

OWN_PORTS, IN_A_CONTAINER, ANY_PORT = range(20_000, 30_000), 8888, 0


def usual_ports(path: Path) -> list[int]:
    """A browser keeps unsent marks for one port only, so each folder has its own, far from Jupyter's.

    In a container, the port must be the one that is published.
    """
    own = OWN_PORTS[int(files.digest(str(path)), 16) % len(OWN_PORTS)]
    return [IN_A_CONTAINER if os.environ.get("OLSGRADE_HOST") else own, own + 1, ANY_PORT]


class Server:
    def __init__(self, server: ServerState, ports: list[int], first_screen: str = "") -> None:
        """It listens on the first of the ports that is free."""
        self._state, self._gate = server, TokenGate(app.create(server), first_screen)
        listener = _listener(ports)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a request that waits its turn is no news
        self._server = create_server(self._gate, sockets=[listener], threads=8, max_request_body_size=MAX_UPLOAD)
        self._root = f"http://{LOOPBACK[0]}:{listener.getsockname()[1]}/?token="
        self.address = self._root + self._gate.token
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), signal.default_int_handler)

    def serve(self, in_browser: bool) -> None:
        if in_browser:
            threading.Thread(target=webbrowser.open, args=[self._root + self._gate.ticket()], daemon=True).start()
        threading.Thread(target=self._state.read_ahead, daemon=True).start()
        with contextlib.closing(self._state), contextlib.suppress(KeyboardInterrupt):
            self._server.run()


def _listener(ports: list[int]) -> socket.socket:
    for port in ports:
        try:
            return socket.create_server((os.environ.get("OLSGRADE_HOST") or LOOPBACK[0], port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    raise UserError(f"Port {ports[0]} is taken. Choose another with --port.")
