"""How wrong results relate to the right ones, in any exercise. A relation is named only if it holds on every case."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.linalg import norm
from numpy.typing import NDArray

from olsgrade.common.messages import Message, message
from olsgrade.grading.expected import Close
from olsgrade.grading.student import Verdict
from olsgrade.sandbox import wire

Array = NDArray[Any]
Test = Callable[[Array, Close], bool]
MIN_DISTINCT = 6  # fewer results fit a relation by chance
# What was done to the right result.
CHANGES: dict[Message, Callable[[Array], Array]] = {
    Message("pattern.transposed"): np.transpose,
    Message("pattern.reversed"): lambda right: right[..., ::-1],
    Message("pattern.sign"): np.negative,
    Message("pattern.root"): np.sqrt,
    Message("pattern.square"): np.square,
    Message("pattern.reciprocal"): np.reciprocal,
    Message("pattern.lacks-first"): lambda right: right[..., 1:],
}


def relation(verdicts: list[Verdict]) -> Message | None:
    pairs = []
    for verdict in verdicts:
        got = wire.numbers(verdict.reply.value)
        if isinstance(verdict.expected, Close) and got is not None:
            pairs.append((got * 1, verdict.expected))
        elif isinstance(verdict.expected, Close) or verdict.fault:
            return None
    if len({got.tobytes() for got, _ in pairs}) < MIN_DISTINCT:
        return None
    return next((pattern for pattern, test in _relations(pairs) if _holds(test, pairs)), None)


def _relations(pairs: list[tuple[Array, Close]]) -> Iterator[tuple[Message, Test]]:
    for pattern, change in CHANGES.items():
        yield pattern, partial(_is_changed_by, change)
    got, right = max(pairs, key=lambda pair: norm(pair[1].value) / (norm(pair[1].tolerance) or 1))
    if got.shape == right.shape and np.isfinite(ratio := _ratio(got, right)) and abs(ratio) < 1e6:
        factor = Fraction(ratio).limit_denominator(1000)
        pattern = message("pattern.factor", factor=str(factor))
        yield pattern, lambda got, right: right.accepts(got / float(factor))
    yield Message("pattern.single-precision"), _is_single_precision
    if sum(got.size > 2 for got, _ in pairs) >= MIN_DISTINCT:
        yield Message("pattern.first-entry"), _is_right_but_for_the_first
        pattern = Message("pattern.scaled")
        yield pattern, lambda got, right: right.accepts(got) or right.accepts(got / _ratio(got, right))


def _holds(test: Test, pairs: list[tuple[Array, Close]]) -> bool:
    try:
        return all(test(got, right) for got, right in pairs)
    except (ArithmeticError, IndexError, ValueError):  # the shapes do not allow it
        return False


def _is_changed_by(change: Callable[[Array], Array], got: Array, right: Close) -> bool:
    changed = np.asarray(change(right.value))
    if got.shape != changed.shape or not right.value.any():
        return got.shape == changed.shape
    slack = 2 * norm(right.tolerance) / norm(right.value) + 1e-13
    return bool(norm(got - changed) <= slack * norm(changed) < np.inf)


def _ratio(got: Array, right: Close) -> float:
    return float(np.vdot(right.value, got).real / np.vdot(right.value, right.value))


def _is_single_precision(got: Array, right: Close) -> bool:
    is_close = got.shape == right.shape and norm(got - right.value) <= 1e-3 * norm(right.value)
    return bool(is_close and (got == got.real.astype(np.float32)).all())


def _is_right_but_for_the_first(got: Array, right: Close) -> bool:
    return got.ndim == 1 and right.accepts(np.r_[right.value[:1], got[1:]])
