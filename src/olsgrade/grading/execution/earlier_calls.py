"""Finds out whether an answer's result depends on the calls that came before it.

A *verdict* is the judgement on one call, with that call's test case and the expected result. A `Use` is some code to
run first, such as an earlier call, and then the call whose result should not depend on it. `remote` is the student's
function in the sandbox. Calling it with a `wire.Run` runs code there, and with a `wire.Call` makes a call.

`docs/grading.md` has the rule, under "Results that depend on earlier calls".
"""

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

TRIALS = 20
FACTORS = (2, 0)  # by which an earlier call multiplies one of its arguments


def can_keep_state(statement: Statement) -> bool:
    """Tell whether a statement of the student's makes something that could remember a call.

    An import does not, and nor does a plain function. A variable or a class does. So does a function with a default
    such as `rows=[]`, a decorator, a `global` assignment, or its own name in its body, as in `gram.cache`.
    """
    node = statement.node
    if not isinstance(node, ast.FunctionDef):
        return not isinstance(node, ast.Import | ast.ImportFrom)
    defaults = (*node.args.defaults, *node.args.kw_defaults)
    # None stands for a keyword-only parameter without a default.
    has_mutable_default = any(not isinstance(default, ast.Constant | None) for default in defaults)
    names_itself = statement.binds & statement.reads  # the name that it defines is among those that it uses
    assigns_a_global = statement.sets_when_called
    return bool(has_mutable_default or node.decorator_list or assigns_a_global or names_itself)


def can_spoil_a_result(suite: Suite, remote: RemoteFunction, right_verdicts: list[Verdict]) -> bool:
    """Tell whether earlier calls can turn one of the function's right results into a wrong one.

    This makes `TRIALS` trials, each of one case after one use, and not every combination. The trials cycle through the
    uses, and through an even sample of the verdicts' cases. *Degenerate* cases, with a single row or column, are only
    taken if there are no others.
    """
    candidates = [verdict for verdict in right_verdicts if not verdict.case.degenerate] or right_verdicts
    stride = len(candidates) // TRIALS + 1  # which leaves at most `TRIALS` cases
    remote.student_process.unload_code()  # to start without what the graded calls left behind
    for trial, verdict in zip(range(TRIALS), itertools.cycle(candidates[::stride])):
        possible_uses = list(uses(suite, remote, verdict))
        use = possible_uses[trial % len(possible_uses)]
        if wrong_reply_after(use, remote, verdict):
            return True
    return False


def uses(suite: Suite, remote: RemoteFunction, verdict: Verdict) -> Iterator[Use]:
    """Yield the uses that may come before the verdict's call.

    For a function, those are the same call, and the call with one argument doubled or set to zero. A class with `fit`
    and `predict` has uses of its own.
    """
    # These are the case's arguments, under names that no function in the student's `program` reads as a global.
    variables = as_code.variables(verdict.case, remote.setup.program)
    if suite.exercise.is_model:
        yield from uses_of_model(suite.name, variables)
        return
    names = list(variables)
    argument_lists = [names]  # first the same call, and then those like `gram(2 * X, y)`
    for factor, changed_name in itertools.product(FACTORS, names):
        argument_lists.append([f"{factor} * {name}" if name == changed_name else name for name in names])
    # If the function is allowed to change its arguments, they are set again after the earlier call.
    reset_code = f"\n{as_code.assignments(variables)}" if suite.exercise.may_change_arguments else ""
    for arguments in argument_lists:
        earlier_call = f"{suite.name}({', '.join(arguments)})"
        yield Use(key="state.called-before", before=earlier_call + reset_code, function=suite.name, arguments=names)


def wrong_reply_after(use: Use, remote: RemoteFunction, verdict: Verdict) -> wire.Reply | None:
    """Make the verdict's call after this use, just as a student would paste it, and return the reply if it is wrong.

    Return None if the reply is right. Also return None if the use itself raises an error, or if anything hangs.
    """
    variables = as_code.variables(verdict.case, remote.setup.program)
    code_before = f"import numpy as np\n{as_code.assignments(variables)}\n{use.before}"
    arguments = tuple(variables[name] for name in use.arguments)
    try:
        if remote(wire.Run(cell=0, line=1, source=code_before)).raised:  # a student's own cells are numbered from 1
            return None
        reply = remote(wire.Call(use.function, arguments))
    except StoppedError:
        return None
    return reply if verdict.expected.fault(reply) else None
