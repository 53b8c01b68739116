"""A question on code shows a student's function with one change, and asks what it then returns."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from olsgrade.common.messages import message
from olsgrade.grading.notebook.statements import Statement
from olsgrade.sandbox import wire
from olsgrade.teaching.quiz import code_changes, excerpts
from olsgrade.teaching.quiz.code_changes import CodeChange
from olsgrade.teaching.quiz.pages import LARGEST, QuizQuestion, datum
from olsgrade.teaching.quiz.running import Arguments, Runner

QUARTERS = 4  # floating point makes no rounding error on small numbers of them
FEWEST_STEPS = 3  # that give new numbers. `X.T @ X` takes one.
FEWEST_NUMBERS, MOST_NUMBERS = 6, 20  # that those steps give together
USUAL_GUESSES = (0, 1)


class SmallCall(NamedTuple):
    """Arguments that can be printed, and what a right function returns for them."""

    arguments: Arguments
    right_result: wire.Value


def question_on(
    program: Sequence[Statement], runner: Runner, calls: Sequence[SmallCall], rng: Generator
) -> QuizQuestion | None:
    """Make a question on the runner's function, or return None if no change to it gives a fair one.

    `program` is all that the grader runs for that function.
    """
    inputs = [call.arguments for call in calls]
    excerpt = excerpts.excerpt_of(program, runner, inputs)
    if excerpt is None:
        return None
    parameters = _parameters(excerpt.kept, runner.name)[: len(inputs[0])]
    if len(parameters) < len(inputs[0]):
        return None
    own_results = runner.results(excerpt.kept, inputs)
    changes = list(code_changes.changes_to(excerpt))
    for number in rng.permutation(len(changes)):
        change = changes[number]
        results = runner.results(change.changed.kept, inputs)
        for call, own_result, result in zip(calls, own_results, results, strict=False):
            entries = _entries_to_ask(result, [own_result, call.right_result, *call.arguments])
            if entries and _is_fair(change, runner, call.arguments, result):
                index = str(rng.choice(list(entries)))
                asked = f"{runner.name}({', '.join(parameters)}){index}"
                text = str(message("quiz.changed-code", old=change.old_text, call=asked))
                data = list(map(datum, parameters, map(wire.unpack, call.arguments)))
                before, boxed, after = change.in_print
                return QuizQuestion("code", runner.name, text, str(entries[index]), data, code=(before, boxed, after))
    return None


def _parameters(code: str, name: str) -> list[str]:
    for node in reversed(ast.parse(code).body):
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]
    return []


def _entries_to_ask(result: wire.Value, known: list[wire.Value]) -> dict[str, int]:
    """Return the result's whole numbers by their index, less those that one could get without reading the change."""
    entries = {index: int(number) for index, number in _entries(result) if number.is_integer()}
    guessable = {abs(number) for value in known for _, number in _entries(value)}.union(USUAL_GUESSES)
    return {index: number for index, number in entries.items() if abs(number) not in guessable}


def _entries(value: wire.Value, prefix: str = "") -> Iterator[tuple[str, float]]:
    """Yield each real number in the value, after the index that selects it, such as `[1][0]`."""
    if isinstance(value, wire.Items):
        for key, item in zip(value.keys or range(len(value.values)), value.values, strict=True):
            yield from _entries(item, f"{prefix}[{key!r}]")
        return
    array = None if isinstance(value, wire.DataTable) else wire.numbers(value)  # a table is not indexed by rows
    if array is not None and array.dtype.kind in "if" and array.size <= MOST_NUMBERS:
        for place in np.ndindex(array.shape):
            yield prefix + "".join(f"[{index}]" for index in place), float(array[place])


def _is_fair(change: CodeChange, runner: Runner, arguments: Arguments, result: wire.Value) -> bool:
    """Tell whether the result can be worked out by hand, and both the page and the student's whole code give it."""
    on_the_way = runner.values_on_the_way(change.changed.kept, arguments)
    if not _is_by_hand(on_the_way, arguments):
        return False
    as_printed = f"{excerpts.PROVIDED}\n{change.changed.printed}"
    runner.start_afresh()
    return all(runner.results(code, [arguments]) == [result] for code in (as_printed, change.changed.whole))


def _is_by_hand(on_the_way: list[NDArray[Any] | None], arguments: Arguments) -> bool:
    """Tell whether all the numbers are small and exact, and take about as much work as on any other page."""
    steps = set()
    for value in on_the_way:
        if value is None or not np.all(abs(value) <= LARGEST) or np.any(value * QUARTERS % 1):
            return False
        steps.add(tuple(sorted(value.flat)))  # so a copy or a transpose is no new step
    steps -= {tuple(sorted(number for _, number in _entries(argument))) for argument in arguments}
    return len(steps) >= FEWEST_STEPS and FEWEST_NUMBERS <= sum(map(len, steps)) <= MOST_NUMBERS
