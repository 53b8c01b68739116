"""Runs an excerpt in the sandbox, and gives the value of each of its expressions in the order of their making."""

import ast
import functools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from olsgrade.grading.diagnosis.edits.places import is_read
from olsgrade.grading.execution import remote_function
from olsgrade.grading.execution.remote_function import FunctionSetup, RemoteFunction, StudentProcess
from olsgrade.grading.notebook import statements
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.statements import Statement
from olsgrade.sandbox import wire
from olsgrade.teaching.quiz import tracer

TRACED = (ast.BinOp, ast.Call, ast.Subscript, ast.Attribute, ast.UnaryOp, ast.Compare, ast.ListComp)


class Reached(NamedTuple):
    node: ast.expr
    kind: int  # as `tracer.py` has it
    value: NDArray[Any]


def steps(
    student_process: StudentProcess, tree: ast.Module, name: str, inputs: Sequence[tuple[wire.Value, ...]]
) -> list[list[Reached]]:
    """For each input. There are none at all if the code hangs or crashes."""
    nodes, twin = list(ast.walk(tree)), ast.parse(ast.unparse(tree))
    marked = _Marker({node: place for place, node in enumerate(ast.walk(twin))}).visit(twin)
    program = [*_tracer(), *_parsed(ast.unparse(marked))]
    calls = [wire.Call("_olsgrade_trace", (name, *each), hurried=True) for each in inputs]
    replies = remote_function.replies(
        RemoteFunction(student_process, FunctionSetup(program, [], {}, wire.Begin())), calls
    )
    try:
        return [[_step(nodes, row) for row in np.reshape(wire.unpack(each.value), (-1, _WIDTH))] for each in replies]
    except (ValueError, TypeError, IndexError, OverflowError):  # the student's code had the last word on them
        return []


_WIDTH = tracer.HEAD + tracer.MOST_ENTRIES


def _step(nodes: list[ast.AST], row: NDArray[Any]) -> Reached:
    place, kind, axes, *lengths = map(int, row[: tracer.HEAD])
    node, shape = nodes[place], lengths[:axes]
    if not isinstance(node, TRACED):
        raise ValueError("no expression has that place")
    return Reached(node, kind, row[tracer.HEAD :][: math.prod(shape)].reshape(shape))


@functools.cache
def _tracer() -> tuple[Statement, ...]:
    return _parsed(Path(tracer.__file__).read_text("utf-8"))


def _parsed(source: str) -> tuple[Statement, ...]:
    return statements.parse(Cell(1, "code", source, "")).statements


class _Marker(ast.NodeTransformer):
    """Has each value pass through the tracer. The name of a function that is called is no value."""

    def __init__(self, places: dict[ast.AST, int]) -> None:
        self._places = places
        self._called = {node.func for node in places if isinstance(node, ast.Call)}

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr | ast.pattern):
            return node
        self.generic_visit(node)
        if isinstance(node, TRACED) and is_read(node) and node not in self._called:
            return ast.Call(ast.Name("_olsgrade_see"), [ast.Constant(self._places[node]), node], [])
        return node
