"""Which libraries an answer's source uses: barred functions, and packages that are not installed.

An alias that only shows when the code runs, such as a computed getattr, is caught by the child instead.
"""

import ast
import builtins
import functools
import importlib.util
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from olsgrade.common.notebook_rules.barred_calls import MAX_HOPS, aliases_in, barred_use, dotted, name_in, reachable
from olsgrade.grading.notebook.program import Namespace
from olsgrade.grading.notebook.statements import Code, Statement

Found = tuple[tuple[Namespace, Statement], ast.AST]


def barred(namespace: Namespace, exercise: str, names: Collection[str]) -> str:
    """The dotted name of a barred function or package that the answer or its helpers use; empty if none."""
    for (scope, statement), node in _live(namespace, exercise) if names else ():
        if not isinstance(node, ast.Name | ast.Attribute | ast.Call):  # nothing else can use a function
            continue
        paths = _library_paths(scope, statement, dotted(node), MAX_HOPS)
        meanings = [path for path in paths if path[0] not in namespace.modules]
        if node in _finished(statement):
            used = next((".".join(path) for path in meanings if path[0] in names), "")
        else:
            used = barred_use(node, names, meanings, functools.partial(_is_students, scope, statement))
        if used:
            return used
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


def _live(namespace: Namespace, exercise: str) -> Iterator[Found]:
    earlier = namespace.before(exercise)
    statements = namespace.reach(namespace.definition(exercise), earlier)
    in_files: dict[str, list[Found]] = defaultdict(list)
    for code in own_files(namespace, statements):
        scope = Namespace([code], {}, namespace.modules)
        for each in code.statements:
            for name in each.binds:
                in_files[name].append(((scope, each), each.node))
    return reachable([((namespace, each), each.node) for each in statements], exercise, earlier, in_files.__getitem__)


def _is_students(namespace: Namespace, statement: Statement, node: ast.AST) -> bool:
    """The name or the method is one of their own, and not Python's."""
    name = name_in(node)
    if isinstance(node, ast.Name):
        return name not in statement.reads or bool(namespace.lookup(name, statement.cell))
    return namespace.has_method(name)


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
        for imported, target in _aliases(source.node).get(head, ()):
            if imported:
                yield target + rest
            elif target and target[0] != head:
                yield from _library_paths(namespace, source, target + rest, hops - 1)


_aliases = functools.lru_cache(maxsize=256)(aliases_in)
