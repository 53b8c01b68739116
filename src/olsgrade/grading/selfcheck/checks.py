"""Runs an exercise's self-check: aloud in its own cell, and again in silence wherever its verdict is needed.

A self-check is a function that tries the student's answer on some examples, and an example raises `Failure` if the
answer gets it wrong. A failure explains itself in rows: a dict from the key of a label, such as `row.hint`, to its
text. An empty text hides its row. An outcome is a short text that sums up what the answer gave on one example.
"""

import contextlib
import functools
import io
import sys
from collections.abc import Callable
from typing import Any

from olsgrade.common.notebook_rules.comparing import number_in, option_in
from olsgrade.grading.selfcheck.barring import refuse_barred_source
from olsgrade.grading.selfcheck.calling import Answer, shown
from olsgrade.grading.selfcheck.failure import CAUSE, Failure, failure_with_hint, laid_out
from olsgrade.grading.selfcheck.hints import misnamed_failure, wanted_form
from olsgrade.grading.selfcheck.kernel import EndOfCell, guard_cell, no_plots, outdated_failure
from olsgrade.grading.selfcheck.outcomes import RIGHT, known_mistake
from olsgrade.grading.selfcheck.slips import proven_slip
from olsgrade.grading.selfcheck.state import NOTEBOOK, Examples, ExerciseRules, message_text


def selfcheck(exercise: str) -> Callable[..., None]:
    """Return the decorator for the function that holds an exercise's examples, as in `@selfcheck("gram")`.

    The decorator keeps that function as the exercise's self-check, runs it at once, and prints the verdict. An exercise
    whose answer is a variable has no examples, so its cell is just `selfcheck("rank")()`.
    """

    def run(examples: Examples = lambda: None) -> None:
        NOTEBOOK.checks[exercise] = [examples]
        if _passes_aloud(exercise, examples):
            # Of a variable, only the form was checked, so its message must not say that it is right.
            key = "check.only-form" if NOTEBOOK.rules_of(exercise).is_variable else "check.passed"
            print(message_text(key, name=exercise))

    return run


def as_example(kind: Callable[..., None]) -> Callable[..., None]:
    """Wrap a kind of example, such as `selfcheck_equal`, so that it works both inside and outside a self-check.

    1. Inside a running self-check, the example is simply tried.
    2. Called by itself in a cell, it is added to the checks of the student's function, and is run at once. If it then
       fails, it prints why, and skips the rest of the cell.
    """

    @functools.wraps(kind)
    def example(function: Answer, *args: Any, **options: Any) -> None:
        if NOTEBOOK.current_exercise:  # case 1: a self-check is running
            _try_example(functools.partial(kind, function, *args, **options))
            return
        exercise = function.__name__  # case 2

        def check() -> None:
            # `NOTEBOOK.current_exercise` is set while a check runs, so this call of `example` takes case 1.
            # The answer is looked up by name, since the student may redefine it before the check is run again.
            example(NOTEBOOK.variables[exercise], *args, **options)

        NOTEBOOK.checks.setdefault(exercise, []).append(check)
        if not _passes_aloud(exercise, check):
            guard_cell()  # so that the exception shows no traceback
            raise EndOfCell

    return example


def why_not_passing(exercise: str) -> str:
    """Run the exercise's self-check in silence, and return why it fails, or "" if it passes.

    The reason is worded to follow the exercise's name, as in "gram is not written yet". A function that has run out
    of time is not run again until the student defines it anew.
    """
    if exercise not in NOTEBOOK.checks:
        return message_text("state.unchecked")
    present_answer = NOTEBOOK.variables.get(exercise)
    if exercise in NOTEBOOK.timed_out and NOTEBOOK.timed_out[exercise] is present_answer:
        return message_text("state.endless")
    failure = _silent_failure(exercise)
    return failure.reason if failure else ""


def survey(exercise: str) -> list[str]:
    """Try the answer on every example, without stopping at a wrong result, and return the outcome of each.

    The list is empty if they cannot all be tried, as when the answer is not written or runs out of time.
    """
    NOTEBOOK.survey_outcomes = []  # while this is a list, `_try_example` adds to it, and lets a wrong result pass
    try:
        return [] if _silent_failure(exercise) else NOTEBOOK.survey_outcomes
    finally:
        NOTEBOOK.survey_outcomes = None


def _try_example(example: Examples) -> None:
    """Run one example, and add it to the count of those that passed. Raise `Failure` if the answer gets it wrong.

    During a `survey`, also record the example's outcome. A wrong result then raises nothing, and counts as passed.
    """
    outcome = RIGHT
    try:
        example()
    except Failure as failure:
        is_only_recorded = NOTEBOOK.survey_outcomes is not None and _is_about_the_result(failure)
        if not is_only_recorded:
            raise
        outcome = failure.outcome
    NOTEBOOK.examples_passed += 1
    if NOTEBOOK.survey_outcomes is not None:  # a survey is running
        NOTEBOOK.survey_outcomes.append(outcome)


