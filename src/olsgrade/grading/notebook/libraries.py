"""Finds the libraries that an answer's source uses: barred functions, and packages that are not installed.

An exercise *bars* a library function or a package that would do its work, such as `inv`. An answer that uses one earns
nothing (`docs/grading.md`, "Other rules"). This module only reads the source. A use that shows only when the code runs,
such as a computed `getattr`, is caught in the sandbox.

A *path* is a dotted name as a list, such as `["np", "linalg", "inv"]`. A student's *own files* are the `.py` files that
they handed in. A *namespace* is a notebook's top-level statements, with the own files in `own_modules`. Its
`lookup(name, cell)` gives the statements that give a name its value for code in that cell. A statement's `reads` are
the global names that it uses, and its `binds` are those that it assigns, defines or imports.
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

# ((scope, statement), node): a node of a syntax tree, with the top-level statement that it stands in. The scope is the
# namespace in which its names are looked up, which is the notebook's or an own file's.
PlacedNode = tuple[tuple[Namespace, Statement], ast.AST]

_cached_aliases_in = functools.lru_cache(maxsize=256)(aliases_in)


def barred(namespace: Namespace, exercise: str, barred_names: Collection[str]) -> str:
    """Return the dotted name of a barred function or package that the answer or its helpers use, or else ""."""
    if not barred_names:
        return ""
    reached = list(_reachable_nodes(namespace, exercise))
    called = (node.func for _, node in reached if isinstance(node, ast.Call))
    called_names = {exercise, *(function.id for function in called if isinstance(function, ast.Name))}
    for (scope, statement), node in reached:
        if not isinstance(node, ast.Name | ast.Attribute | ast.Call):  # nothing else can use a function
            continue
        written_path = dotted(node)  # such as ["la", "inv"]. It is empty for a node that is no dotted name
        full_paths = _imported_paths(scope, statement, written_path, MAX_HOPS)  # such as ["numpy", "linalg", "inv"]
        library_paths = [path for path in full_paths if path[0] not in namespace.own_modules]
        is_name_called = not called_names.isdisjoint(statement.binds)  # as when the answer calls `f` after `f = ...`
        if node in _called_while_loading(statement, is_name_called):
            # A barred function may be called at top level, as in `B = inv(A)`: the call ends before the answer runs. A
            # barred package may not, since `model = LinearRegression()` leaves an object that the answer can use.
            in_barred_package = [path for path in library_paths if path[0] in barred_names]
            barred_name = ".".join(in_barred_package[0]) if in_barred_package else ""
        else:
            # A built-in such as `sorted` can be barred too. `is_students` tells a student's own `sorted` from Python's.
            is_students = functools.partial(_is_students, scope, statement)
            barred_name = barred_use(node, barred_names, library_paths, is_students)
        if barred_name:
            return barred_name
    return ""


def missing_package(namespace: Namespace, statement: Statement) -> str:
    """Return a package that the statement imports, and that is neither installed nor an own file, or else ""."""
    # `__main__` is the notebook itself.
    own_packages = {"__main__", *(name.split(".")[0] for name in namespace.own_modules)}
    for package, *_ in _imports(statement):  # the package is "" for `from . import a`
        if package and package not in own_packages and not is_package(package):
            return package
    return ""


@functools.cache
def is_package(name: str) -> bool:
    """Tell whether a package or a module of this name is installed."""
    return importlib.util.find_spec(name) is not None


def own_files(namespace: Namespace, statements: Iterable[Statement]) -> list[Code]:
    """Return the student's own files that these statements import, directly or through each other."""
    if not namespace.own_modules:
        return []
    files: list[Code] = []
    pending = list(statements)
    while pending:
        for path in _imports(pending.pop()):
            for length in range(1, len(path) + 1):  # `import a.b` loads both `a` and `a.b`
                file = namespace.own_modules.get(".".join(path[:length]))
                if file and file not in files:
                    files.append(file)
                    pending += file.statements
    return files


