"""A quiz question on code shows a student's function with one change, and asks what it then returns.

docs/quiz.md lists when such a question is fair, under "What a page asks". An *excerpt* is the student's code: `whole`
is all that the grader runs, `kept` is the part that the results depend on, and `printed` is that part on the page.
"""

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
from olsgrade.teaching.quiz.pages import LARGEST_NUMBER, QUARTERS, QuizQuestion, datum
from olsgrade.teaching.quiz.running import Arguments, Runner

# How much work a question must be: the steps that give new numbers, and how many numbers those steps give together.
MIN_STEPS = 3  # `X.T @ X` is one step, since a transpose gives no new numbers
MIN_NUMBERS = 6
MAX_NUMBERS = 20
USUAL_GUESSES = (0, 1)


class SmallCall(NamedTuple):
    """Arguments that can be printed, and what a right function returns for them."""

    arguments: Arguments
    right_result: wire.Value


def question_on(
    program: Sequence[Statement], runner: Runner, calls: Sequence[SmallCall], rng: Generator
) -> QuizQuestion | None:
    """Return a question on the runner's function, or None if no change to that function gives a fair one.

    `program` is all that the grader runs for the function, and `calls` must not be empty. We try the changes in a
    random order, each with all the calls, and take the first fair pair of a change and a call. The question asks for
    one whole number in the result.
    """
    inputs = [call.arguments for call in calls]
    excerpt = excerpts.excerpt_of(program, runner, inputs)
    if excerpt is None:
        return None
    argument_count = len(inputs[0])  # which is the same for all calls
    parameters = _parameters_of(runner.name, excerpt.kept)[:argument_count]  # any further ones keep their defaults
    if len(parameters) < argument_count:
        return None  # the page needs the student's name for each argument
    old_results = runner.results(excerpt.kept, inputs)
    changes = list(code_changes.changes_to(excerpt))
    for change_index in rng.permutation(len(changes)):
        change = changes[change_index]
        new_results = runner.results(change.changed.kept, inputs)  # `changed` is the excerpt with the change made
        # If the changed code hangs or crashes, it has no results, and so no call is tried.
        for call, old_result, new_result in zip(calls, old_results, new_results, strict=False):
            entries = _entries_to_ask(new_result, known=[old_result, call.right_result, *call.arguments])
            if not entries or not _is_fair(change, runner, call.arguments, new_result):
                continue
            index = str(rng.choice(list(entries)))  # such as "[1][0]"
            expression = f"{runner.name}({', '.join(parameters)}){index}"  # such as `gram(X)[1][0]`
            before, boxed, after = change.in_print  # the page draws a box around the changed part
            return QuizQuestion(
                kind="code",
                source=runner.name,
                text=str(message("quiz.changed-code", old=change.old_text, call=expression)),
                answer=str(entries[index]),
                data=list(map(datum, parameters, map(wire.unpack, call.arguments))),  # each argument, with its name
                code=(before, boxed, after),
            )
    return None


def _parameters_of(function: str, code: str) -> list[str]:
    """Return the positional parameters of the last top-level `def` with this name, or none if there is no such def."""
    for node in reversed(ast.parse(code).body):
        if isinstance(node, ast.FunctionDef) and node.name == function:
            return [parameter.arg for parameter in node.args.posonlyargs + node.args.args]
    return []


def _entries_to_ask(result: wire.Value, known: list[wire.Value]) -> dict[str, int]:
    """Return the whole numbers in the result that are worth asking for, by their index, as in `{"[1][0]": 7}`.

    A result that is a single number has the index "". We leave out any number that a student could get without reading
    the change. Those are 0, 1 and each number in the `known` values, all with either sign.
    """
    guessable: set[float] = set(USUAL_GUESSES)
    for value in known:
        guessable.update(abs(number) for _, number in _entries(value))
    return {
        index: int(number) for index, number in _entries(result) if number.is_integer() and abs(number) not in guessable
    }


def _entries(value: wire.Value, prefix: str = "") -> Iterator[tuple[str, float]]:
    """Yield each real number in a value as a pair: the text of the index that selects it, such as "[1][0]", and itself.

    `prefix` is the index of the value itself, if it is an item of a tuple or a dict. A large array yields nothing, and
    nor does a DataFrame, which is not indexed by rows.
    """
    if isinstance(value, wire.Items):
        keys = value.keys or range(len(value.values))  # only a dict has keys
        for key, item in zip(keys, value.values, strict=True):
            yield from _entries(item, f"{prefix}[{key!r}]")
    elif not isinstance(value, wire.DataTable):
        array = wire.numbers(value)
        if array is not None and array.dtype.kind in ("i", "f") and array.size <= MAX_NUMBERS:
            for position in np.ndindex(array.shape):
                yield prefix + "".join(f"[{index}]" for index in position), float(array[position])


def _is_fair(change: CodeChange, runner: Runner, arguments: Arguments, result: wire.Value) -> bool:
    """Tell whether it is fair to ask for `result`, which the changed code gave for these arguments.

    A student must be able to work the result out by hand. The result came from a shortened version of their code, so we
    also check that both the text on the page and their whole code give the same result, each with the change made.
    """
    intermediate_values = runner.intermediate_values(change.changed.kept, arguments)
    if not _can_be_done_by_hand(intermediate_values, arguments):
        return False
    as_printed = f"{excerpts.NUMPY_IMPORT}\n{change.changed.printed}"
    runner.start_afresh()  # in a new process, since an earlier run may have changed a library such as NumPy
    return all(runner.results(code, [arguments]) == [result] for code in (as_printed, change.changed.whole))


def _can_be_done_by_hand(intermediate_values: list[NDArray[Any] | None], arguments: Arguments) -> bool:
    """Tell whether all the intermediate values are small and exact, and are neither too little work nor too much.

    Each distinct value counts as one step of work, unless it only repeats an argument. We sort a value's numbers before
    comparing, so that a transpose is no new step. A value of None could not be traced, and makes the answer False.
    """
    steps = set()
    for value in intermediate_values:
        if value is None:
            return False
        is_small = np.all(abs(value) <= LARGEST_NUMBER)
        if not (is_small and np.all(value * QUARTERS % 1 == 0)):  # every number must be a multiple of 1/4
            return False
        steps.add(tuple(sorted(value.flat)))
    for argument in arguments:
        steps.discard(tuple(sorted(number for _, number in _entries(argument))))
    number_count = sum(map(len, steps))
    return len(steps) >= MIN_STEPS and MIN_NUMBERS <= number_count <= MAX_NUMBERS
