"""Turns arguments into a test case with traits, so that feedback can say on which kind of input an answer fails.

A trait is a message that completes "when ...", such as "X has more columns than rows".
"""

from typing import Any

import numpy as np

from olsgrade.common.messages import Message, Words, message
from olsgrade.grading.case import Case
from olsgrade.ols.exact import Floats
from olsgrade.sandbox import wire

ILL_CONDITIONED = 1e6  # a condition number of XᵀX
WORTH_A_REMARK = ILL_CONDITIONED / 10
COLUMNS_OF_A_LINE = 2  # an intercept and one feature
# X or y is on a small or a large scale if its largest entry lies beyond these.
SMALL_SCALE = 1e-3
LARGE_SCALE = 1e4


def make_case(args: dict[str, Any], rank: int | None = None) -> Case:
    """Return a test case that holds these arguments for the student's function, and all the traits that they have.

    The first of `args` is the data: a matrix or a vector. `rank` is the rank that the data are meant to have, whatever
    rounding did. The rank goes into the case's `facts`, which the reference solution can read but the student cannot.
    """
    name, data = next(iter(args.items()))
    X = data.reshape(len(data), -1)  # a vector becomes one column
    traits = _true_traits({"trait.vector": data.ndim == 1} | _matrix_conditions(X), name=name)
    traits += _scale_traits(X, args.get("y", X))  # in a case without a y, X stands in for y
    for argument_name, value in args.items():
        traits += _value_traits(argument_name, value)

    remark: Words = ""  # a sentence that feedback shows beside the case
    if rank:  # the condition number needs a rank that is given, and is not 0
        dependence_traits, remark = _dependence(name, X, rank)
        traits += dependence_traits

    packed_args = {}  # in the form in which they are sent to the student's process
    for argument_name, value in args.items():
        is_numpy_scalar = isinstance(value, np.generic)  # it must become a Python number, or it is packed as an array
        packed_args[argument_name] = wire.pack(value.item() if is_numpy_scalar else value)
    facts: dict[str, int | float] = {} if rank is None else {"rank": rank}
    return Case(packed_args, facts, tuple(traits), remark)


def _dependence(name: str, X: Floats, rank: int) -> tuple[list[Message], Words]:
    """Return the traits that say that X's columns are dependent or nearly so, and a remark on that for feedback.

    `name` is what the student's function calls X. With clearly independent columns, the result is `([], "")`.
    """
    singular_values = np.linalg.svd(X, compute_uv=False)  # from the largest to the smallest
    smallest_nonzero = singular_values[rank - 1]
    condition_number = (singular_values[0] / smallest_nonzero) ** 2  # squared, because it is that of XᵀX
    is_dependent = rank < X.shape[1]
    conditions = {"trait.dependent": is_dependent, "trait.ill-conditioned": condition_number > ILL_CONDITIONED}
    traits = _true_traits(conditions, name=name)
    if is_dependent:
        return traits, message("remark.dependent", name=name, rank=int(rank))
    if condition_number > WORTH_A_REMARK:
        return traits, message("remark.nearly-dependent", name=name, condition=condition_number)
    return traits, ""


def _matrix_conditions(X: Floats) -> dict[str, Any]:
    """Return whether each trait about the shape and the entries of X holds, by the trait's key."""
    m, n = X.shape
    return {
        "trait.integers": X.dtype.kind == "i",
        "trait.whole-numbers": (X == X.round()).all(),
        "trait.one-row": m == 1,
        "trait.one-column": n == 1,
        "trait.few-columns": n <= COLUMNS_OF_A_LINE,
        "trait.not-two-columns": n != COLUMNS_OF_A_LINE,
        "trait.one-row-or-column": min(m, n) == 1,
        "trait.square": m == n,
        "trait.symmetric": np.array_equal(X, X.T),
        "trait.wide": m < n,
        "trait.tall": m > n,
        "trait.negative-entry": (X < 0).any(),
        "trait.zero-entry": (X == 0).any(),
        "trait.zero-column": not X.any(axis=0).all(),  # some column has no entry but zeros
        "trait.ones-column": (X == 1).all(axis=0).any(),
        "trait.constant-column": (X == X[0]).all(axis=0).any(),
    }


def _scale_traits(X: Floats, y: Floats) -> list[Message]:
    """Return the traits that say that X or y is on a very small or a very large scale."""
    sizes = [np.abs(values).max() or 1 for values in (X, y)]  # `or 1`: an array of zeros does not count as small
    is_small = min(sizes) < SMALL_SCALE
    is_large = max(sizes) > LARGE_SCALE
    return _true_traits(
        {"trait.small": is_small, "trait.small-or-large": is_small or is_large, "trait.large": is_large}
    )


def _value_traits(name: str, value: Any) -> list[Message]:
    """Return the traits of one argument: that a number is 0, 1 or negative, or that an array is all zeros."""
    if isinstance(value, int | float):
        return _true_traits({"trait.0": value == 0, "trait.1": value == 1, "trait.negative": value < 0}, name=name)
    return _true_traits({"trait.all-zeros": not value.any()}, name=name)


def _true_traits(conditions: dict[str, Any], **fields: str) -> list[Message]:
    """Return a message with these fields for each key whose condition is true."""
    return [Message(key, dict(fields)) for key, holds in conditions.items() if holds]
