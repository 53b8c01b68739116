"""Runs an exercise's self-check: aloud in its own cell, and again in silence wherever its verdict is needed."""

import contextlib
import functools
import io
import sys
from collections.abc import Callable
from typing import Any

from olsgrade.selfcheck.calling import ENDLESS, Answer
from olsgrade.selfcheck.failure import Failure, laid_out
from olsgrade.selfcheck.kernel import EndOfCell, guard_cell, no_plots
from olsgrade.selfcheck.state import NOTEBOOK, Check

NOT_PASSED = "self-check not passed."


def selfcheck(exercise: str, may_change_arguments: bool = False) -> Callable[[Check], None]:
    """Decorates the function that holds an exercise's examples, and runs it at once."""

    def run(examples: Check) -> None:
        NOTEBOOK.checks[exercise] = [examples]
        NOTEBOOK.may_change[exercise] = may_change_arguments
        if _passes_aloud(exercise, examples):
            print(f"{exercise}: self-check passed.")

    return run


def as_example(kind: Callable[..., None]) -> Callable[..., None]:
    """Outside a `selfcheck`, an example joins its function's self-check, and ends the cell if it fails."""

    @functools.wraps(kind)
    def example(function: Answer, *args: Any, **options: Any) -> None:
        if NOTEBOOK.checking:
            kind(function, *args, **options)
            NOTEBOOK.examples_passed += 1
            return
        exercise = function.__name__

        def check() -> None:
            kind(NOTEBOOK.names[exercise], *args, **options)

        NOTEBOOK.checks.setdefault(exercise, []).append(check)
        if not _passes_aloud(exercise, check):
            guard_cell()
            raise EndOfCell

    return example


def obstacle(exercise: str) -> str:
    """Why the exercise does not pass as it is now, completing "gram ...". Empty if it passes."""
    if exercise not in NOTEBOOK.checks:
        return "has not been checked: run the self-check cell under its answer"
    if exercise in NOTEBOOK.endless and NOTEBOOK.endless[exercise] is NOTEBOOK.names.get(exercise):
        return ENDLESS
    with contextlib.redirect_stdout(io.StringIO()):
        for check in NOTEBOOK.checks[exercise]:
            if failure := _failure(exercise, check):
                return failure.reason
    return ""


def _passes_aloud(exercise: str, check: Check) -> bool:
    failure = _failure(exercise, check)
    if not failure:
        return True
    for earlier in NOTEBOOK.before(exercise):
        if earlier in failure.called and (reason := obstacle(earlier)):
            failure.rows["First"] = f"It calls {earlier}, which {reason}. Start there."
            break
    sys.stdout.flush()  # the student's own prints come first
    print(laid_out(f"{exercise}: {NOT_PASSED}", failure.rows), file=sys.stderr)
    return False


def _failure(exercise: str, check: Check) -> Failure | None:
    function = NOTEBOOK.names.get(exercise)
    if not callable(function):
        hint = (
            f"There is no function {exercise}. Run its answer cell, and put right any error that it shows. "
            "Keep the function's name, and give that name to nothing else."
        )
        return Failure({"Hint": hint}, "is not defined: run its answer cell")
    NOTEBOOK.checking, NOTEBOOK.examples_passed = exercise, 0
    NOTEBOOK.endless.pop(exercise, None)
    try:
        with no_plots():
            check()
    except Failure as failure:
        if failure.reason == ENDLESS:
            NOTEBOOK.endless[exercise] = function
        return failure
    except Exception as error:  # a result so unusual that comparing it fails
        hint = "Compare what your function returns with what the task asks for."
        return Failure({"Problem": f"The self-check cannot read the result: {error!r}", "Hint": hint})
    finally:
        NOTEBOOK.checking = ""
    return None
