"""Turns Markdown, with its formulas and pictures, into HTML that looks as in Jupyter but runs and fetches nothing.

While Markdown is rendered, a slot stands in for each formula: its index, between two marker characters. The markers
are from Unicode's private use area, and are first removed from the text, so that a typed one makes no slot.
"""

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

SLOT_START = "\ue000"
SLOT_END = "\ue001"
MISSING = "\ue002"  # put before the address of a picture that is not in the notebook
ANY_MARKER = re.compile(f"[{SLOT_START}{SLOT_END}{MISSING}]")
SLOT = re.compile(rf"{SLOT_START}(\d{{1,7}}){SLOT_END}")
MISSING_PICTURE = re.compile(f'<img[^>]* src="{MISSING}([^"]*)"[^>]*>')
PICTURE_WITHOUT_ADDRESS = re.compile(r'<img(?![^>]* src=")[^>]*>')
MAX_ADDRESS = 200  # the characters that are shown of a missing picture's address

# An opening or closing tag, such as <a href="x">. Its group is the name. Each attribute needs a value, so that
# `<b and k>` is no tag.
TAG = re.compile(r"""</?(\w+)(?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s<>"']+))*\s*/?>""")
CODE_OR_TAG = re.compile(r"(<code\b.*?</code>|<[^>]*>)", re.DOTALL)
# A horizontal rule, and under it a last line that starts in bold.
ANSWER_LABEL = re.compile(r"^-{3,}\s*^\*\*.*\s*\Z", re.MULTILINE)
# `code`, *words* or **words**. The stars of a product, as in a*b*c, do not match.
CODE_OR_EMPHASIS = re.compile(
    r"`(?P<code>[^`]+)`|(?<!\S)(?P<stars>\*\*?)(?P<words>[^\W\d]{2}(?:[\w ,'-]*\w)?)(?P=stars)(?![\w(*])"
)

ALLOWED_TAGS = (nh3.ALLOWED_TAGS - {"area", "map"}) | {"font"}
ALLOWED_ATTRIBUTES = {"*": {"dir"}, "a": {"href"}, "img": {"alt", "src", "width"}, "ol": {"start"}}
URL_SCHEMES = {"attachment", "data", "file", "http", "https"}


def render(text: str, pictures: Mapping[str, str] | None = None) -> Markup:
    """Return Markdown as safe HTML. `pictures` has a `data:` URL for each picture's address in the text.

    As in Jupyter, the formulas are set aside before the Markdown is read, and put back afterwards.
    """
    without_markers = ANY_MARKER.sub("", text)
    pieces = list(formulas.split(without_markers, formulas.AS_IN_JUPYTER))  # each is a `str` of Markdown or a `Formula`
    with_slots = "".join(
        piece if isinstance(piece, str) else f"{SLOT_START}{index}{SLOT_END}" for index, piece in enumerate(pieces)
    )
    body = _escape_unknown_tags(MARKDOWN.render(with_slots))
    # Unless the author set a direction, let each block run left to right or right to left, as its first letter does.
    if " dir=" not in body:
        body = re.sub(r"<(p|ul|ol|h[1-6]|table|blockquote)>", r'<\1 dir="auto">', body)
    safe_body = _sanitise(body, pictures or {})
    return Markup(_fill_slots(safe_body, pieces))


@functools.lru_cache(maxsize=1000)
def as_typed(text: str) -> Markup:
    """Return a marker's comment or rubric item as a paragraph of HTML.

    Only formulas, `code` and emphasised words are formatted, so that a sum or an amount of money stays as it was typed.
    """
    typesetter = Typesetter()
    body = ""
    for piece in formulas.split(text, formulas.UNLESS_MONEY):  # each is a plain `str` or a `Formula`
        if isinstance(piece, str):
            escaped = html.escape(piece, quote=False)
            body += CODE_OR_EMPHASIS.sub(_code_or_emphasis_as_html, escaped)
        else:
            body += typesetter.html(piece)
    return Markup(f'<p class="typed" dir="auto">{body}</p>')


@functools.lru_cache(maxsize=1000)
def render_shared(text: str, attachments: tuple[tuple[str, str], ...] = ()) -> Markup:
    """Render Markdown that many pages show, such as a question or a model answer, and cache the result.

    `attachments` has the name and the `data:` URL of each picture that is attached to the text's cell.
    """
    pictures = {}
    for name, data in attachments:
        pictures[f"attachment:{name}"] = data
        pictures[f"attachment:{quote(name)}"] = data  # the text may spell `my plot.png` as `my%20plot.png`
    return render(text, pictures)


