"""The kinds of example that suit any subject. Each raises `Failure` if the function gets it wrong."""

import dataclasses
from typing import Any

from olsgrade.common.notebook_rules.comparing import TOLERANCE
from olsgrade.grading.selfcheck.barring import refuse_barred_source
from olsgrade.grading.selfcheck.calling import Answer, ExampleCall
from olsgrade.grading.selfcheck.judging import require_match
from olsgrade.grading.selfcheck.state import NOTEBOOK


def selfcheck_equal(function: Answer, *args: Any, expected: Any, hint: str = "", tolerance: float = TOLERANCE) -> None:
    """The result must match `expected`, as the grader judges that. `hint` describes the example."""
    require_match(ExampleCall(function, args, hint), expected, tolerance)


def selfcheck_label(function: Answer, matrix: Any, expected: str, hint: str = "") -> None:
    """The result must be exactly the expected string."""
    selfcheck_equal(function, matrix, expected=expected, hint=hint)


def selfcheck_bars(function: Answer, *args: Any, barred: list[str], indirect: bool = False) -> None:
    """It must call no barred function or package; with `indirect`, not through a library either."""
    task = dataclasses.replace(
        NOTEBOOK.info(NOTEBOOK.checking), barred=barred, barred_in_libraries=barred if indirect else ()
    )
    refuse_barred_source(task)
    ExampleCall(function, args, task=task)
