from functools import partial

import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    EVERY_SHAPE,
    EVERYDAY,
    LARGEST,
    SMALL,
    TWO_BY_TWO,
    WIDE,
    all_but_unrelated,
    at_unit_scale,
    constant,
    corners,
    counts,
    exact_fit,
    regressions,
)
from olsgrade.toolkit import assert_agrees


def penalty(share):
    """λ as a share of the smallest one that keeps every coefficient at zero."""
    return lambda rng, X, y: share * rng.uniform(0.8, 1) * np.abs(X.T @ y).max()


def doubled(rng, m, n):
    """Each column is twice the one before, so the fit is close at once and the coefficients go on moving."""
    return np.outer(rng.normal(size=m), 2.0 ** np.arange(n)), 1


problems = partial(regressions, lam=penalty(0.1), sweeps=3)


@pytest.mark.points(1)
@given(
    case=problems(shape=EVERY_SHAPE, sweeps=1)
    | problems(EVERYDAY, sweeps=2)
    | problems(matrices.whole_numbers, y=[counts, constant], lam=[1.0, 20.0])
)
def test_first_sweeps(student, reference, case):
    """One or two sweeps, on any shape and on everyday data."""
    assert_agrees(student.lasso(case.X, case.y, case.lam, case.sweeps), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(
        [matrices.positive, matrices.correlated], [LARGEST, WIDE], lam=[penalty(0.03), penalty(0.3)], sweeps=20
    )
    | problems(lam=[penalty(1e-5), penalty(0.99), penalty(1.5)])
)
def test_zeros(student, reference, case):
    """Coefficients enter, leave and stay at zero as λ demands."""
    assert_agrees(student.lasso(case.X, case.y, case.lam, case.sweeps), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(
        [matrices.well_conditioned, matrices.spread(2, 3), matrices.positive, matrices.ill_conditioned],
        lam=penalty(0.001),
        sweeps=[7, 50],
    )
    | problems([matrices.duplicate_first, matrices.rounded_dependence, matrices.dummy_trap], sweeps=5)
)
def test_many_sweeps(student, reference, case):
    """Makes exactly the sweeps asked for, also on dependent columns."""
    assert_agrees(student.lasso(case.X, case.y, case.lam, case.sweeps), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=corners(lam=penalty(1e-5), sweeps=2)
    | problems(
        [matrices.spread(2, 3), doubled], TWO_BY_TWO, [SMALL, (1e6, 1e-6)], exact_fit, lam=penalty(2e-8), sweeps=50
    )
    | problems(at_unit_scale(matrices.positive), LARGEST, (1e6, 1e5), constant)
    | problems(scale=SMALL, y=all_but_unrelated)
    | problems(matrices.unequal_units(1e4, 9e4), scale=[(1, 1), SMALL, (1e-6, 1e6)], lam=penalty(1e-7))
)
def test_scales(student, reference, case):
    """Very small and very large data, and columns of unequal length."""
    assert_agrees(student.lasso(case.X, case.y, case.lam, case.sweeps), reference(case))
