from functools import partial

import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.accuracy import singular_values
from olsgrade.ols.problems import (
    EVERYDAY,
    LARGEST,
    NOT_WIDE,
    ONE_ENTRY,
    SMALL,
    TWO_BY_TWO,
    Shape,
    at_unit_scale,
    corners,
    exact_fit,
    hardly_related,
    regressions,
)
from olsgrade.toolkit import assert_agrees


def any_row(rng, X, y):
    return rng.integers(len(X))


def any_column(rng, X, y):
    return rng.integers(X.shape[1])


def last_row(rng, X, y):
    return len(X) - 1


def last_column(rng, X, y):
    return X.shape[1] - 1


def share(fraction):
    """A change of about this fraction of the smallest singular value, which keeps the rank."""
    return lambda rng, X, y: fraction * rng.uniform(0.5, 1) * singular_values(X)[-1]


def leaving(fraction):
    """A change that leaves this fraction of the first entry."""
    return lambda rng, X, y: (fraction - 1) * X[0, 0]


def first_row_only(rng, X):
    """The other observations are all but zero."""
    return np.r_[rng.uniform(1.4, 1.6), np.full(len(X) - 1, 4e-7)]


TWO_ROWS = Shape((2, 2), (1, 1))
EQUAL_ENTRIES, ORTHOGONAL = at_unit_scale(matrices.constant_column), at_unit_scale(matrices.orthogonal)
nudges = partial(regressions, i=any_row, j=any_column, delta=share(0.5))


@pytest.mark.points(1)
@given(
    case=nudges(shape=NOT_WIDE)
    | nudges(i=[0, last_row], j=[0, last_column], delta=[share(0.01), share(-0.5)])
    | nudges(y=hardly_related)
)
def test_any_entry(student, reference, case):
    """Any entry, changed up or down."""
    assert_agrees(student.sensitivity(case.X, case.y, case.i, case.j, case.delta), reference(case))


@pytest.mark.points(1)
@given(
    case=nudges(EVERYDAY, j=0)
    | nudges(matrices.sparse, i=0, j=0, delta=[0.001, -1.0, 25.0])
    | nudges(y=exact_fit)
    | corners(nudges, worst=1e3)
    | nudges(ORTHOGONAL, LARGEST, [SMALL, (1e6, 1e-6)], exact_fit, delta=share(2e-6))
    | nudges(EQUAL_ENTRIES, TWO_ROWS, [SMALL, (1e6, 1e-6)], first_row_only, i=0, j=0, delta=leaving(4e-10))
    | nudges(ORTHOGONAL, ONE_ENTRY, (1e-6, 1e6), exact_fit, delta=leaving(0.2))
    | nudges(ORTHOGONAL, ONE_ENTRY, (1, 1e-6), exact_fit, delta=share(3e-7))
    | nudges(ORTHOGONAL, TWO_BY_TWO, SMALL, first_row_only, i=0)
    | nudges(scale=[(1, 1), SMALL], delta=share(1e-4))
)
def test_everyday_data(student, reference, case):
    """Intercepts, whole numbers and zeros, at any scale."""
    assert_agrees(student.sensitivity(case.X, case.y, case.i, case.j, case.delta), reference(case))


@pytest.mark.points(1)
@given(
    case=nudges([matrices.correlated, matrices.ill_conditioned], delta=[share(0.5), share(-0.5), share(30)])
    | nudges(matrices.one_small(4e4, 6e4), delta=share(300))
    | nudges(at_unit_scale(matrices.unequal_units(3.5e4, 4e4)), TWO_BY_TWO, SMALL, delta=[share(0.5), share(-0.5)])
)
def test_ill_conditioned(student, reference, case):
    """Nearly dependent columns, where a nudge matters."""
    assert_agrees(student.sensitivity(case.X, case.y, case.i, case.j, case.delta), reference(case))
