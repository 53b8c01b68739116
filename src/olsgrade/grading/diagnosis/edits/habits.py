"""Edits that each undo one habit. Where such an edit mends an answer, the habit can be named."""

import ast
from collections.abc import Iterator

from olsgrade.grading.diagnosis.edits.flow import is_in_loop
from olsgrade.grading.diagnosis.edits.places import NP, Change, Source, is_read

ROUNDING = {"round", "around", "rint", "floor", "ceil", "trunc", "int", "float32", "float16"}
NARROW_TYPES = {"int", "int32", "int64", "float32", "float16", "single", "f4", "f2", "f"}
INHERITING = {"array", "full", "zeros_like", "empty_like"}  # given whole numbers, these can hold no others
RANDOM = {"rand", "randn", "random", "normal", "uniform", "standard_normal"}
AGAINST_ZERO = {"count_nonzero", "flatnonzero", "nonzero", "round", "around"}  # these decide what counts as zero
SMALL = 0.01


def stubs(code: Source) -> Iterator[Change]:
    for node in code.statements:
        if isinstance(node, ast.Raise) and "NotImplementedError" in code.text(node):
            yield node, "pass"


def roundings(code: Source) -> Iterator[Change]:
    for node in code.nodes:
        match node:
            case ast.Call(ast.Attribute(owner, "round")) if owner in code.values:
                yield node, code.text(owner)
            case ast.Call(function, [inner, *_]) if _last_name(code, function) in ROUNDING:
                yield node, code.text(inner)
            case ast.Call(function, _, []) if _last_name(code, function) in INHERITING:
                yield node, f"{code.text(node)} * 1.0"
            case ast.Call(_, arguments, keywords):
                types = [*arguments, *(each.value for each in keywords)]
                yield from ((each, "float") for each in types if _last_name(code, each) in NARROW_TYPES)


def early_stops(code: Source) -> Iterator[Change]:
    for node in code.statements:
        match node:
            case ast.If(test, [*_, ast.Break() | ast.Return()]) if is_in_loop(code, node):
                yield test, "False"
            case ast.While(ast.BoolOp(ast.And(), parts) as test):
                for part in parts:
                    yield test, code.text(part)


def miscounts(code: Source) -> Iterator[Change]:
    for node in code.nodes:
        match node:
            case ast.Call(ast.Name("range"), [*bounds]):
                for index, bound in enumerate(bounds[:2]):
                    for sign in "+-":
                        parts = [*map(code.atom, bounds)]
                        parts[index] = f"{code.atom(bound)} {sign} 1"
                        yield node, f"range({', '.join(parts)})"
            case ast.While(ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]) as test):
                for sign in ("<", "<=", ">", ">="):
                    yield test, f"{code.atom(left)} {sign} {code.atom(right)}"


def endless_loops(code: Source) -> Iterator[Change]:
    for loop in (node for node in code.statements if isinstance(node, ast.While)):
        for name in dict.fromkeys(node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)):
            for sign in "+-" if name in code.variables else "":
                yield loop, code.after(loop.body[-1], f"{name} {sign}= 1")


def comparisons(code: Source) -> Iterator[Change]:
    for node in code.statements:
        match node:
            case ast.Expr(ast.Compare(ast.Name() | ast.Subscript() as target, [ast.Eq()], [value])):
                yield node, f"{code.text(target)} = {code.text(value)}"


def aliases(code: Source) -> Iterator[Change]:
    for node in code.statements:
        match node:
            case ast.Assign([ast.Name()], ast.Name() | ast.Subscript(ast.Name(), ast.Slice(None, None)) as value):
                yield value, f"__import__('copy').deepcopy({code.text(value)})"
            case ast.Assign([_, _, *_] as targets, value):
                yield node, "; ".join(f"{code.text(target)} = {code.text(value)}" for target in targets)


def random_numbers(code: Source) -> Iterator[Change]:
    for node in code.nodes:
        if isinstance(node, ast.Call) and _last_name(code, node.func) in RANDOM:
            yield node, f"0 * {code.text(node)}"


def starting_values(code: Source) -> Iterator[Change]:
    """A variable that is set before a loop, and changed in it."""
    stored = (node for node in code.nodes if not is_read(node) and is_in_loop(code, node))
    changed = {code.text(node).partition("[")[0] for node in stored}
    for node in code.statements:
        match node:
            case ast.Assign([ast.Name(name)], value) if name in changed and not code.around(node):
                yield value, f"0 * {code.atom(value)}"


def shared_rows(code: Source) -> Iterator[Change]:
    for node in code.nodes:
        match node:
            case ast.BinOp(ast.List([ast.List() | ast.BinOp(ast.List()) as row]), ast.Mult(), count):
                yield node, f"[{code.text(row)} for _ in range({code.text(count)})]"


def small_numbers(code: Source) -> Iterator[Change]:
    """One that should not be there, should be smaller, or should be relative to the size of something."""
    for node in code.nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, float) and 0 < node.value < SMALL:
            for number in ("0", "1e-10", "1e-13"):
                yield node, number
    for node in code.nodes:
        match node:
            case ast.Compare(left, [ast.Lt() | ast.Gt() | ast.LtE() | ast.GtE()], [right]):
                for value, limit in ((left, right), (right, left)):
                    if _is_limit(limit) and not isinstance(value, ast.Constant):
                        for relative in _relative_limits(code, value):
                            yield limit, relative
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as operator], [ast.Constant(0)]):
                sign = "<=" if isinstance(operator, ast.Eq) else ">"
                for each in _relative_limits(code, left):
                    yield node, f"abs({code.text(left)}) {sign} {each}"
            case ast.Call(function, [value, ast.Constant(0)]) if _last_name(code, function) in ("isclose", "allclose"):
                for size in ("0", *_relative_limits(code, value)):
                    yield node, f"{code.text(function)}({code.text(value)}, 0, atol={size})"
            case ast.Call(function, [value, *_]) if _last_name(code, function) in AGAINST_ZERO:
                kept = (
                    f"{code.atom(value)} * (abs({code.text(value)}) > {each})" for each in _relative_limits(code, value)
                )
                for each in kept:
                    yield node if _last_name(code, function) in ROUNDING else value, each
            case ast.Call(_, _, keywords):
                for keyword in (each for each in keywords if each.arg == "tol"):
                    yield keyword.value, "None"


def special_cases(code: Source) -> Iterator[Change]:
    for node in code.statements:
        match node:
            case ast.Assert(test):
                yield test, "True"
            case ast.If(test, [*_, ast.Raise() | ast.Return()]):
                yield test, "False"
                if isinstance(test, ast.BoolOp):
                    for part in test.values:
                        yield test, code.text(part)


def _last_name(code: Source, node: ast.expr) -> str:
    return code.text(node).rpartition(".")[2].strip("'\"")


def _is_limit(node: ast.expr) -> bool:
    """Tell whether this is a small number, or a name that may hold one."""
    is_small = isinstance(node, ast.Constant) and isinstance(node.value, int | float) and node.value < SMALL
    return is_small or isinstance(node, ast.Name)


def _relative_limits(code: Source, compared: ast.expr) -> Iterator[str]:
    for size in [code.text(compared), *code.variables[:8]]:
        yield from (f"{small} * {NP}.max({NP}.abs({size}))" for small in ("1e-10", "1e-13"))
