"""The kinds of example that are about least squares. A lesson that calls one gets this file's code."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from olsgrade.common.notebook_rules.comparing import numbers_in
from olsgrade.grading.selfcheck.calling import Answer, ExampleCall, shown
from olsgrade.grading.selfcheck.failure import CAUSE, Failure
from olsgrade.grading.selfcheck.hints import error_rows, is_deliberate
from olsgrade.grading.selfcheck.judging import require_match, require_numbers
from olsgrade.grading.selfcheck.outcomes import outcome_of
from olsgrade.grading.selfcheck.state import NOTEBOOK, message_text


def selfcheck_singular(function: Answer, matrix: ArrayLike, hint: str = "") -> None:
    """The result must be inf, or a number from 1e14 up."""
    require_numbers(
        ExampleCall(function, [matrix], hint), (), lambda got: got.real >= 1e14, message_text("expected.infinite")
    )


def selfcheck_null(function: Answer, matrix: ArrayLike, hint: str = "") -> None:
    """The result must have length 1, and the matrix must send it to zero."""
    call, X = ExampleCall(function, [matrix], hint), np.asarray(matrix)

    def is_null(v: NDArray[Any]) -> bool:
        return bool(abs(X @ v).max() < 1e-9 * abs(X).max() * np.linalg.norm(v))

    try:
        expected = message_text("expected.null-vector")
        require_numbers(call, X.shape[1:], lambda v: is_null(v) and abs(np.linalg.norm(v) - 1) < 1e-9, expected)
    except Failure as failure:
        v = numbers_in(call.result)
        if v is not None and v.shape == X.shape[1:]:
            failure.outcome = outcome_of(abs(v))  # a library is free to choose the signs
            failure.rows["row.problem"] = message_text(
                "expected.not-null", product=shown(X @ v), length=f"{np.linalg.norm(v):.11g}"
            )
            failure.rows |= {"row.hint": message_text("expected.length-1")} if is_null(v) else {}
        raise


def selfcheck_stable(
    function: Answer, matrix: ArrayLike, target: ArrayLike, expected: ArrayLike, tolerance: float, hint: str = ""
) -> None:
    """The fit must match `expected`, on columns so close that the normal equations lose too many digits."""
    call = ExampleCall(function, [matrix, target], hint, may_raise=True)
    try:
        if call.raised:
            raise call.failure(error_rows(call.raised))
        require_match(call, expected, tolerance)
    except Failure as failure:
        gram = np.transpose(matrix) @ np.asarray(matrix)
        arrays = (value for value in call.watch.handed_on if isinstance(value, np.ndarray) and value.dtype == float)
        uses_gram = any(array.shape == gram.shape and np.allclose(array, gram, atol=0) for array in arrays)
        if uses_gram and NOTEBOOK.examples_passed:
            failure.rows["row.hint"] = message_text("hint.normal-equations")
        raise


def selfcheck_refuses(function: Answer, *args: Any, hint: str = "") -> None:
    """The call must raise LinAlgError."""
    call = ExampleCall(function, args, hint, may_raise=True)
    error, expected = call.raised, {"row.expected": message_text("expected.refusal")}
    if isinstance(error, np.linalg.LinAlgError):
        return
    if error and is_deliberate(error):
        cause = {"row.hint": "", CAUSE: message_text("form.other-exception", kind="LinAlgError")}
        raise call.failure(error_rows(error) | cause)
    if error:
        raise call.failure(error_rows(error) | expected)
    rows = {"row.returned": shown(call.result)} | expected
    if numbers_in(call.result) is None:
        rows[CAUSE] = message_text("form.no-exception", kind="LinAlgError")
    raise call.failure(rows)


def selfcheck_one_of(function: Answer, matrix: ArrayLike, choices: list[set[int]], hint: str = "") -> None:
    """The result must hold the indices of one of the choices, once each and in any order."""
    in_order = [sorted(each) for each in choices]

    def is_choice(got: NDArray[Any]) -> bool:
        return got.dtype != bool and np.sort(got).tolist() in in_order

    expected = functools.reduce(
        lambda one, other: message_text("expected.or", one=one, other=other), map(str, in_order)
    )
    require_numbers(ExampleCall(function, [matrix], hint), None, is_choice, expected)
