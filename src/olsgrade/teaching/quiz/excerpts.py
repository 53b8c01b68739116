"""The part of a student's code that a page prints. What is printed is all that is run, so nothing unseen matters."""

import ast
import copy
from collections.abc import Mapping

from olsgrade.grading.diagnosis.edits.places import is_print
from olsgrade.grading.notebook import statements
from olsgrade.grading.notebook.cells import Cell

MAX_LINES, MAX_WIDTH = 13, 100  # a line of over two thirds of that width takes two
PROVIDED = "import numpy as np"


def excerpt_for(exercise: str, answers: Mapping[str, str]) -> str:
    """The function after what it calls, without comments, and cut short if need be. Empty if that cannot be done.

    `answers` has the code of each of the student's exercises.
    """
    own = _definitions(answers[exercise])
    known = {name: node for name, text in answers.items() if (node := _definitions(text).get(name))} | own
    function = own.get(exercise)
    if not isinstance(function, ast.FunctionDef):
        return ""
    for length in range(min(len(function.body), MAX_LINES), 0, -1):
        part = copy.copy(function)
        part.body = function.body[:length] + [ast.Expr(ast.Constant(...))] * (length < len(function.body))
        lines = [line for node in _with_needs(part, known) for line in ast.unparse(node).split("\n") if line]
        lines = [line for line in lines if line != PROVIDED]
        height = sum(1 + (len(line) > MAX_WIDTH * 0.66) for line in lines)
        if height <= MAX_LINES and all(len(line) <= MAX_WIDTH for line in lines):
            return "\n".join(lines)
    return ""


def _definitions(source: str) -> dict[str, ast.stmt]:
    """Its functions and imports, by the names that they bind."""
    found: dict[str, ast.stmt] = {}
    for each in statements.parse(Cell(1, "code", source, "")).statements:
        if isinstance(each.node, ast.FunctionDef | ast.Import | ast.ImportFrom):
            found |= dict.fromkeys(each.binds, _Bare().visit(each.node))
    return found


def _with_needs(function: ast.FunctionDef, known: Mapping[str, ast.stmt]) -> list[ast.stmt]:
    needed: list[ast.stmt] = [function]
    for node in needed:
        names = (each.id for each in ast.walk(node) if isinstance(each, ast.Name) and each.id != function.name)
        needed += dict.fromkeys(known[name] for name in names if name in known and known[name] not in needed)
    needed.reverse()
    return sorted(needed, key=lambda node: isinstance(node, ast.FunctionDef))


class _Bare(ast.NodeTransformer):
    """Leaves out docstrings, prints and annotations. They take room, and may show an answer."""

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
        if isinstance(body := getattr(node, "body", None), list):
            vars(node)["body"] = [each for each in body if not _is_idle(each)] or [ast.Pass()]
        return super().generic_visit(node)


def _is_idle(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and (isinstance(node.value, ast.Constant) or is_print(node.value))
