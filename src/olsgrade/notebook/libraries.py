"""Which libraries an answer's source uses: barred functions, and packages that are not installed.

An alias that only shows when the code runs, such as a computed getattr, is caught by the child instead.
"""

import ast
import builtins
import functools
import importlib.util
from collections.abc import Collection, Iterator

from olsgrade.notebook.program import Namespace
from olsgrade.notebook.statements import Statement, dotted

MAX_HOPS = 6


def barred(namespace: Namespace, exercise: str, names: Collection[str]) -> str:
    """The dotted name of a barred function or package that the answer or its helpers use; empty if none."""
    for statement in namespace.reach(namespace.definition(exercise)) if names else ():
        # Outside a function, a call is over before the answer runs. Only passing the function on counts there.
        calls = () if statement.makes_function else (n.func for n in statement.walk() if isinstance(n, ast.Call))
        finished = set(calls)
        for node in statement.walk():
            if (package := _imported_by_name(node)) in names:
                return package
            for path in _library_paths(namespace, statement, dotted(node), MAX_HOPS):
                if path[0] in names or (path[-1] in names and node not in finished):
                    return ".".join(path)
    return ""


def absent(statement: Statement) -> str:
    """A package that the statement imports and that is not installed; empty if none."""
    packages = (path[0] for each in _aliases(statement).values() for imported, path in each if imported and path[0])
    return next(
        (package for package in packages if package != "__main__" and not importlib.util.find_spec(package)), ""
    )


def _imported_by_name(node: ast.AST) -> str:
    match node:
        case ast.Call(function, [ast.Constant(str(name)), *_]):
            return name.split(".")[0] if dotted(function)[-1:] in (["import_module"], ["__import__"]) else ""
    return ""


def _library_paths(namespace: Namespace, where: Statement, path: list[str], hops: int) -> Iterator[list[str]]:
    """What `path` may stand for, followed through assignments back to an import."""
    if not path or not hops:
        return
    head, rest = path[0], path[1:]
    binders = namespace.lookup(head, where.cell) if head in where.reads else []
    if head in where.reads and not binders and not hasattr(builtins, head):
        # A star import may be where the name came from. Which one is unknown, so only the name itself can be barred.
        yield from (["*", *path] for _ in namespace.blanket_imports(where.cell)[:1])
    for source in dict.fromkeys([where, *(binder for binder in binders if head in binder.binds)]):
        for imported, target in _aliases(source).get(head, ()):
            if imported:
                yield target + rest
            elif target and target[0] != head:
                yield from _library_paths(namespace, source, target + rest, hops - 1)


@functools.lru_cache(maxsize=256)
def _aliases(statement: Statement) -> dict[str, list[tuple[bool, list[str]]]]:
    """For each name, the dotted paths that it is bound to, and whether by an import."""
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
            found[node.targets[0].id] = [*found.get(node.targets[0].id, [])[:3], (False, dotted(node.value))]
    return found
