"""A piece of code, as the places in it that an edit can change."""

import ast
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

NP = "__import__('numpy')"
Node = ast.stmt | ast.expr
AnyNode = TypeVar("AnyNode", bound=ast.AST)
Splice = tuple[int, int, str]  # the start and end of a piece of the source, and the text to put in its place
Change = tuple[Node, str | list[Splice]]  # a node with its new text, or with the splices that its fault calls for


class ParsedCode:
    """Python source, and where its nodes lie in it."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.tree = ast.parse(source)
        self._lines = source.split("\n")
        self._starts = [0, *itertools.accumulate(len(line) + 1 for line in self._lines)]
        self._spans: dict[Node, tuple[int, int]] = {}

    def span(self, node: Node) -> tuple[int, int]:
        if node not in self._spans:
            end = self._offset(node.end_lineno or 0, node.end_col_offset or 0)
            self._spans[node] = self._offset(node.lineno, node.col_offset), end
        return self._spans[node]

    def text(self, node: Node) -> str:
        start, end = self.span(node)
        return self.source[start:end]

    def with_change(self, node: Node, change: str | list[Splice]) -> str:
        """Return the source with this change made."""
        if isinstance(change, str):
            change = self.replacing([node], f"({change})" if isinstance(node, ast.expr) else change)
        source = self.source
        for start, end, text in sorted(change, reverse=True):
            source = source[:start] + text + source[end:]
        return source

    def replacing(self, nodes: Sequence[Node], text: str) -> list[Splice]:
        return [(*self.span(node), text) for node in nodes]

    def before(self, node: ast.stmt, lines: str) -> list[Splice]:
        """Return the splice that puts these lines before a statement, at its level."""
        start = self.span(node)[0]
        return [(start, start, f"{lines}\n".replace("\n", f"\n{indent(node)}"))]

    def after(self, node: ast.stmt, lines: str) -> list[Splice]:
        """Return the splice that puts these lines after a statement, at its level."""
        end = self.span(node)[1]
        return [(end, end, f"\n{lines}".replace("\n", f"\n{indent(node)}"))]

    def _offset(self, line: int, column: int) -> int:
        """`ast` counts columns in bytes."""
        text = self._lines[line - 1]
        return self._starts[line - 1] + (column if text.isascii() else len(text.encode()[:column].decode()))


class Source(ParsedCode):
    """Edits are made to the code as `ast.unparse` writes it, so that no comment or layout can matter."""

    def __init__(self, written: str) -> None:
        self.written = ParsedCode(written)
        super().__init__(ast.unparse(self.written.tree))
        every = list(ast.walk(self.tree))
        self.as_written: dict[Any, Any] = dict(zip(every, ast.walk(self.written.tree), strict=False))
        self.parent = {child: node for node in every for child in ast.iter_child_nodes(node)}
        self.nodes = sorted(_bearing(self.tree), key=self.span)
        self.functions = [node for node in every if isinstance(node, ast.FunctionDef)]
        self.statements = [node for node in self.nodes if isinstance(node, ast.stmt) and node not in self.tree.body]
        self.called = {call.func for call in self.every(ast.Call)}
        stored = (node.id for node in every if isinstance(node, ast.Name) and not is_read(node))
        parameters = (node.arg for node in every if isinstance(node, ast.arg))
        self.variables = [name for name in dict.fromkeys([*parameters, *stored]) if name != "self"]
        self.values = [node for node in self.nodes if isinstance(node, ast.expr) and self._is_value(node)]

    @property
    def steps(self) -> int:
        """How many operations the code has: calls, operators, indices, comparisons and the like."""
        others = [node for node in self.nodes if isinstance(node, ast.Compare | ast.AugAssign | ast.For | ast.While)]
        return len(others) + sum(not isinstance(node, ast.Name) for node in self.values)

    def every(self, kind: type[AnyNode]) -> list[AnyNode]:
        return [node for node in self.nodes if isinstance(node, kind)]

    def inside(self, holder: Node) -> list[Node]:
        """Return the nodes in a function or a statement, in the order in which they are written."""
        held = set(ast.walk(holder)) - {holder}
        return [node for node in self.nodes if node in held]

    def around(self, node: ast.AST) -> list[ast.stmt]:
        """Return the statements that hold a node, from the inside out, up to its function."""
        holder = self.parent.get(node)
        if holder is None or isinstance(holder, ast.FunctionDef):
            return []
        return [holder, *self.around(holder)] if isinstance(holder, ast.stmt) else self.around(holder)

    def atom(self, node: ast.expr) -> str:
        return self.text(node) if isinstance(node, ast.Name | ast.Slice | ast.Starred) else f"({self.text(node)})"

    def _is_value(self, node: ast.expr) -> bool:
        """Something that the code computes with, and not the name of a function or a module."""
        root = node
        while isinstance(root, ast.Attribute):
            root = root.value
        is_library = isinstance(root, ast.Name) and root.id not in self.variables
        kinds = ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.BinOp | ast.UnaryOp
        return isinstance(node, kinds) and is_read(node) and node not in self.called and not is_library


def parameters_of(function: ast.FunctionDef) -> list[str]:
    return [parameter.arg for parameter in function.args.args]


def sizes_in(function: ast.FunctionDef) -> list[str]:
    """Return expressions for the number of rows and of columns of the function's first argument."""
    parameters = [name for name in parameters_of(function) if name != "self"]
    return [f"{NP}.shape({name})[{axis}]" for name in parameters[:1] for axis in (0, -1)]


def indent(node: ast.stmt) -> str:
    return " " * node.col_offset


def size(node: ast.AST) -> int:
    return sum(1 for _ in ast.walk(node))


def is_read(node: ast.AST) -> bool:
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)


def is_print(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"


def _bearing(node: ast.AST) -> Iterator[Node]:
    """The nodes that can bear on the result: not messages, prints or annotations."""
    if isinstance(node, ast.stmt | ast.expr):
        yield node
    if is_print(node) or isinstance(node, ast.JoinedStr | ast.Raise | ast.arg):
        return
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and name not in ("annotation", "returns", "msg"):
                yield from _bearing(child)
