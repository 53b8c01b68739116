"""Runs versions of a student's function in the sandbox, for its results or for the numbers on the way to them."""

import ast
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from olsgrade.grading.diagnosis.edits.places import is_read
from olsgrade.grading.execution import remote_function
from olsgrade.grading.execution.remote_function import FunctionSetup, RemoteFunction, StudentProcess
from olsgrade.grading.notebook import statements
from olsgrade.grading.notebook.cells import Cell
from olsgrade.sandbox import wire
from olsgrade.teaching.quiz import tracer

Arguments = tuple[wire.Value, ...]

MAX_SECONDS = 20  # for all the runs of one function. Ordinary code needs a hundredth of that.
TRACER_SOURCE = Path(tracer.__file__).read_text("utf-8")  # defines `_note_value` and `_values_of_call`
TRACED_NODES = (ast.BinOp, ast.Call, ast.Name, ast.Constant)


class Runner:
    """Runs versions of the function called `name`, each in an empty namespace.

    A version is the `code` that defines the function. Every call is *hurried*: it has a short time limit, and its loops
    may make only so many laps. `MAX_SECONDS` after the runner was made, every further run raises TimeoutError.
    """

    def __init__(self, student_process: StudentProcess, name: str) -> None:
        self.name = name
        self._student_process = student_process
        self._deadline = time.monotonic() + MAX_SECONDS

    def results(self, code: str, inputs: Sequence[Arguments]) -> list[wire.Value]:
        """Return the result for each input, or None where it raises. The list is empty if the code hangs or crashes."""
        calls = [wire.Call(self.name, arguments, hurried=True) for arguments in inputs]
        return list(map(result_in, self._replies(code, calls)))

    def start_afresh(self) -> None:
        """Make the next run use a new process, where no earlier run can have changed a library."""
        self._student_process.discard()

    def intermediate_values(self, code: str, arguments: Arguments) -> list[NDArray[Any] | None]:
        """Call the function once, and return the numbers that each of the code's expressions gave during that call.

        None stands for numbers that could not be sent back from the sandbox, such as a very large array. The list is
        empty if the code hangs or crashes.
        """
        traced_code = ast.unparse(_AddTracing().visit(ast.parse(code)))
        # The tracer's `_values_of_call` calls the student's function, and returns a tuple of the arrays that it noted.
        call = wire.Call("_values_of_call", (self.name, *arguments), hurried=True)
        replies = self._replies(TRACER_SOURCE + traced_code, [call])  # one reply, or none
        packed_arrays = [array for reply in replies for array in wire.leaves(reply.items)]
        return list(map(wire.numbers, packed_arrays))

    def _replies(self, code: str, calls: list[wire.Call]) -> list[wire.Reply]:
        """Load the code in an empty namespace, and return its reply to each call, or none if it hangs or crashes."""
        if time.monotonic() > self._deadline:
            raise TimeoutError
        cell = Cell(number=1, kind="code", source=code, tag="")  # the parser takes only cells of a notebook
        program = statements.parse(cell).statements
        # The code runs by itself: no calls are made beforehand (`primers`), and we supply no functions (`stand_ins`).
        setup = FunctionSetup(list(program), primers=[], stand_ins={}, begin=wire.Begin())
        return remote_function.replies(RemoteFunction(self._student_process, setup), calls)


def result_in(reply: wire.Reply) -> wire.Value:
    """Return what a call returned. A reply has a tuple or a dict in `items`, and any other result in `value`."""
    return reply.items or reply.value


class _AddTracing(ast.NodeTransformer):
    """Rewrites code so that it notes its values: `a + 1` becomes `_note_value(_note_value(a) + 1)`."""

    def visit(self, node: ast.AST) -> ast.AST:
        """Rewrite the node's children, and then wrap the node in `_note_value` if it is a value to trace.

        F-strings and the patterns of a `match` stay as they are. An integer literal takes no work, and is not noted.
        """
        if isinstance(node, ast.JoinedStr | ast.pattern):
            return node
        self.generic_visit(node)
        is_integer_literal = isinstance(node, ast.Constant) and isinstance(node.value, int)
        # `is_read` rules out a name that is assigned to or deleted, where a call cannot stand.
        if isinstance(node, TRACED_NODES) and is_read(node) and not is_integer_literal:
            return ast.Call(ast.Name("_note_value"), [node], [])
        return node
