"""Finds the answers to the written questions, whole and with their pictures."""

import ast
import contextlib
import difflib
import io
import re
import tokenize
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from olsgrade.notebook import pictures, statements
from olsgrade.notebook.cells import Cell
from olsgrade.notebook.lesson import Lesson

# One link around one picture, as editors add to a notebook.
BADGE = re.compile(r"\s*(<a\b(?:(?!</a>).)*<img\b(?:(?!</a>).)*</a>|\[!\[[^\n]*\)\]\([^\n]*\))\s*", re.DOTALL)


@dataclass
class Prose:
    text: str
    pictures: dict[str, str] = field(default_factory=dict)  # data addresses, by what the text calls them
    elsewhere: bool = False  # nothing was in the answer's place, and this is all the prose that was added


def answers(lesson: Lesson, cells: list[Cell], handed_in: Mapping[str, bytes]) -> dict[str, Prose]:
    """An answer is empty only if the student added no prose anywhere."""
    shown: dict[str, str] = {}
    added = [(question, cell, _text(lesson, cell, shown)) for question, cell in _by_question(lesson, cells)]
    found = {}
    for tag in lesson.written:
        in_place = _prose(lesson, [each for each in added if each[0] == tag])
        text = "\n\n".join(dict.fromkeys(in_place or _prose(lesson, added)))
        used = {name: data for name, data in shown.items() if name in text} | pictures.beside(text, handed_in)
        found[tag] = Prose(text, used, elsewhere=bool(text) and not in_place)
    return found


def _text(lesson: Lesson, cell: Cell, shown: dict[str, str]) -> str:
    """What the student added in this cell. Its pictures go to `shown`."""
    text = pictures.taken_out(_added(lesson, cell), cell, shown)
    is_badge = BADGE.fullmatch(cell.source) and cell.tag not in lesson.written
    return "" if is_badge or not text.strip() else text


def _prose(lesson: Lesson, added: list[tuple[str, Cell, str]]) -> list[str]:
    """Code counts if it has prose in it, or goes on with an answer."""
    texts, begun = [], set()
    for question, cell, text in added:
        is_code = cell.kind == "code" and cell.tag not in lesson.written
        if text and (not is_code or (question and question in begun) or _has_prose(lesson, cell)):
            texts.append(f"````python\n{text}\n````" if is_code else text)
            begun.add(question)
    return texts


def _by_question(lesson: Lesson, cells: list[Cell]) -> Iterator[tuple[str, Cell]]:
    """Each cell, with the question under which it stands: from that question's text to the lesson's next cell."""
    prompts = {lesson.prompt(tag).tag: tag for tag in lesson.written}
    question = ""
    for cell in cells:
        ours = lesson.counterpart(cell)
        if cell.tag in lesson.written:
            question = cell.tag
        elif ours and ours.tag not in lesson.written:
            question = prompts.get(ours.tag, "")
        yield question, cell


def _added(lesson: Lesson, cell: Cell) -> str:
    """All of a cell of the student's own. Of one of the lesson's, the lines that are new in it."""
    ours = lesson.counterpart(cell)
    if lesson.original(cell):
        return ""
    if ours is None or ours.tag in lesson.points:
        return cell.source.strip("\n")
    old, new = ours.source.split("\n"), cell.source.split("\n")
    changes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    lines = (line for kind, _, _, start, end in changes if kind != "equal" for line in new[start:end])
    return "\n".join(lines).strip("\n")


def _has_prose(lesson: Lesson, cell: Cell) -> bool:
    """In code, prose is a comment or a string of several words.

    In a function, that only explains the code, unless it has the word with which a question's title starts.
    """
    labels = [word.casefold() for tag in lesson.written for word in lesson.title(tag).split()[:1]]
    ours = lesson.counterpart(cell)
    given = ours.source if ours else ""
    for text, in_function in _comments_and_strings(cell.source):
        is_wordy = len(re.findall(r"[^\W\d_]{2,}", text)) >= 3 or len(re.findall(r"[^\W\x00-\x7f]", text)) >= 6
        is_code = text.isascii() and re.search(r"[(=\[]", text) and statements.is_python(text.strip())
        is_given = text.strip() in given or any(text.strip() in blank.cell.source for blank in lesson.blanks.values())
        names_a_question = any(label in text.casefold() for label in labels)
        if is_wordy and not is_code and not is_given and (not in_function or names_a_question):
            return True
    return False


def _comments_and_strings(source: str) -> Iterator[tuple[str, bool]]:
    """With whether each is in a function. A cell that is not Python, and does not try to be, is all prose."""
    code = statements.parse(Cell(0, "code", source, ""))
    if not statements.is_python(source) and not re.search(r"(?m)^\s*(def |[%!])|[=(].*[%(]", source):
        yield source, False
    nodes = [node for statement in code.statements for node in statement.walk()]
    bodies = [range(node.lineno, (node.end_lineno or 0) + 1) for node in nodes if isinstance(node, ast.FunctionDef)]
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and not code.has_magics:
            yield node.value, any(node.lineno in body for body in bodies)
    with contextlib.suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.COMMENT:
                in_function = token.line[0].isspace() or any(token.start[0] in body for body in bodies)
                yield token.string.lstrip("#"), in_function
