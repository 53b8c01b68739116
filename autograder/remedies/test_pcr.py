from functools import partial

import numpy as np
import pytest
from hypothesis import given
from numpy.linalg import norm

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    LARGEST,
    ONE_COLUMN,
    SMALL,
    SQUARE,
    TALL,
    TWO_BY_TWO,
    TWO_COLUMNS,
    WIDE,
    X_SCALES,
    corners,
    exact_fit,
    noisy,
    regressions,
)
from olsgrade.toolkit import assert_agrees


def off_centre(kind):
    def build(rng, m, n):
        X, rank = kind(rng, m, n)
        return X + rng.uniform(-3, 3, n), min(m, n, rank + 1)

    return build


def all_of_them(rng, X, y):
    return np.linalg.matrix_rank(X - X.mean(axis=0), 1e-10 * norm(X))


def some(rng, X, y):
    return rng.integers(1, max(2, all_of_them(rng, X, y)))


def weakest_direction(rng, X):
    """A target that follows the last component, which must still be the first to go."""
    return 5 * np.linalg.svd(X - X.mean(axis=0), full_matrices=False).U[:, -1] + 0.1 * noisy(rng, X)


def triangle(mean=0, height=0.5, skew=0):
    """Three points around `mean`. But for `skew`, the components are the axes and the apex is midway along the base."""

    def build(rng, m, n):
        X = np.array([[-1.7, -height], [skew, 2 * height], [1.7, -height]])
        return (X - X.mean(axis=0) + mean) * rng.uniform(1, 1.1), 2

    return build


def close_pair(rng, m, n):
    """Two observations that lie nearer to their mean than to zero."""
    return rng.uniform([[0.5], [1.35]], [[0.55], [1.4]]), 1


def twins(rng, m, n):
    """Two observations that differ in the third digit."""
    return np.array([[1], [1.003]]) * rng.uniform(1, 1.1), 1


def almost_through_zero(rng, X):
    return exact_fit(rng, X) + 3e-7


def nearly_level(trend):
    return lambda rng, X: 1 + rng.uniform(trend, 2 * trend) * (X[:, 0] - X[:, 0].mean())


def with_mean(mean):
    """A target that follows every feature alike, however narrow."""
    return lambda rng, X: ((X - X.mean(axis=0)) / X.std(axis=0)) @ rng.uniform(0.75, 0.85, X.shape[1]) + mean


FEATURES = off_centre(matrices.spread(8, 30))
problems = partial(regressions, kind=FEATURES, k=some)


@pytest.mark.points(1)
@given(
    case=problems(shape=[TALL, LARGEST, TWO_COLUMNS], k=[1, some])
    | problems(y=weakest_direction)
    | problems(kind=[matrices.whole_numbers, matrices.positive])
)
def test_leading_components(student, reference, case):
    """Keeps the first k components, and recovers the intercept."""
    assert_agrees(student.pcr(case.X, case.y, case.k), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(shape=[TALL, ONE_COLUMN, SQUARE, WIDE, TWO_BY_TWO], k=all_of_them) | problems(shape=[SQUARE, WIDE])
)
def test_shapes(student, reference, case):
    """Every component, one feature, and more features than observations."""
    assert_agrees(student.pcr(case.X, case.y, case.k), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(
        kind=[matrices.duplicate_first, matrices.low_rank, matrices.constant_column, matrices.zero_column_later],
        k=[some, all_of_them],
    )
    | problems(kind=matrices.one_small(1e3, 9e3), k=all_of_them)
)
def test_dependent_columns(student, reference, case):
    """Dependent, nearly dependent and constant features."""
    assert_agrees(student.pcr(case.X, case.y, case.k), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=corners(worst=1e3, spare_rows=1, y=noisy, k=all_of_them)
    | corners(worst=10, spare_rows=1, scale=SMALL, k=all_of_them)
    | corners(worst=10, spare_rows=1, scale=(1e6, 1e-6), y=nearly_level(1e-5), k=all_of_them)
    | problems(kind=[close_pair, twins], scale=SMALL, y=with_mean(0.7), k=1)
    | problems(kind=triangle(1), scale=(1, 1e-6), y=almost_through_zero, k=2)
    | problems(kind=close_pair, scale=(1e6, 1e-6), y=nearly_level(1e-5), k=1)
    | problems(kind=close_pair, scale=(1, 1e-6), y=[nearly_level(3e-7), nearly_level(0)], k=1)
    | problems(kind=[triangle(1e-10, skew=3e-10), triangle(1)], scale=(1, 1e-6), y=with_mean(3e-10), k=1)
    | problems(kind=triangle(1e-5), scale=[SMALL, (1e6, 1e-6)], y=with_mean(9e-5), k=2)
    | problems(kind=[triangle(5e-3), triangle(skew=6e-7)], scale=SMALL, y=with_mean(0), k=1)
    | problems(kind=triangle(4e-5, height=2e-3), scale=SMALL, y=with_mean(0.3), k=2)
    | problems(scale=X_SCALES)
)
def test_scales(student, reference, case):
    """Very small and very large data."""
    assert_agrees(student.pcr(case.X, case.y, case.k), reference(case))
