"""Fills the templates. Whatever they are given is escaped, unless it went through `markup`."""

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
    return TEMPLATES.get_template(template).render(values)


@functools.cache
def release() -> str:
    """Changes with olsgrade's code, templates and words."""
    paths = (path for kind in ("py", "html", "css", "toml") for path in sorted(PACKAGE.glob(f"[a-z]*/**/*.{kind}")))
    return files.digest(*(path.read_bytes() for path in paths))


def macros(template: str) -> Any:
    return TEMPLATES.get_template(template).module


def macros_for(result: AnyResult) -> Any:
    """The macros that show this kind of answer."""
    return macros(f"kinds/{result.__struct_config__.tag}.html")


def prose(words: Words) -> markupsafe.Markup:
    """Escape the text, and set what stands between backticks as code."""
    return markupsafe.Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(markupsafe.escape(shown(words)))))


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
