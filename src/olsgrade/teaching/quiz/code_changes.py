"""The small changes that a quiz question can make to a student's code, before it asks what the code then returns.

An `Excerpt` is the student's code, in `whole`, with the numbers of the lines that the page leaves out. Its `kept` is
the code without those lines, and `printed` is that as the page shows it. The page draws a box around the changed part.
"""

import ast
import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from olsgrade.grading.diagnosis.edits.places import ParsedCode
from olsgrade.teaching.quiz.excerpts import Excerpt

BOX_EDGE = "\0"  # marks both ends of the new text while the page's lines are picked. No Python source can hold it.
OTHER_OPERATOR: dict[type[ast.operator], ast.operator] = {
    ast.Add: ast.Sub(),
    ast.Sub: ast.Add(),
    ast.Mult: ast.Add(),
    ast.Div: ast.Mult(),
    ast.MatMult: ast.Mult(),
}


class CodeChange(NamedTuple):
    old_text: str  # of the part that was changed
    changed: Excerpt
    in_print: list[str]  # the printed code before, in and after the box


def changes_to(excerpt: Excerpt) -> Iterator[CodeChange]:
    """Yield each small change that can be made to a line that the page prints."""
    code = ParsedCode(excerpt.whole)
    for node in ast.walk(code.tree):
        if isinstance(node, ast.expr | ast.AugAssign) and node.lineno not in excerpt.left_out:
            for replacement in _replacements(node):
                yield _change(excerpt, code, node, ast.unparse(replacement))


def _replacements(node: ast.expr | ast.AugAssign) -> Iterator[ast.AST]:
    """Yield the nodes that a question may put in this one's place.

    `a - b` gives `a + b` and `b - a`, `f(a, b)` gives `f(b, a)`, and both `X.T` and `-X` give `X`. A whole number
    grows by one, except that 1 gives 0.
    """
    if isinstance(node, ast.BinOp | ast.AugAssign) and type(node.op) in OTHER_OPERATOR:
        with_other_operator = copy.copy(node)
        with_other_operator.op = OTHER_OPERATOR[type(node.op)]
        yield with_other_operator
    match node:
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult() as operator, right):
            yield ast.BinOp(right, operator, left)
        case ast.Call(function, [first, second], keywords):
            yield ast.Call(function, [second, first], keywords)
        case ast.Attribute(value, "T") | ast.UnaryOp(ast.USub(), value):
            yield value
        case ast.Constant(int(number)) if not isinstance(number, bool):
            yield ast.Constant(0 if number == 1 else number + 1)


def _change(excerpt: Excerpt, code: ParsedCode, node: ast.expr | ast.AugAssign, new_text: str) -> CodeChange:
    """Return the change that puts the new text in the node's place, in brackets only if it needs them.

    `code` is the whole excerpt, parsed. With `b + c` in place of `b * c`, the formula `b * c + a` becomes `b + c + a`,
    but `b * c * a` becomes `(b + c) * a`.
    """

    def excerpt_with(text: str) -> Excerpt:
        """Return the excerpt with exactly this text in the node's place."""
        edits = code.replacing([node], text)  # `with_change` puts brackets around a plain text, but not around edits
        changed_source = code.with_change(node, edits)
        return replace(excerpt, whole=changed_source)

    def syntax_tree_with(text: str) -> str:
        return ast.dump(ast.parse(excerpt_with(text).kept))

    # A formula needs its brackets if the code would parse differently without them.
    if isinstance(node, ast.BinOp) and syntax_tree_with(new_text) != syntax_tree_with(f"({new_text})"):
        new_text = f"({new_text})"
    with_box = excerpt_with(BOX_EDGE + new_text + BOX_EDGE)
    return CodeChange(code.text(node), excerpt_with(new_text), with_box.printed.split(BOX_EDGE))