def _reachable_nodes(namespace: Namespace, exercise: str) -> Iterator[PlacedNode]:
    """Yield ((scope, statement), node) for each node of the code that an answer can reach, also in own files.

    The answers to earlier exercises are left out: an answer may call those, whatever they use.
    """
    earlier_exercises = namespace.exercises_before(exercise)
    statements = namespace.needed_by(exercise, leave_out=earlier_exercises)  # the answer, and all that it depends on
    in_notebook = [((namespace, statement), statement.node) for statement in statements]
    in_files: dict[str, list[PlacedNode]] = defaultdict(list)  # for each name, the own files' statements that bind it
    for file in own_files(namespace, statements):
        file_namespace = Namespace([file], answers={}, modules=namespace.own_modules)  # a file has its own global names
        for statement in file.statements:
            for name in statement.binds:
                in_files[name].append(((file_namespace, statement), statement.node))
    # `reachable` starts at `in_notebook`. It walks a statement of an own file only if the statement binds `exercise`,
    # or binds a name that the code walked so far mentions. It never follows the names in `earlier_exercises`.
    return reachable(in_notebook, exercise, earlier_exercises, definitions=lambda name: in_files[name])


def _is_students(namespace: Namespace, statement: Statement, node: ast.AST) -> bool:
    """Tell whether a name or a method, such as `sorted` or `.sort`, is the student's own and not Python's."""
    name = name_in(node)
    if isinstance(node, ast.Name):
        is_local = name not in statement.reads  # `reads` has only the global names
        return is_local or bool(namespace.lookup(name, statement.cell_number))
    return namespace.has_method(name)  # whether any class in the notebook defines it


@functools.lru_cache(maxsize=256)
def _called_while_loading(statement: Statement, is_name_called: bool) -> set[ast.AST]:
    """Return the nodes of the functions that a statement calls as its cell runs, such as `inv` in `B = inv(A)`.

    `f = inv` calls nothing, and gives an empty set. So does any statement that makes a function, since its calls may
    happen later, when the answer runs. An assignment like `f = np.vectorize(lambda x: inv(x))` is taken to make a
    function if `is_name_called`, which says that the answer calls `f`.
    """
    has_lambda = any(isinstance(node, ast.Lambda) for node in statement.walk())
    is_assignment = isinstance(statement.node, ast.Assign | ast.AnnAssign)
    if statement.makes_function or (is_assignment and has_lambda and is_name_called):
        return set()
    return {node.func for node in statement.walk() if isinstance(node, ast.Call)}


def _imports(statement: Statement) -> Iterator[list[str]]:
    """Yield the path of all that a statement imports. `from a.b import c` gives `["a", "b", "c"]`."""
    for node in statement.walk():
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.name.split(".")
        elif isinstance(node, ast.ImportFrom):
            module = node.module or ""  # `from . import a` has none
            for alias in node.names:
                yield [*module.split("."), alias.name]


def _imported_paths(namespace: Namespace, statement: Statement, path: list[str], hops: int) -> Iterator[list[str]]:
    """Yield the full paths that `path` may stand for in a statement, by following it back to an import.

    After `import numpy as np` and `la = np.linalg`, the path `la.inv` stands for `numpy.linalg.inv`. `hops` is how many
    assignments may still be followed, so that `a = b` with `b = a` comes to an end.
    """
    if not path or not hops:
        return
    name, *attributes = path
    is_global = name in statement.reads
    # The binders are the statements that give the name its value.
    binders = namespace.lookup(name, statement.cell_number) if is_global else []
    is_undefined = is_global and not binders and not hasattr(builtins, name)
    if is_undefined and namespace.blanket_imports(statement.cell_number):
        # There is a `from x import *` that the name may come from. "*" stands in for the unknown package.
        yield ["*", *path]
    direct_binders = [binder for binder in binders if name in binder.binds]  # not those that only change its value
    for binder in dict.fromkeys([statement, *direct_binders]):  # the statement itself may bind the name locally
        # A `target` is the path that the name is bound to: ["numpy"] for `import numpy as np`, and ["np", "linalg"] for
        # `la = np.linalg`. It is empty if the value is no dotted name, as in `la = f()`.
        aliases = _cached_aliases_in(binder.node)
        for is_import, target in aliases.get(name, ()):
            if is_import:
                yield target + attributes
            elif target and target[0] != name:  # following `la = la.x` would only lead back to `la`
                yield from _imported_paths(namespace, binder, target + attributes, hops - 1)
