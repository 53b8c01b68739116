"""Finds the pieces of text in a cell that a student reads, so that a translation can replace each and no more.

Such a piece is a *segment*: a heading, a paragraph, a comment, a docstring or a string. The *current language* is the
one that `messages.worded` has set.
"""

import ast
import inspect
import io
import itertools
import re
import textwrap
import tokenize
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from olsgrade.common.messages import message, translated
from olsgrade.grading.diagnosis.edits.places import ParsedCode
from olsgrade.grading.notebook import statements
from olsgrade.grading.notebook.lesson import POINTS

MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin)
FORMULA = re.compile(r"\$[^$]+\$")  # $x^2$
CODE = re.compile(r"`[^`]+`")  # `gram`
FIELD = re.compile(r"\{[^{}]*\}")  # {name}, which is filled in later
WORDS_IN_A_FORMULA = re.compile(r"(?<=\\text\{)[^{}]*")  # what \text{...} holds
# A keyword argument that takes text, such as `hint`, `xlabel` or `titles`. Any other is taken for a setting.
KEYWORD_FOR_TEXT = re.compile(r"hint|\w*(label|title)s?")
SETTING = re.compile(r"\S*[._#]\w\S*")  # a string such as "data.csv", "max_iter" or "#ff0000"
COMMENT_SIGN = re.compile(r"#(?:@title)? *")
DOCSTRING_WIDTH = 100
STRING_WIDTH = 80


class Segment(NamedTuple):
    """A piece of text to translate, which stands in `source[start:end]`."""

    start: int
    end: int
    text: str  # as the translator sees it: without quotes, and without the breaks between its lines
    as_source: Callable[[str], str] = str  # turns a translation into what must stand in the source, such as a literal


def with_translations(source: str, segments: list[Segment]) -> str:
    """Return the source with each of these segments translated into the current language."""
    # Going from the end to the start keeps the positions of the remaining segments right.
    for segment in sorted(segments, key=lambda segment: segment.start, reverse=True):
        replacement = segment.as_source(translated(segment.text))
        source = source[: segment.start] + replacement + source[segment.end :]
    return source


def in_markdown(source: str) -> list[Segment]:
    """Return the segments of a Markdown text: each heading, paragraph, list item and cell of a table.

    The words in a displayed formula are segments too. The points at the end of a heading are not part of its text.

    The parser tells on which lines a token is, but not where in them. So each token's text is searched for in the
    source, going on from where the last one was found.
    """
    segments = []
    line_starts = _line_starts(source)
    position = 0  # the search for the next token's text starts here
    for previous, token in itertools.pairwise([None, *MARKDOWN.parse(source)]):
        assert token  # only the first `previous` is None
        if token.map:  # the token's range of lines
            first_line = token.map[0]
            position = max(position, line_starts[first_line])
        words = token.content.split()  # none for a token that only opens or closes a block
        place = _pattern_for(words).search(source, position)
        if not words or not place:
            continue
        position = place.end()  # also for a block of code, which gives no segment but must not be searched again
        if token.type.startswith("math_block"):
            for match in WORDS_IN_A_FORMULA.finditer(source, *place.span()):
                segments.append(Segment(*match.span(), match[0]))
        elif token.type == "inline":  # the text of a heading, a paragraph or a table's cell
            segment = Segment(*place.span(), " ".join(words))
            is_heading = previous and previous.type == "heading_open"
            segments.append(_without_points(segment) if is_heading else segment)
    return [segment for segment in segments if _has_words(segment.text)]


def _pattern_for(words: list[str]) -> re.Pattern[str]:
    """Return a pattern that finds these words in Markdown source, however its lines are broken.

    The `>` of a quotation may stand between two words, and in a table a `|` may have a backslash before it.
    """
    escaped = (re.escape(word).replace(r"\|", r"\\?\|") for word in words)  # so the word a|b also finds a\|b
    return re.compile(r"[\s>]+".join(escaped))


def in_code(source: str, names: Collection[str] = ()) -> list[Segment]:
    """Return the segments of a code cell: its comments, docstrings and strings. Invalid Python has none.

    `names` has the names of the exercises. A string that is one of them is code, and is left out.
    """
    if not statements.is_python(source):
        return []
    segments = (*_comments(source), *strings(source))
    return [segment for segment in segments if _has_words(segment.text) and segment.text not in names]


