"""A student's parsed code, with the places in it that an edit can change.

An edit is made to the text of the code, and the syntax tree only says where.
"""

import ast
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

NP = "__import__('numpy')"  # an edit writes this for `np`, since the student may not have imported that name
Node = ast.stmt | ast.expr
NodeType = TypeVar("NodeType", bound=ast.AST)
# The start and end of a piece of the source, in characters, and the text to put in its place.
Splice = tuple[int, int, str]
# One edit. First comes the node at fault, which the feedback points at. Then comes either the text that replaces that
# node, or a list of splices, which may be anywhere in the source.
Change = tuple[Node, str | list[Splice]]


class ParsedCode:
    """Python source with its syntax tree, and where each node of the tree lies in the source."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.tree = ast.parse(source)
        self._lines = source.split("\n")
        # Where each line starts in the source. The `+ 1` is for its line break.
        self._line_starts = [0, *itertools.accumulate(len(line) + 1 for line in self._lines)]
        self._spans: dict[Node, tuple[int, int]] = {}

    def span(self, node: Node) -> tuple[int, int]:
        """Return where the node starts and ends, in characters from the start of the source."""
        if node not in self._spans:
            start = self._offset(node.lineno, node.col_offset)
            # A parsed node always has an end. The `or 0` is only for the type checker.
            end = self._offset(node.end_lineno or 0, node.end_col_offset or 0)
            self._spans[node] = start, end
        return self._spans[node]

    def text(self, node: Node) -> str:
        start, end = self.span(node)
        return self.source[start:end]

    def with_change(self, node: Node, change: str | list[Splice]) -> str:
        """Return the source after one edit. `change` is either the new text for `node`, or a list of splices.

        New text for an expression is put in brackets, so that it keeps its meaning inside a larger formula. Splices
        have their own positions, so they do not use `node`, and they get no brackets.
        """
        if isinstance(change, str):
            new_text = f"({change})" if isinstance(node, ast.expr) else change
            change = self.replacing([node], new_text)
        source = self.source
        for start, end, text in sorted(change, reverse=True):  # from the end, so that the other offsets stay valid
            source = source[:start] + text + source[end:]
        return source

    def replacing(self, nodes: Sequence[Node], text: str) -> list[Splice]:
        """Return the splices that replace each of the nodes by the same text."""
        return [(*self.span(node), text) for node in nodes]

    def inserting_before(self, statement: ast.stmt, lines: str) -> list[Splice]:
        """Return the splice that puts new lines before a statement, with that statement's indentation."""
        start, _ = self.span(statement)
        # `start` lies after the statement's indentation, so the first new line is indented already. Each later line,
        # and the statement itself, gets its indentation after the line break before it.
        indented = f"{lines}\n".replace("\n", f"\n{indent_of(statement)}")
        return [(start, start, indented)]

    def inserting_after(self, statement: ast.stmt, lines: str) -> list[Splice]:
        """Return the splice that puts new lines after a statement, with that statement's indentation."""
        _, end = self.span(statement)
        indented = f"\n{lines}".replace("\n", f"\n{indent_of(statement)}")
        return [(end, end, indented)]

    def _offset(self, line_number: int, byte_column: int) -> int:
        """Turn a position as `ast` gives it, with its column in bytes, into characters from the start of the source."""
        line = self._lines[line_number - 1]
        column = byte_column if line.isascii() else len(line.encode()[:byte_column].decode())
        return self._line_starts[line_number - 1] + column


