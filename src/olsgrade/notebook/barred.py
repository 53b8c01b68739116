"""Finds a barred library function in an answer's source, also on a branch that no case takes.

An alias that only shows when the code runs, such as a computed getattr, is caught by the child instead.
"""

import ast
import functools
from collections.abc import Collection, Iterator

from olsgrade.notebook.program import Namespace
from olsgrade.notebook.statements import Statement

MAX_HOPS = 6


def find(namespace: Namespace, exercise: str, barred: Collection[str]) -> str:
    """The dotted name of a barred function or package that the answer or its helpers use; empty if none."""
    for statement in namespace.reach(namespace.definition(exercise)) if barred else ():
        for node in statement.walk():
            if (package := _imported_by_name(node)) in barred:
                return package
            for path in _library_paths(namespace, statement, _dotted(node), MAX_HOPS):
                if path[0] in barred or path[-1] in barred:
                    return ".".join(path)
    return ""


def _imported_by_name(node: ast.AST) -> str:
    match node:
        case ast.Call(function, [ast.Constant(str(name)), *_]) if _dotted(function)[-1:] in (
            ["import_module"],
            ["__import__"],
        ):
            return name.split(".")[0]
    return ""


def _library_paths(namespace: Namespace, where: Statement, path: list[str], hops: int) -> Iterator[list[str]]:
    """What `path` may stand for, followed through assignments back to an import."""
    if not path or not hops:
        return
    head, rest = path[0], path[1:]
    sources = [where]
    if head in where.reads:
        sources += (binders := namespace.lookup(head, where.cell))
        if not binders:
            for star in namespace.star_imports(where.cell):
                yield from ([*module.split("."), *path] for module in star.star_imports)
    for source in dict.fromkeys(sources):
        if source is where or head in source.binds:
            for imported, target in _aliases(source).get(head, ()):
                if imported:
                    yield target + rest
                elif target[:1] != [head]:
                    yield from _library_paths(namespace, source, target and target + rest, hops - 1)


@functools.lru_cache(maxsize=256)
def _aliases(statement: Statement) -> dict[str, list[tuple[bool, list[str]]]]:
    found: dict[str, list[tuple[bool, list[str]]]] = {}
    for node in statement.walk():
        if isinstance(node, ast.Import):
            for alias in node.names:
                parts = alias.name.split(".")
                found.setdefault(alias.asname or parts[0], []).append((True, parts if alias.asname else parts[:1]))
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                parts = [*(node.module or "").split("."), alias.name]
                found.setdefault(alias.asname or alias.name, []).append((True, parts))
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            found[node.targets[0].id] = [*found.get(node.targets[0].id, [])[:3], (False, _dotted(node.value))]
    return found


def _dotted(node: ast.AST) -> list[str]:
    path: list[str] = []
    while isinstance(node, ast.Attribute):
        path.insert(0, node.attr)
        node = node.value
    return [node.id, *path] if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) else []
