"""Edits that tie a loose end: a variable that is read before it has a value, or a value that is never used."""

import ast
import itertools
from collections.abc import Iterator

from olsgrade.grading.diagnosis.edits.names import unbound
from olsgrade.grading.diagnosis.edits.places import NP, Change, Source, is_print, is_read, parameters_of, sizes_in


def missing_starts(code: Source) -> Iterator[Change]:
    """Give a variable an empty start or a size, before its first use or before a loop around that."""
    for function in code.functions:
        sizes = sizes_in(function)
        shapes = [*sizes, *(f"({rows}, {columns})" for rows, columns in itertools.product(sizes, sizes))]
        starts = ["0", "[]", "{}", "float('inf')", *sizes, *(f"{NP}.zeros({shape})" for shape in shapes)]
        first_uses = _read_before_set(code, function)
        for use in first_uses:
            for statement, start in itertools.product(code.around(use), starts):
                yield use, code.before(statement, f"{use.id} = {start}")
        never_set = [use for use in first_uses if use.id in unbound(code, function)]
        for rows, columns in itertools.permutations(never_set if sizes else [], 2):
            yield rows, code.before(function.body[0], f"{rows.id}, {columns.id} = {', '.join(sizes)}")


def dropped_results(code: Source) -> Iterator[Change]:
    """Raise, return or assign the value of an expression that stands by itself."""
    for node in code.statements:
        if isinstance(node, ast.Expr) and not is_print(node.value) and not isinstance(node.value, ast.Constant):
            operands = [part for part in code.inside(node) if isinstance(part, ast.Name | ast.Subscript)]
            targets = [*map(code.text, operands), *code.variables]
            for use in ("raise", "return", *(f"{target} =" for target in targets)):
                yield node, f"{use} {code.text(node)}"


def unread_variables(code: Source) -> Iterator[Change]:
    """Give a variable that nothing reads the name of another, or store it in another as the loop goes round."""
    names = code.every(ast.Name)
    for node in names:
        statement = code.parent[node]
        readers = [other for other in names if other.id == node.id and is_read(other)]
        is_unread = all(_sets(code.around(reader)[:1], node.id) for reader in readers)
        if not (is_unread and isinstance(statement, ast.Assign) and not is_read(node)):
            continue
        holders = code.around(node)
        indices = [code.text(loop.target) for loop in reversed(holders) if isinstance(loop, ast.For)]
        for other in code.variables:
            yield node, other
            for loop in (holder for holder in holders[:2] if isinstance(holder, ast.For)):
                yield node, code.after(loop.body[-1], f"{other}.append({node.id})")
                yield node, code.after(loop.body[-1], f"{other}[{', '.join(indices)}] = {node.id}")


def _read_before_set(code: Source, function: ast.FunctionDef) -> list[ast.Name]:
    """Return the first use of each variable that is needed there, as in `total += 1` or `total = total + 1`."""
    never_set = unbound(code, function)
    parameters = parameters_of(function)
    first_uses: dict[str, ast.Name] = {}
    for node in code.inside(function):
        if isinstance(node, ast.Name) and (node.id in never_set or node.id in code.variables):
            first_uses.setdefault(node.id, node)
    needed = []
    for name, use in first_uses.items():
        statement = code.parent[use]
        reads_itself = isinstance(statement, ast.Assign) and name in map(code.text, code.inside(statement)[1:])
        is_needed = is_read(use) or reads_itself or isinstance(statement, ast.AugAssign)
        if is_needed and name not in parameters and use not in code.called:
            needed.append(use)
    return needed


def _sets(statements: list[ast.stmt], name: str) -> bool:
    return any(
        isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == name for statement in statements
    )
