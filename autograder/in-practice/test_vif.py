import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import LARGE, LARGEST, SMALL, TALL, X_SCALES, Shape, at_unit_scale, designs, unrelated
from olsgrade.ols.units import indicators, measured
from olsgrade.toolkit import assert_agrees

SMALLEST = Shape((4, 4), (2, 2))
FEWEST_ROWS = Shape((5, 10), (3, 8), (2, 2))
PAIR = Shape((5, 30), (2, 2))
LONG_PAIR = Shape((60, 60), (2, 2))
FEATURES = measured(matrices.well_conditioned)


def twins(gap):
    """Two columns that are nearly parallel, and so stay collinear in any units."""
    return lambda rng, m, n: (matrices.orthogonal(rng, m, 2)[0] @ [[1, 1], [0, gap]], 2)


def with_a_right_angle(rng, m, n):
    """Before they are centred, the product of the first two columns is all but zero."""
    X, rank = measured(matrices.spread(2, 3), offset=1)(rng, m, n)
    X[:, 1] -= X[:, 0] * (X[:, 0] @ X[:, 1] / (X[:, 0] @ X[:, 0]) - 3e-5)
    return X, rank


def with_faint_entries(sign):
    """One column has entries ever nearer to zero, and so has its fit of the other. A `sign` of -1 centres them."""

    def build(rng, m, n):
        half = np.r_[np.geomspace(1e-2, 1e-7, 12), rng.uniform(1, 1.5, m // 2 - 12)]
        x = np.r_[half, sign * half]
        return np.c_[x, x + 0.3 * unrelated(rng, np.c_[np.ones(m), x])], 2

    return build


@pytest.mark.points(1)
@given(case=designs(FEATURES, [TALL, LARGEST, PAIR, FEWEST_ROWS, SMALLEST]))
def test_shapes(student, reference, case):
    """Few and many rows and columns."""
    assert_agrees(student.vif(case.X), reference(case))


@pytest.mark.points(1)
@given(
    case=designs([matrices.whole_numbers, matrices.positive, matrices.centred, matrices.trend, indicators])
    | designs([measured(matrices.spread(1.001, 1.002)), measured(matrices.well_conditioned, offset=50)])
)
def test_everyday_data(student, reference, case):
    """Counts, indicators, hardly correlated columns and columns far from zero."""
    assert_agrees(student.vif(case.X), reference(case))


@pytest.mark.points(1)
@given(
    case=designs([measured(matrices.correlated), measured(matrices.many_small, offset=0.5)])
    | designs(measured(matrices.one_small(1e3, 3e3), offset=1), [TALL, LARGEST])
    | designs(measured(twins(4e-5), offset=0.3), [PAIR, SMALLEST])
)
def test_collinear(student, reference, case):
    """Columns that the others explain almost entirely."""
    assert_agrees(student.vif(case.X), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=designs([measured(matrices.spread(2, 5), offset) for offset in (0.1, 1)], [SMALLEST, LARGEST], X_SCALES)
    | designs(measured(matrices.spread(2, 3), offset=1e-3), SMALLEST, SMALL)
    | designs(measured(matrices.spread(2, 3), offset=5), SMALLEST, (3e-7, 1))  # entries near 1e-6, and a smaller spread
    | designs(measured(matrices.spread(2, 3), offset=1, ratio=0.1), [PAIR, LONG_PAIR], SMALL)
    | designs(measured(matrices.one_small(50, 100), offset=0.5), [SMALLEST, PAIR], X_SCALES)
    | designs(measured(matrices.spread(2, 4), ratio=1e4), [SMALLEST, TALL], [SMALL, (1, 1)])
    | designs(measured(matrices.spread(2, 4), ratio=1e-4), [SMALLEST, TALL], LARGE)
    | designs(at_unit_scale(measured(matrices.spread(1.2, 1.5), offset=0.1, ratio=0.1)), PAIR, LARGE)
    | designs([with_faint_entries(1), with_faint_entries(-1)], [LONG_PAIR, Shape((30, 30), (2, 2))], SMALL)
    | designs([measured(twins(gap), offset=1e-3, ratio=0.2) for gap in (3e-2, 1e-2)], SMALLEST, SMALL)
    | designs(measured(matrices.spread(1.003, 1.005), offset=0.3, ratio=1e4), [PAIR, TALL], SMALL)
    | designs(measured(matrices.spread(1.00002, 1.00003), offset=0.3, ratio=1e4), [SMALLEST, PAIR], SMALL)
    | designs(at_unit_scale(with_a_right_angle), [FEWEST_ROWS, TALL], SMALL)
    | designs(measured(matrices.spread(2, 3), offset=0.5, ratio=1e4), [SMALLEST, PAIR], SMALL)
    | designs(
        [measured(kind, 1e-5) for kind in (matrices.nearly_orthogonal, matrices.spread(1.01, 1.02))], LARGEST, SMALL
    )
)
def test_units(student, reference, case):
    """Is right when the columns have very different scales."""
    assert_agrees(student.vif(case.X), reference(case))
