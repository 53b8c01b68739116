"""Edits that change one thing in a formula: an operator, a constant, a function, a variable, an order or a size.

Each public function is one kind of edit that is tried on a wrong answer. It yields a `Change` for each edit to try: the
node at fault, and the text to put in its place. `code.values` are the expressions that the code computes with, and
`code.called` those that it calls. `code.bracketed(node)` is a node's text, in brackets unless it is a name or a slice.
`NP` stands for `np` in the text of an edit.
"""

import ast
import contextlib
import itertools
from collections.abc import Iterator

from olsgrade.grading.diagnosis.edits.places import (
    NP,
    Change,
    EditableCode,
    Node,
    dimensions_of_input,
    is_read,
    parameters_of,
)

# For each operator, first its own sign, and then the signs to try in its place.
OPERATOR_SIGNS: dict[type, tuple[str, ...]] = {
    ast.Add: ("+", "-"),
    ast.Sub: ("-", "+"),
    ast.Mult: ("*", "@", "/", "**", "+"),
    ast.MatMult: ("@", "*"),
    ast.Div: ("/", "*"),
    ast.FloorDiv: ("//", "/"),
    ast.Pow: ("**", "*"),
    ast.BitXor: ("^", "**"),
}
# Each text is a group of functions that are easily confused.
CONFUSABLE_FUNCTIONS = [
    "sum mean",
    "min max argmin argmax",
    "minimum maximum",
    "any all",
    "ones zeros empty eye",
    "var std",
    "ones_like zeros_like",
    "eig eigh",
    "eigvals eigvalsh",
    "inv pinv",
    "dot outer multiply inner matmul",
    "hstack column_stack vstack",
    "c_ r_",
    "float32 float64",
    "int float",
    "abs sqrt square sign",
    "diag trace",
    "tril triu",
    "sort argsort",
    "append extend",
    "remove pop",
    "count index",
]
MAX_OPERANDS = 7  # brackets are tried only among the first so many operands of a formula
MAX_REORDERED = 3  # a tuple or a list with more items is not reordered
THRESHOLD_LIMIT = 0.01  # a float between 0 and this is taken for a threshold, which `habits.py` edits
EXTRA_ARGUMENTS = ("axis=0", "axis=1", "full_matrices=False", "dtype=float", "rowvar=False", "compute_uv=False", "2")


def change_operator(code: EditableCode) -> Iterator[Change]:
    """Use another operator in a formula, an assignment or a condition. For example, `a * b` becomes `a @ b`."""
    for node in code.nodes:
        for new_text in _with_other_arithmetic(code, node) + _with_other_logic(code, node):
            yield node, new_text


def _with_other_arithmetic(code: EditableCode, node: Node) -> list[str]:
    """Return a formula or an assignment rewritten with each operator that may have been meant. Other nodes give [].

    `a + b` gives `a - b`. `a += b` gives `a -= b` and `a = b`. `a = b` gives `a += b` and `a -= b`. And `2(a + b)`,
    which lacks an operator, gives `2 * (a + b)`.
    """
    match node:
        case ast.BinOp(left, operator, right):
            other_signs = OPERATOR_SIGNS.get(type(operator), ())[1:]  # the first is its own sign
            return [f"{code.bracketed(left)} {sign} {code.bracketed(right)}" for sign in other_signs]
        case ast.AugAssign(target, operator, value):
            other_signs = OPERATOR_SIGNS.get(type(operator), ())[1:]
            # The empty sign gives a plain `=`.
            return [f"{code.text(target)} {sign}= {code.bracketed(value)}" for sign in (*other_signs, "")]
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            return [f"{code.text(target)} {sign}= {code.bracketed(value)}" for sign in "+-"]
        case ast.Call(ast.Constant() | ast.BinOp() as left, [right]):  # Python reads `2(a + b)` as a call
            return [f"{code.bracketed(left)} * {code.bracketed(right)}"]
    return []


def _with_other_logic(code: EditableCode, node: Node) -> list[str]:
    """Return a condition rewritten with each operator that may have been meant. Other nodes give [].

    `a < b` gives `a <= b`, `a > b` and so on. `a is b` gives `a == b` and others. `a and b` gives `a or b`.
    """
    match node:
        case ast.Compare(left, [operator], [right]):
            is_in_or_is = isinstance(operator, ast.In | ast.NotIn | ast.Is | ast.IsNot)
            signs = ["in", "not in", "==", "!="] if is_in_or_is else ["<", "<=", ">", ">=", "==", "!="]
            return [f"{code.bracketed(left)} {sign} {code.bracketed(right)}" for sign in signs]
        case ast.BoolOp(connective, conditions):
            other_connective = " or " if isinstance(connective, ast.And) else " and "
            return [other_connective.join(map(code.bracketed, conditions))]
    return []


