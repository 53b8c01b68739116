"""Ends an endless loop by counting its laps, which gives the same outcome on any machine.

Every loop in a student's code is rewritten to go through `LAPS`, which that code sees as the built-in `__laps__`.
Laps are limited only during a *hurried* call. The grader marks a call as hurried if the call is likely to hang and
decides no check. For example, once a check has failed by hanging, its remaining calls are hurried.
"""

import ast
import builtins
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from olsgrade.sandbox import limits

Node = TypeVar("Node", bound=ast.AST)
BLOCK_FIELDS = ("body", "orelse", "finalbody", "handlers", "cases")  # the fields of a node that hold statements


class EndlessLoop(BaseException):
    """A loop has gone round too often. This is not an `Exception`, so that the student's handlers let it through."""


class LoopCounter:
    """What the rewritten loops call."""

    is_limited = False  # true during a hurried call

    def counted_items(self, items: Iterable[object]) -> Iterable[object]:
        """Return what a `for` loop is to go through: the items, under the limit on laps if that is in force."""
        return _up_to_the_limit(iter(items)) if self.is_limited else items

    def while_counter(self) -> Callable[[], object]:
        """Return a function for a `while` loop to call on each lap.

        The function returns True. In a hurried call, it raises `EndlessLoop` once the loop passes the limit on laps.
        """
        laps = self.counted_items(itertools.repeat(True))
        return iter(laps).__next__


LAPS = vars(builtins)["__laps__"] = LoopCounter()


def add_counters(node: ast.AST) -> None:
    """Rewrite, in place, every `for` and `while` statement under this node so that its laps are counted.

    `for x in xs` becomes `for x in __laps__.counted_items(xs)`. A `while test` on line 7 becomes:

        __lap_7__ = __laps__.while_counter()
        while __lap_7__() and test:
    """
    for field in BLOCK_FIELDS:
        block = getattr(node, field, [])
        for index, statement in reversed(list(enumerate(block))):  # backwards, so that an insertion moves no index
            add_counters(statement)
            if isinstance(statement, ast.For):
                statement.iter = _located_at(statement.iter, _call_of_counter("counted_items", statement.iter))
            elif isinstance(statement, ast.While):
                name = f"__lap_{statement.lineno}__"
                new_counter = ast.Assign([ast.Name(name, ast.Store())], _call_of_counter("while_counter"))
                block.insert(index, _located_at(statement.test, new_counter))
                count_lap = ast.Call(ast.Name(name, ast.Load()), args=[], keywords=[])
                statement.test = _located_at(statement.test, ast.BoolOp(ast.And(), [count_lap, statement.test]))


def _up_to_the_limit(items: Iterator[object]) -> Iterator[object]:
    """Yield the items up to the limit on laps, and raise `EndlessLoop` if there is still one more."""
    yield from itertools.islice(items, limits.HURRIED_LAPS)
    for _ in items:  # entered only if an item is left
        raise EndlessLoop


def _call_of_counter(method: str, *args: ast.expr) -> ast.Call:
    """Return the syntax tree of `__laps__.method(*args)`."""
    function = ast.Attribute(ast.Name("__laps__", ast.Load()), method, ast.Load())
    return ast.Call(function, list(args), keywords=[])


def _located_at(original: ast.expr, new: Node) -> Node:
    """Give a new node the line and column of an original one, and return the new node."""
    return ast.fix_missing_locations(ast.copy_location(new, original))
