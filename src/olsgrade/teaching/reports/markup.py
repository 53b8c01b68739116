"""Markdown as Jupyter shows it, with formulas and pictures, as HTML that runs nothing and fetches nothing."""

import functools
import html
import re
from collections.abc import Mapping
from urllib.parse import quote, unquote

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

from olsgrade.common.messages import message
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.teaching.reports import formulas
from olsgrade.teaching.reports.formulas import Formula, Typesetter

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TAG = re.compile(r"""</?(\w+)(?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>"']+))*\s*/?>""")
ANSWER_LABEL = re.compile(
    r"^-{3,}\s*^\*\*.*\s*\Z", re.MULTILINE
)  # a rule, and under it a last line that starts in bold
SLOT = re.compile("\ue000(\\d{1,7})\ue001")
STRESS = re.compile(
    r"`(?P<code>[^`]+)`|(?<!\S)(?P<stars>\*\*?)(?P<words>[^\W\d]{2}(?:[\w ,'-]*\w)?)(?P=stars)(?![\w(*])"
)
CODE_OR_TAG = re.compile(r"(<code\b.*?</code>|<[^>]*>)", re.DOTALL)
ABSENT = re.compile('<img[^>]* src="\ue002([^"]*)"[^>]*>')
TAGS = (nh3.ALLOWED_TAGS - {"area", "map"}) | {"font"}
ATTRIBUTES = {"*": {"dir"}, "a": {"href"}, "img": {"alt", "src", "width"}, "ol": {"start"}}
MAX_ADDRESS = 200


def render(text: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """As in Jupyter, the formulas are set aside before the Markdown is read."""
    pieces = list(formulas.split(re.sub("[\ue000-\ue002]", "", text), formulas.AS_IN_JUPYTER))
    with_slots = "".join(each if isinstance(each, str) else f"\ue000{place}\ue001" for place, each in enumerate(pieces))
    body = _unknown_tags_as_text(MARKDOWN.render(with_slots))
    if " dir=" not in body:  # then each block goes the way of its first letter
        body = re.sub(r"<(p|ul|ol|h[1-6]|table|blockquote)>", r'<\1 dir="auto">', body)
    return Markup(_with_formulas(_sanitised(body, pictures or {}), pieces))


@functools.lru_cache(maxsize=1000)
def as_typed(text: str) -> Markup:
    """A marker's words. It sets formulas, `code` and stressed words only, so that a sum or money stays what it is."""
    typesetter, pieces = Typesetter(), formulas.split(text, formulas.UNLESS_MONEY)
    parts = (
        STRESS.sub(_stressed, html.escape(each, quote=False)) if isinstance(each, str) else typesetter.html(each)
        for each in pieces
    )
    return Markup(f'<p class="typed" dir="auto">{"".join(parts)}</p>')


@functools.lru_cache(maxsize=1000)
def render_shared(text: str, attachments: tuple[tuple[str, str], ...] = ()) -> Markup:
    """For text that many pages have: a question, or a model answer."""
    return render(text, {f"attachment:{each}": data for name, data in attachments for each in (name, quote(name))})


def inert(markup: str) -> str:
    """For HTML in a Markdown cell, where Jupyter would still read these signs."""
    for sign in "\n$\\`":
        markup = markup.replace(sign, f"&#{ord(sign)};")
    return markup


def question(lesson: Lesson, name: str) -> Markup:
    """The text above an answer cell, from its last heading, and without the label for the answer's place."""
    prompt = lesson.prompt(name)
    text = re.split(r"\A#+ .*" if lesson.questions[name].kind.is_code else r"(?m)^#+ .*$", prompt.source)[-1]
    return render_shared(ANSWER_LABEL.sub("", text), prompt.pictures)


def _stressed(match: re.Match[str]) -> str:
    tag = "code" if match["code"] else "em" if match["stars"] == "*" else "strong"
    return f"<{tag}>{match['code'] or match['words']}</{tag}>"


def _sanitised(body: str, pictures: Mapping[str, str]) -> str:
    """A picture that is not in the notebook is named, and is not fetched."""

    def address(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return (
                pictures.get(value) or pictures.get(unquote(value).rpartition("/")[2]) or f"\ue002{value[:MAX_ADDRESS]}"
            )
        return None if attribute == "href" and not value.startswith(("http:", "https:")) else value

    schemes = {"attachment", "data", "file", "http", "https"}
    clean = nh3.clean(body, tags=TAGS, attributes=ATTRIBUTES, attribute_filter=address, url_schemes=schemes)
    named = ABSENT.sub(
        lambda each: f"<em>{html.escape(str(message('markup.absent', address=html.unescape(each[1]))))}</em>", clean
    )
    return re.sub(r"<img(?![^>]* src=\")[^>]*>", lambda _: f"<em>{message('markup.absent', address='?')}</em>", named)


def _with_formulas(body: str, pieces: list[str | Formula]) -> str:
    """In code, and in a tag, a formula stays text."""
    typesetter = Typesetter()

    def filled(slot: re.Match[str], is_text: bool) -> str:
        found = next(iter(pieces[int(slot[1]) :]), "")
        return "" if isinstance(found, str) else html.escape(found.source) if is_text else typesetter.html(found)

    parts = enumerate(CODE_OR_TAG.split(body))
    return "".join(SLOT.sub(functools.partial(filled, is_text=bool(place % 2)), part) for place, part in parts)


def _unknown_tags_as_text(body: str) -> str:
    """The sanitiser would drop them, and with `a<b and k>0` that is part of the answer."""

    def escaped(sign: re.Match[str]) -> str:
        tag = TAG.match(body, sign.start())
        return "<" if tag and tag[1].lower() in TAGS else "&lt;"

    return re.sub("<", escaped, body)
