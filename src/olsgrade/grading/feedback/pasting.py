"""A call, as code that a student can paste."""

from olsgrade.common.notebook_rules.model_classes import written_call
from olsgrade.grading.case import Case
from olsgrade.grading.execution.as_code import assignments
from olsgrade.grading.suites.suite import Suite


def paste(suite: Suite, function: str, case: Case) -> str:
    """Return code that makes exactly this call, with the arguments under their own names."""
    return f"{assignments(case.args)}\n{written_call(function, list(case.args), suite.exercise.is_model)}"
