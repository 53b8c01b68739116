"""Reads the student's functions for a barred call, which counts even on a branch that is never taken."""

import ast
import inspect
import textwrap
from collections.abc import Iterator

from olsgrade.common.notebook_rules.barred_calls import MAX_HOPS, aliases_in, barred_use, dotted, name_in, reachable
from olsgrade.grading.selfcheck.failure import CAUSE, Failure
from olsgrade.grading.selfcheck.state import NOTEBOOK, ExerciseInfo, message_text


class Definition:
    """The source of one of the notebook's functions."""

    def __init__(self, function: object) -> None:
        source = textwrap.dedent(inspect.getsource(function))  # type: ignore[arg-type]
        self.lines, self.tree = source.split("\n"), ast.parse(source)
        self.aliases = aliases_in(self.tree)
        nodes = list(ast.walk(self.tree))
        self.local = {name_in(each) for each in nodes if isinstance(getattr(each, "ctx", None), ast.Store)}
        self.local |= {each.arg for each in nodes if isinstance(each, ast.arg)}
        self.local |= {each.name for each in nodes if isinstance(each, ast.FunctionDef)} | set(self.aliases)

    def meanings(self, path: list[str], hops: int = MAX_HOPS) -> Iterator[list[str]]:
        """What a dotted name stands for in a library."""
        if not path or not hops:
            return
        head, rest = path[0], path[1:]
        for is_import, target in self.aliases.get(head, ()):
            yield from [target + rest] if is_import else self.meanings(target and target + rest, hops - 1)
        value = None if head in self.local else NOTEBOOK.names.get(head)
        if inspect.ismodule(value):
            yield [*value.__name__.split("."), *rest]
        elif callable(value) and (module := str(getattr(value, "__module__", ""))) != NOTEBOOK.names.get("__name__"):
            yield [*module.split("."), getattr(value, "__name__", ""), *rest]

    def is_students(self, node: ast.AST) -> bool:
        name = name_in(node)
        if isinstance(node, ast.Name):
            return name in self.local or name in NOTEBOOK.names
        return any(name in vars(each) for each in NOTEBOOK.names.values() if _is_own_class(each))


def refuse_barred_source(task: ExerciseInfo) -> None:
    exercise = NOTEBOOK.checking
    for where, node in reachable([], exercise, NOTEBOOK.before(exercise), _definitions) if task.barred else ():
        if name := barred_use(node, task.barred, where.meanings(dotted(node)), where.is_students):
            raise barred_failure(task, name, where.lines[getattr(node, "lineno", 1) - 1].strip())


def barred_failure(task: ExerciseInfo, name: str, line: str) -> Failure:
    key = "said.barred-in-libraries" if task.barred_in_libraries else "said.barred"
    return Failure({"row.your-line": line, CAUSE: message_text(key, name=name)}, message_text("state.barred"))


def _definitions(name: str) -> Iterator[tuple[Definition, ast.AST]]:
    value = NOTEBOOK.names.get(name)
    for each in vars(value).values() if _is_own_class(value) else [value]:
        function = getattr(each, "__wrapped__", each)
        if getattr(function, "__globals__", None) is NOTEBOOK.names:
            try:
                found = Definition(function)
            except (OSError, SyntaxError):  # it was not typed in a cell, or is part of a longer statement
                continue
            yield from ((found, node) for node in ast.iter_child_nodes(found.tree.body[0]))


def _is_own_class(value: object) -> bool:
    return isinstance(value, type) and value.__module__ == NOTEBOOK.names.get("__name__")
