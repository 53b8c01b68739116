"""How wrong results relate to the right ones, in any exercise. A relation is named only if it holds on every case."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.linalg import norm
from numpy.typing import NDArray

from olsgrade.grading.expected import Close
from olsgrade.grading.student import Verdict
from olsgrade.sandbox import wire

Array = NDArray[Any]
Test = Callable[[Array, Close], bool]
MIN_DISTINCT = 6  # fewer results fit a relation by chance
# What was done to the right result.
CHANGES: dict[str, Callable[[Array], Array]] = {
    "The result is the transpose of the right one. Check which index is the row.": np.transpose,
    "The right numbers come in reverse order.": lambda right: right[..., ::-1],
    "The result has the wrong sign.": np.negative,
    "The result is the square root of the right one. Is a square missing?": np.sqrt,
    "The result is the square of the right one. Is a square root missing?": np.square,
    "The result is 1 divided by the right one. Is a ratio upside down?": np.reciprocal,
    "The result lacks its first entry or column.": lambda right: right[..., 1:],
}


def relation(verdicts: list[Verdict]) -> str:
    comparable = [each for each in verdicts if isinstance(each.expected, Close)]
    pairs = [
        (got * 1, each.expected)
        for each in comparable
        if (got := wire.numbers(each.reply.value)) is not None and isinstance(each.expected, Close)
    ]
    has_other_faults = any(each.fault for each in verdicts if not isinstance(each.expected, Close))
    if has_other_faults or len(pairs) < len(comparable) or len({got.tobytes() for got, _ in pairs}) < MIN_DISTINCT:
        return ""
    return next((sentence for sentence, test in _relations(pairs) if _holds(test, pairs)), "")


def stale(verdicts: list[Verdict]) -> str:
    """Is every wrong result, to the last bit, the result of an earlier call? Round numbers recur by chance."""
    values = [verdict.reply.value for verdict in verdicts]
    wrong = [(value, values[:index]) for index, value in enumerate(values) if verdicts[index].fault]
    telling = sum(isinstance(value, wire.Array) and len(set(value.data)) > 12 for value, _ in wrong)
    if telling >= 2 and all(value in earlier for value, earlier in wrong):
        return "It returns the result of an earlier call. Does it keep something from one call to the next?"
    return ""


def _relations(pairs: list[tuple[Array, Close]]) -> Iterator[tuple[str, Test]]:
    for sentence, change in CHANGES.items():
        yield sentence, _changed_by(change)
    got, right = max(pairs, key=lambda pair: norm(pair[1].value) / (norm(pair[1].tolerance) or 1))
    if got.shape == right.shape and np.isfinite(ratio := _ratio(got, right)) and abs(ratio) < 1e6:
        factor = Fraction(ratio).limit_denominator(1000)
        sentence = f"The result is {factor} times the right one. Look for a stray factor."
        yield sentence, lambda got, right: right.accepts(got / float(factor))
    yield "The result has only single precision, about 7 digits. Keep to float64.", _is_single_precision
    if sum(got.size > 2 for got, _ in pairs) >= MIN_DISTINCT:
        yield "Only the first entry of the result is wrong.", _is_right_but_for_the_first
        sentence = "Every entry is off by the same factor. Check what you multiply or divide by."
        yield sentence, lambda got, right: right.accepts(got) or right.accepts(got / _ratio(got, right))


def _holds(test: Test, pairs: list[tuple[Array, Close]]) -> bool:
    try:
        return all(test(got, right) for got, right in pairs)
    except (ArithmeticError, IndexError, ValueError):  # the shapes do not allow it
        return False


def _changed_by(change: Callable[[Array], Array]) -> Test:
    def test(got: Array, right: Close) -> bool:
        changed = np.asarray(change(right.value))
        if not right.value.any():
            return got.shape == changed.shape
        slack = 2 * norm(right.tolerance) / norm(right.value) + 1e-13
        return bool(got.shape == changed.shape and norm(got - changed) <= slack * norm(changed) < np.inf)

    return test


def _ratio(got: Array, right: Close) -> float:
    return float(np.vdot(right.value, got).real / np.vdot(right.value, right.value))


def _is_single_precision(got: Array, right: Close) -> bool:
    is_close = got.shape == right.shape and norm(got - right.value) <= 1e-3 * norm(right.value)
    return bool(is_close and (got == got.real.astype(np.float32)).all())


def _is_right_but_for_the_first(got: Array, right: Close) -> bool:
    return got.ndim == 1 and right.accepts(np.r_[right.value[:1], got[1:]])
