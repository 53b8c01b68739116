"""Ends an endless loop by counting its laps, which gives the same outcome on any machine.

Every loop in a student's code is compiled to ask here. Only in a hurried call is there a limit.
"""

import ast
import builtins
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from olsgrade.sandbox import limits

Node = TypeVar("Node", bound=ast.AST)
BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


class EndlessLoop(BaseException):
    """Not an `Exception`, so that the student's own handlers let it through."""


class LoopCounter:
    is_limited = False

    def counted_items(self, items: Iterable[object]) -> Iterable[object]:
        return _limited(iter(items)) if self.is_limited else items

    def while_counter(self) -> Callable[[], object]:
        return iter(self.counted_items(itertools.repeat(True))).__next__


LAPS = vars(builtins)["__laps__"] = LoopCounter()


def add_counters(node: ast.AST) -> None:
    for block in (getattr(node, name, []) for name in BLOCKS):
        for index, inner in reversed(list(enumerate(block))):
            add_counters(inner)
            if isinstance(inner, ast.For):
                inner.iter = _placed(_asking("counted_items", inner.iter), inner.iter)
            elif isinstance(inner, ast.While):
                name = f"__lap_{inner.lineno}__"
                block.insert(
                    index, _placed(ast.Assign([ast.Name(name, ast.Store())], _asking("while_counter")), inner.test)
                )
                lap = ast.Call(ast.Name(name, ast.Load()), [], [])
                inner.test = _placed(ast.BoolOp(ast.And(), [lap, inner.test]), inner.test)


def _limited(items: Iterator[object]) -> Iterator[object]:
    yield from itertools.islice(items, limits.HURRIED_LAPS)
    for _ in items:
        raise EndlessLoop


def _asking(method: str, *args: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name("__laps__", ast.Load()), method, ast.Load()), list(args), [])


def _placed(new: Node, old: ast.expr) -> Node:
    return ast.fix_missing_locations(ast.copy_location(new, old))