def strings(source: str, with_docstrings: bool = True) -> Iterator[Segment]:
    """Yield a segment for each string and f-string in Python code, except for settings.

    A setting is not meant to be read as prose. It is a string like "data.csv" or "max_iter", or the value of any
    keyword argument other than a hint, a label or a title.
    """
    code = ParsedCode(source)

    def segments_in(node: ast.AST) -> Iterator[Segment]:
        """Yield the segments in this node of the syntax tree, and in those below it."""
        match node:
            case ast.keyword(name) if not KEYWORD_FOR_TEXT.fullmatch(name or ""):  # `**options` has no name
                return  # a setting, such as color="dark blue"
            case ast.Expr(ast.Constant(str(docstring)) as literal):  # a string that is a statement by itself
                if with_docstrings:
                    paragraphs = inspect.cleandoc(docstring).split("\n\n")
                    text = "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
                    yield Segment(*code.span(literal), text, partial(_as_docstring, literal))
            case ast.Constant(str(text)) if not SETTING.fullmatch(text):
                yield Segment(*code.span(node), text, partial(_as_string, node))
            case ast.JoinedStr(parts):  # an f-string is one segment, even if it looks like a setting
                yield Segment(*code.span(node), _f_string_text(parts), lambda text: "f" + _quoted(text))
            case _:
                for child in ast.iter_child_nodes(node):
                    yield from segments_in(child)

    return segments_in(code.tree)


def _has_words(text: str) -> bool:
    r"""Tell whether the text has anything to translate, which takes two letters in a row.

    Code, `{fields}` and formulas are ignored, except for the words in a formula's `\text{...}`. But if the whole text
    is a phrase in backticks, such as `not yet solved`, it quotes a message, and is translated too.
    """
    prose = text
    for pattern in (FORMULA, CODE, FIELD):
        prose = pattern.sub("", prose)
    readable = " ".join([prose, *WORDS_IN_A_FORMULA.findall(text)])
    has_two_letters = re.search(r"[^\W\d_]{2}", readable)  # in any alphabet
    is_quoted_message = re.fullmatch(r"`[\w-]+( [\w-]+)+`", text)
    return bool(has_two_letters or is_quoted_message)


def _without_points(heading: Segment) -> Segment:
    """Return the heading's segment with an ending such as "(3 points)" taken off its text.

    The segment still spans the whole heading, and its `as_source` adds the points to the translation, in the current
    language. So a change of points needs no translator.
    """
    ending = POINTS.search(heading.text)
    if not ending:
        return heading
    points = float(ending["number"].replace(",", "."))
    title = heading.text[: ending.start()].rstrip()
    return heading._replace(text=title, as_source=lambda text: f"{text} ({message('points', count=points)})")


def _line_starts(source: str) -> list[int]:
    """Return the position in the source at which each of its lines starts."""
    return [0, *itertools.accumulate(len(line) + 1 for line in source.split("\n"))]


def _comments(source: str) -> Iterator[Segment]:
    """Yield a segment for the text of each comment in Python code, after its `#` or `#@title`."""
    line_starts = _line_starts(source)
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT and (sign := COMMENT_SIGN.match(token.string)):
            line, column = token.start  # lines are counted from 1
            start = line_starts[line - 1] + column + sign.end()
            text = token.string[sign.end() :]
            yield Segment(start, start + len(text), text)


def _f_string_text(parts: list[ast.expr]) -> str:
    """Return what stands between the quotes of an f-string with these parts, such as `error {error:.2f}`."""
    text = ""
    for part in parts:
        if isinstance(part, ast.Constant):
            text += str(part.value).replace("{", "{{").replace("}", "}}")
        elif isinstance(part, ast.FormattedValue):
            conversion = f"!{chr(part.conversion)}" if part.conversion > 0 else ""  # as in {x!r}. It is -1 for none
            spec = f":{_f_string_text(part.format_spec.values)}" if isinstance(part.format_spec, ast.JoinedStr) else ""
            text += "{" + ast.unparse(part.value) + conversion + spec + "}"
    return text


def _as_docstring(original: ast.expr, text: str) -> str:
    """Return the text as the source of a docstring, wrapped and indented to stand where the original does."""
    indent = " " * original.col_offset
    width = DOCSTRING_WIDTH - len(indent)
    paragraphs = (textwrap.fill(paragraph, width) for paragraph in _escaped(text).split("\n\n"))
    body = textwrap.indent("\n\n".join(paragraphs), indent).lstrip()  # the first line follows the quotes
    return f'"""{body}\n{indent}"""' if "\n" in body else f'"""{body}"""'


def _as_string(original: ast.expr, text: str) -> str:
    """Return the text as the source of a string.

    `original` is the string that it replaces. If that took several lines, a long text is broken into adjacent strings
    in brackets, one on each line. They keep all their spaces, so Python joins them into the same text again.
    """
    if original.end_lineno == original.lineno:
        return _quoted(text)
    lines = textwrap.wrap(text, STRING_WIDTH, drop_whitespace=False, replace_whitespace=False)
    literals = "\n        ".join(map(_quoted, lines))
    return f"({literals})" if len(lines) > 1 else literals


def _quoted(text: str) -> str:
    """Return the text as a Python string on one line, in double quotes."""
    return '"' + _escaped(text).replace("\n", "\\n") + '"'


def _escaped(text: str) -> str:
    """Return the text with a backslash before each backslash and each double quote."""
    return text.replace("\\", "\\\\").replace('"', '\\"')