def inert(markup: str) -> str:
    """Return HTML that Jupyter shows unchanged in a Markdown cell.

    Each character that Jupyter would read as Markdown or LaTeX is escaped, so `$` becomes `&#36;`.
    """
    for character in "\n$\\`":
        markup = markup.replace(character, f"&#{ord(character)};")
    return markup


def question(lesson: Lesson, name: str) -> Markup:
    """Return the text of the question with this name as HTML. It comes from the cell above the answer's cell.

    A written question starts after the cell's last heading. An exercise loses only a heading on the cell's first line,
    so it is not cut at a subheading or at a `#` comment in sample code. The label that shows students where to answer
    is left out.
    """
    prompt = lesson.prompt(name)
    is_exercise = lesson.questions[name].kind.is_code
    heading_at_start = r"\A#+ .*"
    any_heading = r"(?m)^#+ .*$"
    heading = heading_at_start if is_exercise else any_heading
    after_heading = re.split(heading, prompt.source)[-1]  # the whole text, if there is no such heading
    without_label = ANSWER_LABEL.sub("", after_heading)
    return render_shared(without_label, prompt.pictures)


def _code_or_emphasis_as_html(match: re.Match[str]) -> str:
    """Return the HTML for a match of `CODE_OR_EMPHASIS`, such as `<em>very</em>` for `*very*`."""
    if match["code"]:
        return f"<code>{match['code']}</code>"
    tag = "em" if match["stars"] == "*" else "strong"
    return f"<{tag}>{match['words']}</{tag}>"


def _sanitise(body: str, pictures: Mapping[str, str]) -> str:
    """Return the HTML without anything that could run or fetch something.

    A picture's address is replaced by its data from `pictures`. A picture that is not there is replaced by a note.
    """

    def filter_attribute(tag: str, attribute: str, value: str) -> str | None:
        """Return the value that an attribute is to have, or None to remove it. A link may lead only to the web."""
        if attribute == "src":
            file_name = unquote(value).rpartition("/")[2]
            data = pictures.get(value) or pictures.get(file_name)  # by its whole address, or else without its folders
            marked_as_missing = MISSING + value[:MAX_ADDRESS]
            return data or marked_as_missing
        if attribute == "href" and not value.startswith(("http:", "https:")):
            return None
        return value

    body = nh3.clean(
        body,
        tags=ALLOWED_TAGS,
        attributes=ALLOWED_ATTRIBUTES,
        attribute_filter=filter_attribute,
        url_schemes=URL_SCHEMES,
    )
    # The filter has put MISSING before the address of each picture that we lack. The pattern's group is that address.
    body = MISSING_PICTURE.sub(lambda picture: _note_on_missing_picture(html.unescape(picture[1])), body)
    # A picture has no address if it was given none, or if the sanitiser refused its scheme.
    return PICTURE_WITHOUT_ADDRESS.sub(lambda _: _note_on_missing_picture("?"), body)


def _note_on_missing_picture(address: str) -> str:
    note = message("markup.absent", address=address)
    return f"<em>{html.escape(str(note))}</em>"


def _fill_slots(body: str, pieces: list[str | Formula]) -> str:
    """Return the HTML with each slot replaced by its formula, which is the piece with the slot's index.

    A formula is typeset, except inside code or inside a tag, where it is put back as it was typed.
    """
    typesetter = Typesetter()

    def formula_for(slot: re.Match[str], as_source: bool) -> str:
        """Return the HTML for one slot, or "" if its index is not that of a formula.

        That can happen if the author made a slot of their own, by spelling the markers as `&#xE000;` and `&#xE001;`.
        """
        index = int(slot[1])
        piece = pieces[index] if index < len(pieces) else ""
        if isinstance(piece, str):
            return ""
        return html.escape(piece.source) if as_source else typesetter.html(piece)

    filled = []
    for position, part in enumerate(CODE_OR_TAG.split(body)):
        is_code_or_tag = position % 2 == 1  # `split` gives text and matches in turn
        filled.append(SLOT.sub(functools.partial(formula_for, as_source=is_code_or_tag), part))
    return "".join(filled)


def _escape_unknown_tags(body: str) -> str:
    """Return the HTML with each `<` escaped that does not start an allowed tag.

    The sanitiser would drop an unknown tag such as the `<x>` in `a<x>b`, and would take the middle of `a<b and k>0` for
    bold. Either way a part of the student's answer would be lost.
    """

    def escape_unless_allowed(bracket: re.Match[str]) -> str:
        tag = TAG.match(body, bracket.start())
        is_allowed = tag and tag[1].lower() in ALLOWED_TAGS
        return "<" if is_allowed else "&lt;"

    return re.sub("<", escape_unless_allowed, body)
