"""Writes a call of a student's function as code that can be pasted into a notebook."""

from olsgrade.common.notebook_rules.model_classes import written_call
from olsgrade.grading.case import Case
from olsgrade.grading.execution.as_code import assignments
from olsgrade.grading.suites.suite import Suite


def paste(suite: Suite, function: str, case: Case) -> str:
    """Return code that calls the function on exactly this test case.

    It first sets each argument under its own name, as in `X = np.array(...)`, and then makes the call, as in `gram(X)`.
    If the exercise is a model, the call is like `Model(lam).fit(X, y).predict(X_new)`.
    """
    argument_names = list(case.args)
    call = written_call(function, argument_names, suite.exercise.is_model)
    return f"{assignments(case.args)}\n{call}"
