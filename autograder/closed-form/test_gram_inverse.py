import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    EVERYDAY,
    LARGEST,
    NOT_WIDE,
    SQUARE,
    STRUCTURED,
    TALL,
    TWO_COLUMNS,
    X_SCALES,
    design_corners,
    designs,
)
from olsgrade.toolkit import assert_agrees


def counting_diagonal(rng, m, n):
    """Elimination has nothing to do in the first column, but is not done."""
    return np.eye(m, n) * np.arange(1, n + 1), n


@pytest.mark.points(1)
@given(case=designs(shape=NOT_WIDE))
def test_well_conditioned(student, reference, case):
    """Well-conditioned matrices, tall and square, down to one column."""
    assert_agrees(student.gram_inverse(case.X), reference(case))


@pytest.mark.points(1)
@given(case=designs(EVERYDAY) | designs(matrices.intercept, TWO_COLUMNS) | designs(STRUCTURED, SQUARE))
def test_everyday_data(student, reference, case):
    """Intercepts, dummies, whole numbers and zeros."""
    assert_agrees(student.gram_inverse(case.X), reference(case))


@pytest.mark.points(1, cases=1)
@given(case=design_corners() | designs(shape=[TALL, SQUARE, TWO_COLUMNS], scale=X_SCALES) | designs(counting_diagonal))
def test_scales(student, reference, case):
    """Very small and very large data."""
    assert_agrees(student.gram_inverse(case.X), reference(case))


@pytest.mark.points(1)
@given(
    case=designs([matrices.ill_conditioned, matrices.worst_conditioned], [TALL, TWO_COLUMNS])
    | designs([matrices.correlated, matrices.unequal_units(1e4, 9e4)])
    | designs(matrices.worst_conditioned, scale=X_SCALES)
    | designs(matrices.many_small, LARGEST)
)
def test_ill_conditioned(student, reference, case):
    """Columns that are nearly dependent."""
    assert_agrees(student.gram_inverse(case.X), reference(case))
