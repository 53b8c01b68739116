"""Judges a suite by the solution's mutants: copies with a small edit or a threshold, which should lose marks."""

import ast
import dataclasses
import functools
import itertools
import operator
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

MAX_MUTANTS = 500
IMPORT = "import numpy as np\n\n"  # which a threshold puts in front
PROBES = 6
ORDINARY_SCALES, EXTREME_SCALES = (0.1, 3), (1e-6, 1e6)


@dataclass(frozen=True)
class Mutation:
    tried: int
    survivors: list[str]  # the changes that earn full marks, though they differ from the solution


def try_all(solution: Attempt, cases: SuiteCases) -> Mutation:
    """Each mutant runs in the sandbox, as a student's answer does."""
    student_process = StudentProcess(solution.remote.student_process.sandbox, solution.remote.student_process.data)
    setting, survivors = solution.remote.setting, []
    own = [each for each in setting.program if each.cell == solution.cell]
    edits = [(statement, edit) for statement in own for edit in all_edits.edits(statement.source)]
    mutations = sorted(edits, key=lambda each: each[1].rank)[:MAX_MUTANTS]
    ladders = [(statement, ladder) for statement in own for ladder in thresholds.ladders(statement.source)]
    tried = len(mutations)

    def probes(scales: tuple[float, ...]) -> list[tuple[wire.Call, wire.Reply]]:
        return [(call, _reply(RemoteFunction(student_process, setting), call)) for call in _probes(solution, scales)]

    def surviving(statement: Statement, source: str) -> RemoteFunction | None:
        edited = dataclasses.replace(statement, source=source)
        program = [edited if each is statement else each for each in setting.program]
        mutant = RemoteFunction(student_process, dataclasses.replace(setting, program=program))
        return mutant if suite_run.passes(solution.suite, cases, suite_run.hurried(mutant)) else None

    try:
        ordinary, extreme = probes(ORDINARY_SCALES), probes(EXTREME_SCALES)
        for statement, edit in mutations:
            mutant = surviving(statement, edit.source)
            if mutant and any(_differ(_reply(mutant, call), reply) for call, reply in ordinary):
                survivors.append(_change(statement, edit))
        for statement, ladder in ladders[:MAX_MUTANTS]:
            for rung in ladder:
                tried += 1
                if mutant := surviving(statement, rung.source):
                    if any(_differ(_reply(mutant, call), reply, atol=0) for call, reply in extreme):
                        survivors.append(_change(statement, rung))
                    break  # a milder threshold would survive too
    finally:
        student_process.discard()
    return Mutation(tried, list(dict.fromkeys(survivors)))


def _probes(solution: Attempt, scales: tuple[float, ...]) -> Iterator[wire.Call]:
    """Calls like the suite's own, with other floats in them. They tell a mutant from a harmless rewording."""
    rng = np.random.default_rng(0)

    def other(value: wire.Value, scale: float) -> wire.Value:
        if isinstance(value, wire.Items):
            return wire.Items(value.kind, tuple(other(each, scale) for each in value.values), value.keys)
        if isinstance(value, wire.Array) and value.dtype == "<f8":
            are_labels = np.isin(wire.unpack(value), (0, 1)).all()
            return value if are_labels else wire.pack(scale * rng.normal(size=value.shape))
        return scale * float(rng.normal()) if isinstance(value, float) else value

    calls = [verdict.call for verdict in solution.suite_run.verdicts]
    for call, scale in itertools.product(calls[:: len(calls) // PROBES + 1], scales):
        yield wire.Call(call.function, tuple(other(each, scale) for each in call.args), hurried=True)


def _reply(function: RemoteFunction, call: wire.Call) -> wire.Reply:
    try:
        return function(call)
    except StoppedError:
        return wire.Reply()


def _differ(mutant: wire.Reply, right: wire.Reply, atol: float = 1e-8) -> bool:
    ours, theirs = (wire.leaves(reply.items or reply.value) for reply in (right, mutant))
    is_near = functools.partial(_is_near, atol=atol)
    return right.value is not None and (len(ours) != len(theirs) or not all(map(is_near, ours, theirs)))


def _is_near(one: wire.Value, other: wire.Value, atol: float) -> bool:
    first, second = wire.numbers(one), wire.numbers(other)
    if first is None or second is None:
        return one == other
    return first.shape == second.shape and np.allclose(first, second, atol=atol, equal_nan=True)


def _change(statement: Statement, edit: Edit | thresholds.ThresholdMutant) -> str:
    """The edited line, with [old → new] where it differs."""
    texts = (
        ast.unparse(ast.parse(text)).replace(NP, "np").removeprefix(IMPORT) for text in (statement.source, edit.source)
    )
    old, new = (re.findall(r"[\w.]+|\n *|.", text) for text in texts)
    start = _alike(old, new)
    kept = _alike(old[start:][::-1], new[start:][::-1])
    # Where brackets are put around something, the closing ones at its end are not yet common ground.
    while kept and old[start:-kept].count("(") > old[start:-kept].count(")"):
        kept -= 1
    was, now = (" ".join("".join(each[start : len(each) - kept]).split()) for each in (old, new))
    before, after = "".join(old[:start]).rpartition("\n")[2], "".join(old[len(old) - kept :]).partition("\n")[0]
    return f"line {statement.line + edit.line - 1}: {before.lstrip()}[{was} → {now}]{after}"


def _alike(one: list[str], other: list[str]) -> int:
    """How many words they start with in common."""
    return sum(itertools.takewhile(bool, map(operator.eq, one, other)))
