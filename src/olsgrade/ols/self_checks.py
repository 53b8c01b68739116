"""The kinds of example that are about least squares. A lesson whose self-checks call one gets this file's code.

Each calls the student's `function` with the arguments that follow it, and raises `Failure` if the function gets the
example wrong. `hint` describes the example. A failure explains itself in rows: a dict from the key of a label, such as
`row.hint`, to its text. An empty text hides its row. `CAUSE` is the label of the row that names the mistake.
"""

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

AS_GOOD_AS_INFINITE = 1e14  # rounding may leave a singular matrix with a condition number as low as this
NULL_TOLERANCE = 1e-9  # for Xv relative to X, and for the length of v


def selfcheck_singular(function: Answer, matrix: ArrayLike, hint: str = "") -> None:
    """Require that the result is inf, or a number from 1e14 up, as the condition number of a singular matrix is."""
    call = ExampleCall(function, [matrix], hint)
    expected = message_text("expected.infinite")
    require_numbers(call, shape=(), is_right=lambda number: number.real >= AS_GOOD_AS_INFINITE, expected=expected)


def selfcheck_null(function: Answer, matrix: ArrayLike, hint: str = "") -> None:
    """Require that the result is a vector v of length 1 that the matrix X sends to zero.

    If a vector of the right shape fails, the failure also shows Xv and the length of v.
    """
    call = ExampleCall(function, [matrix], hint)
    X = np.asarray(matrix)
    wanted_shape = (X.shape[1],)

    def is_null(v: NDArray[Any]) -> bool:
        return bool(abs(X @ v).max() < NULL_TOLERANCE * abs(X).max() * np.linalg.norm(v))

    def is_right(v: NDArray[Any]) -> object:
        return is_null(v) and abs(np.linalg.norm(v) - 1) < NULL_TOLERANCE

    try:
        require_numbers(call, wanted_shape, is_right, message_text("expected.null-vector"))
    except Failure as failure:
        v = numbers_in(call.result)
        if v is not None and v.shape == wanted_shape:
            # The self-check recognises a known mistake by `outcome`, a short summary of the wrong result. The summary
            # must ignore signs, since one library may give v where another gives -v.
            failure.outcome = outcome_of(abs(v))
            length = f"{np.linalg.norm(v):.11g}"
            failure.rows["row.problem"] = message_text("expected.not-null", product=shown(X @ v), length=length)
            if is_null(v):  # so only its length is wrong
                failure.rows["row.hint"] = message_text("expected.length-1")
        raise


def selfcheck_stable(
    function: Answer, matrix: ArrayLike, target: ArrayLike, expected: ArrayLike, tolerance: float, hint: str = ""
) -> None:
    """Require that a fit matches `expected`, on columns so close that the normal equations lose too many digits.

    The failure blames the normal equations if the function passed XᵀX to a library, and got an earlier example right.
    A function that has got no example right may well have some other mistake.
    """
    # `may_raise` keeps an exception in `call.raised`, so that the `except` below handles a crash like a wrong result.
    call = ExampleCall(function, [matrix, target], hint, may_raise=True)
    try:
        if call.raised:
            raise call.failure(error_rows(call.raised))
        require_match(call, expected, tolerance)
    except Failure as failure:
        gram = np.transpose(matrix) @ np.asarray(matrix)
        passed_to_libraries = call.watch.library_arguments
        arrays = (value for value in passed_to_libraries if isinstance(value, np.ndarray) and value.dtype == float)
        uses_gram = any(array.shape == gram.shape and np.allclose(array, gram, atol=0) for array in arrays)
        if uses_gram and NOTEBOOK.examples_passed:
            failure.rows["row.hint"] = message_text("hint.normal-equations")
        raise


def selfcheck_refuses(function: Answer, *args: Any, hint: str = "") -> None:
    """Require that the call raises `np.linalg.LinAlgError`."""
    call = ExampleCall(function, args, hint, may_raise=True)
    error = call.raised
    if isinstance(error, np.linalg.LinAlgError):
        return
    if error and is_deliberate(error):  # the student's own `raise`, but of another exception
        # Hide the hint that `error_rows` gives, and say instead which exception the task asks for.
        cause = {"row.hint": "", CAUSE: message_text("form.other-exception", kind="LinAlgError")}
        raise call.failure(error_rows(error) | cause)
    expected_row = {"row.expected": message_text("expected.refusal")}
    if error:  # one that the student did not mean to raise
        raise call.failure(error_rows(error) | expected_row)
    rows = {"row.returned": shown(call.result)} | expected_row
    if numbers_in(call.result) is None:  # it returns None or a message, in place of raising
        rows[CAUSE] = message_text("form.no-exception", kind="LinAlgError")
    raise call.failure(rows)


def selfcheck_one_of(function: Answer, matrix: ArrayLike, choices: list[set[int]], hint: str = "") -> None:
    """Require that the result holds the indices of one of the `choices`, once each and in any order."""
    sorted_choices = list(map(sorted, choices))

    def is_a_choice(indices: NDArray[Any]) -> bool:
        # Booleans are refused, because [False, True] would equal [0, 1].
        return indices.dtype != bool and np.sort(indices).tolist() in sorted_choices

    expected = str(sorted_choices[0])  # it grows into "[0, 1] or [0, 2]"
    for choice in sorted_choices[1:]:
        expected = message_text("expected.or", one=expected, other=choice)
    call = ExampleCall(function, [matrix], hint)
    require_numbers(call, shape=None, is_right=is_a_choice, expected=expected)  # None allows a vector of any length