def _is_about_the_result(failure: Failure) -> bool:
    """Tell whether the failure comes from a call that ended in time, with a result or an exception to go by.

    A failure with another ground, such as a missing answer, has an empty `outcome`.
    """
    return bool(failure.outcome) and not failure.is_endless


def _passes_aloud(exercise: str, check: Examples) -> bool:
    """Run the check, and tell whether the answer passes. If it does not, print why on stderr."""
    failure = _failure(exercise, check)
    if not failure:
        return True
    if advice := _advice_on_earlier_exercise(exercise, failure):
        failure.rows |= {"row.hint": "", "row.first": advice}  # in place of the hint: what to put right first
    elif _is_about_the_result(failure):
        _add_cause(exercise, failure)
    sys.stdout.flush()  # the student's own prints come first
    print(laid_out(message_text("check.not-passed", name=exercise), failure.rows), file=sys.stderr)
    return False


def _advice_on_earlier_exercise(exercise: str, failure: Failure) -> str:
    """If the answer called an earlier exercise that fails too, return the advice to start with that. Otherwise ""."""
    for earlier in NOTEBOOK.exercises_before(exercise):
        if earlier in failure.called and (reason := why_not_passing(earlier)):
            return message_text("hint.earlier-first", name=earlier, state=reason)
    return ""


def _add_cause(exercise: str, failure: Failure) -> None:
    """Add the cause of the failure to its rows, if one can be found.

    It takes the place of the general hint, and of the author's note on the example.
    """
    # The cause may be a known mistake that does the same as the answer on every example.
    mistakes = NOTEBOOK.rules_of(exercise).mistakes
    if mistakes and CAUSE not in failure.rows:  # `CAUSE` labels the row that names the mistake
        description = known_mistake(mistakes, survey(exercise))
        if description:
            failure.rows |= {"row.hint": "", "row.note": "", CAUSE: description}
            return
    # Or the cause may be a slip, such as a wrong axis. A slip is proven if correcting it makes every example pass.
    slip_rows = proven_slip(failure, exercise, check_again=functools.partial(_silent_failure, exercise))
    if slip_rows:  # the line with the slip, and a hint
        failed_on_another_line = slip_rows["row.your-line"] != failure.rows["row.your-line"]
        if failed_on_another_line:  # the slip's line is shown instead, and that line did not raise the exception
            failure.rows.pop("row.raised", None)
        failure.rows |= slip_rows | {"row.note": ""}


def _silent_failure(exercise: str) -> Failure | None:
    """Run all checks of the exercise without showing what they print. Return the first failure, or None."""
    with contextlib.redirect_stdout(io.StringIO()):
        for check in NOTEBOOK.checks.get(exercise, ()):
            if failure := _failure(exercise, check):
                return failure
    return None


def _failure(exercise: str, check: Examples) -> Failure | None:
    """Run one check on the exercise's answer as it is now. Return why it fails, or None if it passes."""
    rules = NOTEBOOK.rules_of(exercise)
    function = NOTEBOOK.variables.get(exercise)
    # If the last run of the exercise's cell defined no answer, an answer left from an earlier run must not pass.
    if outdated := outdated_failure(exercise):
        return outdated
    if rules.is_variable:
        return _variable_failure(exercise, rules)
    if not callable(function):  # there is no answer, unless it was written under a slightly different name
        return misnamed_failure(exercise) or failure_with_hint("hint.undefined", "state.undefined", name=exercise)

    NOTEBOOK.current_exercise = exercise
    NOTEBOOK.examples_passed = 0
    NOTEBOOK.timed_out.pop(exercise, None)
    try:
        refuse_barred_source(rules)  # raises `Failure` if the current exercise's answer uses a barred function
        with no_plots():
            check()
    except Failure as failure:
        if failure.is_endless:  # it ran out of time, and `why_not_passing` must not wait for it again
            NOTEBOOK.timed_out[exercise] = function
        return failure
    except Exception as error:  # a result so unusual that comparing it fails
        return Failure({"row.problem": message_text("problem.unreadable", error=repr(error))})
    finally:
        NOTEBOOK.current_exercise = ""
    return None


def _variable_failure(name: str, rules: ExerciseRules) -> Failure | None:
    """Return a failure unless the variable holds one number or one of the options. It need not be the right one."""
    if name not in NOTEBOOK.variables:
        return failure_with_hint("hint.unset", "state.unwritten", name=name)
    value = NOTEBOOK.variables[name]
    understood_as = option_in(value, rules.options) if rules.options else number_in(value)
    if understood_as is not None:
        return None
    problem = message_text("problem.value", name=name, value=shown(value))
    return Failure({"row.problem": problem, "row.hint": wanted_form(rules)})
