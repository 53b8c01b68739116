"""The marking page as one HTML file, which fetches nothing from anywhere but the server that sent it."""

import base64
import hashlib
from importlib import resources

import msgspec

from olsgrade.report.pages import TEMPLATES

# In this order they make one script.
SCRIPTS = ("dom", "points", "journal", "server", "packet", "state", "actions", "dialogs", "panels", "view", "keys")


def html(assignment: str, data: object, is_packet: bool) -> bytes:
    script = '"use strict";\n' + "\n".join(_read(f"{name}.js") for name in SCRIPTS)
    page = TEMPLATES.from_string(_read("page.html")).render(
        assignment=assignment,
        is_packet=is_packet,
        style=_read("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),
    )
    return page.encode()


def _read(name: str) -> str:
    return resources.files("olsgrade.marking").joinpath("web", name).read_text("utf-8")
