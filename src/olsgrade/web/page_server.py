"""The marking page's web server. It answers only this computer's browser, and only with the token."""

import contextlib
import errno
import os
import secrets
import signal
import threading
import webbrowser
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import msgspec

from olsgrade import files
from olsgrade.errors import UserError
from olsgrade.marking import page
from olsgrade.marking.changes import AnyChange
from olsgrade.web.session import Session, UnavailableError
from olsgrade.week.desk import Desk

LOOPBACK = ("127.0.0.1", "localhost")
OWN_PORTS, IN_A_CONTAINER, ANY_PORT = range(20_000, 30_000), 8888, 0
MAX_BODY = 1 << 20
HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
HTML, JSON, TEXT = "text/html", "application/json", "text/plain"


def usual_ports(path: Path) -> list[int]:
    """A browser keeps unsent changes for one port only, so each folder has its own, far from Jupyter's.

    In a container, the port must be the one that is published.
    """
    own = OWN_PORTS[int(files.digest(str(path)), 16) % len(OWN_PORTS)]
    return [IN_A_CONTAINER if os.environ.get("OLSGRADE_HOST") else own, own + 1, ANY_PORT]


def listening(desk: Desk, ports: list[int]) -> "Server":
    """On the first of the ports that is free."""
    session = Session(desk)
    for port in ports:
        try:
            return Server(session, port)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    raise UserError(f"Port {ports[0]} is taken. Choose another with --port.")


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, session: Session, port: int) -> None:
        super().__init__((os.environ.get("OLSGRADE_HOST") or LOOPBACK[0], port), _Handler)
        self.session, self.token = session, secrets.token_hex(24)
        self.tickets = {secrets.token_hex(24)}  # good once, since other users can read a browser's command line
        self.root = f"http://{LOOPBACK[0]}:{self.server_port}/"
        self.address = f"{self.root}?token={self.token}"
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), signal.default_int_handler)

    def serve(self, in_browser: bool) -> None:
        """Until Ctrl-C, or a signal to end."""
        if in_browser:
            (ticket,) = self.tickets
            threading.Thread(target=webbrowser.open, args=[f"{self.root}?ticket={ticket}"], daemon=True).start()
        with contextlib.closing(self.session), contextlib.suppress(KeyboardInterrupt):
            self.serve_forever()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 60

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # the tab was closed
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        """Addresses hold the token."""

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        arguments = dict(parse_qsl(query))
        if not self._is_from_here():
            self._send(HTTPStatus.FORBIDDEN, TEXT, "Open this page as 127.0.0.1 or localhost.")
        elif arguments.get("ticket") in self.server.tickets:
            self.server.tickets.clear()
            self._send(HTTPStatus.SEE_OTHER, TEXT, "", Location=f"/?token={self.server.token}")
        elif not secrets.compare_digest(arguments.get("token", "").encode(), self.server.token.encode()):
            self._send(HTTPStatus.FORBIDDEN, TEXT, "Open the address that `olsgrade mark` printed, with its token.")
        else:
            self._reply(path, arguments)

    do_POST = do_GET

    def _is_from_here(self) -> bool:
        """Another site's page has another Origin, or, if its name was made to point here, another Host."""
        host = self.headers.get("Host", "")
        is_loopback = "[" not in host and "]" not in host and urlsplit(f"//{host}").hostname in LOOPBACK
        return is_loopback and self.headers.get("Origin") in (None, f"http://{host}")

    def _reply(self, path: str, arguments: dict[str, str]) -> None:
        try:
            reply = self._route(path, arguments)
        except msgspec.DecodeError as error:
            reply = HTTPStatus.BAD_REQUEST, TEXT, f"The change is not valid: {error}"
        except UserError as error:
            reply = HTTPStatus.CONFLICT, TEXT, str(error)
        except (UnavailableError, OSError) as error:
            reply = HTTPStatus.SERVICE_UNAVAILABLE, TEXT, str(error)
        self._send(*reply)

    def _route(self, path: str, arguments: dict[str, str]) -> tuple[HTTPStatus, str, str | bytes]:
        session = self.server.session
        match self.command, path:
            case "GET", "/":
                return HTTPStatus.OK, HTML, page.html(session.assignment, {"journal": session.journal}, is_packet=False)
            case "GET", "/board":
                return HTTPStatus.OK, JSON, msgspec.json.encode(session.board(arguments.get("seen", "")))
            case "GET", "/content":
                content = session.content(arguments.get("submission", ""), arguments.get("question", ""))
                return HTTPStatus.OK, TEXT, content
            case "POST", "/change":
                length = self.headers.get("Content-Length", "")
                if not length.isdecimal() or int(length) > MAX_BODY:
                    return HTTPStatus.BAD_REQUEST, TEXT, f"A change can have at most {MAX_BODY >> 20} MB."
                session.change(msgspec.json.decode(self.rfile.read(int(length)), type=AnyChange))
                return HTTPStatus.OK, TEXT, "Stored."
        return HTTPStatus.NOT_FOUND, TEXT, "There is no such page."

    def _send(self, status: HTTPStatus, kind: str, body: str | bytes, **more: str) -> None:
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        headers = HEADERS | more | {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(data))}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
