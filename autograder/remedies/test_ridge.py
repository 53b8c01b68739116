from functools import partial

import numpy as np
import pytest
from hypothesis import given
from numpy.linalg import norm

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    EVERY_SHAPE,
    EVERYDAY,
    ONE_COLUMN,
    SMALL,
    SQUARE,
    TWO_COLUMNS,
    WIDE,
    ZERO_COLUMN,
    all_but_unrelated,
    all_zero,
    at_unit_scale,
    constant,
    corners,
    counts,
    noisy,
    regressions,
)
from olsgrade.toolkit import assert_agrees


def penalty(low, high):
    """λ between these multiples of ‖X‖₂²."""
    return lambda rng, X, y: low * (high / low) ** rng.random() * norm(X, 2) ** 2


def weakest_direction(rng, X):
    """The target that makes b largest."""
    return np.linalg.svd(X, full_matrices=False).U[:, -1] * np.sqrt(len(X))


problems = partial(regressions, lam=penalty(0.01, 1))


@pytest.mark.points(1)
@given(case=problems(shape=EVERY_SHAPE))
def test_shapes(student, reference, case):
    """Tall, square and wide matrices."""
    assert_agrees(student.ridge(case.X, case.y, case.lam), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(EVERYDAY)
    | problems(matrices.whole_numbers, y=counts, lam=[1.0, 2.5])
    | problems(matrices.intercept, [TWO_COLUMNS, ONE_COLUMN])
    | problems(y=[constant, all_zero])
)
def test_everyday_data(student, reference, case):
    """Penalises every coefficient, an intercept too."""
    assert_agrees(student.ridge(case.X, case.y, case.lam), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(
        [
            matrices.duplicate_first,
            matrices.rounded_dependence,
            matrices.dummy_trap,
            *ZERO_COLUMN,
            matrices.ill_conditioned,
            matrices.worst_conditioned,
        ],
        lam=penalty(1e-4, 1e-2),
    )
)
def test_singular(student, reference, case):
    """Dependent and nearly dependent columns."""
    assert_agrees(student.ridge(case.X, case.y, case.lam), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=corners(y=noisy, scale=[SMALL, (1e-6, 1e6)], lam=penalty(1e-4, 2e-4))
    | corners(lam=penalty(50, 100))
    | problems(at_unit_scale(matrices.spread(20, 30)), scale=(1e-6, 1e6), y=weakest_direction, lam=penalty(1e-4, 2e-4))
    | problems(lam=[penalty(1e-4, 2e-4), penalty(50, 100)])
    | problems(shape=[SQUARE, WIDE], scale=SMALL)
    | problems(scale=SMALL, y=all_but_unrelated)
)
def test_scales(student, reference, case):
    """Weak and strong penalties, at any scale."""
    assert_agrees(student.ridge(case.X, case.y, case.lam), reference(case))
