"""Finds a barred call: the use of a library function or package that an exercise forbids, such as `inv` or `sklearn`.

It is looked for in two ways. `reachable` and `barred_use` read the code, and `barred_call` watches it run. An answer
may call the answers to earlier exercises, whatever those use. A path is a dotted name as a list: ["np", "linalg"].
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from types import FrameType
from typing import TypeVar

import numpy as np

# Callers search the result of `aliases_in` for what a name stands for. These two limits keep that search short.
MAX_HOPS = 6  # the most assignments, such as `f = g`, that are followed from a name to an import
MAX_KEPT_BINDINGS = 3  # when a name is assigned again, it keeps at most this many of the bindings that it had
TYPES_WITH_METHODS = (list, tuple, str, set, dict, np.ndarray)
Where = TypeVar("Where")  # whatever the caller keeps with a node, to know which code it came from
Binding = tuple[bool, list[str]]  # whether a name is bound by an import, and the path that it is bound to


def reachable(
    start: Iterable[tuple[Where, ast.AST]],
    exercise: str,
    earlier: Collection[str],
    definitions: Callable[[str], Iterable[tuple[Where, ast.AST]]],
) -> Iterator[tuple[Where, ast.AST]]:
    """Yield every node of the code that an answer can reach.

    The walk begins at `definitions(exercise)`, and at `start`, such as the notebook's statements that the answer
    needs. `definitions(name)` gives the code that defines a name. Every node is paired with a `where`, by which the
    caller knows the node's origin. A child node gets the `where` of its parent.

    1. A `def` is entered only once its name is mentioned, except for a special method such as `__init__`.
    2. A name that the code mentions leads on to `definitions(name)`, unless it is one of the `earlier` exercises.
    """
    pending = [*start, *definitions(exercise)]
    mentioned = {exercise}
    unmentioned_functions: dict[str, list[tuple[Where, ast.AST]]] = defaultdict(list)
    while pending:
        where, node = pending.pop()
        if isinstance(node, ast.FunctionDef) and node.name not in mentioned and not node.name.startswith("__"):
            unmentioned_functions[node.name].append((where, node))  # rule 1: it waits here until it is mentioned
            continue
        yield where, node
        pending += [(where, child) for child in ast.iter_child_nodes(node)]
        name = name_in(node)
        if name and name not in earlier and name not in mentioned:  # rule 2
            mentioned.add(name)
            pending += definitions(name)
            pending += unmentioned_functions.pop(name, [])


def barred_use(
    node: ast.AST, bars: Collection[str], meanings: Iterable[list[str]], is_students: Callable[[ast.AST], bool]
) -> str:
    """Return the dotted name of the barred function or package that this node uses, or "" if it uses none.

    `bars` are the barred names. `meanings` are the paths in libraries that the node may stand for, such as
    ["numpy", "linalg", "inv"]. `is_students` tells whether the node names something that the student defined, so that
    a student's own `sorted` is not taken for Python's.
    """
    package = _package_imported_by_call(node)
    if package in bars:
        return package
    for path in meanings:
        if path[0] in bars or path[-1] in bars:  # the package, or the function
            return ".".join(path)

    # What is left needs no import: a built-in such as `sorted`, or a method such as the `sort` of a list.
    name = name_in(node)
    is_read = isinstance(getattr(node, "ctx", None), ast.Load)  # not so for `sorted = 1`, or for the string "sorted"
    if name not in bars or not is_read:
        return ""
    # A bare name may be one of Python's built-ins. An attribute, as in `x.sort`, may be a method of a common type.
    owners = (builtins,) if isinstance(node, ast.Name) else TYPES_WITH_METHODS
    is_built_in = any(hasattr(owner, name) for owner in owners)
    return name if is_built_in and not is_students(node) else ""


def barred_call(
    frame: FrameType,
    functions: Collection[str],
    in_libraries: Collection[str],
    earlier: Collection[str],
    is_students: Callable[[FrameType], bool],
) -> str:
    """Return the dotted name of the library function that this frame has just entered, or "" if that call is allowed.

    `is_students` tells whether a frame runs the student's own code.

    1. A name in `functions` is barred if the student's code calls it directly. One in `in_libraries` is barred whoever
       calls it.
    2. A barred call is excused during an import, and inside the answer to one of the `earlier` exercises.
    """
    name = frame.f_code.co_name
    if name not in functions and name not in in_libraries:
        return ""
    caller = frame.f_back
    if caller is None or is_students(frame):  # the student's own function may have a barred name
        return ""
    is_barred_for_this_caller = is_students(caller) or name in in_libraries  # rule 1
    if not is_barred_for_this_caller:
        return ""

    while caller:  # rule 2: look through all the callers, from the nearest outwards, for an excuse
        is_importing = caller.f_code.co_filename.startswith("<frozen importlib")
        if is_importing or (is_students(caller) and caller.f_code.co_name in earlier):
            return ""
        caller = caller.f_back
    module = frame.f_globals.get("__name__", "")  # such as "numpy.linalg._linalg"
    public_parts = [part for part in module.split(".") if not part.startswith("_")]  # ["numpy", "linalg"]
    return ".".join([*public_parts, name])


def dotted(node: ast.AST) -> list[str]:
    """Return the path that an expression like `np.linalg.inv` reads. For any other node it is empty."""
    path: list[str] = []
    while isinstance(node, ast.Attribute):
        path.insert(0, node.attr)
        node = node.value
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        return [node.id, *path]
    return []


def name_in(node: ast.AST) -> str:
    """Return the name that the node mentions, or "". A string counts too, because `getattr` may look it up."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        return node.attr
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.alias) and node.asname:  # `from m import g as h` is the only place that mentions `g`
        return node.name
    return ""


def aliases_in(tree: ast.AST) -> dict[str, list[Binding]]:
    """Return what the imports and assignments in this code bind each name to.

    Each binding is a pair (is_import, path). For example, `import numpy as np` binds "np" to (True, ["numpy"]), and
    `f = np.sum` binds "f" to (False, ["np", "sum"]). The path is empty where the value is no dotted name. Of an
    assignment, only a first target that is a plain name counts: `a` in `a = b = f`, and nothing in `a, b = f, g`.
    """
    aliases: dict[str, list[Binding]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                parts = alias.name.split(".")
                path = parts if alias.asname else [parts[0]]  # a plain `import a.b` binds only `a`
                aliases.setdefault(alias.asname or parts[0], []).append((True, path))
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                path = [*(node.module or "").split("."), alias.name]
                aliases.setdefault(alias.asname or alias.name, []).append((True, path))
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            name = node.targets[0].id
            first_bindings = aliases.get(name, [])[:MAX_KEPT_BINDINGS]
            aliases[name] = [*first_bindings, (False, dotted(node.value))]
    return aliases


def _package_imported_by_call(node: ast.AST) -> str:
    """Return the package that a call like `import_module("scipy.linalg")` imports, here "scipy". Otherwise ""."""
    if not isinstance(node, ast.Call) or not node.args:
        return ""
    function_path = dotted(node.func)  # such as ["importlib", "import_module"]
    module = node.args[0]
    if function_path and function_path[-1] in ("import_module", "__import__") and isinstance(module, ast.Constant):
        return name_in(module).split(".")[0]
    return ""
