import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.describe import make_case
from olsgrade.ols.problems import (
    LARGEST,
    ONE_COLUMN,
    SMALL,
    SQUARE,
    TALL,
    TWO_BY_TWO,
    WIDE,
    X_SCALES,
    Shape,
    at_unit_scale,
    designs,
    regimes,
)
from olsgrade.ols.units import indicators, measured, with_rows_near_the_mean
from olsgrade.toolkit import assert_agrees

TWO_ROWS = Shape((2, 2), (1, 1))
ONE_LOUD = at_unit_scale(measured(matrices.well_conditioned, offset=0.1, ratio=1e-2))
FEATURES = measured(matrices.well_conditioned)


def every_offset(rng, m, n):
    """Two rows. The columns run from nearly centred to far from zero."""
    return (np.geomspace(0.3, 30, n) + np.array([[-1], [1]])) * rng.uniform(0.5, 1, n), 2


def twin_rows(rng, m, n):
    """The first two rows agree to nine digits."""
    X, rank = FEATURES(rng, m - 1, n)
    return np.r_[X[:1] * (1 + 2e-10), X], rank


def every_scale(rng, offset, m, n):
    """The columns run from the smallest scale to the largest. The rank is left unsaid, as rounding hides it."""
    return make_case({"X": 1e-6 * measured(matrices.well_conditioned, offset, 1e12)(rng, m, n)[0]})


@pytest.mark.points(1)
@given(case=designs(FEATURES, [TALL, LARGEST, SQUARE, WIDE, ONE_COLUMN, TWO_BY_TWO, TWO_ROWS]))
def test_shapes(student, reference, case):
    """Few and many rows and columns."""
    assert_agrees(student.standardise(case.X), reference(case))


@pytest.mark.points(1)
@given(
    case=designs(
        [
            matrices.whole_numbers,
            matrices.positive,
            matrices.negative,
            matrices.centred,
            matrices.sparse,
            matrices.trend,
            matrices.duplicate_first,
            indicators,
        ]
    )
)
def test_everyday_data(student, reference, case):
    """Counts, prices, indicators and columns that are centred already."""
    assert_agrees(student.standardise(case.X), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=designs([measured(matrices.orthogonal, offset) for offset in (1e-5, 1, 9e3)], [TWO_ROWS, LARGEST], X_SCALES)
    | designs(measured(matrices.orthogonal, 9e3), [TWO_ROWS, LARGEST], (2e-10, 1))  # entries near 1e-6 that hardly vary
    | designs(ONE_LOUD, TWO_BY_TWO, X_SCALES)
    | designs([at_unit_scale(twin_rows), with_rows_near_the_mean(FEATURES)], Shape((10, 10), (2, 2)), SMALL)
    | designs(measured(matrices.well_conditioned, ratio=3e-8), TWO_BY_TWO, SMALL)
    | designs(every_offset, Shape((2, 2), (8, 8)))
    | regimes(every_scale, offset=[1, 9e3], m=[2, 20], n=[2, 7])
)
def test_units(student, reference, case):
    """Very different units, and columns far from zero."""
    assert_agrees(student.standardise(case.X), reference(case))
