"""Calls the student's function on one example of a self-check.

A `Failure` explains itself in rows: a dict from the key of a label, such as `row.hint`, to its text. An empty text
hides its row. `CAUSE` is the label of the row that names the mistake.
"""

import copy
import itertools
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from olsgrade.common.notebook_rules.comparing import numbers_in
from olsgrade.common.notebook_rules.dataframes import is_table, table_in
from olsgrade.common.notebook_rules.model_classes import (
    ModelFunction,
    as_function,
    failing_use,
    parameters_of,
    written_call,
)
from olsgrade.grading.selfcheck.barring import barred_failure
from olsgrade.grading.selfcheck.failure import CAUSE, Failure, Rows, clipped
from olsgrade.grading.selfcheck.hints import error_rows, last_place, line_at, placeholder_failure
from olsgrade.grading.selfcheck.outcomes import CRASH, outcome_of
from olsgrade.grading.selfcheck.state import NOTEBOOK, ExerciseRules, message_text
from olsgrade.grading.selfcheck.watching import MAX_SECONDS, Watch

Answer = Callable[..., Any]  # the student's function, or a class with `fit` and `predict`


class ExampleCall:
    """One finished call of the student's answer. Whether its `result` is right is for the caller to judge."""

    def __init__(
        self,
        answer: Answer,
        args: Sequence[Any],
        note: str = "",
        may_raise: bool = False,
        rules: ExerciseRules | None = None,
    ) -> None:
        """Call the answer on copies of `args`. Raise `Failure` unless it returns something, within the rules.

        `note` is the author's description of the example. With `may_raise`, the call may also return None or raise an
        exception, which is kept in `raised`. The `rules` say what the answer may not do, such as call `inv` or change
        its arguments. By default they are those of the exercise that is being checked.
        """
        rules = rules or NOTEBOOK.rules_of(NOTEBOOK.current_exercise)
        # A list of numbers becomes an array of floats, except at the positions where the exercise wants a list.
        self.args = [arg if position in rules.list_arguments else _as_array(arg) for position, arg in enumerate(args)]
        self.note = note
        self.watch = Watch(rules)  # it records what the call does, such as which functions it calls
        self.result: Any = None
        self.raised: BaseException | None = None
        self._answer = answer

        function = as_function(answer)  # a class becomes a `ModelFunction`, which makes a model, fits it and predicts
        passed_args = copy.deepcopy(self.args)
        self._run(function, passed_args)

        if self.watch.barred:  # it maps each forbidden function that ran to the student's line that led to it
            barred_name, line = next(iter(self.watch.barred.items()))  # only the first is reported
            raise barred_failure(rules, barred_name, line)
        if isinstance(self.raised, NotImplementedError) and (unwritten := placeholder_failure(self.raised)):
            raise unwritten  # the blank answer's `raise NotImplementedError` is still there
        if not may_raise:
            self._require_a_result()
        if isinstance(function, ModelFunction) and function.lost_model:  # its `fit` lacks `return self`
            raise self.failure({"row.your-line": "", CAUSE: message_text("form.lost-model")})
        if not rules.may_change_arguments:
            self._refuse_changed_arguments(passed_args)
        if isinstance(answer, type) and not self.raised:
            self._refuse_leftover_state(answer)

    def failure(self, rows: Rows) -> Failure:
        """Return a failure that shows this call, the line at which it returned, and the author's note, then `rows`.

        `rows` may also replace any of those three, or hide one by giving it an empty text.
        """
        is_class = isinstance(self._answer, type)
        call = written_call(NOTEBOOK.current_exercise, list(map(_as_code, self.args)), is_class)
        first_rows = {"row.call": call, "row.your-line": self.watch.return_line, "row.note": self.note}
        failure = Failure(first_rows | rows, called=self.watch.called)
        # The outcome is a short text for what the call gave. It is later compared with those of the known mistakes.
        if self.raised:
            failure.outcome = "refuses" if isinstance(self.raised, np.linalg.LinAlgError) else CRASH
        else:
            failure.outcome = outcome_of(self.result)
        return failure

    def _run(self, function: Answer, args: list[Any]) -> None:
        """Call the function under watch, and keep its result or exception. Raise `Failure` if it runs out of time."""
        try:
            # A warning costs nothing, but on stderr it would fail nbgrader's Validate.
            with warnings.catch_warnings(action="ignore"), self.watch.watching():
                self.result = function(*args)
        except KeyboardInterrupt as interrupt:
            if not self.watch.out_of_time:  # the student pressed the stop button
                raise
            rows = {
                "row.your-line": line_at(last_place(interrupt)),
                "row.problem": message_text("problem.stopped", seconds=MAX_SECONDS),
                "row.hint": message_text("hint.endless"),
            }
            failure = self.failure(rows)
            failure.reason = message_text("state.endless")
            failure.is_endless = True
            raise failure from None
        except (Exception, SystemExit) as error:
            self.raised = error

    def _require_a_result(self) -> None:
        """Raise `Failure` if the call raised an exception or returned None."""
        if self.raised:
            raise self.failure(error_rows(self.raised))
        if self.result is None:
            hint = message_text("hint.printing") if self.watch.has_printed else ""
            raise self.failure({"row.returned": "None", CAUSE: message_text("fault.none"), "row.hint": hint})

    def _refuse_changed_arguments(self, passed_args: list[Any]) -> None:
        """Raise `Failure` if the call changed one of `passed_args`, the copies of the arguments that it was given."""
        # If there are more arguments than parameters, the function has a `*args`, so the rest are named "args".
        parameters = itertools.chain(parameters_of(self._answer), itertools.repeat("args"))
        for name, before, after in zip(parameters, self.args, passed_args, strict=False):
            if repr(_contents(before)) != repr(_contents(after)):  # as text, in which nan equals nan
                key = "form.changed" if isinstance(before, np.ndarray) else "form.changed-list"
                problem = message_text("problem.changed", name=name, value=shown(after))
                raise self.failure({"row.your-line": "", "row.problem": problem, CAUSE: message_text(key, name=name)})

    def _refuse_leftover_state(self, model_class: type) -> None:
        """Raise `Failure` if the class predicts something else after an earlier use, such as a `fit` on other data."""
        # `failing_use` tries several such uses, and returns the first after which the prediction is not `self.result`.
        if use := failing_use(model_class, self.args, self.result):
            cause = message_text(use.key)  # it says which earlier use made the difference
            raise self.failure({"row.call": "", "row.your-line": "", CAUSE: cause})


