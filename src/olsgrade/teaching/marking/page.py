"""The marking page as one HTML file, which fetches nothing from anywhere but the server that sent it.

Its scripts are modules. A packet is a single file, so an import map holds each of them as a data address.
"""

import base64
import secrets
from importlib import resources

import msgspec

from olsgrade.teaching.reports.rendering import TEMPLATES

FILES = resources.files("olsgrade.teaching.marking") / "static"


def html(assignment: str, data: object, is_packet: bool, menu: str = "") -> bytes:
    page = TEMPLATES.from_string((FILES / "page.html").read_text("utf-8")).render(
        assignment=assignment,
        is_packet=is_packet,
        menu=menu,
        style=(FILES / "page.css").read_text("utf-8"),
        modules=_in_a_script({"imports": _modules()}),
        nonce=secrets.token_hex(16),
        data=_in_a_script(data),
    )
    return page.encode()


def _modules() -> dict[str, str]:
    scripts = sorted((each for each in FILES.iterdir() if each.name.endswith(".js")), key=lambda each: each.name)
    return {
        each.name: f"data:text/javascript;base64,{base64.b64encode(each.read_bytes()).decode()}" for each in scripts
    }


def _in_a_script(data: object) -> str:
    return msgspec.json.encode(data).decode().replace("<", "\\u003c")
