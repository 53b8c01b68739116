"""Edits that wrap an expression in one more operation, such as a transpose, a minus sign or `abs`.

Each public function is one kind of edit that is tried on a wrong answer. It yields a `Change` for each edit to try: the
node at fault, and the text to put in its place. In a template, `{}` stands for the expression that is wrapped, and `NP`
for `np`. `code.values` are the expressions that the code computes with.
"""

import ast
from collections.abc import Iterator

from olsgrade.grading.diagnosis.edits.places import NP, Change, EditableCode, node_count

ONE_PART = ["{}[0]", "{}[-1]", "{}[:, 0]"]


def transpose_or_reverse(code: EditableCode) -> Iterator[Change]:
    """Transpose a value, or reverse its rows or its columns. For example, `X @ y` becomes `X.T @ y`."""
    return _wrap_each_value(code, ["{}.T", "{}[::-1]", "{}[:, ::-1]"])


def apply_arithmetic(code: EditableCode) -> Iterator[Change]:
    """Apply one simple operation to a value. For example, `np.sum(r)` becomes `np.sum(r ** 2)`."""
    templates = ["-{}", "{} ** 2", "{} ** 0.5", "2 * {}", "{} / 2", "{} - 1", "{} + 1", "1 / {}", "{} * 1.0"]
    return _wrap_each_value(code, templates)


def apply_missing_step(code: EditableCode) -> Iterator[Change]:
    """Pass a value through a function that is often forgotten. For example, `x.max()` becomes `abs(x).max()`."""
    templates = [
        "abs({})",
        "{}.copy()",
        f"{NP}.ravel({{}})",
        f"{NP}.sum({{}})",
        f"{NP}.diag({{}})",
        f"{NP}.sort(abs({{}}))",
        f"{NP}.sort(abs({{}}))[::-1]",
        "{}.reshape(len({}), -1)",
        f"{NP}.atleast_2d({{}})",
    ]
    return _wrap_each_value(code, templates)


def take_one_part(code: EditableCode) -> Iterator[Change]:
    """Take the first item, last item or first column of a value. For example, `X.shape` becomes `X.shape[0]`."""
    return _wrap_each_value(code, ONE_PART)


def return_one_part(code: EditableCode) -> Iterator[Change]:
    """Return only the first item, last item or first column. For example, `return pair` becomes `return pair[0]`."""
    return _wrap_each_result(code, ONE_PART)


def normalise_result(code: EditableCode) -> Iterator[Change]:
    """Scale the result to length 1. For example, `return v` becomes `return v / np.linalg.norm(v)`."""
    return _wrap_each_result(code, [f"{{}} / {NP}.linalg.norm({{}})"])


def _wrap_each_value(code: EditableCode, templates: list[str]) -> Iterator[Change]:
    """Yield each value in the code, put into each of the templates.

    The smallest expression comes first, since that is the most exact place to point at. A `range` is skipped, since it
    is no array.
    """
    for value in sorted(code.values, key=node_count):
        if not code.text(value).startswith("range("):
            for template in templates:
                yield value, template.replace("{}", code.bracketed(value))


def _wrap_each_result(code: EditableCode, templates: list[str]) -> Iterator[Change]:
    """Yield the expression of each `return` in the code, put into each of the templates."""
    for statement in code.nodes_of_type(ast.Return):
        if statement.value:
            for template in templates:
                yield statement.value, template.replace("{}", code.bracketed(statement.value))
