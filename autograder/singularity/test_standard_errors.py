import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    EVERYDAY,
    LARGEST,
    NEARLY_SQUARE,
    ONE_COLUMN,
    SMALL,
    TALL,
    TWO_COLUMNS,
    Shape,
    at_unit_scale,
    constant,
    corners,
    counts,
    exact_fit,
    fading,
    hardly_related,
    noisy,
    regressions,
    unrelated,
)
from olsgrade.toolkit import assert_agrees


def precise(rng, X):
    """The SSE is just over the least that the task allows."""
    signal = exact_fit(rng, X)
    noise = signal * rng.normal(size=len(X))
    residual = noise - X @ np.linalg.lstsq(X, noise)[0]
    return signal + 0.012 * residual * np.linalg.norm(signal) / np.linalg.norm(residual)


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


@pytest.mark.points(1, cases=1)
@given(
    case=corners(spare_rows=1, y=noisy)
    | corners(spare_rows=1, scale=SMALL, y=hardly_related)
    | regressions(at_unit_scale(matrices.fading_correlations), LARGEST, (1e6, 1e-6), fading)
    | corners(worst=100, spare_rows=1, scale=SMALL, y=precise)
    | regressions(at_unit_scale(matrices.positive), [ONE_COLUMN, TWO_COLUMNS], [SMALL, (1e6, 1e-6)], unrelated)
    | regressions(
        [
            matrices.correlated,
            matrices.one_small(1e3, 5e3),
            matrices.one_small(2e4, 3e4),
            matrices.worst_conditioned,
            matrices.unequal_units(5e3, 1e4),
        ]
    )
    | regressions(matrices.correlated, LARGEST)
)
def test_scale_and_conditioning(student, reference, case):
    """Very small, very large and ill-conditioned data."""
    assert_agrees(student.standard_errors(case.X, case.y), reference(case))
