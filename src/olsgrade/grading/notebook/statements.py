"""Splits a cell into top-level statements, and finds the names that each reads and binds. It runs nothing.

To *bind* a name is to give it a value, as an assignment, a `def` or an import does. A *stub* is the
`raise NotImplementedError()` that nbgrader leaves where the student is to write. *Magics* are IPython's lines that
start with `%` or `!`.
"""

import ast
import functools
import re
import symtable
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from olsgrade.common.messages import Message, message
from olsgrade.grading.notebook.cells import Cell, line_of

# Magics that wrap ordinary code, which is kept: a line like `%%timeit -n 5`, or the `%time` in `b = %time fit(X)`.
# Group 1 is what stands before such a `%time`, here `b = `.
WRAPPER = re.compile(r"^[ \t]*%%(?:time|timeit|capture|prun)\b.*|^([ \t]*|[^#\n=]+=[ \t]*)%time[ \t]+", re.MULTILINE)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
BAD_SOURCE = (SyntaxError, ValueError, RecursionError, MemoryError)  # all that Python's parser may raise
LONGEST_LINE = 200  # the characters of a line of code that a message quotes


@dataclass(frozen=True, eq=False)
class Statement:
    """One top-level statement of a cell, such as an import, an assignment or a whole function."""

    cell_number: int  # the cell's number, which is negative for a cell that the lesson provides
    line: int  # the statement's first line in that cell
    source: str
    node: ast.stmt
    reads: frozenset[str]  # the global names that it uses, also inside its functions
    binds: frozenset[str]  # the global names that running it gives a value
    sets_when_called: frozenset[str]  # the names that its functions assign to through `global`

    def walk(self) -> Iterator[ast.AST]:
        """Yield every node of the statement's syntax tree."""
        return ast.walk(self.node)

    @property
    def is_students(self) -> bool:
        """Whether the statement is the student's, and not one that the lesson provides."""
        return self.cell_number > 0

    @property
    def is_definition(self) -> bool:
        """Whether the statement is itself a `def`, a `class` or an import."""
        return isinstance(self.node, DEFINITIONS)

    @functools.cached_property
    def makes_function(self) -> bool:
        """Whether the statement has a `def` or a lambda anywhere in it, such as under an `if` or in a dict.

        A lambda that is only passed to a call, as in `sorted(rows, key=lambda row: row[0])`, does not count.
        """
        for node in self.walk():
            has_lambda = any(isinstance(child, ast.Lambda) for child in ast.iter_child_nodes(node))
            keeps_lambda = has_lambda and not isinstance(node, ast.Call | ast.keyword)
            if keeps_lambda or isinstance(node, ast.FunctionDef):
                return True
        return False

    @property
    def defines_code(self) -> bool:
        """Whether the statement makes a function or a class or imports something, as opposed to computing data."""
        return self.is_definition or self.makes_function

    @property
    def has_stub(self) -> bool:
        return any(map(_is_stub, self.walk()))

    @property
    def is_blank(self) -> bool:
        """Whether this is a function that is left unwritten, or a class in which every method is, except `__init__`."""
        if isinstance(self.node, ast.ClassDef):
            methods = [node for node in self.node.body if isinstance(node, ast.FunctionDef) and node.name != "__init__"]
            return bool(methods) and all(map(_is_blank, methods))  # a class with no other method is not blank
        return isinstance(self.node, ast.FunctionDef) and _is_blank(self.node)

    @property
    def is_blanket_import(self) -> bool:
        """Whether this is `from x import *` or an import from `__future__`, either of which may affect any code."""
        node = self.node
        return isinstance(node, ast.ImportFrom) and (node.names[0].name == "*" or node.module == "__future__")


@dataclass(frozen=True, eq=False)
class Code:
    """A parsed cell. It has either statements, or an error that kept it from being parsed."""

    cell: Cell
    statements: tuple[Statement, ...] = ()
    has_magics: bool = False
    error: Message | None = None
    error_line: int = 0  # 0 if the error has no line
    python: str = ""  # the source without its magics. It is only kept for a cell with an error


