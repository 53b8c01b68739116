"""A piece of code, as the places in it that an edit can change."""

import ast
import itertools
from collections.abc import Iterator

NP = "__import__('numpy')"
Change = tuple[ast.stmt | ast.expr, str]  # a node, and the text to put in its place


class Source:
    def __init__(self, source: str) -> None:
        self.source = source
        self._lines = source.split("\n")
        self._starts = [0, *itertools.accumulate(len(line) + 1 for line in self._lines)]
        tree = ast.parse(source)
        self.nodes = sorted(_bearing(tree), key=self.span)
        self.functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        self.statements = [node for node in self.nodes if isinstance(node, ast.stmt) and node not in tree.body]
        calls = [node.func for node in self.nodes if isinstance(node, ast.Call)]
        self.called = set(calls)
        stored = (node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and not is_read(node))
        parameters = (node.arg for node in ast.walk(tree) if isinstance(node, ast.arg))
        self.variables = [name for name in dict.fromkeys([*parameters, *stored]) if name not in ("_", "self")]
        self.values = [node for node in self.nodes if isinstance(node, ast.expr) and self._is_value(node)]

    def span(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        return self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno or 0, node.end_col_offset or 0)

    def text(self, node: ast.stmt | ast.expr) -> str:
        start, end = self.span(node)
        return self.source[start:end]

    def atom(self, node: ast.expr) -> str:
        return self.text(node) if isinstance(node, ast.Name | ast.Slice | ast.Starred) else f"({self.text(node)})"

    def _offset(self, line: int, column: int) -> int:
        """`ast` counts columns in bytes."""
        text = self._lines[line - 1]
        return self._starts[line - 1] + (column if text.isascii() else len(text.encode()[:column].decode()))

    def _is_value(self, node: ast.expr) -> bool:
        """Something that the code computes with, and not the name of a function or a module."""
        root = node
        while isinstance(root, ast.Attribute):
            root = root.value
        is_library = isinstance(root, ast.Name) and root.id not in self.variables
        kinds = ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.BinOp | ast.UnaryOp
        return isinstance(node, kinds) and is_read(node) and node not in self.called and not is_library


def _bearing(node: ast.AST) -> Iterator[ast.stmt | ast.expr]:
    """The nodes that can bear on the result: not messages, prints or annotations."""
    if isinstance(node, ast.stmt | ast.expr):
        yield node
    is_print = isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"
    if is_print or isinstance(node, ast.JoinedStr | ast.Raise | ast.arg):
        return
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and name not in ("annotation", "returns", "msg"):
                yield from _bearing(child)


def is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
