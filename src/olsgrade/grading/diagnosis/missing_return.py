"""Supplies the `return` that an answer lacks, so that a second fault behind it can be found.

Line 6 of the rule in docs/grading.md says that printing a result, in place of returning it, costs a quarter of what
the answer would earn without that fault. To know how much that is, the engine grades the cell with the `return` put in.
"""

import ast

from olsgrade.grading.diagnosis.edits import flow
from olsgrade.grading.diagnosis.edits.places import ParsedCode, Splice
from olsgrade.grading.notebook.statements import Statement, is_python


def with_return(cell_source: str, definition: Statement) -> str | None:
    """Return the cell's source, with the function in `definition` made to return its last result.

    A last line `print("SSE", s)` or `s` becomes `return s`, and a last line `s = r @ r` becomes `s = r @ r; return s`.
    If the function ends with an `if`, this is done to the last line of each branch. All other lines keep their numbers.

    Return None if `definition` is no function, if it returns something already, or if it has no such last line.
    """
    code = ParsedCode(definition.source)
    function = code.tree.body[0]
    if not isinstance(function, ast.FunctionDef) or flow.returns_a_value(function):
        return None
    splices: list[Splice] = []  # the changes to the text
    for ending in flow.endings(function.body):  # its last statement, or the last in each branch of a final `if`
        if value := flow.printed_or_unused_value(ending):
            line_breaks = "\n" * code.text(ending).count("\n")  # as many as the old statement had
            splices += code.replacing([ending], f"return {value}{line_breaks}")
        elif isinstance(ending, ast.Assign) and isinstance(ending.targets[0], ast.Name):  # `s = ...`
            splices += code.replacing([ending], f"{code.text(ending)}; return {ending.targets[0].id}")
    edited = code.with_change(function, splices)  # the function's source with those changes made
    if not splices or not is_python(edited):  # `print(*b)` would become `return *b`
        return None
    return cell_source.replace(definition.source, edited)
