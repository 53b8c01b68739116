"""Markdown as Jupyter shows it, with formulas and pictures, as HTML that runs nothing and fetches nothing."""

import functools
import html
import re
from collections.abc import Mapping
from urllib.parse import quote, unquote

import latex2mathml.converter
import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup

from olsgrade.notebook.lesson import Lesson

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MAX_FORMULA = 4000
# As in Jupyter, formulas are set aside before the Markdown is read. Code and escaped dollars are passed over.
CODE_OR_FORMULA = re.compile(
    r"(?P<ticks>`+).*?(?P=ticks)|\\\$"
    rf"|\$\$(?P<block>.{{1,{MAX_FORMULA}}}?)\$\$"
    rf"|(?P<environment>\\begin\{{(?P<name>[a-z]+\*?)\}}.{{0,{MAX_FORMULA}}}?\\end\{{(?P=name)\}})"
    rf"|\$(?P<inline>(?:\\.|(?!\n\s*\n)[^$\\]){{1,{MAX_FORMULA}}}+)\$",
    re.DOTALL,
)
TAG = re.compile(r"""</?(\w+)(?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>"']+))*\s*/?>""")
ANSWER_LABEL = re.compile(
    r"^-{3,}\s*^\*\*.*\s*\Z", re.MULTILINE
)  # a rule, and under it a last line that starts in bold
SLOT = re.compile("\ue000(\\d+)\ue001")
MATH_TAGS = {
    *("math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot", "mrow", "mspace"),
    *("msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover"),
}
MATH_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness", "mathvariant"),
    *("maxsize", "minsize", "movablelimits", "stretchy", "width"),
}
TAGS = (nh3.ALLOWED_TAGS - {"area", "map"}) | MATH_TAGS
ATTRIBUTES = {"a": {"href"}, "img": {"alt", "src", "width"}, "ol": {"start"}, "span": {"class"}}
ATTRIBUTES |= dict.fromkeys(MATH_TAGS, MATH_ATTRIBUTES)


def render(text: str, pictures: Mapping[str, str] | None = None) -> Markup:
    formulas: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        latex = match["block"] or match["environment"] or match["inline"]
        if not latex:
            return match[0]
        formulas.append(_typeset(latex, match[0], "inline" if match["inline"] else "block"))
        return f"\ue000{len(formulas) - 1}\ue001"

    def address(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            known = pictures or {}
            return known.get(value) or known.get(unquote(value).rpartition("/")[2])
        if attribute == "class":
            return value if value in ("formula inline", "formula block") else None
        return None if attribute == "href" and not value.startswith(("http:", "https:")) else value

    body = MARKDOWN.render(CODE_OR_FORMULA.sub(set_aside, text.replace("\ue000", "")))
    body = SLOT.sub(lambda slot: "".join(formulas[int(slot[1]) :][:1]), _unknown_tags_as_text(body))
    schemes = {"attachment", "data", "http", "https"}
    clean = nh3.clean(body, tags=TAGS, attributes=ATTRIBUTES, attribute_filter=address, url_schemes=schemes)
    return Markup(re.sub(r"<img(?![^>]* src=\")[^>]*>", "<em>(a picture that is not in the notebook)</em>", clean))


@functools.lru_cache(maxsize=1000)
def render_shared(text: str, attachments: tuple[tuple[str, str], ...] = ()) -> Markup:
    """For text that many pages have: a question, a rubric item or a comment."""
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


@functools.lru_cache(maxsize=2000)
def _typeset(latex: str, source: str, display: str) -> str:
    aligned = re.sub(r"\{(aligned|align|eqnarray\*?)\}", "{align*}", re.sub(r"\\(begin|end)\{equation\*?\}", "", latex))
    aligned = re.sub(r"\\arg(?![a-zA-Z])", r"\\operatorname{arg}", aligned.replace(r"\nonumber", ""))  # it lacks these
    try:
        return f'<span class="formula {display}">{latex2mathml.converter.convert(aligned, display=display)}</span>'
    except Exception:  # it has an exception of its own for each way in which a formula can be broken
        return f"<code>{html.escape(source)}</code>"


def _unknown_tags_as_text(body: str) -> str:
    """The sanitiser would drop them, and with `a<b and k>0` that is part of the answer."""
    return re.sub("<", lambda sign: "<" if _is_tag(TAG.match(body, sign.start())) else "&lt;", body)


def _is_tag(match: re.Match[str] | None) -> bool:
    return match is not None and match[1].lower() in TAGS
