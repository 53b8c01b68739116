import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    EVERYDAY,
    LARGEST,
    NEARLY_SQUARE,
    ONE_COLUMN,
    SCALES,
    SMALL,
    TALL,
    TWO_COLUMNS,
    Shape,
    constant,
    counts,
    exact_fit,
    regressions,
)
from olsgrade.toolkit import assert_agrees


def precise(rng, X):
    signal = exact_fit(rng, X)
    return signal + 0.02 * rng.normal(size=len(X)) * np.sqrt(np.mean(signal**2))


@pytest.mark.points(1)
@given(
    case=regressions(shape=[TALL, LARGEST, NEARLY_SQUARE, TWO_COLUMNS, ONE_COLUMN, Shape((2, 2), (1, 1))])
    | regressions(y=precise)
)
def test_shapes(student, reference, case):
    """From one spare row to many, without an intercept."""
    assert_agrees(student.standard_errors(case.X, case.y), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions(EVERYDAY)
    | regressions(matrices.intercept, [TWO_COLUMNS, ONE_COLUMN])
    | regressions(matrices.whole_numbers, y=[counts, constant])
)
def test_everyday_data(student, reference, case):
    """Intercepts, dummies, whole numbers and zeros."""
    assert_agrees(student.standard_errors(case.X, case.y), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions(scale=SCALES)
    | regressions(
        [
            matrices.correlated,
            matrices.one_small(1e3, 5e3),
            matrices.one_small(2e4, 3e4),
            matrices.worst_conditioned,
            matrices.unequal_units(5e3, 1e4),
        ]
    )
    | regressions(scale=SMALL, y=precise)
    | regressions(matrices.correlated, LARGEST)
)
def test_scale_and_conditioning(student, reference, case):
    """Very small, very large and ill-conditioned data."""
    assert_agrees(student.standard_errors(case.X, case.y), reference(case))
