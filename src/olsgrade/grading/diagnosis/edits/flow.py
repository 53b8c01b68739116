"""Edits to where a function or a loop ends."""

import ast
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
            yield last, f"return {name}" if isinstance(last, ast.Return) else code.then(last, f"return {name}")


def last_returns(code: Source) -> Iterator[Change]:
    """For a function that returns a value on some paths, and can run off its end."""
    for function in filter(_returns_a_value, code.functions):
        if not all(isinstance(each, ast.Return | ast.Raise) for each in _last_steps(function.body)):
            lengths = (f"len({each.arg})" for each in function.args.args)
            for value in ["False", "True", *lengths, *code.variables]:
                yield function.body[-1], code.then(function.body[-1], f"return {value}")


def indentation(code: Source) -> Iterator[Change]:
    """The last statement of a block is moved out of it, or out of the loop around that as well."""
    for node in (each for each in code.statements if isinstance(each, LOOPS | ast.If)):
        last = (node.orelse or node.body)[-1]
        yield last, f"pass\n{_indented(code, last, like=node)}"
        holder = code.parent[node]
        if isinstance(holder, LOOPS) and node is holder.body[-1] and not holder.orelse:
            yield last, f"pass\n{_indented(code, last, like=holder)}"


def exits(code: Source) -> Iterator[Change]:
    """Whether a loop goes on."""
    for node in code.statements:
        if isinstance(node, EXITS) and _is_in_loop(code, node):
            yield from ((node, other) for other in ("continue", "break"))
        elif isinstance(node, ast.If) and not isinstance(node.body[-1], EXITS) and _is_in_loop(code, node):
            yield node.body[-1], code.then(node.body[-1], "break")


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


def _indented(code: Source, node: ast.stmt, like: ast.stmt) -> str:
    return textwrap.indent(textwrap.dedent(indent(node) + code.text(node)), indent(like))


def _is_in_loop(code: Source, node: ast.AST) -> bool:
    holder = code.parent.get(node)
    return holder is not None and (isinstance(holder, LOOPS) or _is_in_loop(code, holder))
