"""Runs an exercise's self-check: aloud in its own cell, and again in silence wherever its verdict is needed."""

import contextlib
import functools
import io
import sys
from collections.abc import Callable
from typing import Any

from olsgrade.common.notebook_rules.comparing import number_in, option_in
from olsgrade.grading.selfcheck.barring import refuse_barred_source
from olsgrade.grading.selfcheck.calling import Answer, shown
from olsgrade.grading.selfcheck.failure import CAUSE, Failure, laid_out
from olsgrade.grading.selfcheck.hints import misnamed, wanted_form
from olsgrade.grading.selfcheck.kernel import EndOfCell, guard_cell, left_over, no_plots
from olsgrade.grading.selfcheck.outcomes import RIGHT, known_mistake
from olsgrade.grading.selfcheck.slips import proven_slip
from olsgrade.grading.selfcheck.state import NOTEBOOK, Examples, ExerciseInfo, message_text


def selfcheck(exercise: str) -> Callable[..., None]:
    """Decorates the function that holds an exercise's examples, and runs it at once. A variable has none."""

    def run(examples: Examples = lambda: None) -> None:
        NOTEBOOK.checks[exercise] = [examples]
        is_variable = NOTEBOOK.info(exercise).is_variable
        if _passes_aloud(exercise, examples):
            print(message_text("check.only-form" if is_variable else "check.passed", name=exercise))

    return run


def as_example(kind: Callable[..., None]) -> Callable[..., None]:
    """Outside a `selfcheck`, an example joins its function's self-check, and ends the cell if it fails."""

    @functools.wraps(kind)
    def example(function: Answer, *args: Any, **options: Any) -> None:
        if NOTEBOOK.checking:
            _try_example(functools.partial(kind, function, *args, **options))
            return
        exercise = function.__name__

        def check() -> None:
            example(NOTEBOOK.names[exercise], *args, **options)

        NOTEBOOK.checks.setdefault(exercise, []).append(check)
        if not _passes_aloud(exercise, check):
            guard_cell()
            raise EndOfCell

    return example


def obstacle(exercise: str) -> str:
    """Why the exercise does not pass as it is now, completing "gram ...". Empty if it passes."""
    if exercise not in NOTEBOOK.checks:
        return message_text("state.unchecked")
    if exercise in NOTEBOOK.endless and NOTEBOOK.endless[exercise] is NOTEBOOK.names.get(exercise):
        return message_text("state.endless")
    failure = _silent_failure(exercise)
    return failure.reason if failure else ""


def survey(exercise: str) -> list[str]:
    """The outcome of each example. Empty if they cannot all be tried."""
    NOTEBOOK.outcomes = []
    try:
        return [] if _silent_failure(exercise) else NOTEBOOK.outcomes
    finally:
        NOTEBOOK.outcomes = None


def _try_example(example: Examples) -> None:
    outcome = RIGHT
    try:
        example()
    except Failure as failure:
        if NOTEBOOK.outcomes is None or not failure.outcome or failure.is_endless:
            raise
        outcome = failure.outcome
    NOTEBOOK.examples_passed += 1
    if NOTEBOOK.outcomes is not None:
        NOTEBOOK.outcomes.append(outcome)


def _passes_aloud(exercise: str, check: Examples) -> bool:
    failure = _failure(exercise, check)
    if not failure:
        return True
    for earlier in NOTEBOOK.before(exercise):
        if earlier in failure.called and (reason := obstacle(earlier)):
            first = message_text("hint.earlier-first", name=earlier, state=reason)
            failure.rows |= {"row.hint": "", "row.first": first}
            break
    else:
        _add_cause(exercise, failure)
    sys.stdout.flush()  # the student's own prints come first
    print(laid_out(message_text("check.not-passed", name=exercise), failure.rows), file=sys.stderr)
    return False


def _add_cause(exercise: str, failure: Failure) -> None:
    """Name the known mistake that does the same on every example, or else a slip without which they all pass."""
    if not failure.outcome or failure.is_endless:
        return
    mistakes = NOTEBOOK.info(exercise).mistakes
    if mistakes and CAUSE not in failure.rows and (words := known_mistake(mistakes, survey(exercise))):
        failure.rows |= {"row.hint": "", "row.note": "", CAUSE: words}
    elif slip := proven_slip(failure, exercise, functools.partial(_silent_failure, exercise)):
        if slip["row.your-line"] != failure.rows["row.your-line"]:
            failure.rows.pop("row.raised", None)  # it arose further on, and is only a consequence
        failure.rows |= slip | {"row.note": ""}


def _variable_failure(name: str, task: ExerciseInfo) -> Failure | None:
    if name not in NOTEBOOK.names:
        hint = message_text("hint.unset", name=name)
        return Failure({"row.hint": hint}, message_text("state.unwritten"))
    value = NOTEBOOK.names[name]
    if (option_in(value, task.options) if task.options else number_in(value)) is not None:
        return None
    problem = message_text("problem.value", name=name, value=shown(value))
    return Failure({"row.problem": problem, "row.hint": wanted_form(task)})


def _silent_failure(exercise: str) -> Failure | None:
    with contextlib.redirect_stdout(io.StringIO()):
        return next(filter(None, (_failure(exercise, check) for check in NOTEBOOK.checks.get(exercise, ()))), None)


def _failure(exercise: str, check: Examples) -> Failure | None:
    function = NOTEBOOK.names.get(exercise)
    if outdated := left_over(exercise):
        return outdated
    if (task := NOTEBOOK.info(exercise)).is_variable:
        return _variable_failure(exercise, task)
    if not callable(function):
        hint = message_text("hint.undefined", name=exercise)
        return misnamed(exercise) or Failure({"row.hint": hint}, message_text("state.undefined"))
    NOTEBOOK.checking, NOTEBOOK.examples_passed = exercise, 0
    NOTEBOOK.endless.pop(exercise, None)
    try:
        refuse_barred_source(NOTEBOOK.info(NOTEBOOK.checking))
        with no_plots():
            check()
    except Failure as failure:
        if failure.is_endless:
            NOTEBOOK.endless[exercise] = function
        return failure
    except Exception as error:  # a result so unusual that comparing it fails
        return Failure({"row.problem": message_text("problem.unreadable", error=f"{error!r}")})
    finally:
        NOTEBOOK.checking = ""
    return None
