"""Lets a student's code import the student's own `.py` files, which arrive as text."""

import contextlib
import importlib.abc
import importlib.machinery
import sys
import types
from collections.abc import Iterator, Mapping
from typing import Any

from olsgrade.sandbox import wire
from olsgrade.sandbox.child.invoke import compiled


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Finds and loads the student's modules for Python's import system."""

    def __init__(self, modules: Mapping[str, wire.Run]) -> None:
        self.modules = modules  # each module's source code, as a `wire.Run`, by its dotted name
        self.loaded: list[str] = []  # the names that have been imported

    def find_spec(self, name: str, *_: Any, **__: Any) -> importlib.machinery.ModuleSpec | None:
        """Return the spec for one of the student's modules, or for a package that holds one. None for any other."""
        is_package = any(module_name.startswith(f"{name}.") for module_name in self.modules)
        if name not in self.modules and not is_package:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=is_package)

    def exec_module(self, module: types.ModuleType) -> None:
        """Mark a new module as the student's, and run its code in it. A package may have no code."""
        self.loaded.append(module.__name__)
        module.__file__ = f"{module.__name__}.py"
        vars(module)[wire.OWN_MODULE] = True  # so that an exception class from here is reported as the student's own
        if code := self.modules.get(module.__name__):
            exec(compiled(code), vars(module))  # `compiled` is `compile`, with a lap counter added to each loop


@contextlib.contextmanager
def importable(modules: Mapping[str, wire.Run]) -> Iterator[None]:
    """Let the student's modules be imported during the `with` block, and forget them afterwards.

    A student's module hides a library with the same name, unless that library has been imported already.
    """
    finder = _Finder(modules)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in finder.loaded:
            sys.modules.pop(name, None)