def parse(cell: Cell) -> Code:
    """Split a cell into its statements. If it is not Python even without its magics, return a `Code` with the error."""
    python = cell.source
    with warnings.catch_warnings(action="ignore"):
        try:
            try:
                tree = ast.parse(python)
            except SyntaxError:  # it may have magics, so try again without them
                python = _without_magics(python)
                tree = ast.parse(python)
            statements = tuple(_statements(cell.number, python, tree))
        except BAD_SOURCE as error:
            error_line = getattr(error, "lineno", 0) or 0
            return Code(cell, error=_describe(error, cell.source), error_line=error_line, python=python)
    has_magics = python.split() != cell.source.split()  # taking them out changed more than white space
    return Code(cell, statements, has_magics=has_magics)


def is_python(source: str) -> bool:
    """Tell whether Python can parse the source as it stands. Magics are not Python."""
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(source)
        except BAD_SOURCE:
            return False
    return True


def _is_stub(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) and "NotImplementedError" in ast.dump(node)


def _is_blank(function: ast.FunctionDef) -> bool:
    """Tell whether a function holds nothing but stubs, `pass`, and constants such as a docstring or `...`."""
    for node in function.body:
        is_constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if not (is_constant or _is_stub(node) or isinstance(node, ast.Pass)):
            return False
    return True


def _without_magics(source: str) -> str:
    """Return the source as plain Python, with its lines where they were.

    Code under a magic such as `%time` is kept, and `%pylab` becomes its import. IPython turns any other magic into a
    call of `get_ipython()`.
    """
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import and seldom needed

    source = WRAPPER.sub(r"\1", source)  # `b = %time fit(X)` becomes `b = fit(X)`
    source = re.sub(r"(?m)^%pylab\b.*", "from pylab import *", source)
    leading_space = source.removesuffix(source.lstrip())
    # IPython drops the blank lines at the top. They are put back, so that the line numbers stay right.
    blank_lines = "\n" * leading_space.count("\n")
    try:
        return blank_lines + str(TransformerManager().transform_cell(source))
    except RuntimeError as error:
        raise SyntaxError("too many magic lines") from error


def _statements(cell_number: int, source: str, tree: ast.Module) -> Iterator[Statement]:
    """Yield a cell's statements, with the names that Python's own symbol table finds in each."""
    for line, text, node in _split(source, tree):
        table = symtable.symtable(text, "<cell>", "exec")
        at_top_level = table.get_symbols()
        # The global names that are used inside the statement's functions, classes and comprehensions.
        nested_globals = [symbol for symbol in _nested_symbols(table) if symbol.is_global()]
        reads = frozenset(symbol.get_name() for symbol in at_top_level + nested_globals if symbol.is_referenced())
        binds = _bound_names(at_top_level)
        sets_when_called = _bound_names(nested_globals)  # as by `global count` and `count = 1` in a function
        yield Statement(cell_number, line, text, node, reads, binds, sets_when_called)


def _bound_names(symbols: list[symtable.Symbol]) -> frozenset[str]:
    return frozenset(symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported())


def _nested_symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    """Yield the symbols of all the functions, classes and comprehensions inside a scope, at any depth."""
    for child in table.get_children():
        yield from child.get_symbols()
        yield from _nested_symbols(child)


def _split(source: str, tree: ast.Module) -> Iterator[tuple[int, str, ast.stmt]]:
    """Yield the first line's number, the text and the node of each top-level statement.

    `import a, b` and `a; b` each give two statements, so that one can run even if the other fails.
    """
    lines = source.split("\n")
    # For each line, the number of statements that start or end on it.
    statements_on = Counter(line for node in tree.body for line in {node.lineno, node.end_lineno})
    for node in tree.body:
        decorators = getattr(node, "decorator_list", ())
        first_line = min(piece.lineno for piece in (node, *decorators))  # a decorator stands above `node.lineno`
        shares_a_line = statements_on[node.lineno] > 1 or statements_on[node.end_lineno] > 1
        if isinstance(node, ast.Import):
            for module in node.names:
                single_import = ast.Import([module])
                yield first_line, ast.unparse(single_import), single_import
        elif shares_a_line:  # copying its lines would copy the other statement too, so its text is made from the node
            yield first_line, ast.unparse(node), node
        else:
            yield first_line, "\n".join(lines[first_line - 1 : node.end_lineno]), node


def _describe(error: Exception, source: str) -> Message:
    """Return the message that says why a cell cannot be parsed. For a syntax error, it quotes the line."""
    if not isinstance(error, SyntaxError):
        return Message("cell.unreadable")
    number = error.lineno or 1
    line = line_of(source, number)[:LONGEST_LINE]
    return message("cell.syntax", kind=type(error).__name__, error=error.msg, number=number, line=line)
