"""Finds the segments of a cell that a student reads, so that a translation can take the place of each and no more."""

import ast
import inspect
import io
import itertools
import re
import textwrap
import tokenize
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from olsgrade.common.messages import message, translated
from olsgrade.grading.diagnosis.edits.places import ParsedCode
from olsgrade.grading.notebook import statements
from olsgrade.grading.notebook.lesson import POINTS

MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin)
FORMULA, CODE, FIELD = re.compile(r"\$[^$]+\$"), re.compile(r"`[^`]+`"), re.compile(r"\{[^{}]*\}")
WORDS_IN_A_FORMULA = re.compile(r"(?<=\\text\{)[^{}]*")
FOR_READING = re.compile(r"hint|\w*(label|title)s?")  # the keyword arguments whose strings are no settings
SETTING = re.compile(r"\S*[._#]\w\S*")
COMMENT = re.compile(r"#(?:@title)? *")
WIDTH = 100


class Segment(NamedTuple):
    start: int
    end: int
    text: str
    write: Callable[[str], str] = str  # a translation, as it must stand in the source


def in_another_language(source: str, found: list[Segment]) -> str:
    """That of the moment."""
    for each in sorted(found, key=lambda each: -each.start):
        source = source[: each.start] + each.write(translated(each.text)) + source[each.end :]
    return source


def in_markdown(source: str) -> list[Segment]:
    """Each heading, paragraph, item and cell of a table, however its lines are broken. Points are left out."""
    found, position = list[Segment](), 0
    starts = _line_starts(source)
    for before, token in itertools.pairwise([None, *MARKDOWN.parse(source)]):
        assert token
        words = token.content.split()
        pattern = re.compile(r"[\s>]+".join(re.escape(word).replace(r"\|", r"\\?\|") for word in words))
        position = max(position, starts[token.map[0]]) if token.map else position
        if not words or not (place := pattern.search(source, position)):
            continue
        position = place.end()
        if token.type.startswith("math_block"):
            found += (Segment(*each.span(), each[0]) for each in WORDS_IN_A_FORMULA.finditer(source, *place.span()))
        elif token.type == "inline":
            is_heading = before is not None and before.type == "heading_open"
            whole = Segment(*place.span(), " ".join(words))
            found.append(_less_points(whole) if is_heading else whole)
    return [each for each in found if _has_words(each.text)]


def in_code(source: str, names: Collection[str] = ()) -> list[Segment]:
    """Its comments, docstrings and strings. `names` are those of the exercises, which are code."""
    if not statements.is_python(source):
        return []
    return [each for each in (*_comments(source), *strings(source)) if _has_words(each.text) and each.text not in names]


def strings(source: str, with_docstrings: bool = True) -> Iterator[Segment]:
    text = ParsedCode(source)

    def under(node: ast.AST) -> Iterator[Segment]:
        match node:
            case ast.keyword(arg) if not FOR_READING.fullmatch(arg or ""):
                return
            case ast.Expr(ast.Constant(str(docstring)) as string):
                paragraphs = "\n\n".join(" ".join(each.split()) for each in inspect.cleandoc(docstring).split("\n\n"))
                yield from [Segment(*text.span(string), paragraphs, _as_docstring(string))] * with_docstrings
            case ast.Constant(str(value)) if not SETTING.fullmatch(value):
                yield Segment(*text.span(node), value, _as_string(node, ""))
            case ast.JoinedStr(parts):
                yield Segment(*text.span(node), "".join(map(_in_a_template, parts)), _as_string(node, "f"))
            case _:
                for child in ast.iter_child_nodes(node):
                    yield from under(child)

    return under(text.tree)


def _has_words(text: str) -> bool:
    """Beside its formulas, code and fields. Words in backticks with nothing else are a message that is quoted."""
    in_formulas = " ".join(WORDS_IN_A_FORMULA.findall(text))
    rest = FIELD.sub("", CODE.sub("", FORMULA.sub("", text)))
    return bool(re.search(r"[^\W\d_]{2}", f"{rest} {in_formulas}") or re.fullmatch(r"`[\w-]+( [\w-]+)+`", text))


def _less_points(heading: Segment) -> Segment:
    found = POINTS.search(heading.text)
    if not found:
        return heading
    points = float(found["number"].replace(",", "."))
    title = heading.text[: found.start()].rstrip()
    return heading._replace(text=title, write=lambda text: f"{text} ({message('points', count=points)})")


def _line_starts(source: str) -> list[int]:
    return [0, *itertools.accumulate(len(line) + 1 for line in source.split("\n"))]


def _comments(source: str) -> Iterator[Segment]:
    starts = _line_starts(source)
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT and (sign := COMMENT.match(token.string)):
            start = starts[token.start[0] - 1] + token.start[1]
            yield Segment(start + sign.end(), start + len(token.string), token.string[sign.end() :])


def _in_a_template(part: ast.expr) -> str:
    if isinstance(part, ast.Constant):
        return str(part.value).replace("{", "{{").replace("}", "}}")
    assert isinstance(part, ast.FormattedValue)
    conversion = f"!{chr(part.conversion)}" if part.conversion > 0 else ""
    format_ = ":" + "".join(map(_in_a_template, getattr(part.format_spec, "values", ()))) if part.format_spec else ""
    return "{" + ast.unparse(part.value) + conversion + format_ + "}"


def _as_docstring(node: ast.expr) -> Callable[[str], str]:
    indent = " " * node.col_offset

    def write(text: str) -> str:
        paragraphs = (textwrap.fill(each, WIDTH - len(indent)) for each in _escaped(text).split("\n\n"))
        body = textwrap.indent("\n\n".join(paragraphs), indent).lstrip()
        return f'"""{body}\n{indent}"""' if "\n" in body else f'"""{body}"""'

    return write


def _as_string(node: ast.expr, prefix: str) -> Callable[[str], str]:
    """One that took several lines may be broken again, within brackets."""

    def write(text: str) -> str:
        is_broken = node.end_lineno != node.lineno and not prefix
        lines = (
            textwrap.wrap(text, WIDTH - 20, drop_whitespace=False, replace_whitespace=False) if is_broken else [text]
        )
        joined = "\n        ".join(prefix + '"' + _escaped(line).replace("\n", "\\n") + '"' for line in lines)
        return f"({joined})" if len(lines) > 1 else joined

    return write


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"')
