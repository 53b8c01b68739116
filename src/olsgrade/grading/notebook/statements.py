"""Splits a cell into top-level statements, and finds the names that each reads and binds. Runs nothing."""

import ast
import functools
import re
import symtable
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from olsgrade.common.messages import Message, message
from olsgrade.grading.notebook.cells import Cell

# These magics wrap ordinary code, which is kept.
WRAPPER = re.compile(r"^[ \t]*%%(?:time|timeit|capture|prun)\b.*|^([ \t]*|[^#\n=]+=[ \t]*)%time[ \t]+", re.MULTILINE)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
BAD_SOURCE = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass(frozen=True, eq=False)
class Statement:
    cell: int
    line: int
    source: str
    node: ast.stmt
    reads: frozenset[str]  # global names, at any depth
    binds: frozenset[str]
    sets_when_called: frozenset[str]  # through `global`

    def walk(self) -> Iterator[ast.AST]:
        return ast.walk(self.node)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, DEFINITIONS)

    @functools.cached_property
    def makes_function(self) -> bool:
        return any(
            isinstance(node, ast.FunctionDef) or (isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda))
            for node in self.walk()
        )

    @property
    def is_blank(self) -> bool:
        """A function with nothing in it but a docstring and a placeholder, or a class whose methods are such."""
        if isinstance(self.node, ast.ClassDef):
            methods = [each for each in self.node.body if isinstance(each, ast.FunctionDef) and each.name != "__init__"]
            return bool(methods) and all(map(_is_blank, methods))
        return isinstance(self.node, ast.FunctionDef) and _is_blank(self.node)

    @property
    def blanket_import(self) -> bool:
        """An import that bears on code which never names it: of `*`, or from `__future__`."""
        node = self.node
        return isinstance(node, ast.ImportFrom) and (node.names[0].name == "*" or node.module == "__future__")


@dataclass(frozen=True, eq=False)
class Code:
    cell: Cell
    statements: tuple[Statement, ...] = ()
    error: Message | None = None
    has_magics: bool = False
    error_line: int = 0
    python: str = ""  # where it has an error: the source less its magics


def parse(cell: Cell) -> Code:
    source = cell.source
    with warnings.catch_warnings(action="ignore"):
        try:
            try:
                tree = ast.parse(source)
            except SyntaxError:
                source = _without_magics(source)
                tree = ast.parse(source)
            return Code(
                cell, tuple(_statements(cell.number, source, tree)), has_magics=source.split() != cell.source.split()
            )
        except BAD_SOURCE as error:
            return Code(
                cell, error=_describe(error, cell.source), error_line=getattr(error, "lineno", 0) or 0, python=source
            )


def is_python(source: str) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(source)
        except BAD_SOURCE:
            return False
    return True


def is_stub(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) and "NotImplementedError" in ast.dump(node)


def _is_blank(function: ast.FunctionDef) -> bool:
    return all(
        is_stub(step)
        or isinstance(step, ast.Pass)
        or (isinstance(step, ast.Expr) and isinstance(step.value, ast.Constant))
        for step in function.body
    )


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import and seldom needed

    source = re.sub(r"(?m)^%pylab\b.*", "from pylab import *", WRAPPER.sub(r"\1", source))
    blank_lines = source[: len(source) - len(source.lstrip())].count("\n")  # IPython drops them
    try:
        return "\n" * blank_lines + str(TransformerManager().transform_cell(source))
    except RuntimeError as error:
        raise SyntaxError("too many magic lines") from error


def _statements(cell: int, source: str, tree: ast.Module) -> Iterator[Statement]:
    for line, text, node in _pieces(source, tree):
        top = symtable.symtable(text, "<cell>", "exec")
        outer = top.get_symbols()
        inner = [symbol for table in _nested(top) for symbol in table.get_symbols() if symbol.is_global()]
        yield Statement(
            cell,
            line,
            text,
            node,
            reads=frozenset(symbol.get_name() for symbol in outer + inner if symbol.is_referenced()),
            binds=frozenset(s.get_name() for s in outer if s.is_assigned() or s.is_imported()),
            sets_when_called=frozenset(s.get_name() for s in inner if s.is_assigned() or s.is_imported()),
        )


def _pieces(source: str, tree: ast.Module) -> Iterator[tuple[int, str, ast.stmt]]:
    """`import a, b` and `a; b` come apart, so that one half can run where the other fails."""
    lines = source.split("\n")
    ends = Counter(line for node in tree.body for line in {node.lineno, node.end_lineno})
    for node in tree.body:
        first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
        if isinstance(node, ast.Import):
            yield from ((first, ast.unparse(single), single) for single in (ast.Import([name]) for name in node.names))
        elif ends[node.lineno] > 1 or ends[node.end_lineno] > 1:
            yield first, ast.unparse(node), node
        else:
            yield first, "\n".join(lines[first - 1 : node.end_lineno]), node


def _nested(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    for child in table.get_children():
        yield child
        yield from _nested(child)


def _describe(error: Exception, source: str) -> Message:
    if not isinstance(error, SyntaxError):
        return Message("cell.unreadable")
    number = error.lineno or 1
    line = "".join(source.split("\n")[number - 1 : number]).strip()[:200]
    return message("cell.syntax", kind=type(error).__name__, error=error.msg, number=number, line=line)
