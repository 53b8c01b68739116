"""The kinds of example that suit any subject, for an author to call in a self-check.

Each calls the student's `function` with the arguments that follow it, and raises `Failure` if the function gets the
example wrong. Where there is a `hint`, it describes the example, and is shown with the failure.
"""

import dataclasses
from typing import Any

from olsgrade.common.notebook_rules.comparing import TOLERANCE
from olsgrade.grading.selfcheck.barring import refuse_barred_source
from olsgrade.grading.selfcheck.calling import Answer, ExampleCall
from olsgrade.grading.selfcheck.judging import require_match
from olsgrade.grading.selfcheck.state import NOTEBOOK


def selfcheck_equal(function: Answer, *args: Any, expected: Any, hint: str = "", tolerance: float = TOLERANCE) -> None:
    """Require that the result matches `expected`, by the same rule as the grader's."""
    require_match(ExampleCall(function, args, hint), expected, tolerance)


def selfcheck_label(function: Answer, matrix: Any, expected: str, hint: str = "") -> None:
    """Require that `function(matrix)` is exactly the expected string."""
    selfcheck_equal(function, matrix, expected=expected, hint=hint)


def selfcheck_bars(function: Answer, *args: Any, barred: list[str], indirect: bool = False) -> None:
    """Require that the function uses none of the `barred` functions or packages, in its source or when it is called.

    With `indirect`, no library may call them on its behalf either. Whether the result is right is not checked.
    """
    usual_rules = NOTEBOOK.rules_of(NOTEBOOK.current_exercise)
    rules = dataclasses.replace(usual_rules, barred=barred, barred_in_libraries=barred if indirect else ())
    refuse_barred_source(rules)  # this reads the source of the answer whose self-check is running
    ExampleCall(function, args, rules=rules)  # this makes the call, and fails if anything barred runs
