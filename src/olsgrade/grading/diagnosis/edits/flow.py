"""Edits to the order of the statements, and to where a function or a loop ends."""

import ast
import itertools
import textwrap
from collections.abc import Iterator

from olsgrade.grading.diagnosis.edits.places import Change, Source, indent, is_print

LOOPS = ast.For | ast.While
EXITS = ast.Return | ast.Break | ast.Continue


def missing_returns(code: Source) -> Iterator[Change]:
    """For a function that returns no value anywhere: it returns what it prints, or one of its variables."""
    for function in (each for each in code.functions if not _returns_a_value(each)):
        last = function.body[-1]
        text = code.text(last)
        for node in (each for each in _last_steps(function.body) if _shown(each)):
            text = text.replace(code.text(node), f"return {_shown(node)}")
        yield last, text
        for name in [*code.variables, *(each.arg for each in function.args.args if each.arg == "self")]:
            yield last, f"return {name}" if isinstance(last, ast.Return) else code.after(last, f"return {name}")


def last_returns(code: Source) -> Iterator[Change]:
    """For a function that returns a value on some paths, and can run off its end."""
    for function in filter(_returns_a_value, code.functions):
        if not all(isinstance(each, ast.Return | ast.Raise) for each in _last_steps(function.body)):
            lengths = (f"len({each.arg})" for each in function.args.args)
            for value in ["False", "True", "0.0", *lengths, *code.variables]:
                yield function.body[-1], code.after(function.body[-1], f"return {value}")


def moves(code: Source) -> Iterator[Change]:
    """Move one statement to another place in its function, the nearest places first.

    A `return` or its like only moves down. Moving it up would drop the lines between, which is another edit.
    """
    for function in code.functions:
        statements = [node for node in code.inside(function) if isinstance(node, ast.stmt) and _is_step(code, node)]
        pairs = sorted(itertools.permutations(statements, 2), key=lambda pair: abs(pair[0].lineno - pair[1].lineno))
        for moved, anchor in pairs:
            if moved in code.around(anchor):
                continue
            lines = textwrap.dedent(indent(moved) + code.text(moved))
            removal = code.replacing([moved], "pass")
            is_exit = isinstance(moved, EXITS)
            if not is_exit or code.span(anchor)[1] >= code.span(moved)[1]:
                yield moved, removal + code.after(anchor, lines)
            if not is_exit:
                yield moved, removal + code.before(anchor, lines)


def exits(code: Source) -> Iterator[Change]:
    """Whether a loop goes on."""
    for node in code.statements:
        if isinstance(node, EXITS) and is_in_loop(code, node):
            for other in ("continue", "break"):
                yield node, other
        elif isinstance(node, ast.If) and not isinstance(node.body[-1], EXITS) and is_in_loop(code, node):
            yield node.body[-1], code.after(node.body[-1], "break")


def _returns_a_value(function: ast.FunctionDef) -> bool:
    values = (each.value for each in ast.walk(function) if isinstance(each, ast.Return))
    return any(each and not is_print(each) and ast.unparse(each) != "None" for each in values)


def _last_steps(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements with which the block can end. An `if` with no `else` is one itself."""
    last = block[-1]
    if not isinstance(last, ast.If):
        yield last
        return
    yield from _last_steps(last.body)
    yield from _last_steps(last.orelse) if last.orelse else [last]


def _shown(node: ast.stmt) -> str:
    """The last value that the statement prints, or the one that it leaves unused. Empty if there is none."""
    value = node.value if isinstance(node, ast.Expr | ast.Return) else None
    if isinstance(value, ast.Call) and is_print(value):
        value = value.args[-1] if value.args else None
    if isinstance(value, ast.JoinedStr):
        value = next((each.value for each in reversed(value.values) if isinstance(each, ast.FormattedValue)), None)
    return ast.unparse(value) if value else ""


def _is_step(code: Source, node: ast.stmt) -> bool:
    """Tell whether the statement does something, and can stand by itself."""
    is_inert = isinstance(node, ast.Expr) and (isinstance(node.value, ast.Constant) or is_print(node.value))
    return not is_inert and not code.text(node).startswith(("elif ", "def ", "pass"))


def is_in_loop(code: Source, node: ast.AST) -> bool:
    return any(isinstance(holder, LOOPS) for holder in code.around(node))
