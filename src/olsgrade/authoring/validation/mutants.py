"""Judges an exercise's hidden tests by the solution's mutants, which should all lose marks.

A *mutant* is a copy of the solution with one small edit, or with a fixed threshold put in. It *survives* if it earns
full marks. A survivor may be a harmless rewording, so it is reported only if it differs from the solution on a *probe*,
which is a call that the tests do not make. An `Attempt` is the solution as it was graded, and a `RemoteFunction` calls
a function in the sandbox.
"""

import ast
import dataclasses
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from olsgrade.authoring.validation import thresholds
from olsgrade.grading.case import SuiteCases
from olsgrade.grading.diagnosis.edits import all_edits
from olsgrade.grading.diagnosis.edits.all_edits import Edit
from olsgrade.grading.diagnosis.edits.places import NP
from olsgrade.grading.execution.attempt import Attempt
from olsgrade.grading.execution.remote_function import RemoteFunction, StudentProcess
from olsgrade.grading.notebook.statements import Statement
from olsgrade.grading.suites import suite_run
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

MAX_MUTANTS = 500  # the most edits that are tried, and also the most places for a threshold
ADDED_IMPORT = "import numpy as np\n\n"  # which a mutant with a threshold has in front
PROBES = 6  # the most that are made at each scale
# The sizes of the numbers in a probe. A threshold shows only where they are extreme.
ORDINARY_SCALES = (0.1, 3)
EXTREME_SCALES = (1e-6, 1e6)

Probe = tuple[wire.Call, wire.Reply]  # a call, with the solution's reply


@dataclass(frozen=True)
class Mutation:
    """What came of trying one exercise's mutants."""

    tried: int
    survivors: list[str]  # the changes that earn full marks, though they differ from the solution


def try_all(solution: Attempt, cases: SuiteCases) -> Mutation:
    """Grade the mutants of the solution's answer cell on these test cases, and return which survive and differ.

    Each mutant runs in the sandbox, as a student's answer does. A survivor is then compared with the solution. The
    probes have ordinary numbers if it was made by an edit, and extreme numbers if it was made by adding a threshold.

    A *ladder* is a list of mutants that have a threshold at the same place, from the most harmful (such as 1e-6) to the
    mildest (1e-15). They are tried in that order until one survives.
    """
    solution_process = solution.remote_function.student_process
    process = StudentProcess(solution_process.sandbox, solution_process.data)  # a new one, with the same data files
    setup = solution.remote_function.setup
    # `setup.program` has every statement that the answer needs. Only the statements of the answer cell are mutated.
    statements = [statement for statement in setup.program if statement.cell_number == solution.cell_number]
    edits = [(statement, edit) for statement in statements for edit in all_edits.edits(statement.source)]
    edits.sort(key=lambda pair: pair[1].rank)  # the lower an edit's rank, the likelier is that kind of slip
    likeliest_edits = edits[:MAX_MUTANTS]
    ladders = [(statement, ladder) for statement in statements for ladder in thresholds.ladders(statement.source)]

    def probes_at(scales: tuple[float, ...]) -> list[Probe]:
        """Return probes with numbers of these sizes, each with what the solution replies."""
        return [(call, _reply(RemoteFunction(process, setup), call)) for call in _probe_calls(solution, scales)]

    def survivor(original: Statement, new_source: str) -> RemoteFunction | None:
        """Return the mutant that has this source in place of one statement, or None if it loses marks."""
        edited = dataclasses.replace(original, source=new_source)
        program = [edited if statement is original else statement for statement in setup.program]
        mutant = RemoteFunction(process, dataclasses.replace(setup, program=program))
        # `hurried` puts the calls under a short time limit, since an edit may make a loop endless.
        return mutant if suite_run.passes(solution.suite, cases, suite_run.hurried(mutant)) else None

    tried = len(likeliest_edits)
    changes = []
    try:
        ordinary_probes = probes_at(ORDINARY_SCALES)
        extreme_probes = probes_at(EXTREME_SCALES)
        for statement, edit in likeliest_edits:
            mutant = survivor(statement, edit.source)
            if mutant and _differs(mutant, ordinary_probes, atol=1e-8):
                changes.append(_describe_change(statement, edit))
        for statement, ladder in ladders[:MAX_MUTANTS]:
            for rung in ladder:
                tried += 1
                if mutant := survivor(statement, rung.source):
                    if _differs(mutant, extreme_probes, atol=0):  # results may be tiny, so compare them relatively
                        changes.append(_describe_change(statement, rung))
                    break  # a milder threshold would survive too
    finally:
        process.discard()
    return Mutation(tried, list(dict.fromkeys(changes)))


