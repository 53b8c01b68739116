"""Which libraries an answer's source uses: barred functions, and packages that are not installed.

An alias that only shows when the code runs, such as a computed getattr, is caught by the child instead.
"""

import ast
import builtins
import functools
import importlib.util
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from olsgrade.notebook.program import Namespace
from olsgrade.notebook.statements import Code, Statement, dotted

MAX_HOPS = 6
WITH_METHODS = (list, tuple, str, set, dict, np.ndarray)


def barred(namespace: Namespace, exercise: str, names: Collection[str]) -> str:
    """The dotted name of a barred function or package that the answer or its helpers use; empty if none."""
    for scope, statement, node in _live(namespace, exercise) if names else ():
        if (package := _imported_by_name(node)) in names:
            return package
        for path in _library_paths(scope, statement, dotted(node), MAX_HOPS):
            is_own = path[0] in namespace.modules
            if not is_own and (path[0] in names or (path[-1] in names and node not in _finished(statement))):
                return ".".join(path)
        if (name := _name_in(node)) in names and _is_pythons_own(scope, statement, node, name):
            return name
    return ""


def absent(namespace: Namespace, statement: Statement) -> str:
    """A module that the statement imports, and that is neither installed nor the student's; empty if none."""
    own = {"__main__", *(name.split(".")[0] for name in namespace.modules)}
    packages = (path[0] for path in _imports(statement) if path[0] and path[0] not in own)
    return next((package for package in packages if not is_package(package)), "")


@functools.cache
def is_package(name: str) -> bool:
    return importlib.util.find_spec(name) is not None


def own_files(namespace: Namespace, statements: Iterable[Statement]) -> list[Code]:
    """The student's files that these statements import, directly or through each other."""
    found: list[Code] = []
    pending = list(statements) if namespace.modules else []
    while pending:
        for path in _imports(pending.pop()):
            for length in range(1, len(path) + 1):
                code = namespace.modules.get(".".join(path[:length]))
                if code and code not in found:
                    found.append(code)
                    pending += code.statements
    return found


def _live(namespace: Namespace, exercise: str) -> Iterator[tuple[Namespace, Statement, ast.AST]]:
    """The code that the answer can reach, short of earlier answers. A function that nothing names is not reached."""
    earlier = namespace.before(exercise)
    statements = namespace.reach(namespace.definition(exercise), earlier)
    pending: list[tuple[Namespace, Statement, ast.AST]] = [(namespace, each, each.node) for each in statements]
    waiting: dict[str, list[tuple[Namespace, Statement, ast.AST]]] = defaultdict(list)
    for code in own_files(namespace, statements):
        scope = Namespace([code], {}, namespace.modules)
        for each in code.statements:
            for name in each.binds:
                waiting[name].append((scope, each, each.node))
    named = {exercise}
    pending += waiting.pop(exercise, [])
    while pending:
        scope, statement, node = item = pending.pop()
        if isinstance(node, ast.FunctionDef) and node.name not in named and not node.name.startswith("__"):
            waiting[node.name].append(item)
            continue
        yield item
        pending += [(scope, statement, child) for child in ast.iter_child_nodes(node)]
        if (name := _name_in(node)) and name not in earlier:
            named.add(name)
            pending += waiting.pop(name, [])


def _is_pythons_own(namespace: Namespace, statement: Statement, node: ast.AST, name: str) -> bool:
    """Such as `sorted`, or the `sort` of a list or an array, and not something of the student's with that name."""
    if node in _finished(statement) or not isinstance(getattr(node, "ctx", None), ast.Load):
        return False
    if isinstance(node, ast.Name):
        return hasattr(builtins, name) and name in statement.reads and not namespace.lookup(name, statement.cell)
    is_method = any(hasattr(kind, name) for kind in WITH_METHODS)
    return is_method and not namespace.has_method(name)


def _name_in(node: ast.AST) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(_, name) | ast.Constant(str(name)) | ast.alias(name, str()):
            return name
    return ""


@functools.lru_cache(maxsize=256)
def _finished(statement: Statement) -> set[ast.AST]:
    """Outside a function, a call is over before the answer runs. Only passing the function on counts there."""
    calls = () if statement.makes_function else statement.walk()
    return {node.func for node in calls if isinstance(node, ast.Call)}


def _imports(statement: Statement) -> Iterator[list[str]]:
    for node in statement.walk():
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*(node.module or "").split("."), alias.name] for alias in node.names)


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
