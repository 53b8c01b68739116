"""Finds a barred call: in the code that an answer can reach, and among the calls that it makes."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from types import FrameType
from typing import TypeVar

import numpy as np

MAX_HOPS = 6  # from a name through assignments to an import
WITH_METHODS = (list, tuple, str, set, dict, np.ndarray)
Where = TypeVar("Where")


def reachable(
    start: Iterable[tuple[Where, ast.AST]],
    exercise: str,
    earlier: Collection[str],
    definitions: Callable[[str], Iterable[tuple[Where, ast.AST]]],
) -> Iterator[tuple[Where, ast.AST]]:
    """The code that the answer can reach, short of earlier answers. A function that nothing names is not reached."""
    pending, named = [*start, *definitions(exercise)], {exercise}
    waiting: dict[str, list[tuple[Where, ast.AST]]] = defaultdict(list)
    while pending:
        where, node = item = pending.pop()
        if isinstance(node, ast.FunctionDef) and node.name not in named and not node.name.startswith("__"):
            waiting[node.name].append(item)
            continue
        yield item
        pending += [(where, child) for child in ast.iter_child_nodes(node)]
        if (name := name_in(node)) and name not in earlier and name not in named:
            named.add(name)
            pending += [*definitions(name), *waiting.pop(name, [])]


def barred_use(
    node: ast.AST, bars: Collection[str], meanings: Iterable[list[str]], is_students: Callable[[ast.AST], bool]
) -> str:
    """The dotted name of what is barred, if the node uses it. `meanings` are what it may stand for in libraries."""
    if (package := _imported_by_name(node)) in bars:
        return package
    for path in meanings:
        if path[0] in bars or path[-1] in bars:
            return ".".join(path)
    if (name := name_in(node)) not in bars or not isinstance(getattr(node, "ctx", None), ast.Load):
        return ""
    # Such as `sorted`, or the `sort` of a list or an array.
    owners = (builtins,) if isinstance(node, ast.Name) else WITH_METHODS
    return name if any(hasattr(each, name) for each in owners) and not is_students(node) else ""


def barred_call(
    frame: FrameType,
    functions: Collection[str],
    in_libraries: Collection[str],
    earlier: Collection[str],
    is_students: Callable[[FrameType], bool],
) -> str:
    """The dotted name of the function that this frame has just entered, if that call is barred."""
    name, caller = frame.f_code.co_name, frame.f_back
    if (name not in functions and name not in in_libraries) or caller is None or is_students(frame):
        return ""
    if name not in in_libraries and not is_students(caller):
        return ""
    while caller:  # it is excused inside the answer to an earlier exercise, and as part of an import
        code = caller.f_code
        if code.co_filename.startswith("<frozen importlib") or (is_students(caller) and code.co_name in earlier):
            return ""
        caller = caller.f_back
    path = (part for part in frame.f_globals.get("__name__", "").split(".") if not part.startswith("_"))
    return ".".join([*path, name])


def dotted(node: ast.AST) -> list[str]:
    """The names in an expression like `np.linalg.inv`; empty for any other."""
    path: list[str] = []
    while isinstance(node, ast.Attribute):
        path.insert(0, node.attr)
        node = node.value
    return [node.id, *path] if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) else []


def name_in(node: ast.AST) -> str:
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        return node.attr
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return node.name if isinstance(node, ast.alias) and node.asname else ""


def aliases_in(tree: ast.AST) -> dict[str, list[tuple[bool, list[str]]]]:
    """For each name, the dotted paths that it is bound to, and whether by an import."""
    found: dict[str, list[tuple[bool, list[str]]]] = {}
    for node in ast.walk(tree):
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


def _imported_by_name(node: ast.AST) -> str:
    if not isinstance(node, ast.Call) or dotted(node.func)[-1:] not in (["import_module"], ["__import__"]):
        return ""
    first = node.args[0] if node.args else None
    return name_in(first).split(".")[0] if isinstance(first, ast.Constant) else ""
