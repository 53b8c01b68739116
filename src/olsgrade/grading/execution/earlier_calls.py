"""Finds out whether an answer's result depends on the calls that came before it."""

import ast
import itertools
from collections.abc import Iterator

from olsgrade.common.notebook_rules.model_classes import Use, uses_of_model
from olsgrade.grading.execution import as_code
from olsgrade.grading.execution.remote_function import RemoteFunction
from olsgrade.grading.notebook.statements import Statement
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites.suite import Suite
from olsgrade.sandbox import wire
from olsgrade.sandbox.process import StoppedError

CASES_TRIED = 20


def can_keep_state(statement: Statement) -> bool:
    """Tell whether a statement of the student's makes something that outlasts a call. A plain function does not."""
    if not isinstance(statement.node, ast.FunctionDef):
        return not isinstance(statement.node, ast.Import | ast.ImportFrom)
    parameters = statement.node.args
    has_shared_default = not all(
        isinstance(default, ast.Constant | None) for default in (*parameters.defaults, *parameters.kw_defaults)
    )
    names_itself = statement.binds & statement.reads
    return bool(has_shared_default or names_itself or statement.sets_when_called or statement.node.decorator_list)


def is_found(suite: Suite, remote: RemoteFunction, right: list[Verdict]) -> bool:
    """Tell whether some use spoils a result that was right. Each use gets cases that no other has seen."""
    proper = [verdict for verdict in right if not verdict.case.degenerate] or right
    spread = proper[:: len(proper) // CASES_TRIED + 1]
    remote.student_process.vacate()
    for number, verdict in zip(range(CASES_TRIED), itertools.cycle(spread)):
        all_uses = list(uses(suite, remote, verdict))
        if spoilt_by(all_uses[number % len(all_uses)], remote, verdict):
            return True
    return False


def uses(suite: Suite, remote: RemoteFunction, verdict: Verdict) -> Iterator[Use]:
    """Yield what may come before this call. For a function that is the same call, or one with another argument."""
    variables = as_code.variables(verdict.case, remote.setting.program)
    if suite.exercise.is_model:
        yield from uses_of_model(suite.name, variables)
        return
    earlier_calls = [list(variables)]
    for factor, changed in itertools.product((2, 0), variables):
        earlier_calls.append([f"{factor} * {name}" if name == changed else name for name in variables])
    restoring = f"\n{as_code.assignments(variables)}" if suite.exercise.may_change_arguments else ""
    for arguments in earlier_calls:
        yield Use("state.called-before", f"{suite.name}({', '.join(arguments)}){restoring}", suite.name, [*variables])


def spoilt_by(use: Use, remote: RemoteFunction, verdict: Verdict) -> wire.Reply | None:
    """Make the verdict's call after this use, just as a student would paste it. Return the reply if it is wrong."""
    variables = as_code.variables(verdict.case, remote.setting.program)
    try:
        if remote(wire.Run(0, 1, f"import numpy as np\n{as_code.assignments(variables)}\n{use.before}")).raised:
            return None
        reply = remote(wire.Call(use.function, tuple(variables[name] for name in use.arguments)))
    except StoppedError:
        return None
    return reply if verdict.expected.fault(reply) else None
