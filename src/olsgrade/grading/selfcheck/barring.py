"""Reads the source of the student's functions for a barred call: the use of something that the exercise forbids.

Such a call counts even on a branch that is never taken. A path is a dotted name as a list, such as ["np", "linalg"].
"""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from typing import Any

from olsgrade.common.notebook_rules.barred_calls import MAX_HOPS, aliases_in, barred_use, dotted, name_in, reachable
from olsgrade.grading.selfcheck.failure import CAUSE, Failure
from olsgrade.grading.selfcheck.state import NOTEBOOK, ExerciseRules, message_text


class FunctionSource:
    """The source of one of the notebook's functions, with the names that it binds for itself."""

    def __init__(self, function: Any) -> None:
        source = textwrap.dedent(inspect.getsource(function))
        self.lines = source.split("\n")
        self.tree = ast.parse(source)
        # For each name that it imports or assigns, this has pairs (is_import, path). `import numpy as np` gives
        # {"np": [(True, ["numpy"])]}, and `la = np.linalg` gives {"la": [(False, ["np", "linalg"])]}.
        self.aliases = aliases_in(self.tree)
        # Its local names are the aliases, its parameters, the name of each `def`, and all else that it sets.
        self.local_names = set(self.aliases)
        for node in ast.walk(self.tree):
            if isinstance(node, ast.arg):
                self.local_names.add(node.arg)
            elif isinstance(node, ast.FunctionDef):
                self.local_names.add(node.name)
            elif isinstance(getattr(node, "ctx", None), ast.Store):
                self.local_names.add(name_in(node))

    def meanings(self, path: list[str], hops_left: int = MAX_HOPS) -> Iterator[list[str]]:
        """Yield each path in a library that a dotted name in this function may stand for.

        For example, ["la", "inv"] gives ["numpy", "linalg", "inv"] after `import numpy.linalg as la`. `hops_left` is
        how many assignments may still be followed, so that `a = b` with `b = a` comes to an end.
        """
        if not path or not hops_left:
            return
        first_name, *rest = path
        # First, what the function itself binds that name to.
        for is_import, target_path in self.aliases.get(first_name, ()):
            if is_import:
                yield target_path + rest
            elif target_path:  # it was assigned another dotted name, as in `la = np.linalg`
                yield from self.meanings(target_path + rest, hops_left - 1)
        if first_name in self.local_names:  # it hides any global of that name
            return
        # Otherwise, what the notebook's global of that name holds now.
        value = NOTEBOOK.variables.get(first_name)
        if inspect.ismodule(value):
            yield value.__name__.split(".") + rest
        elif callable(value):
            module = str(getattr(value, "__module__", ""))
            notebooks_module = NOTEBOOK.variables.get("__name__")  # usually "__main__"
            if module != notebooks_module:  # it comes from a library, as after `from numpy.linalg import inv`
                yield [*module.split("."), getattr(value, "__name__", ""), *rest]

    def is_students(self, node: ast.AST) -> bool:
        """Tell whether the node names something of the student's own.

        A bare name must be a local or a global. An attribute, as in `x.sort`, must be a member of one of the classes
        that the student wrote, whatever `x` is.
        """
        name = name_in(node)
        if isinstance(node, ast.Name):
            return name in self.local_names or name in NOTEBOOK.variables
        students_classes = filter(_is_students_class, NOTEBOOK.variables.values())
        return any(name in vars(students_class) for students_class in students_classes)


def refuse_barred_source(rules: ExerciseRules) -> None:
    """Raise `Failure` if the answer that is being checked, or a helper that it can reach, uses something barred."""
    if not rules.barred:
        return
    exercise = NOTEBOOK.current_exercise
    earlier = NOTEBOOK.exercises_before(exercise)  # their answers are not searched, even if this answer calls them
    # `reachable` yields every node of the answer and of its helpers, each with the `FunctionSource` that it is part of.
    # `start` is for code to search besides those functions, and here there is none.
    for source, node in reachable(start=[], exercise=exercise, earlier=earlier, definitions=_definitions):
        library_paths = source.meanings(dotted(node))  # `dotted` gives ["la", "inv"] for the node of `la.inv`
        # `is_students` keeps a student's own `sorted`, for example, from being taken for Python's.
        barred_name = barred_use(node, rules.barred, library_paths, source.is_students)
        if barred_name:
            line = source.lines[getattr(node, "lineno", 1) - 1]
            raise barred_failure(rules, barred_name, line.strip())


def barred_failure(rules: ExerciseRules, barred_name: str, line: str) -> Failure:
    """Return the failure that says that this line of the student's uses a barred function or package."""
    # Some exercises also bar a call that a library makes for the student, and the message then says so.
    key = "said.barred-in-libraries" if rules.barred_in_libraries else "said.barred"
    rows = {"row.your-line": line, CAUSE: message_text(key, name=barred_name)}  # the student reads these, by label
    return Failure(rows, reason=message_text("state.barred"))


def _definitions(name: str) -> Iterator[tuple[FunctionSource, ast.AST]]:
    """Yield (source, node) for the parts of the student's function with this name: its parameters, statements, etc.

    For a class, do so for each method. A name that stands for anything else yields nothing.

    The parts are yielded in place of the whole `def`, because `reachable` only enters a `def` whose name the student's
    code mentions. A model's `fit` must be searched even if only the self-check calls it.
    """
    value = NOTEBOOK.variables.get(name)
    candidates = vars(value).values() if _is_students_class(value) else [value]
    for candidate in candidates:
        function = getattr(candidate, "__wrapped__", candidate)  # look through a decorator
        if not NOTEBOOK.owns_function(function):
            continue
        try:
            source = FunctionSource(function)
        except (OSError, SyntaxError):  # it was not typed in a cell, or is part of a longer statement
            continue
        def_statement = source.tree.body[0]
        for node in ast.iter_child_nodes(def_statement):
            yield source, node


def _is_students_class(value: object) -> bool:
    return isinstance(value, type) and value.__module__ == NOTEBOOK.variables.get("__name__")
