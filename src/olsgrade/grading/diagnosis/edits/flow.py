"""Edits to the order of the statements, and to where a function or a loop ends.

Each public function is one kind of edit that is tried on a wrong answer. It yields a `Change` for each edit to try: the
node at fault, and then either the text to put in its place, or a list of *splices*. A splice replaces any stretch of
the source, and comes from a method such as `code.inserting_after`. Two lists of splices are combined with `+`.
"""

import ast
import itertools
import textwrap
from collections.abc import Iterator

from olsgrade.grading.diagnosis.edits.places import Change, EditableCode, indent_of, is_print, parameters_of

EXITS = ast.Return | ast.Break | ast.Continue


def return_the_result(code: EditableCode) -> Iterator[Change]:
    """Make a function that returns no value anywhere return what it prints at the end, or one of its variables.

    For example, a last line `print(b)` becomes `return b`, and a last line `b = A @ y` is followed by `return b`.
    """
    for function in code.functions:
        if returns_a_value(function):
            continue
        # The first edit turns each final `print` or bare value into a `return`. With none, it leaves the code as it is.
        last = function.body[-1]  # this may be an `if`, with a `print` in each branch
        with_returns = []
        for ending in endings(function.body):
            if value := printed_or_unused_value(ending):
                with_returns += code.replacing([ending], f"return {value}")
        yield last, with_returns

        # The other edits each return one variable. They replace a final `return`, since no line after it would run.
        is_method = "self" in parameters_of(function)
        names = [*code.variables, "self"] if is_method else code.variables
        for name in names:
            if isinstance(last, ast.Return):
                yield last, f"return {name}"
            else:
                yield last, code.inserting_after(last, f"return {name}")


def add_last_return(code: EditableCode) -> Iterator[Change]:
    """Add a `return` at the end of a function that returns a value on some paths, but can also run off its end.

    For example, a loop with `if item == wanted: return True` in it is followed by `return False`.
    """
    for function in filter(returns_a_value, code.functions):
        if all(isinstance(ending, ast.Return | ast.Raise) for ending in endings(function.body)):
            continue
        last = function.body[-1]
        lengths = [f"len({name})" for name in parameters_of(function)]
        for value in ["False", "True", "0.0", *lengths, *code.variables]:
            yield last, code.inserting_after(last, f"return {value}")


def move_statement(code: EditableCode) -> Iterator[Change]:
    """Move one statement to just after or just before an *anchor*, which is another statement in the same function.

    The nearest anchors come first. The moved statement takes the anchor's indentation. For example, a `total = 0`
    inside a loop becomes a `total = 0` before the loop.

    An exit, which is a `return`, `break` or `continue`, only moves down, to just after its anchor. Moving it up would
    drop the lines between, which is another edit.
    """
    for function in code.functions:
        statements = [node for node in code.nodes_inside(function) if isinstance(node, ast.stmt)]
        movable = [statement for statement in statements if _is_movable(code, statement)]
        for moved, anchor in sorted(itertools.permutations(movable, 2), key=_lines_apart):
            if moved in code.statements_around(anchor):
                continue  # a block cannot move into itself
            is_exit = isinstance(moved, EXITS)
            _, end_of_anchor = code.span(anchor)
            _, end_of_moved = code.span(moved)
            # A loop and the `return` on its last line end at the same place, so that `return` may move out of the loop.
            moves_up = end_of_anchor < end_of_moved
            if is_exit and moves_up:
                continue
            # A block's text lacks the indentation of its first line only, so that is put back before dedenting.
            lines = textwrap.dedent(indent_of(moved) + code.text(moved))
            removal = code.replacing([moved], "pass")
            yield moved, removal + code.inserting_after(anchor, lines)
            if not is_exit:
                yield moved, removal + code.inserting_before(anchor, lines)


def change_loop_exit(code: EditableCode) -> Iterator[Change]:
    """Change whether a loop goes on, by replacing an exit from it, or by ending an `if` inside it with `break`.

    For example, `break` becomes `continue`, and `if x > 0: first = x` becomes `if x > 0: first = x; break`.
    """
    for statement in filter(code.is_in_loop, code.statements):
        if isinstance(statement, EXITS):
            yield statement, "continue"
            yield statement, "break"
        elif isinstance(statement, ast.If):
            last = statement.body[-1]
            if not isinstance(last, EXITS):
                yield last, code.inserting_after(last, "break")


def returns_a_value(function: ast.FunctionDef) -> bool:
    """Tell whether the function has a `return` of something other than `None` or `print(...)`."""
    results = [node.value for node in ast.walk(function) if isinstance(node, ast.Return)]
    return any(result and not is_print(result) and ast.unparse(result) != "None" for result in results)


def endings(block: list[ast.stmt]) -> list[ast.stmt]:
    """Return the statements with which a block can end: its last one or, if that is an `if`, those of each branch.

    An `if` with no `else` is itself an ending, since the block ends there when its condition is false.
    """
    last = block[-1]
    if not isinstance(last, ast.If):
        return [last]
    if_false = endings(last.orelse) if last.orelse else [last]
    return endings(last.body) + if_false


def printed_or_unused_value(statement: ast.stmt) -> str:
    """Return the text of the last value that a statement prints, or of the value that it works out and leaves unused.

    Each of `print("Result:", b)`, `print(f"Result: {b}")` and a bare `b` gives "b". A `return` in front is ignored, so
    `return print(b)` gives "b" too. The text is empty if there is no such value, as for an assignment or `print()`.
    """
    if not isinstance(statement, ast.Expr | ast.Return):
        return ""
    value = statement.value
    if isinstance(value, ast.Call) and is_print(value):
        value = value.args[-1] if value.args else None
    if isinstance(value, ast.JoinedStr):  # an f-string
        fields = [part.value for part in value.values if isinstance(part, ast.FormattedValue)]
        value = fields[-1] if fields else None
    return ast.unparse(value) if value else ""


def _is_movable(code: EditableCode, statement: ast.stmt) -> bool:
    """Tell whether a statement is worth moving. All are, except a docstring, `print`, `elif`, `def` or `pass`."""
    if isinstance(statement, ast.Expr) and (isinstance(statement.value, ast.Constant) or is_print(statement.value)):
        return False
    is_elif = code.text(statement).startswith("elif ")  # the tree has it as an ordinary `if`
    return not is_elif and not isinstance(statement, ast.FunctionDef | ast.Pass)


def _lines_apart(pair: tuple[ast.stmt, ast.stmt]) -> int:
    return abs(pair[0].lineno - pair[1].lineno)