class EditableCode(ParsedCode):
    """A student's code in a standard layout, with lists of the nodes that the edits look at.

    Edits are made to the code as `ast.unparse` writes it, so that no comment or layout can change a mark.

    Attributes:
        original: The code as the student wrote it.
        original_node: For each node here, the same node in `original`.
        parent: For each node, the node that directly holds it.
        nodes: The statements and expressions that can affect the result, in the order in which they are written.
        functions: All function definitions, methods included.
        statements: The statements among `nodes`, without those at the top level, such as the `def` itself.
        called: The expressions that are called, such as `np.sum` in `np.sum(x)`, and the classes that are raised.
        variables: The names of all parameters and assigned variables, except `self`.
        values: The expressions that the code computes with, such as `X`, `X.T` and `np.sum(x)`, but not `np.sum`.
    """

    def __init__(self, original_source: str) -> None:
        self.original = ParsedCode(original_source)
        super().__init__(ast.unparse(self.original.tree))
        all_nodes = list(ast.walk(self.tree))
        # The two trees differ only in layout, so a walk meets their nodes in the same order.
        self.original_node: dict[Any, Any] = dict(zip(all_nodes, ast.walk(self.original.tree), strict=False))
        self.parent = {child: node for node in all_nodes for child in ast.iter_child_nodes(node)}
        self.nodes = sorted(_nodes_that_affect_the_result(self.tree), key=self.span)
        self.functions = [node for node in all_nodes if isinstance(node, ast.FunctionDef)]
        self.statements = [node for node in self.nodes_of_type(ast.stmt) if node not in self.tree.body]
        self.called = {call.func for call in self.nodes_of_type(ast.Call)}
        self.called |= {_class_of(statement.exc) for statement in self.nodes_of_type(ast.Raise) if statement.exc}
        self.variables = [name for name in variables_in(self.tree) if name != "self"]
        self.values = list(filter(self._is_value, self.nodes_of_type(ast.expr)))

    @property
    def operation_count(self) -> int:
        """How many operations the code has: calls, operators, indices, attributes, comparisons and loops."""
        computed = sum(not isinstance(node, ast.Name) for node in self.values)  # every value but a bare variable
        others = sum(isinstance(node, ast.Compare | ast.AugAssign | ast.For | ast.While) for node in self.nodes)
        return computed + others

    def nodes_of_type(self, node_type: type[NodeType]) -> list[NodeType]:
        return [node for node in self.nodes if isinstance(node, node_type)]

    def nodes_inside(self, outer: Node) -> list[Node]:
        """Return the nodes inside a function or a statement, in the order in which they are written."""
        descendants = set(ast.walk(outer)) - {outer}
        return [node for node in self.nodes if node in descendants]

    def statements_around(self, node: ast.AST) -> list[ast.stmt]:
        """Return the statements that enclose a node, from the innermost outwards, stopping short of its function.

        For the `x` in `if ok: total += x`, they are the `+=` and then the `if`.
        """
        parent = self.parent.get(node)
        if parent is None or isinstance(parent, ast.FunctionDef):
            return []
        further_out = self.statements_around(parent)
        return [parent, *further_out] if isinstance(parent, ast.stmt) else further_out

    def is_in_loop(self, node: ast.AST) -> bool:
        return any(isinstance(statement, ast.For | ast.While) for statement in self.statements_around(node))

    def bracketed(self, node: ast.expr) -> str:
        """Return the text of an expression in brackets, so that it can be used as part of another.

        A name needs no brackets, and a slice or `*args` cannot have any, so those are returned as they are.
        """
        if isinstance(node, ast.Name | ast.Slice | ast.Starred):
            return self.text(node)
        return f"({self.text(node)})"

    def _is_value(self, node: ast.expr) -> bool:
        """Tell whether an expression is data that the code computes with.

        A literal does not count, and nor does the target of an assignment or a function that is called. Nor does a name
        or dotted name that starts with none of the `variables`, such as `np.pi` or `self.b`.
        """
        if not isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.BinOp | ast.UnaryOp):
            return False
        root: ast.expr = node  # ends as the `np` of `np.linalg.inv`. A call, such as `np.sum(x)`, is its own root
        while isinstance(root, ast.Attribute):
            root = root.value
        is_from_outside = isinstance(root, ast.Name) and root.id not in self.variables
        return is_read(node) and node not in self.called and not is_from_outside


def variables_in(tree: ast.AST) -> list[str]:
    """Return the names of all parameters in the tree and then of all variables that it assigns, each name once."""
    parameters = [node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)]
    assigned = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and not is_read(node)]
    return list(dict.fromkeys(parameters + assigned))


def parameters_of(function: ast.FunctionDef) -> list[str]:
    return [parameter.arg for parameter in function.args.args]


def dimensions_of_input(function: ast.FunctionDef) -> list[str]:
    """Return code for the number of rows, and for the number of columns, of the function's first argument.

    For a vector, both give its length. `self` is skipped, and the list is empty if there is no other argument.
    """
    for name in parameters_of(function):
        if name != "self":
            return [f"{NP}.shape({name})[0]", f"{NP}.shape({name})[-1]"]
    return []


def indent_of(statement: ast.stmt) -> str:
    return " " * statement.col_offset


def node_count(tree: ast.AST) -> int:
    return len(list(ast.walk(tree)))


def is_read(node: ast.AST) -> bool:
    """Tell whether the node is only read, and is not the target of an assignment or a `del`."""
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load)  # a node without `ctx` cannot be a target


def is_print(node: ast.AST) -> bool:
    """Tell whether the node is a call of `print`."""
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"


def _class_of(exception: ast.expr) -> ast.expr:
    """Return the `ValueError` of `raise ValueError("no")`, or of `raise ValueError`."""
    return exception.func if isinstance(exception, ast.Call) else exception


def _nodes_that_affect_the_result(node: ast.AST) -> Iterator[Node]:
    """Yield the node and all the statements and expressions below it, except for what is only meant for people.

    That leaves out annotations, the message of an `assert`, and the inside of a `print` or an f-string. Of a `raise`,
    only the exception's class counts.
    """
    if isinstance(node, Node):
        yield node
    if is_print(node) or isinstance(node, ast.JoinedStr | ast.arg):  # an f-string, or a parameter with its annotation
        return
    if isinstance(node, ast.Raise):
        if node.exc:
            yield _class_of(node.exc)
        return
    for field, content in ast.iter_fields(node):
        children = content if isinstance(content, list) else [content]
        for child in children:
            if isinstance(child, ast.AST) and field not in ("annotation", "returns", "msg"):
                yield from _nodes_that_affect_the_result(child)
