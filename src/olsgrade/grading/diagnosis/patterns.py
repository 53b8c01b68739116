"""Finds a simple relation between an answer's wrong results and the right ones, such as "it has the wrong sign".

A relation is named only if it holds on every test case. It is feedback alone, and earns no points. A `Close` is what
one case expects: the right numbers in `value`, and the error that is allowed in `tolerance`. Its `accepts` tells
whether an array is within that tolerance.
"""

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
Pair = tuple[Array, Close]  # the answer's result on one case, and what was expected
RelationTest = Callable[[Array, Close], bool]  # tells whether a relation holds for one such pair

MIN_RESULTS = 6  # fewer different results may fit a relation by chance
MIN_ENTRIES = 3  # a relation between the entries of a result says nothing about one with fewer
MAX_FACTOR = 1e6
MAX_DENOMINATOR = 1000
THREE_DIGITS = 1e-3  # as relative errors
ROUNDING_ERROR = 1e-13
# What the answer may have done to the right result, by the key of the message that says so.
TRANSFORMS: dict[str, Callable[[Array], Array]] = {
    "pattern.transposed": np.transpose,
    "pattern.reversed": lambda right: right[..., ::-1],
    "pattern.sign": np.negative,
    "pattern.root": np.sqrt,
    "pattern.square": np.square,
    "pattern.reciprocal": np.reciprocal,
    "pattern.lacks-first": lambda right: right[..., 1:],
}


def relation_to_right_results(verdicts: list[Verdict]) -> Message | None:
    """Return the sentence for the first relation that holds between each result and the right one, or else None.

    Each verdict is the outcome on one case. No relation is looked for if the answer gives no numbers where numbers are
    expected, if it fails a case that expects something other than a `Close`, or if it has too few different results.
    """
    pairs = []
    for verdict in verdicts:
        if isinstance(verdict.expected, Close):
            result = wire.numbers(verdict.reply.value)
            if result is None:
                return None
            pairs.append((result * 1, verdict.expected))  # `* 1` turns booleans into numbers
        elif verdict.fault:  # the answer is wrong on this case
            return None
    different_results = {result.tobytes() for result, _ in pairs}
    if len(different_results) < MIN_RESULTS:
        return None
    for sentence, test in _possible_relations(pairs):
        if _holds_for_all(test, pairs):
            return sentence
    return None


def _possible_relations(pairs: list[Pair]) -> Iterator[tuple[Message, RelationTest]]:
    """Yield each relation that is worth testing, as its sentence and its test. The most specific ones come first."""
    for key, transform in TRANSFORMS.items():
        yield Message(key), partial(_is_transformed, transform)
    factor = _constant_factor(pairs)
    if factor is not None:
        sentence = message("pattern.factor", factor=str(factor))
        yield sentence, lambda result, expected: expected.accepts(result / float(factor))
    yield Message("pattern.single-precision"), _is_single_precision
    long_result_count = sum(result.size >= MIN_ENTRIES for result, _ in pairs)
    if long_result_count >= MIN_RESULTS:  # the last two relations are between the entries of a result
        yield Message("pattern.first-entry"), _is_right_except_first_entry
        yield Message("pattern.scaled"), _is_a_multiple


def _holds_for_all(test: RelationTest, pairs: list[Pair]) -> bool:
    try:
        return all(test(result, expected) for result, expected in pairs)
    except (ArithmeticError, IndexError, ValueError):  # the shapes do not allow this relation
        return False


def _is_transformed(transform: Callable[[Array], Array], result: Array, expected: Close) -> bool:
    """Tell whether the result is what this transform makes of the right result, within twice the case's tolerance."""
    transformed = np.asarray(transform(expected.value))
    if result.shape != transformed.shape:
        return False
    if not expected.value.any():
        return True  # a right result of all zeros says nothing against the relation
    # The transform changes the size of the numbers, so the tolerance is scaled with them.
    relative_tolerance = 2 * norm(expected.tolerance) / norm(expected.value) + ROUNDING_ERROR
    allowed_error = relative_tolerance * norm(transformed)
    return bool(np.isfinite(allowed_error) and norm(result - transformed) <= allowed_error)


def _constant_factor(pairs: list[Pair]) -> Fraction | None:
    """Return the simple fraction by which all results may be off, such as 1/2. None if there is no plausible one.

    The factor is measured only on the case with the tightest tolerance, so the caller must test it on all cases.
    """
    result, expected = max(pairs, key=_tightness)
    if result.shape != expected.shape:
        return None
    factor = _best_factor(result, expected)
    if abs(factor) < MAX_FACTOR:  # which is false for nan
        return Fraction(factor).limit_denominator(MAX_DENOMINATOR)
    return None


def _tightness(pair: Pair) -> float:
    """Return how many times larger the right result is than its tolerance. A tolerance of 0 counts as 1."""
    _, expected = pair
    return float(norm(expected.value) / (norm(expected.tolerance) or 1))


def _best_factor(result: Array, expected: Close) -> float:
    """Return the number c for which c times the right result is nearest to the answer's result, by least squares."""
    return float(np.vdot(expected.value, result).real / np.vdot(expected.value, expected.value))


def _is_a_multiple(result: Array, expected: Close) -> bool:
    """Tell whether the result is the right one times some number, which may differ from case to case."""
    if expected.accepts(result):  # asked first, since `_best_factor` gives nan if the right result is all zeros
        return True
    return expected.accepts(result / _best_factor(result, expected))


def _is_single_precision(result: Array, expected: Close) -> bool:
    """Tell whether the result is right to three digits, and holds no more digits than a float32 can."""
    if result.shape != expected.shape:
        return False
    is_close = norm(result - expected.value) <= THREE_DIGITS * norm(expected.value)
    return bool(is_close and (result == result.real.astype(np.float32)).all())


def _is_right_except_first_entry(result: Array, expected: Close) -> bool:
    """Tell whether the result is a vector that is right once its first entry is replaced by the right one."""
    if result.ndim != 1:
        return False
    with_right_first_entry = np.r_[expected.value[:1], result[1:]]
    return expected.accepts(with_right_first_entry)
