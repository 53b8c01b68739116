"""Edits that take something out of the code: a statement, or a part of an expression.

Each public function is one kind of edit that is tried on a wrong answer. It yields a `Change` for each edit to try: the
node at fault, and the text to put in its place. `code.values` are the expressions that the code computes with, such as
`X.T` and `np.sum(x)`, but not `np` or `np.sum`.
"""

import ast
from collections.abc import Iterator

from olsgrade.grading.diagnosis.edits.formulas import OPERATOR_SIGNS, arguments_of, call_with
from olsgrade.grading.diagnosis.edits.places import Change, EditableCode


def remove_statement(code: EditableCode) -> Iterator[Change]:
    """Drop a simple statement, or make an `if` always take the same branch.

    For example, `X = X - X.mean()` becomes `pass`, and `if n > 2:` becomes `if False:`. A `return`, a loop, a `def`
    and a docstring stay.
    """
    for statement in code.statements:
        match statement:
            case ast.If(test):
                yield test, "False"
                yield test, "True"
            case ast.Return() | ast.For() | ast.While() | ast.FunctionDef() | ast.Expr(ast.Constant()):
                continue
            case _:
                yield statement, "pass"


def remove_part_of_expression(code: EditableCode) -> Iterator[Change]:
    """Replace an expression by a part of itself. Formulas and calls come first, and then conditions.

    For example, `X.T @ X / n` becomes `X.T @ X`, `a > 0 and b > 0` becomes `a > 0`, and `a > 0` becomes `a`.
    """
    for value in code.values:
        for shorter_text in _shortened(code, value):
            yield value, shorter_text
    for node in code.nodes:
        match node:
            case ast.BoolOp(_, conditions):
                for condition in conditions:
                    yield node, code.text(condition)
            case ast.Compare(left):
                yield node, code.text(left)
            case ast.IfExp(_, if_true, if_false):
                yield node, code.text(if_true)
                yield node, code.text(if_false)


def _shortened(code: EditableCode, value: ast.expr) -> Iterator[str]:
    """Yield the text of an expression with one part taken out, in each possible way.

    `a + b` gives `a` and `b`. Each of `-x`, `x.T`, `x[0]`, `x.sum()` and `abs(x)` gives `x`. And `f(x, y)` gives `x`,
    `y` and `f(x)`.
    """
    match value:
        case ast.BinOp(left, _, right):
            yield code.text(left)
            yield code.text(right)
        case ast.UnaryOp(_, inner) | ast.Attribute(inner):
            yield code.text(inner)
        case ast.Subscript(array) if array in code.values:  # so not `np.c_[a, b]`, where `np.c_` is no data
            yield code.text(array)
        case ast.Call(function, positional):
            if isinstance(function, ast.Attribute) and function.value in code.values:  # a method, as in `x.sum()`
                yield code.text(function.value)
            yield from map(code.text, positional[:2])  # the first or the second argument, in place of the call
            # Then the same call, without each of its arguments in turn.
            arguments = arguments_of(code, value)  # as text, with the keyword arguments last
            first_to_drop = 1 if positional else 0  # the first positional argument always stays
            for index in range(first_to_drop, len(arguments)):
                yield call_with(code, value, arguments[:index] + arguments[index + 1 :])


def remove_from_both_sides(code: EditableCode) -> Iterator[Change]:
    """Undo a mistake that is made twice side by side. One idea caused both, so this counts as one edit.

    Two calls around an operator keep only their first arguments: `norm(a, 1) / norm(b, 1)` becomes `norm(a) / norm(b)`.
    Both halves of a pair lose their constants: `X[i - 1, j - 1]` becomes `X[i, j]`.
    """
    for node in code.nodes:
        match node:
            # An operator between two calls that each have at least one argument.
            case ast.BinOp(ast.Call(args=[_, *_]) as left, operator, ast.Call(args=[_, *_]) as right):
                left_has_extra_arguments = len(left.args) > 1 or left.keywords
                if left_has_extra_arguments and type(operator) in OPERATOR_SIGNS:
                    sign = OPERATOR_SIGNS[type(operator)][0]  # the first entry is the operator itself, such as "/"
                    plain_calls = [call_with(code, call, [code.text(call.args[0])]) for call in (left, right)]
                    yield node, f" {sign} ".join(plain_calls)
            # A pair such as `i - 1, j - 1`.
            case ast.Tuple([ast.BinOp(row, _, ast.Constant()), ast.BinOp(column, _, ast.Constant())]):
                yield node, f"{code.bracketed(row)}, {code.bracketed(column)}"
