"""Questions on a marked expression in a piece of code: its value, or its shape."""

import ast
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from olsgrade.common.messages import Message, message
from olsgrade.grading.diagnosis.edits.places import ParsedCode, size
from olsgrade.grading.execution.remote_function import StudentProcess
from olsgrade.sandbox import wire
from olsgrade.teaching.quiz import tracer, tracing
from olsgrade.teaching.quiz.pages import LARGEST, LETTERS, QuizQuestion, datum
from olsgrade.teaching.quiz.tracing import Reached

Inputs = Sequence[tuple[wire.Value, ...]]  # of the same shapes. The first is the one that is printed.
About = Literal["value", "shape"]

MOST_WORK = 14  # numbers to work out by hand, up to the answer
# No value is asked from one of these on. They cannot be foreseen, or not by hand, even if they come out whole.
BEYOND_HAND = re.compile(
    r"\b(random|empty(_like)?|time|hash|id|set|qr|lu\w*|svd\w*|eig\w*|cho\w*|pinv|lstsq|cond|polyfit|null_space|orth)[(.]"
)
# For a student whose own code gives no question. Each takes a matrix, and a vector with an entry for each column.
GIVEN = [
    "def example(A, v):\n    B = A * v\n    return B.sum(axis=0) - v",
    "def example(A, v):\n    w = A @ v\n    return A.T * w",
    "def example(A, v):\n    B = A[1:] - v\n    return B @ A.T",
    "def example(A, v):\n    w = np.sum(A ** 2, axis=1)\n    return np.outer(v, w)",
]


class Reading(NamedTuple):
    """An excerpt, and what it did."""

    name: str
    text: ParsedCode
    inputs: Inputs
    runs: list[list[Reached]]  # one for each input


def read(student_process: StudentProcess, name: str, excerpt: str, inputs: Inputs) -> Reading | None:
    """The first input is run twice. Code that then does something else gives no question."""
    text = ParsedCode(excerpt)
    runs = tracing.steps(student_process, text.tree, name, [*inputs, inputs[0]])
    if not runs or [each.value.tobytes() for each in runs[0]] != [each.value.tobytes() for each in runs[-1]]:
        return None
    return Reading(name, text, inputs, runs[:-1])


def given(student_process: StudentProcess, rng: Generator) -> Reading | None:
    rows, columns = rng.permutation([2, 3])
    drawn = ((rng.integers(-2, 5, (rows, columns)), rng.integers(-3, 4, columns)) for _ in range(4))
    return read(
        student_process, "example", str(rng.choice(GIVEN)), [tuple(map(wire.pack_argument, each)) for each in drawn]
    )


def problem(reading: Reading, about: About, is_own: bool, rng: Generator) -> QuizQuestion | None:
    """A longer expression is likelier to be asked about."""
    steps = list((_with_values if about == "value" else _with_shapes)(reading))
    if not steps:
        return None
    weights = np.array([size(each.node) ** 2 for each in steps])
    step = steps[rng.choice(len(steps), p=weights / weights.sum())]
    asked, answer, options = _value(step, rng) if about == "value" else _shape(step, reading, rng)
    function = reading.text.tree.body[-1]
    assert isinstance(function, ast.FunctionDef)
    names = [each.arg for each in (*function.args.posonlyargs, *function.args.args)][: len(reading.inputs[0])]
    if len(names) < len(reading.inputs[0]):
        return None
    is_repeated = sum(each.node is step.node for each in reading.runs[0]) > 1
    sentences = [
        message("quiz.own-code" if is_own else "quiz.given-code", call=f"{reading.name}({', '.join(names)})"),
        asked,
        *[Message("quiz.first-time")] * is_repeated,
    ]
    (start, end), code = reading.text.span(step.node), reading.text.source
    data = [datum(name, wire.unpack(value)) for name, value in zip(names, reading.inputs[0], strict=True)]
    text = " ".join(map(str, sentences))
    return QuizQuestion("code", reading.name, text, answer, data, options, (code[:start], code[start:end], code[end:]))


def _with_values(reading: Reading) -> Iterator[Reached]:
    """Those that depend on the input, and that a few steps in small whole numbers lead to."""
    work = 0
    for step in reading.runs[0]:
        if work >= MOST_WORK or BEYOND_HAND.search(reading.text.text(step.node)):
            return
        is_small = step.kind != tracer.FOREIGN and bool(np.all(abs(step.value) <= LARGEST))
        if is_small and step.kind == tracer.ARRAY and np.any(step.value) and _is_first(step, reading.runs[0]):
            varies = any(not np.array_equal(each.value, step.value) for each in _elsewhere(step, reading))
            if varies and _is_worked_out(step) and np.allclose(step.value, np.round(step.value), 0, 1e-9):
                yield step
        if not is_small or np.any(2 * step.value % 1):
            return
        work += step.value.size if isinstance(step.node, ast.BinOp | ast.Call) else 0


def _with_shapes(reading: Reading) -> Iterator[Reached]:
    """Arrays whose shape follows from the shapes of the input, and not from its numbers."""
    for step in reading.runs[0]:
        if step.kind == tracer.ARRAY and step.value.ndim and step.value.size and _is_first(step, reading.runs[0]):
            shapes = [each.value.shape for each in _elsewhere(step, reading)]
            if (
                shapes == [step.value.shape] * (len(reading.runs) - 1)
                and max(step.value.shape) < 10
                and _is_worked_out(step)
            ):
                yield step


def _is_worked_out(step: Reached) -> bool:
    """It is more than a part of something that is printed."""
    return any(isinstance(each, ast.BinOp | ast.Call) for each in ast.walk(step.node))


def _is_first(step: Reached, run: list[Reached]) -> bool:
    return next(each for each in run if each.node is step.node) is step


def _elsewhere(step: Reached, reading: Reading) -> list[Reached]:
    """The same expression's first value on each of the other inputs that reach it."""
    found = (next((each for each in run if each.node is step.node), None) for run in reading.runs[1:])
    return [each for each in found if each]


def _value(step: Reached, rng: Generator) -> tuple[Message, str, list[str]]:
    """Not a 0 or a 1 if there is any other entry, since those are the usual guesses."""
    whole = np.round(step.value).astype(int)
    if not whole.ndim:
        return Message("quiz.value"), str(whole), []
    places = np.argwhere(abs(whole) > 1) if np.any(abs(whole) > 1) else np.argwhere(whole)
    place = tuple(rng.choice(places))
    return message("quiz.entry", place=", ".join(map(str, place))), str(whole[place]), []


def _shape(step: Reached, reading: Reading, rng: Generator) -> tuple[Message, str, list[str]]:
    """The options have the input's lengths in each order, as mistakes do. All have as many axes, and so look alike."""
    shape = step.value.shape
    of_input = [length for each in reading.inputs[0] for length in getattr(each, "shape", ())]
    lengths = list(dict.fromkeys([*shape, *of_input, *(rng.permutation(5) + 1).tolist()]))[: 4 // len(shape)]
    options = [str(each) for each in itertools.product(lengths, repeat=len(shape))]
    rng.shuffle(options)
    return Message("quiz.shape"), LETTERS[options.index(str(shape))], options
