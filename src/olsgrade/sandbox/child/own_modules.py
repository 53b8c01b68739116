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
    def __init__(self, modules: Mapping[str, wire.Run]) -> None:
        self.modules = modules
        self.loaded: list[str] = []

    def find_spec(self, name: str, *_: Any, **__: Any) -> importlib.machinery.ModuleSpec | None:
        is_package = any(each.startswith(f"{name}.") for each in self.modules)
        if name not in self.modules and not is_package:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=is_package)

    def exec_module(self, module: types.ModuleType) -> None:
        self.loaded.append(module.__name__)
        module.__file__ = f"{module.__name__}.py"
        vars(module)[wire.OWN_MODULE] = True
        if code := self.modules.get(module.__name__):
            exec(compiled(code), vars(module))


@contextlib.contextmanager
def importable(modules: Mapping[str, wire.Run]) -> Iterator[None]:
    finder = _Finder(modules)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in finder.loaded:
            sys.modules.pop(name, None)
