"""Calls the student's function on one example."""

import copy
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
from olsgrade.grading.selfcheck.failure import CAUSE, Failure, clipped
from olsgrade.grading.selfcheck.hints import error_rows, last_place, line_at, unwritten
from olsgrade.grading.selfcheck.outcomes import CRASH, outcome_of
from olsgrade.grading.selfcheck.state import NOTEBOOK, ExerciseInfo, message_text
from olsgrade.grading.selfcheck.watching import MAX_SECONDS, Watch

Answer = Callable[..., Any]


class ExampleCall:
    """Raises `Failure` unless the call returns something, within the exercise's rules.

    A list of numbers among `args` becomes an array of floats, unless the hidden checks pass a list in its place.
    `note` is the author's, and describes the example. With `may_raise`, an exception is kept in `raised`.
    """

    def __init__(
        self,
        function: Answer,
        args: Sequence[Any],
        note: str = "",
        may_raise: bool = False,
        task: ExerciseInfo | None = None,
    ) -> None:
        task = task or NOTEBOOK.info(NOTEBOOK.checking)
        self.args = [arg if position in task.list_arguments else _as_array(arg) for position, arg in enumerate(args)]
        self.note = note
        self.watch = Watch(task)
        self.result: Any = None
        self.raised: BaseException | None = None
        copies = copy.deepcopy(self.args)
        self._is_model, called = isinstance(function, type), as_function(function)
        self._call(called, copies)
        for name, line in self.watch.barred.items():
            raise barred_failure(task, name, line)
        if isinstance(self.raised, NotImplementedError) and (failure := unwritten(self.raised)):
            raise failure
        if self.raised and not may_raise:
            raise self.failure(error_rows(self.raised))
        if self.result is None and not may_raise:
            hint = message_text("hint.printing") if self.watch.has_printed else ""
            raise self.failure({"row.returned": "None", CAUSE: message_text("fault.none"), "row.hint": hint})
        if isinstance(called, ModelFunction) and called.lost_model:
            raise self.failure({"row.your-line": "", CAUSE: message_text("form.lost-model")})
        if not task.may_change_arguments:
            self._refuse_changes(function, copies)
        if isinstance(function, type) and not self.raised and (use := failing_use(function, self.args, self.result)):
            raise self.failure({"row.call": "", "row.your-line": "", CAUSE: message_text(use.key)})

    def failure(self, rows: dict[str, str]) -> Failure:
        """Return the failure of this call. `rows` may replace the line, which is otherwise the one that returned."""
        call = written_call(NOTEBOOK.checking, list(map(_as_code, self.args)), self._is_model)
        start = {"row.call": call, "row.your-line": self.watch.return_line}
        failure = Failure(start | {"row.note": self.note} | rows, called=self.watch.called)
        if self.raised:
            failure.outcome = "refuses" if isinstance(self.raised, np.linalg.LinAlgError) else CRASH
        else:
            failure.outcome = outcome_of(self.result)
        return failure

    def _call(self, function: Answer, args: list[Any]) -> None:
        try:
            # A warning costs nothing, but on stderr it would fail nbgrader's Validate.
            with warnings.catch_warnings(action="ignore"), self.watch.watching():
                self.result = function(*args)
        except KeyboardInterrupt as error:
            if not self.watch.out_of_time:
                raise
            rows = {
                "row.your-line": line_at(last_place(error)),
                "row.problem": message_text("problem.stopped", seconds=MAX_SECONDS),
            }
            failure = self.failure(rows | {"row.hint": message_text("hint.endless")})
            failure.reason, failure.is_endless = message_text("state.endless"), True
            raise failure from None
        except (Exception, SystemExit) as error:
            self.raised = error

    def _refuse_changes(self, function: Answer, copies: list[Any]) -> None:
        for name, before, after in zip(
            [*parameters_of(function), *["args"] * len(copies)], self.args, copies, strict=False
        ):
            if repr(_exactly(before)) != repr(_exactly(after)):
                key = "form.changed" if isinstance(before, np.ndarray) else "form.changed-list"
                problem = message_text("problem.changed", name=name, value=shown(after))
                raise self.failure({"row.your-line": "", "row.problem": problem, CAUSE: message_text(key, name=name)})


def shown(value: object) -> str:
    """On one line, with enough digits to show a difference that matters."""
    if is_table(value):
        return clipped(_as_code(value))
    array: NDArray[Any] | None = None if isinstance(value, tuple) else numbers_in(value)
    return clipped(repr(value) if array is None else np.array2string(array, separator=", ", formatter={"all": _digits}))


def _as_code(value: Any) -> str:
    if is_table(value):
        return f"pd.{type(value).__name__}({value.to_dict()})"
    return f"np.array({value.tolist()})" if isinstance(value, np.ndarray) else repr(value)


def _as_array(value: object) -> object:
    """Return a list of numbers as an array of floats, and anything else as it is."""
    return np.array(value, dtype=float) if isinstance(value, list) and numbers_in(value) is not None else value


def _exactly(value: object) -> object:
    """What can be compared of an argument."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    return value if isinstance(value, list | tuple | dict) else table_in(value)


def _digits(value: Any) -> str:
    return f"{value:.11g}" if isinstance(value, float | complex | np.inexact) else str(value)
