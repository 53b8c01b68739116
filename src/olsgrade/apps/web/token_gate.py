"""Lets in only this computer's browser, and only with the token.

The token is the first part of every path. A cookie would also go to whatever else listens on this computer.
"""

import secrets
from collections.abc import Iterable
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from werkzeug import Request, Response
from werkzeug.utils import redirect

LOOPBACK = ("127.0.0.1", "localhost")


class TokenGate:
    def __init__(self, application: WSGIApplication, first_screen: str) -> None:
        self.token = secrets.token_hex(24)
        self._application, self._first_screen = application, first_screen
        self._tickets: set[str] = set()

    def ticket(self) -> str:
        """It serves as the token once. Other users can read the command line with which a browser is opened."""
        self._tickets.add(ticket := secrets.token_hex(24))
        return ticket

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return self._answerer(environ)(environ, start_response)

    def _answerer(self, environ: WSGIEnvironment) -> WSGIApplication:
        request = Request(environ)
        if not _is_from_here(request):
            return Response("Open this page as 127.0.0.1 or localhost.", 403)
        shown = request.args.get("token", "")
        if self._is_token(shown) or shown in self._tickets:
            self._tickets.discard(shown)
            return redirect(f"/{self.token}/{quote(self._first_screen)}", 303)
        if self._is_token(shift_path_info(environ) or ""):
            return self._application
        return Response("Open the address that olsgrade printed when it last started, with its token.", 403)

    def _is_token(self, text: str) -> bool:
        return secrets.compare_digest(text.encode(), self.token.encode())


def _is_from_here(request: Request) -> bool:
    """Another site's page has another Origin, or, if its name was made to point here, another Host."""
    host = request.headers.get("Host", "")
    return host.partition(":")[0] in LOOPBACK and request.origin in (None, f"http://{host}")
