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
    Shape,
    corners,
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


def centred_at(mean):
    def build(rng, m, n):
        X, rank = matrices.spread(2, 3)(rng, m, n)
        return (X - X.mean(axis=0)) / X.std(axis=0).mean() + mean, rank

    return build


def nearly_level(rng, X):
    return rng.normal(1, 1e-4, len(X))


def nearly_through_origin(rng, X):
    return X[:, 0] + rng.uniform(4e-5, 8e-5)


FEWEST = Shape((3, 3), (2, 2))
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
    | corners(worst=10, spare_rows=1, scale=(1e6, 1e-6), y=nearly_level, k=all_of_them)
    | problems(kind=centred_at(2e-5), shape=FEWEST, scale=[SMALL, (1, 1e-6), (1e6, 1e-6)], y=nearly_through_origin, k=2)
    | problems(kind=centred_at(5e-3), shape=FEWEST, scale=SMALL, k=1)
    | problems(scale=X_SCALES)
)
def test_scales(student, reference, case):
    """Very small and very large data."""
    assert_agrees(student.pcr(case.X, case.y, case.k), reference(case))
