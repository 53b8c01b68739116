"""Builds the marking page as one HTML file, which fetches nothing from anywhere but the server that sent it.

The same page serves as a packet: a file that an assistant marks in, with no server at all. So its scripts, which are
JavaScript modules, go inside the file. An import map holds each of them as a `data:` address.
"""

import base64
import secrets
from importlib import resources

import msgspec

from olsgrade.teaching.reports.rendering import TEMPLATES

STATIC = resources.files("olsgrade.teaching.marking") / "static"


def html(assignment: str, data: object, is_packet: bool, menu: str = "") -> bytes:
    """Return the marking page. Its scripts get `data` as JSON, and `menu` is HTML that goes above the page."""
    template = TEMPLATES.from_string((STATIC / "page.html").read_text("utf-8"))
    page = template.render(
        assignment=assignment,
        is_packet=is_packet,
        menu=menu,
        style=(STATIC / "page.css").read_text("utf-8"),
        modules=_json_for_script_tag({"imports": _module_addresses()}),
        nonce=secrets.token_hex(16),  # the browser runs only the <script> tags that carry this
        data=_json_for_script_tag(data),
    )
    return page.encode()


def _module_addresses() -> dict[str, str]:
    """Return a `data:` address that holds the code of each of the page's scripts, by the script's file name."""
    addresses = {}
    for file in sorted(STATIC.iterdir(), key=lambda file: file.name):
        if file.name.endswith(".js"):
            code = base64.b64encode(file.read_bytes()).decode()
            addresses[file.name] = f"data:text/javascript;base64,{code}"
    return addresses


def _json_for_script_tag(data: object) -> str:
    """Encode data as JSON with every "<" escaped, so that nothing in it can end the <script> tag around it."""
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")
