"""Lets in only this computer's browser, and only with the secret token.

The token is the first part of every path. A cookie would also go to whatever else listens on this computer.
"""

import secrets
from collections.abc import Iterable
from http import HTTPStatus
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment
from wsgiref.util import shift_path_info

from werkzeug import Request, Response
from werkzeug.utils import redirect

LOOPBACK = "127.0.0.1"
TOKEN_BYTES = 24


class TokenGate:
    """A WSGI application that passes a request on to the page's own only if it is local and has the token."""

    def __init__(self, application: WSGIApplication, first_screen: str) -> None:
        """Make a new token. `first_screen` is the path to which a browser is sent once it has shown the token."""
        self.token = secrets.token_hex(TOKEN_BYTES)
        self._application = application
        self._first_screen = first_screen
        self._tickets: set[str] = set()

    def new_ticket(self) -> str:
        """Return a new secret that serves in place of the token, only once.

        It is for the command line with which a browser is opened, since other users can read that.
        """
        ticket = secrets.token_hex(TOKEN_BYTES)
        self._tickets.add(ticket)
        return ticket

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """Answer a request with the page, a redirect or a refusal."""
        handler = self._handler_for(environ)
        return handler(environ, start_response)

    def _handler_for(self, environ: WSGIEnvironment) -> WSGIApplication:
        """Return the WSGI application that is to answer this request.

        `?token=`, with the token or a ticket, gets a redirect to the first screen. A path that starts with the token
        goes to the page, with the token moved out of the path. All else is refused, as is any request from elsewhere.
        """
        request = Request(environ)
        if not _is_local(request):
            return Response("Open this page as 127.0.0.1 or localhost.", HTTPStatus.FORBIDDEN)
        offered = request.args.get("token", "")
        if self._is_token(offered) or offered in self._tickets:
            self._tickets.discard(offered)
            return redirect(f"/{self.token}/{quote(self._first_screen)}", HTTPStatus.SEE_OTHER)
        # This changes the request's path from "/abc/term" to "/term", and returns "abc". An empty path gives None.
        start_of_path = shift_path_info(environ) or ""
        if self._is_token(start_of_path):
            return self._application
        return Response(
            "Open the address that olsgrade printed when it last started, with its token.", HTTPStatus.FORBIDDEN
        )

    def _is_token(self, text: str) -> bool:
        """Tell whether the text is the token, in a time that gives nothing away."""
        return secrets.compare_digest(text.encode(), self.token.encode())


def _is_local(request: Request) -> bool:
    """Tell whether the request is addressed to this computer, and does not come from another site's page.

    The Origin header shows when a request comes from another site's page. The Host header is checked too, because a
    site can point its own name at this computer (DNS rebinding). Its requests then have that name in both headers.
    """
    host = request.headers.get("Host", "")
    host_without_port = host.partition(":")[0]
    is_to_this_computer = host_without_port in (LOOPBACK, "localhost")
    is_from_this_page = request.origin in (None, f"http://{host}")  # a link or a typed address sends no Origin
    return is_to_this_computer and is_from_this_page