def change_constant(code: EditableCode) -> Iterator[Change]:
    """Replace a literal by a related one. For example, `x ** 3` becomes `x ** 2`, and `True` becomes `False`."""
    for constant in code.nodes_of_type(ast.Constant):
        for new_value in _related_values(code, constant):
            yield constant, repr(new_value)


def _related_values(code: EditableCode, constant: ast.Constant) -> list[float]:
    """Return the values to try in place of a literal. There are none for a string, or for a small threshold."""
    match constant.value:
        case bool(truth):
            return [not truth]
        case int(number):
            integers = (number + 1, number - 1, 2, 0)
            return [integer for integer in integers if integer != 0 or _may_be_zero(code, constant)]
        case float(number) if number >= THRESHOLD_LIMIT or number == 0:
            with_point_moved = [number * 10.0**power for power in (-2, -1, 1, 2)]
            return [1, 2, number**2, number**0.5, *with_point_moved]
    return []


def _may_be_zero(code: EditableCode, integer: ast.expr) -> bool:
    """Tell whether 0 is worth trying in place of this integer, as it is for an index, a bound or a starting value.

    A size of 0 would only empty an array, and a factor of 0 would only erase a term. So 0 is not tried in a formula,
    in a list, or in a call other than `range`.
    """
    context = code.parent[integer]
    if isinstance(context, ast.Tuple | ast.UnaryOp):  # look past a tuple or a sign, as in `np.ones((m, 1))` or `x[-1]`
        context = code.parent[context]
    if isinstance(context, ast.Call):
        return code.text(context.func) == "range"
    return not isinstance(context, ast.BinOp | ast.List)


def change_function(code: EditableCode) -> Iterator[Change]:
    """Call a function that is easily confused with the one in the code, or NumPy's version of a built-in function.

    For example, `np.mean(x)` becomes `np.sum(x)`, and `max(X)` becomes `np.max(X)`.
    """
    for node in code.nodes:
        match node:
            case ast.Attribute(owner, name) if is_read(node):
                for new_name in _confusable_with(name):
                    yield node, f"{code.bracketed(owner)}.{new_name}"
            case ast.Name(name) if node in code.called:
                for new_name in _confusable_with(name):
                    yield node, new_name
                yield node, f"{NP}.{name}"


def _confusable_with(name: str) -> list[str]:
    """Return the other names in this function's group of `CONFUSABLE_FUNCTIONS`, if it is in one."""
    for group in map(str.split, CONFUSABLE_FUNCTIONS):
        if name in group:
            group.remove(name)
            return group
    return []


def add_brackets(code: EditableCode) -> Iterator[Change]:
    """Put brackets around a run of operands in a formula. For example, `a - b / n` becomes `(a - b) / n`."""
    for formula in code.nodes_of_type(ast.BinOp):
        if isinstance(code.parent[formula], ast.BinOp):
            continue  # it is part of a larger formula
        start, end = code.span(formula)  # as positions in `code.source`
        for first, last in itertools.combinations(_operands(formula)[:MAX_OPERANDS], 2):
            opening, _ = code.span(first)
            _, closing = code.span(last)
            new_text = f"{code.source[start:opening]}({code.source[opening:closing]}){code.source[closing:end]}"
            with contextlib.suppress(SyntaxError):  # the new brackets may clash with those that are there
                new_formula = ast.parse(f"({new_text})", mode="eval").body
                changes_the_grouping = ast.dump(new_formula) != ast.dump(formula)
                if changes_the_grouping:
                    yield formula, new_text


def _operands(formula: ast.expr) -> list[ast.expr]:
    """Return a formula's operands from left to right. Those of `a * b + f(c)` are `a`, `b` and `f(c)`."""
    if isinstance(formula, ast.BinOp):
        return _operands(formula.left) + _operands(formula.right)
    return [formula]


def index_other_axis(code: EditableCode) -> Iterator[Change]:
    """Take columns for rows in an index. For example, `X[i, j]` becomes `X[j, i]`, and `X[i]` becomes `X[:, i]`."""
    for node in code.values:
        match node:
            case ast.Subscript(array, ast.Tuple([row, column])):
                yield node, f"{code.bracketed(array)}[{code.bracketed(column)}, {code.bracketed(row)}]"
            case ast.Subscript(array, index) if not code.text(array).endswith(".shape"):  # a shape has no columns
                yield node, f"{code.bracketed(array)}[:, {code.text(index)}]"


