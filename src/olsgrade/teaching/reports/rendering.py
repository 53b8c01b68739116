"""Fills the Jinja templates in `templates/`. Whatever they are given is escaped, unless `markup.py` made it."""

import base64
import functools
import re
from typing import Any
from urllib.parse import quote

import jinja2
import markupsafe

from olsgrade import PACKAGE
from olsgrade.common import files
from olsgrade.common.messages import Words, message, shown
from olsgrade.grading.findings import AnyResult
from olsgrade.teaching.reports import markup, score_reasons
from olsgrade.teaching.reports.grades_csv import lateness, number


def render(template: str, **values: object) -> str:
    """Return the template with this file name, filled in with these values."""
    return TEMPLATES.get_template(template).render(values)


@functools.cache
def code_digest() -> str:
    """Return a digest of olsgrade's code, templates and wording, so that pages are written anew after an upgrade."""
    paths = []
    for suffix in ("py", "html", "css", "toml"):
        paths += sorted(PACKAGE.glob(f"[a-z]*/**/*.{suffix}"))  # in every subpackage, at any depth
    return files.digest(*(path.read_bytes() for path in paths))


def macros(template: str) -> Any:
    """Return an object that has a template's macros as attributes, to call them from Python."""
    return TEMPLATES.get_template(template).module


def macros_for(result: AnyResult) -> Any:
    """Return the macros that show this kind of result, from `kinds/exercise.html` or `kinds/written.html`."""
    kind = result.__struct_config__.tag  # msgspec's tag of its class: "exercise" or "written"
    return macros(f"kinds/{kind}.html")


def prose(words: Words) -> markupsafe.Markup:
    """Return a message or a text as HTML: escaped, and with what stands between backticks set as code."""
    escaped = str(markupsafe.escape(shown(words)))
    return markupsafe.Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escaped))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("olsgrade.teaching.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals |= {
    "score_reasons": score_reasons,
    "macros_for": macros_for,
    "question": markup.question,
    "_": message,
}
TEMPLATES.filters |= {
    "number": number,
    "prose": prose,
    "shown": shown,
    "markdown": markup.render,
    "as_typed": markup.as_typed,
    "lateness": lateness,
    "quote": quote,
    "base64": lambda data: base64.b64encode(data).decode(),
}