def shown(value: object) -> str:
    """Return a value as one line of text, with enough digits to show a difference that matters."""
    if is_table(value):
        return clipped(_as_code(value))
    array = None if isinstance(value, tuple) else numbers_in(value)  # a tuple must not look like an array
    if array is None:
        return clipped(repr(value))
    return clipped(np.array2string(array, separator=", ", formatter={"all": _entry_text}))


def _entry_text(entry: Any) -> str:
    """Return one entry of an array as text, with up to 11 significant digits if it is a float."""
    return f"{entry:.11g}" if isinstance(entry, float | complex | np.inexact) else str(entry)


def _as_code(value: Any) -> str:
    """Return Python code that makes the value, for the student to paste."""
    if is_table(value):
        return f"pd.{type(value).__name__}({value.to_dict()})"
    return f"np.array({value.tolist()})" if isinstance(value, np.ndarray) else repr(value)


def _as_array(value: object) -> object:
    """Return a list of numbers as an array of floats, and anything else as it is."""
    is_list_of_numbers = isinstance(value, list) and numbers_in(value) is not None
    return np.array(value, dtype=float) if is_list_of_numbers else value


def _contents(argument: object) -> object:
    """Return what an array, a container or a table holds, as plain values whose `repr` leaves nothing out.

    Return None for any other argument, so that it never counts as changed.
    """
    if isinstance(argument, np.ndarray):
        return argument.tolist()
    if isinstance(argument, list | tuple | dict):
        return argument
    return table_in(argument)  # a pandas table as plain lists, or None if it is no table