def change_order(code: EditableCode) -> Iterator[Change]:
    """Swap the sides of `-`, `/` or `@`, reorder a short tuple or list, or swap two arguments of a call.

    For example, `A @ B` becomes `B @ A`, and `solve(y, A)` becomes `solve(A, y)`. As a side effect, a reordered list
    becomes a tuple.
    """
    for node in code.nodes:
        match node:
            case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult() as operator, right):
                own_sign = OPERATOR_SIGNS[type(operator)][0]
                yield node, f"{code.bracketed(right)} {own_sign} {code.bracketed(left)}"
            case ast.Tuple(items) | ast.List(items) if 1 < len(items) <= MAX_REORDERED:
                # The `:, j` of `X[:, j]` is a tuple too. It is skipped, since the text of an edit is put in brackets,
                # and `X[(j, :)]` is not valid Python.
                has_slice = ":" in code.text(node)
                if not has_slice:
                    for reordered in itertools.permutations(items):
                        yield node, ", ".join(map(code.bracketed, reordered))
            case ast.Call():
                for first, second in itertools.combinations(range(len(node.args)), 2):
                    arguments = arguments_of(code, node)
                    arguments[first], arguments[second] = arguments[second], arguments[first]
                    yield node, call_with(code, node, arguments)


def change_variable(code: EditableCode) -> Iterator[Change]:
    """Try each of the code's variables in place of a name that is read, a slice's fixed end, or a returned value.

    For example, `X @ y` becomes `X @ b`, `U[:, :2]` becomes `U[:, :k]`, and `return X @ b` becomes `return b`. The
    names `np` and `plt` stay, and so does the name of a function that is called.
    """
    for node in code.nodes:
        match node:
            case ast.Name(name) if is_read(node) and name not in ("np", "plt") and node not in code.called:
                place: ast.expr = node
            case ast.Slice(upper=ast.Constant() as end):
                place = end
            case ast.Return(ast.expr() as result):
                place = result
            case _:
                continue
        for variable in code.variables:
            yield place, variable


def change_size(code: EditableCode) -> Iterator[Change]:
    """Mend a size that counts the wrong thing, or that is written as a fixed number. There are four such edits:

    - `len(X)`, the number of rows, becomes the number of columns.
    - `X.size` becomes `len(X)`.
    - The last argument of a `range` becomes a dimension of the input: `range(3)` becomes `range(np.shape(X)[0])`.
    - A number other than 0 becomes such a dimension or a parameter: `np.eye(2)` becomes `np.eye(n)`.
    """
    for function in code.functions:
        dimensions = dimensions_of_input(function)  # code for the first argument's numbers of rows and columns
        for node in code.nodes_inside(function):
            match node:
                case ast.Call(ast.Name("len"), [array]):
                    yield node, f"{NP}.shape({code.text(array)})[-1]"
                case ast.Attribute(array, "size"):
                    yield node, f"len({code.text(array)})"
                case ast.Call(ast.Name("range"), [*_, end]):
                    for dimension in dimensions:
                        yield end, dimension
                case ast.Constant(int() | float() as number) if number != 0:
                    for new_text in dimensions + parameters_of(function):
                        yield node, new_text


def change_call_option(code: EditableCode) -> Iterator[Change]:
    """Add an argument to a call such as `X.mean()` or `np.sum(X)`, or set every `axis=` in the code to the same axis.

    For example, `X.mean()` becomes `X.mean(axis=0)`, and each `axis=1` becomes `axis=0` in one edit.
    """
    for node in code.values:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            for extra_argument in EXTRA_ARGUMENTS:
                yield node, call_with(code, node, [*arguments_of(code, node), extra_argument])

    # The value in `axis=1` has an `ast.keyword` as its parent, whose `arg` is "axis".
    axis_values = [node for node in code.nodes if getattr(code.parent[node], "arg", "") == "axis"]
    if axis_values:  # `replacing` changes them all at once, and the feedback points at the first
        yield axis_values[0], code.replacing(axis_values, "0")
        yield axis_values[0], code.replacing(axis_values, "1")


def arguments_of(code: EditableCode, call: ast.Call) -> list[str]:
    """Return the text of each argument of a call, with the keyword arguments last. A `**kwargs` is left out."""
    keywords = [f"{keyword.arg}={code.bracketed(keyword.value)}" for keyword in call.keywords if keyword.arg]
    return [*map(code.bracketed, call.args), *keywords]


def call_with(code: EditableCode, call: ast.Call, arguments: list[str]) -> str:
    """Return the text of a call of the same function, with these arguments in place of its own."""
    return f"{code.text(call.func)}({', '.join(arguments)})"
