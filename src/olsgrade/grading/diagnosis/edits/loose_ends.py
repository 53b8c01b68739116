"""Edits that tie up a loose end: a variable that is read before it has a value, or a value that is never used.

Each public function is one kind of edit that is tried on a wrong answer. It yields a `Change` for each edit to try: the
node at fault, and then either the text to put in its place, or changes to make elsewhere in the source. `NP` stands for
`np` in the text of an edit.
"""

import ast
import itertools
from collections.abc import Iterator

from olsgrade.grading.diagnosis.edits.names import unbound_names
from olsgrade.grading.diagnosis.edits.places import (
    NP,
    Change,
    EditableCode,
    dimensions_of_input,
    is_print,
    is_read,
    parameters_of,
)


def initialise_variable(code: EditableCode) -> Iterator[Change]:
    """Add the line that gives a first value to a variable which is read before it is set.

    For example, `for x in items: total += x` gets `total = 0` before it. The values that are tried are 0, an empty list
    or dict, infinity, a dimension of the input, and arrays of zeros.

    The student may also have forgotten `m, n = X.shape`. So each pair of names that are never set is also tried as
    the input's numbers of rows and columns, in a new first line.
    """
    for function in code.functions:
        dimensions = dimensions_of_input(function)  # code for the first argument's numbers of rows and columns, if any
        matrix_shapes = [f"({rows}, {columns})" for rows, columns in itertools.product(dimensions, dimensions)]
        zero_arrays = [f"{NP}.zeros({shape})" for shape in dimensions + matrix_shapes]
        first_values = ["0", "[]", "{}", "float('inf')", *dimensions, *zero_arrays]
        early_uses = _uses_before_assignment(code, function)
        for use in early_uses:
            places = code.statements_around(use)  # the use's own statement, and then each loop or `if` around that
            for statement, value in itertools.product(places, first_values):
                yield use, code.inserting_before(statement, f"{use.id} = {value}")

        # Add the forgotten `m, n = X.shape`. Any two names that the function never sets may be its `m` and `n`.
        if dimensions:
            never_set = [use for use in early_uses if use.id in unbound_names(code, function)]
            for first, second in itertools.permutations(never_set, 2):
                new_line = f"{first.id}, {second.id} = {', '.join(dimensions)}"
                yield first, code.inserting_before(function.body[0], new_line)


def _uses_before_assignment(code: EditableCode, function: ast.FunctionDef) -> list[ast.Name]:
    """Return the variables that the function uses before it sets them, each as the node of its first mention.

    `total` is such a variable if it is first mentioned in `y = total`, `total += 1` or `total = total + 1`. Parameters
    and the names of functions that are called are left out.
    """
    # A variable may be never set (`unbound_names`), or set too late (`code.variables` has all that are set anywhere).
    variables = {*unbound_names(code, function), *code.variables}.difference(parameters_of(function))
    first_mentions: dict[str, ast.Name] = {}
    for node in code.nodes_inside(function):
        if isinstance(node, ast.Name) and node.id in variables:
            first_mentions.setdefault(node.id, node)
    return [node for node in first_mentions.values() if _needs_a_value(code, node) and node not in code.called]


def _needs_a_value(code: EditableCode, variable: ast.Name) -> bool:
    """Tell whether the variable is read here, or is set from its own old value, as in `n += 1` and `n = n + 1`."""
    parent = code.parent[variable]
    if is_read(variable) or isinstance(parent, ast.AugAssign):
        return True
    if isinstance(parent, ast.Assign):  # the variable is being set, so see if its name comes again in that statement
        _target, *after_the_target = code.nodes_inside(parent)  # in the order in which they are written
        return variable.id in map(code.text, after_the_target)
    return False


def use_dropped_value(code: EditableCode) -> Iterator[Change]:
    """Raise, return or assign the value of an expression that stands on a line by itself.

    For example, `ValueError("singular")` becomes `raise ValueError("singular")`, and `total + x` becomes
    `total = total + x`. The variables in the expression itself are the first to be tried as the target.
    """
    for statement in code.statements:
        if not isinstance(statement, ast.Expr):
            continue
        if is_print(statement.value) or isinstance(statement.value, ast.Constant):  # such as a docstring
            continue
        expression = code.text(statement)
        yield statement, f"raise {expression}"
        yield statement, f"return {expression}"
        operands = [node for node in code.nodes_inside(statement) if isinstance(node, ast.Name | ast.Subscript)]
        for target in [*map(code.text, operands), *code.variables]:
            yield statement, f"{target} = {expression}"


def use_unread_variable(code: EditableCode) -> Iterator[Change]:
    """Put to use a value that is assigned to a variable which nothing uses.

    One edit assigns it to another variable, so `totl = total + x` becomes `total = total + x`. If the assignment is
    directly in a `for` loop, another edit gives that loop a last line which stores the value:

        for i in rows:
            for j in columns:
                entry = A[i] @ B[:, j]
                result[i, j] = entry  # the new line, which may also be `result.append(entry)`
    """
    for target in code.nodes_of_type(ast.Name):
        is_assigned = isinstance(code.parent[target], ast.Assign) and not is_read(target)
        if not is_assigned or _is_used(code, target.id):
            continue
        assignment = code.parent[target]
        nearest_block = code.parent[assignment]  # the loop over `j` in the example
        outermost_first = reversed(code.statements_around(assignment))
        loops = [block for block in outermost_first if isinstance(block, ast.For)]
        indices = ", ".join(code.text(loop.target) for loop in loops)  # "i, j" in the example
        for variable in code.variables:
            yield target, variable
            if isinstance(nearest_block, ast.For):
                end_of_loop = nearest_block.body[-1]
                yield target, code.inserting_after(end_of_loop, f"{variable}.append({target.id})")
                yield target, code.inserting_after(end_of_loop, f"{variable}[{indices}] = {target.id}")


def _is_used(code: EditableCode, name: str) -> bool:
    """Tell whether a variable is read anywhere, other than to set that same variable again as in `n = n + 1`."""
    for node in code.nodes_of_type(ast.Name):
        if node.id == name and is_read(node):
            # This is the statement that holds the read, or None for a default value in a `def` line.
            statement = next(iter(code.statements_around(node)), None)
            only_updates_itself = isinstance(statement, ast.Assign) and code.text(statement.targets[0]) == name
            if not only_updates_itself:
                return True
    return False
