"""Calls the student's function on one example."""

import copy
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olsgrade.selfcheck.failure import Failure, clipped
from olsgrade.selfcheck.hints import error_rows, last_place, line_at, unwritten
from olsgrade.selfcheck.state import NOTEBOOK
from olsgrade.selfcheck.watching import MAX_SECONDS, Watch

Answer = Callable[..., Any]
ENDLESS = "ran out of time in its last self-check"


class Trial:
    """Raises `Failure` unless the call returns something and leaves its arguments alone.

    A list among `args` becomes an array of floats. `hint` is the author's, for a wrong result on this example.
    An exception of a type in `wanted` is kept in `raised`.
    """

    def __init__(
        self, function: Answer, args: Sequence[Any], hint: str = "", wanted: tuple[type[Exception], ...] = ()
    ) -> None:
        self.args = [np.array(each, dtype=float) if isinstance(each, list) else each for each in args]
        self.hint = hint
        self.watch = Watch()
        self.result: Any = None
        self.raised: Exception | None = None
        copies = copy.deepcopy(self.args)
        try:
            # A warning costs nothing, but on stderr it would fail nbgrader's Validate.
            with warnings.catch_warnings(action="ignore"), self.watch.watching():
                self.result = function(*copies)
        except wanted as error:
            self.raised = error
        except KeyboardInterrupt as error:
            if not self.watch.out_of_time:
                raise
            raise self._endless(error) from None
        except (Exception, SystemExit) as error:
            raise self._crashed(error, wanted) from None
        if self.result is None and not self.raised:
            hint = hint if wanted else "Does every path end in a return with a value? Printing is not returning."
            raise self.failure({"Returned": "None"}, hint)
        if not NOTEBOOK.may_change.get(NOTEBOOK.checking):
            self._refuse_changes(copies)

    def _refuse_changes(self, copies: list[Any]) -> None:
        for number, (before, after) in enumerate(zip(self.args, copies, strict=True), 1):
            if isinstance(before, np.ndarray) and not np.array_equal(before, after):
                rows = {"Your line": "", "Problem": f"It changed argument {number} to {shown(after)}."}
                raise self.failure(rows, "Work on a copy. A slice or a second name is not a copy.")

    def numbers(self, shape: tuple[int, ...]) -> NDArray[Any]:
        """The result, which must be numbers of this shape."""
        try:
            got = np.asarray(np.asarray(self.result) * 1.0)
        except (TypeError, ValueError):
            hint = "Return one number or one array of numbers, and nothing beside it."
            raise self.failure({"Returned": clipped(repr(self.result))}, hint) from None
        if got.shape != shape:
            rows = {"Returned": f"shape {got.shape}: {shown(got)}", "Expected": f"shape {shape}"}
            if got.ndim > len(shape) and got.size == np.prod(shape) and 1 in got.shape:
                hint = "There is an extra axis of length 1. A vector has shape (n,), and a number has shape ()."
                raise self.failure(rows, hint)
            raise self.failure(rows)
        return got

    def failure(self, rows: dict[str, str], hint: str = "") -> Failure:
        """`rows` may replace the line, which is otherwise the one that returned."""
        arguments = (f"np.array({each.tolist()})" if isinstance(each, np.ndarray) else repr(each) for each in self.args)
        start = {"Call": f"{NOTEBOOK.checking}({', '.join(arguments)})", "Your line": self.watch.return_line}
        return Failure(start | rows | {"Hint": hint or self.hint}, called=self.watch.called)

    def _crashed(self, error: BaseException, wanted: tuple[type[Exception], ...]) -> Failure:
        if isinstance(error, NotImplementedError) and (failure := unwritten(error)):
            return failure
        rows = error_rows(error)
        hint = rows.pop("Hint")
        if wanted:
            return self.failure(rows | {"Expected": f"It should raise {wanted[0].__name__}."})
        failure = self.failure(rows, hint)
        if NOTEBOOK.examples_passed:  # so the cause lies in what is special about this one
            failure.rows["Also"] = self.hint
        return failure

    def _endless(self, error: KeyboardInterrupt) -> Failure:
        rows = {"Your line": line_at(last_place(error)), "Problem": f"It was stopped after {MAX_SECONDS} seconds."}
        failure = self.failure(rows, "Is there a loop that never ends, or a wait for input?")
        failure.reason = ENDLESS
        return failure


def shown(numbers: NDArray[Any]) -> str:
    """On one line, with enough digits to show a difference that matters."""
    return clipped(np.array2string(numbers, separator=", ", formatter={"all": _digits}))


def _digits(value: Any) -> str:
    return f"{value:.11g}" if isinstance(value, float | complex | np.inexact) else str(value)
