"""Edits to a formula."""

import ast
import contextlib
import itertools
from collections.abc import Iterator

from olsgrade.grading.diagnosis.edits.places import NP, Change, Source, is_read, parameters_of, size, sizes_in

OPERATORS: dict[type, tuple[str, ...]] = {
    ast.Add: ("+", "-"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "@", "/", "**", "+"),
    ast.MatMult: ("@", "*"),
    ast.Div: ("/", "*"),
    ast.FloorDiv: ("//", "/"),
    ast.Pow: ("**", "*"),
    ast.BitXor: ("^", "**"),
}
COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
LOOKALIKES = [
    *("sum mean", "min max argmin argmax", "minimum maximum", "any all", "ones zeros empty eye", "var std"),
    *("ones_like zeros_like", "eig eigh", "eigvals eigvalsh", "inv pinv", "dot outer multiply inner matmul"),
    *("hstack column_stack vstack", "c_ r_", "float32 float64", "int float", "abs sqrt square sign"),
    *("diag trace", "tril triu", "sort argsort", "append extend", "remove pop", "count index"),
]
SIMILAR = {name: [other for other in group.split() if other != name] for group in LOOKALIKES for name in group.split()}
MAX_OPERANDS = 7
MAX_REORDERED = 3
KEYWORDS = ("axis=0", "axis=1", "full_matrices=False", "dtype=float", "rowvar=False", "compute_uv=False", "2")
# `{}` is the expression.
REORDERINGS = ["{}.T", "{}[::-1]", "{}[:, ::-1]"]
# These may as well undo a step that is there as add one that is not, so no question fits them.
ADJUSTMENTS = ["-{}", "{} ** 2", "{} ** 0.5", "2 * {}", "{} / 2", "{} - 1", "{} + 1", "1 / {}", "{} * 1.0"]
PICKINGS = ["{}[0]", "{}[-1]", "{}[:, 0]"]
STEPS = [
    *("abs({})", "{}.copy()", f"{NP}.ravel({{}})", f"{NP}.sum({{}})", f"{NP}.diag({{}})"),
    *(f"{NP}.sort(abs({{}}))", f"{NP}.sort(abs({{}}))[::-1]"),
    *("{}.reshape(len({}), -1)", f"{NP}.atleast_2d({{}})"),
]
NORMALISED = f"{{}} / {NP}.linalg.norm({{}})"


def removed_statements(code: Source) -> Iterator[Change]:
    for node in code.statements:
        is_inert = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if isinstance(node, ast.If):
            for truth in ("False", "True"):
                yield node.test, truth
        elif not is_inert and not isinstance(node, ast.Return | ast.For | ast.While | ast.FunctionDef):
            yield node, "pass"


def removals(code: Source) -> Iterator[Change]:
    for value in code.values:
        match value:
            case ast.BinOp(left, _, right):
                for side in (left, right):
                    yield value, code.text(side)
            case ast.Subscript(inner) if inner not in code.values:
                pass  # such as `np.c_`, which is no array
            case ast.UnaryOp(_, inner) | ast.Attribute(inner) | ast.Subscript(inner):
                yield value, code.text(inner)
            case ast.Call(function, arguments):
                if isinstance(function, ast.Attribute) and function.value in code.values:
                    yield value, code.text(function.value)
                for argument in arguments[:2]:
                    yield value, code.text(argument)
                parts = _arguments(code, value)
                for index in range(1 if arguments else 0, len(parts)):
                    yield value, f"{code.text(function)}({', '.join(parts[:index] + parts[index + 1 :])})"
    for node in code.nodes:
        if isinstance(node, ast.BoolOp):
            for side in node.values:
                yield node, code.text(side)
        elif isinstance(node, ast.Compare):
            yield node, code.text(node.left)
        elif isinstance(node, ast.IfExp):
            for side in (node.body, node.orelse):
                yield node, code.text(side)


