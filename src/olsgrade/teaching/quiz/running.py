"""Calls one function of a piece of code in the sandbox, for its results or for the numbers on the way."""

import ast
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from olsgrade.grading.execution import remote_function
from olsgrade.grading.execution.remote_function import FunctionSetup, RemoteFunction, StudentProcess
from olsgrade.grading.notebook import statements
from olsgrade.grading.notebook.cells import Cell
from olsgrade.sandbox import wire
from olsgrade.teaching.quiz import tracer

Arguments = tuple[wire.Value, ...]

MOST_SECONDS = 20  # for all the runs of one function. Ordinary code needs a hundredth of that.
TRACER = Path(tracer.__file__).read_text("utf-8")
TRACED = (ast.BinOp, ast.Call, ast.Name, ast.Constant)


class Runner:
    """Runs versions of one function, each in an empty namespace. Once its time is used up, it raises TimeoutError."""

    def __init__(self, student_process: StudentProcess, name: str) -> None:
        self.name = name
        self._student_process = student_process
        self._deadline = time.monotonic() + MOST_SECONDS

    def results(self, code: str, inputs: Sequence[Arguments]) -> list[wire.Value]:
        """Return the result for each input, or None where it raises. The list is empty if the code hangs or crashes."""
        calls = [wire.Call(self.name, arguments, hurried=True) for arguments in inputs]
        return list(map(result_in, self._replies(code, calls)))

    def start_afresh(self) -> None:
        """Use a new process, where no earlier run can have changed a library."""
        self._student_process.discard()

    def values_on_the_way(self, code: str, arguments: Arguments) -> list[NDArray[Any] | None]:
        """Return the numbers that each of the code's expressions gives in this call. None stands for lost ones."""
        traced_code = ast.unparse(_Tracing().visit(ast.parse(code)))
        call = wire.Call("_values_of_call", (self.name, *arguments), hurried=True)
        replies = self._replies(TRACER + traced_code, [call])
        return [wire.numbers(value) for reply in replies for value in wire.leaves(reply.items)]

    def _replies(self, code: str, calls: list[wire.Call]) -> list[wire.Reply]:
        if time.monotonic() > self._deadline:
            raise TimeoutError
        program = statements.parse(Cell(1, "code", code, "")).statements
        setup = FunctionSetup(list(program), [], {}, wire.Begin())
        return remote_function.replies(RemoteFunction(self._student_process, setup), calls)


def result_in(reply: wire.Reply) -> wire.Value:
    return reply.items or reply.value


class _Tracing(ast.NodeTransformer):
    """Has each value pass through the tracer."""

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.JoinedStr | ast.pattern):
            return node
        self.generic_visit(node)
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        is_whole_literal = isinstance(node, ast.Constant) and isinstance(node.value, int)  # it takes no work
        if isinstance(node, TRACED) and is_read and not is_whole_literal:
            return ast.Call(ast.Name("_note_value"), [node], [])
        return node
