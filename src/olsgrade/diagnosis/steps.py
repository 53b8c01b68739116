"""Edits that put the value of a sound method's step in the place of one of the student's.

The methods run in the grader. As with any stand-in, only numbers reach the student's process.
"""

import ast
import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace

from olsgrade.attempts.remote import Setting
from olsgrade.diagnosis.places import Change, Source
from olsgrade.grading.catalogue import Method
from olsgrade.grading.student import Caller
from olsgrade.grading.suite import Suite
from olsgrade.sandbox import wire

NAME = "_olsgrade_step"
MIN_KEPT = 2  # operations of the student's own that must be left
Step = tuple[Method, str]  # a sound method, and the text of an expression in it


class Steps:
    def __init__(self, suite: Suite, sample: wire.Call) -> None:
        """`sample` is a call that the student's code fails."""
        self.call = sample  # whose steps are given
        self._tests: list[Step] = []
        values: dict[object, Step] = {}
        traces = {method: _trace(method, sample.args) for method in suite.exercise.sound_methods}
        ends = [*sample.args, *(result for result, _ in traces.values())]
        for method, (_, steps) in traces.items():
            for text, value in steps.items():
                array = wire.numbers(value)
                if array is not None and array.dtype == bool and not array.shape:
                    self._tests.append((method, text))
                elif array is not None and not any(_is_like(array, each) for each in ends):
                    values.setdefault((array.shape, np.array2string(array, precision=6)), (method, text))
        self._all = [*self._tests, *values.values()]

    def changes(self, code: Source) -> Iterator[Change]:
        """For each test, and each value that is worked out."""
        tests, values = range(len(self._tests)), range(len(self._tests), len(self._all))
        operations = [node for node in code.values if isinstance(node, ast.BinOp | ast.Call)]
        named = [node.value for node in code.statements if isinstance(node, ast.Assign)]
        for node in code.nodes:
            if isinstance(node, ast.If | ast.IfExp):
                yield from ((node.test, f"{sign}{NAME}({number})") for number in tests for sign in ("", "not "))
        for value in dict.fromkeys([*named, *sorted(operations, key=lambda each: len(code.text(each)))]):
            is_worked_out = not isinstance(value, ast.Constant | ast.Name)
            if is_worked_out and len(set(operations) - set(ast.walk(value))) >= MIN_KEPT:
                yield from ((value, f"{NAME}({number})") for number in values)

    def offered_in(self, setting: Setting) -> Setting:
        begin = replace(setting.begin, stand_ins=(*setting.begin.stand_ins, NAME))
        stand_ins = {**setting.stand_ins, NAME: lambda request: (self._answer, request)}
        return dataclasses.replace(setting, begin=begin, stand_ins=stand_ins)

    def following(self, caller: Caller) -> Caller:
        """The steps are those for the call that is being made."""

        def call(request: wire.Call) -> wire.Reply:
            self.call = request
            return caller(request)

        return call

    def _answer(self, request: wire.Call) -> wire.Reply:
        match request.args:
            case [int(number)] if 0 <= number < len(self._all):
                method, text = self._all[number]
                return wire.Reply(_trace(method, self.call.args)[1].get(text))
        return wire.Reply()


def _is_like(array: Any, value: wire.Value) -> bool:
    """The result itself, or a multiple of it, would mend almost any code, and so shows nothing."""
    other = wire.numbers(value)
    if other is None or other.size != array.size:
        return False
    ours, theirs = np.abs(array.ravel() * 1.0), np.abs(other.ravel() * 1.0)
    if array.size > 1:
        ours, theirs = ours / ours.max(initial=0), theirs / theirs.max(initial=0)
    return bool(np.linalg.norm(ours - theirs) <= 1e-4 * np.linalg.norm(theirs))


@functools.lru_cache(maxsize=2000)
def _trace(method: Method, args: tuple[wire.Value, ...]) -> tuple[wire.Value, dict[str, wire.Value]]:
    """The result, and the first value of each expression on the way to it."""
    steps: dict[str, wire.Value] = {}

    def note(text: str, value: Any) -> Any:
        if text not in steps and isinstance(value, np.ndarray | np.generic | int | float):
            steps[text] = wire.pack(np.asarray(value))
        return value

    namespace = method.function.__globals__ | {NAME: note}
    exec(_noting(method), namespace)
    noting = dataclasses.replace(method, function=namespace[method.name])
    return noting.caller()(wire.Call(method.name, args)).value, steps


@functools.cache
def _noting(method: Method) -> Any:
    tree = _Noting().visit(ast.parse(method.as_answer(method.name)))
    return compile(ast.fix_missing_locations(tree), "<steps>", "exec")


class _Noting(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        is_step = isinstance(node, ast.BinOp | ast.Call | ast.Compare)
        is_part = isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)
        if not (is_step or is_part):
            return self.generic_visit(node)
        text = ast.Constant(ast.unparse(node))
        noted: Any = self.generic_visit(node)
        return ast.Call(ast.Name(NAME, ast.Load()), [text, noted], [])