def _probe_calls(solution: Attempt, scales: tuple[float, ...]) -> Iterator[wire.Call]:
    """Yield probes, which are a few of the tests' own calls with random floats in place of their floats.

    Each of those calls is yielded once for every scale, which is the standard deviation of its floats. `wire` has the
    forms in which calls and values are sent to the sandbox.
    """
    rng = np.random.default_rng(0)

    def with_random_floats(value: wire.Value, scale: float) -> wire.Value:
        """Return an argument of the same form, with each float drawn anew. An array of 0s and 1s is kept as labels."""
        if isinstance(value, wire.Items):  # a container, such as a tuple or a dict
            return wire.Items(value.kind, tuple(with_random_floats(item, scale) for item in value.values), value.keys)
        if isinstance(value, wire.Array) and value.dtype == "<f8":  # an array of floats
            are_labels = np.isin(wire.unpack(value), (0, 1)).all()
            return value if are_labels else wire.pack(scale * rng.normal(size=value.shape))
        return scale * float(rng.normal()) if isinstance(value, float) else value

    calls = [verdict.call for verdict in solution.suite_run.verdicts]  # there is a verdict on each call of the tests
    stride = len(calls) // PROBES + 1  # which leaves at most `PROBES` calls
    for call, scale in itertools.product(calls[::stride], scales):
        yield wire.Call(call.function, tuple(with_random_floats(arg, scale) for arg in call.args), hurried=True)


def _reply(function: RemoteFunction, call: wire.Call) -> wire.Reply:
    """Make the call and return its reply, or an empty reply if the sandbox had to stop it."""
    try:
        return function(call)
    except StoppedError:
        return wire.Reply()


def _differs(mutant: RemoteFunction, probes: list[Probe], atol: float) -> bool:
    """Tell whether the mutant's result differs from the solution's on any probe where the solution gives a result.

    `atol` is the absolute tolerance, as in `np.allclose`.
    """
    for call, right_reply in probes:
        reply = _reply(mutant, call)
        if right_reply.value is None:  # the solution raised an error, was stopped, or returned nothing
            continue
        # `value` is the result as a whole. For a result such as a tuple or a dict, `items` also has it item by item.
        # `leaves` turns either form into a flat list of arrays and single values.
        expected = wire.leaves(right_reply.items or right_reply.value)
        actual = wire.leaves(reply.items or reply.value)
        if len(expected) != len(actual):
            return True
        if not all(_is_near(right, given, atol) for right, given in zip(expected, actual, strict=True)):
            return True
    return False


def _is_near(first: wire.Value, second: wire.Value, atol: float) -> bool:
    """Tell whether two values have the same shape and nearly the same numbers or, if not numeric, are equal."""
    first_array = wire.numbers(first)
    second_array = wire.numbers(second)
    if first_array is None or second_array is None:
        return first == second
    return first_array.shape == second_array.shape and np.allclose(first_array, second_array, atol=atol, equal_nan=True)


def _describe_change(statement: Statement, edit: Edit | thresholds.ThresholdMutant) -> str:
    """Return the edited line, with the change in square brackets, as in `line 3: return X.T [@ → *] X`."""
    old = _tokens(statement.source)
    new = _tokens(edit.source)
    # The change is what lies between the tokens that both have at their start, and those that both have at their end.
    same_at_start = _common_prefix_length(old, new)
    old_rest = old[same_at_start:]
    new_rest = new[same_at_start:]
    same_at_end = _common_prefix_length(old_rest[::-1], new_rest[::-1])
    # If the changed part of the old code leaves a bracket open, widen it to the right until that bracket closes.
    while same_at_end and _has_open_bracket(old[same_at_start:-same_at_end]):
        same_at_end -= 1

    def changed_part(tokens: list[str]) -> str:
        """Return the text between the common start and the common end, on one line."""
        text = "".join(tokens[same_at_start : len(tokens) - same_at_end])
        return " ".join(text.split())

    code_before = "".join(old[:same_at_start])
    code_after = "".join(old[len(old) - same_at_end :])
    start_of_line = code_before.split("\n")[-1].lstrip()
    end_of_line = code_after.split("\n")[0]
    line_number = statement.line + edit.line - 1  # in the cell. `edit.line` is in the statement, from 1
    return f"line {line_number}: {start_of_line}[{changed_part(old)} → {changed_part(new)}]{end_of_line}"


def _tokens(source: str) -> list[str]:
    """Split code into dotted names, line breaks with their indents, and single characters, in a standard layout.

    What a mutant has added only to reach NumPy is taken out, so that it does not show as a change.
    """
    # An edit spells `np` as `NP`, which is `__import__('numpy')`.
    standard = ast.unparse(ast.parse(source)).replace(NP, "np").removeprefix(ADDED_IMPORT)
    return re.findall(r"[\w.]+|\n *|.", standard)


def _has_open_bracket(tokens: list[str]) -> bool:
    return tokens.count("(") > tokens.count(")")


def _common_prefix_length(first: list[str], second: list[str]) -> int:
    """Return the number of tokens at the start that the two lists have in common."""
    for position, (left, right) in enumerate(zip(first, second, strict=False)):
        if left != right:
            return position
    return min(len(first), len(second))