def repeated_removals(code: Source) -> Iterator[Change]:
    """The same extra argument, or the same offset, taken out of both sides."""
    for node in code.nodes:
        match node:
            case ast.BinOp(ast.Call(first, [left, *_]) as call, operator, ast.Call(second, [right, *_])):
                if (call.args[1:] or call.keywords) and type(operator) in OPERATORS:
                    sides = (f"{code.text(f)}({code.text(x)})" for f, x in ((first, left), (second, right)))
                    yield node, f" {OPERATORS[type(operator)][0]} ".join(sides)
            case ast.Tuple([ast.BinOp(row, _, ast.Constant()), ast.BinOp(column, _, ast.Constant())]):
                yield node, f"{code.atom(row)}, {code.atom(column)}"


def operators(code: Source) -> Iterator[Change]:
    for node in code.nodes:
        match node:
            case ast.BinOp(left, operator, right):
                for sign in OPERATORS.get(type(operator), ())[1:]:
                    yield node, f"{code.atom(left)} {sign} {code.atom(right)}"
            case ast.AugAssign(target, operator, value):
                for sign in (*OPERATORS.get(type(operator), ())[1:], ""):
                    yield node, f"{code.text(target)} {sign}= {code.atom(value)}"
            case ast.Assign([ast.Name() | ast.Subscript() as target], value):
                for sign in "+-":
                    yield node, f"{code.text(target)} {sign}= {code.atom(value)}"
            case ast.Compare(left, [operator], [right]) if type(operator) in COMPARISONS:
                for sign in COMPARISONS.values():
                    yield node, f"{code.atom(left)} {sign} {code.atom(right)}"
            case ast.Compare(left, [ast.In() | ast.NotIn() | ast.Is() | ast.IsNot()], [right]):
                yield from (
                    (node, f"{code.atom(left)} {sign} {code.atom(right)}") for sign in ("in", "not in", "==", "!=")
                )
            case ast.Call(ast.Constant() | ast.BinOp() as factor, [other]):
                yield node, f"{code.atom(factor)} * {code.atom(other)}"
            case ast.BoolOp(operator, values):
                yield node, (" or " if isinstance(operator, ast.And) else " and ").join(map(code.atom, values))


def constants(code: Source) -> Iterator[Change]:
    for node in code.nodes:
        match node:
            case ast.Constant(bool(value)):
                yield node, repr(not value)
            case ast.Constant(int(value)):
                for other in _other_integers(code, node, value):
                    yield node, repr(other)
            case ast.Constant(float(value)) if value >= 0.01 or value == 0:
                others = (1, 2, value**2, value**0.5, *(value * 10.0**power for power in (-2, -1, 1, 2)))
                for number in others:
                    yield node, repr(number)


def _other_integers(code: Source, node: ast.expr, value: int) -> list[int]:
    """A 0 takes the place of an index, a bound or a start. As a size or a factor, it would only blot something out."""
    holder = code.parent[node]
    holder = code.parent[holder] if isinstance(holder, ast.Tuple | ast.UnaryOp) else holder
    is_range = isinstance(holder, ast.Call) and code.text(holder.func) == "range"
    takes_zero = is_range or not isinstance(holder, ast.Call | ast.BinOp | ast.List)
    return [other for other in (value + 1, value - 1, 2, 0) if other or takes_zero]


def other_axes(code: Source) -> Iterator[Change]:
    for node in code.values:
        match node:
            case ast.Subscript(array, ast.Tuple([row, column])):
                yield node, f"{code.atom(array)}[{code.atom(column)}, {code.atom(row)}]"
            case ast.Subscript(array, index) if not code.text(array).endswith(".shape"):
                yield node, f"{code.atom(array)}[:, {code.text(index)}]"


def orders(code: Source) -> Iterator[Change]:
    for node in code.nodes:
        match node:
            case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult() as operator, right):
                yield node, f"{code.atom(right)} {OPERATORS[type(operator)][0]} {code.atom(left)}"
            case ast.Tuple(items) | ast.List(items) if 1 < len(items) <= MAX_REORDERED and ":" not in code.text(node):
                for order in itertools.permutations(items):
                    yield node, ", ".join(map(code.atom, order))
            case ast.Call(function, arguments):
                for first, second in itertools.combinations(range(len(arguments)), 2):
                    swapped = _arguments(code, node)
                    swapped[first], swapped[second] = swapped[second], swapped[first]
                    yield node, f"{code.text(function)}({', '.join(swapped)})"


