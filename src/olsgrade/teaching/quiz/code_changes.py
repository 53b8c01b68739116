"""The small changes that a question can make to a student's code."""

import ast
import copy
from collections.abc import Iterator
from typing import NamedTuple

from olsgrade.teaching.quiz.excerpts import Excerpt

BOX = "\0"  # stands on both sides of the new text. No source can hold it.
OTHER_OPERATOR: dict[type[ast.operator], ast.operator] = {
    ast.Add: ast.Sub(),
    ast.Sub: ast.Add(),
    ast.Mult: ast.Add(),
    ast.Div: ast.Mult(),
    ast.MatMult: ast.Mult(),
}


class CodeChange(NamedTuple):
    old_text: str
    changed: Excerpt
    in_print: list[str]  # the code before, in and after the box


def changes_to(excerpt: Excerpt) -> Iterator[CodeChange]:
    """Yield each change to a line that is printed."""
    for node in ast.walk(ast.parse(excerpt.whole)):
        if isinstance(node, ast.expr | ast.AugAssign) and node.lineno not in excerpt.left_out:
            for replacement in _replacements(node):
                yield _change(excerpt, node, ast.unparse(replacement))


def _replacements(node: ast.expr | ast.AugAssign) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.AugAssign) and type(node.op) in OTHER_OPERATOR:
        other = copy.copy(node)
        other.op = OTHER_OPERATOR[type(node.op)]
        yield other
    match node:
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult() as operator, right):
            yield ast.BinOp(right, operator, left)
        case ast.Call(function, [first, second], keywords):
            yield ast.Call(function, [second, first], keywords)
        case ast.Attribute(value, "T") | ast.UnaryOp(ast.USub(), value):
            yield value
        case ast.Constant(int(number)) if not isinstance(number, bool):
            yield ast.Constant(0 if number == 1 else number + 1)


def _change(excerpt: Excerpt, node: ast.expr | ast.AugAssign, text: str) -> CodeChange:
    """Put the text in the node's place, in brackets if it needs them."""
    line = excerpt.lines[node.lineno - 1].encode()  # `ast` counts columns in bytes
    before = line[: node.col_offset].decode()
    old_text = line[node.col_offset : node.end_col_offset].decode()
    after = line[node.end_col_offset :].decode()

    def with_text(middle: str) -> Excerpt:
        return excerpt.with_line(node.lineno, before + middle + after)

    def meaning_with(middle: str) -> str:
        return ast.dump(ast.parse(with_text(middle).kept))

    if isinstance(node, ast.BinOp) and meaning_with(text) != meaning_with(f"({text})"):
        text = f"({text})"
    return CodeChange(old_text, with_text(text), with_text(BOX + text + BOX).printed.split(BOX))
