"""Finds the answers to the written questions, whole and with their pictures."""

import ast
import contextlib
import difflib
import io
import re
import tokenize
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from olsgrade.common.messages import Message
from olsgrade.grading.notebook import outputs, pictures, statements
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.lesson import Lesson

# One link around one picture, as editors add to a notebook.
BADGE = re.compile(r"\s*(<a\b(?:(?!</a>).)*<img\b(?:(?!</a>).)*</a>|\[!\[[^\n]*\)\]\([^\n]*\))\s*", re.DOTALL)


MAGIC_PROSE = re.compile(r"\s*%%(markdown|latex|html)\b.*\n", re.IGNORECASE)
PHOTO = re.compile(r"\b(Image|imread)\b")  # in a cell that shows a picture, which is then no plot of the student's code


@dataclass
class WrittenAnswer:
    text: str
    pictures: dict[str, str] = field(default_factory=dict)  # data addresses, by what the text calls them
    elsewhere: bool = False  # nothing was in the answer's place, and this is all the prose that was added


def answers(lesson: Lesson, cells: list[Cell], handed_in: Mapping[str, bytes]) -> dict[str, WrittenAnswer]:
    """All that was added under a question. If that is nothing, any prose that stands under no other, or names it.

    Where a question's cells are gone, nothing tells where the answer above it ends, so that is shown too.
    """
    shown: dict[str, str] = {}
    placed = list(by_question(lesson, cells))
    added = [(question, text) for question, cell in placed if (text := _text(lesson, question, cell, shown))]
    found = {}
    for tag in lesson.written:
        in_place = [text for question, text in added if question == tag]
        is_gone = all(question != tag for question, _ in placed)
        is_anywhere = is_gone or lesson.role(tag) == "task"  # a task has no place for its answer
        elsewhere = (text for question, text in added if is_anywhere or not question or _names(lesson.title(tag), text))
        texts = in_place or list(elsewhere)
        if lesson.role(tag) == "task" and not in_place:
            texts += _code_in(lesson, lesson.by_tag[tag].part, cells)
        text = "\n\n".join(dict.fromkeys(texts))
        used = {name: data for name, data in shown.items() if name in text} | pictures.beside(text, handed_in)
        found[tag] = WrittenAnswer(text, used, elsewhere=bool(text) and not in_place)
    return found


def _code_in(lesson: Lesson, part: str, cells: list[Cell]) -> list[str]:
    """Return the student's code in one notebook, for a task. That is never empty, so a task always awaits a marker."""
    own = (cell for cell in cells if cell.part == part and cell.kind == "code" and not lesson.original(cell))
    return [outputs.fenced(cell.source, "python") for cell in own] or [str(Message("test.task"))]


def _text(lesson: Lesson, question: str, cell: Cell, shown: dict[str, str]) -> str:
    """What the student added in this cell, as Markdown. Its pictures go to `shown`."""
    text = _added(lesson, cell)
    if not text.strip() or (BADGE.fullmatch(cell.source) and not question):
        return ""
    if cell.kind == "code" and (magic := MAGIC_PROSE.match(text)):
        text = text[magic.end() :]
    elif cell.kind == "code":
        if not (question or _has_prose(lesson, cell)):
            return ""
        is_only_retyped = cell.tag in lesson.written and lesson.by_tag[cell.tag].kind != "code" and not cell.outputs
        text = "\n\n".join([text if is_only_retyped else outputs.fenced(text, "python"), *outputs.as_markdown(cell)])
    return pictures.taken_out(text, cell, shown)


def _names(title: str, text: str) -> bool:
    """As "Question B", or a line that starts with "B:" or "(b)", names "Question B: fifty equal orders"."""
    label = title.partition(":")[0].strip()
    pattern = rf"\b{re.escape(label)}\b|^\W*(\w+ )?{re.escape(label.rpartition(' ')[2])}\b[*_]*([:.)]|\s*$)"
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE) is not None


def by_question(lesson: Lesson, cells: list[Cell]) -> Iterator[tuple[str, Cell]]:
    """Each cell, with the question under which it stands: from that question's text to the lesson's next cell.

    What stands above the first of a notebook's own cells is left out in an nbgrader assignment, as its header.
    """
    prompts = {lesson.prompt(tag).tag: tag for tag in lesson.written}
    question = part = ""
    for cell in cells:
        ours = lesson.counterpart(cell)
        if cell.part != part:
            if not ours:
                continue
            question, part = "", cell.part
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
    if ours is None or (ours.tag in lesson.points and lesson.role(ours.tag) != "task"):
        return cell.source.strip("\n")
    old, new = ours.source.split("\n"), cell.source.split("\n")
    changes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    lines = (line for kind, _, _, start, end in changes if kind != "equal" for line in new[start:end])
    return "\n".join(lines).strip("\n")


def _has_prose(lesson: Lesson, cell: Cell) -> bool:
    """In code, prose is a comment or a string of several words, or an output that is text or a photo.

    In a function, that only explains the code, unless it has the word with which a question's title starts.
    """
    if outputs.has_prose(cell) or (cell.outputs and PHOTO.search(cell.source)):
        return True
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