def groupings(code: Source) -> Iterator[Change]:
    """Brackets around part of a formula."""
    formulas = code.every(ast.BinOp)
    inner = {side for node in formulas for side in (node.left, node.right)}
    for node in (each for each in formulas if each not in inner):
        start, end = code.span(node)
        for first, last in itertools.combinations(_operands(node)[:MAX_OPERANDS], 2):
            left, right = code.span(first)[0], code.span(last)[1]
            text = f"{code.source[start:left]}({code.source[left:right]}){code.source[right:end]}"
            with contextlib.suppress(SyntaxError):
                if ast.dump(ast.parse(f"({text})", mode="eval").body) != ast.dump(node):
                    yield node, text


def _operands(node: ast.expr) -> list[ast.expr]:
    return [*_operands(node.left), *_operands(node.right)] if isinstance(node, ast.BinOp) else [node]


def functions(code: Source) -> Iterator[Change]:
    """Call a function that is easily confused with this one."""
    for node in code.nodes:
        match node:
            case ast.Attribute(owner, name) if is_read(node):
                for other in SIMILAR.get(name, ()):
                    yield node, f"{code.atom(owner)}.{other}"
            case ast.Name(name) if node in code.called:
                for other in (*SIMILAR.get(name, ()), f"{NP}.{name}"):
                    yield node, other


def variables(code: Source) -> Iterator[Change]:
    for node in code.nodes:
        is_unknown = isinstance(node, ast.Name) and node.id not in ("np", "plt") and node not in code.called
        if is_unknown and is_read(node):
            for name in code.variables:
                yield node, name
        elif isinstance(node, ast.Slice) and isinstance(node.upper, ast.Constant):
            for name in code.variables:
                yield node.upper, name
        elif isinstance(node, ast.Return) and node.value:
            for name in code.variables:
                yield node.value, name


def sizes(code: Source) -> Iterator[Change]:
    """Take rows for columns, or put a size or an argument in place of a fixed number or the end of a loop."""
    for function in code.functions:
        arguments = parameters_of(function)
        for node in code.inside(function):
            match node:
                case ast.Call(ast.Name("len"), [array]):
                    yield node, f"{NP}.shape({code.text(array)})[-1]"
                case ast.Attribute(owner, "size"):
                    yield node, f"len({code.text(owner)})"
                case ast.Call(ast.Name("range"), [*_, end]):
                    for length in sizes_in(function):
                        yield end, length
                case ast.Constant(int() | float() as number) if number:
                    for other in (*sizes_in(function), *arguments):
                        yield node, other


def options(code: Source) -> Iterator[Change]:
    """Give a call one more argument, or take the other axis in all calls at once."""
    for node in code.values:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            parts = _arguments(code, node)
            for extra in KEYWORDS:
                yield node, f"{code.text(node.func)}({', '.join([*parts, extra])})"
    axes = [node for node in code.nodes if getattr(code.parent[node], "arg", "") == "axis"]
    for first, axis in itertools.product(axes[:1], "01"):
        yield first, code.replacing(axes, axis)


def wrappings(forms: list[str], code: Source) -> Iterator[Change]:
    """Wrap the smallest expression first, since that is the most exact place. A range is no array."""
    for node in sorted(code.values, key=size):
        if not code.text(node).startswith("range("):
            for form in forms:
                yield node, form.replace("{}", code.atom(node))


def wrapped_results(forms: list[str], code: Source) -> Iterator[Change]:
    for node in code.every(ast.Return):
        if node.value:
            for form in forms:
                yield node.value, form.replace("{}", code.atom(node.value))


def _arguments(code: Source, call: ast.Call) -> list[str]:
    named = (f"{each.arg}={code.atom(each.value)}" for each in call.keywords if each.arg)
    return [*map(code.atom, call.args), *named]
