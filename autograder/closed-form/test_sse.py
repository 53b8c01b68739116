import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    EVERY_SHAPE,
    EVERYDAY,
    ONE_ENTRY,
    SMALL,
    all_zero,
    at_unit_scale,
    constant,
    corners,
    counts,
    exact_fit,
    regressions,
)
from olsgrade.toolkit import assert_agrees


def any_b(rng, X, y):
    return rng.normal(size=X.shape[1]) * np.abs(y).max() / (np.abs(X).max() or 1)


def tiny_b(rng, X, y):
    return any_b(rng, X, y) * 1e-5


def negligible_b(rng, X, y):
    """It changes the SSE in the tenth digit."""
    return best_b(rng, X, y) * 1e-10


def whole_b(rng, X, y):
    return rng.permutation(np.r_[0.0, rng.integers(-3, 4, X.shape[1] - 1)])


def zero_b(rng, X, y):
    return np.zeros(X.shape[1])


def best_b(rng, X, y):
    return np.linalg.lstsq(X, y)[0]


def nearly_best_b(factor):
    return lambda rng, X, y: best_b(rng, X, y) * factor


@pytest.mark.points(1)
@given(case=regressions(shape=EVERY_SHAPE, b=any_b))
def test_shapes(student, reference, case):
    """Any coefficients, on tall, square and wide matrices."""
    assert_agrees(student.sse(case.X, case.y, case.b), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions([*EVERYDAY, matrices.duplicate_first, matrices.zero_column_later], b=any_b)
    | regressions(matrices.whole_numbers, y=[counts, constant], b=[whole_b, zero_b, best_b])
    | regressions(y=all_zero, b=[whole_b, zero_b])
)
def test_everyday_data(student, reference, case):
    """Intercepts, whole numbers, zeros, and the best coefficients."""
    assert_agrees(student.sse(case.X, case.y, case.b), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=corners(b=any_b)
    | corners(scale=SMALL, b=tiny_b)
    | regressions(at_unit_scale(matrices.orthogonal), ONE_ENTRY, SMALL, exact_fit, b=negligible_b)
    | regressions(scale=[(1, 1), SMALL], y=exact_fit, b=nearly_best_b(1.0003))
    | regressions(at_unit_scale(matrices.orthogonal), ONE_ENTRY, SMALL, lambda rng, X: X[:, 0], b=nearly_best_b(1.0001))
)
def test_scales(student, reference, case):
    """Very small and very large data, and a nearly perfect fit."""
    assert_agrees(student.sse(case.X, case.y, case.b), reference(case))
