import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    LARGE,
    LARGEST,
    ONE_COLUMN,
    SCALES,
    SMALL,
    SQUARE,
    TALL,
    TWO_BY_TWO,
    WIDE,
    Shape,
    all_zero,
    constant,
    counts,
    regressions,
    unrelated,
)
from olsgrade.ols.units import indicators, measured, with_penalty, with_rows_near_the_mean
from olsgrade.toolkit import assert_agrees

TWO_ROWS = Shape((2, 2), (1, 1))
FEW_ROWS = Shape((4, 8), (2, 3))
ALL_BUT_CENTRED = measured(matrices.nearly_orthogonal, offset=1e-3)
FEATURES = measured(matrices.well_conditioned)


def around(level):
    """A target that follows every feature, whatever its unit, around this mean."""

    def target(rng, X):
        signal = (X - X.mean(axis=0)) / (X.std(axis=0) + (np.ptp(X, axis=0) == 0)) @ rng.normal(size=X.shape[1])
        return level + signal + rng.normal(0, 0.5, len(X))

    return target


def faint(share):
    """The mean, the trend and two of the entries are tiny beside the rest."""
    return lambda rng, X: np.r_[0, 0, unrelated(rng, np.c_[np.ones(len(X)), X][2:])] + share * around(1)(rng, X)


def nearly_level(trend):
    return lambda rng, X: 1 + trend * around(0)(rng, X)


def centred(rng, X):
    y = around(0)(rng, X)
    return y - y.mean()


def rows(count=None, reach=1.5):
    """New rows, some `reach` standard deviations from the mean. By default there are as many as were fitted."""
    return lambda rng, X, y: X.mean(axis=0) + X.std(axis=0) * rng.normal(0.3, reach, (count or len(X), X.shape[1]))


def near_the_mean(rng, X, y):
    return X.mean(axis=0) + X.std(axis=0) * rng.normal(0, 1e-3, (1, X.shape[1]))


def nearing_the_mean(rng, X, y):
    return X.mean(axis=0) + X.std(axis=0) * np.geomspace(1e-4, 1e-9, 6)[:, None]


def near_zero(rng, X, y):
    return X.std(axis=0) * np.array([[5e-5], [3e-7]])


def the_mean(rng, X, y):
    return X.mean(axis=0, keepdims=True)


def the_origin(rng, X, y):
    return np.zeros((1, X.shape[1]))


def the_same_rows(rng, X, y):
    return X.copy()


def one_row_thrice(rng, X, y):
    return X[[0, 0, 0]]


def penalty(low, high):
    return lambda rng, X, y: low * (high / low) ** rng.random()


def problems(kind=FEATURES, **options):
    usual = {"y": around(3), "X_new": rows(4), "lam": penalty(0.5, 20)}
    return regressions(kind, **usual | options).map(lambda case: with_penalty(case, case.lam))


@pytest.mark.points(1)
@given(case=problems(shape=[TALL, LARGEST, SQUARE, ONE_COLUMN, TWO_BY_TWO, TWO_ROWS], X_new=the_same_rows))
def test_fitted_rows(student, reference, case):
    """Predicts the rows that it was fitted on."""
    assert_agrees(student.Ridge(case.lam).fit(case.X, case.y).predict(case.X_new), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(X_new=[rows(), rows(1), rows(60), rows(3, reach=100), one_row_thrice, the_mean, the_origin])
    | problems(shape=[ONE_COLUMN, TWO_ROWS], X_new=[rows(1), rows(3)])
)
def test_new_rows(student, reference, case):
    """Predicts new rows, also one at a time."""
    assert_agrees(student.Ridge(case.lam).fit(case.X, case.y).predict(case.X_new), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(y=[around(1e3), constant, all_zero])
    | problems(lam=penalty(5e3, 1e4))
    | problems([matrices.whole_numbers, matrices.positive, indicators], y=counts, lam=2.0)
)
def test_intercept(student, reference, case):
    """Leaves the intercept unpenalised, however strong the penalty."""
    assert_agrees(student.Ridge(case.lam).fit(case.X, case.y).predict(case.X_new), reference(case))


@pytest.mark.points(1)
@given(
    case=problems(
        [matrices.duplicate_first, matrices.low_rank, measured(matrices.ill_conditioned)], lam=penalty(0.05, 1)
    )
    | problems(shape=[WIDE, FEW_ROWS], lam=[penalty(1e-3, 2e-3), penalty(0.1, 1)])
)
def test_singular(student, reference, case):
    """Dependent columns, wide matrices and weak penalties."""
    assert_agrees(student.Ridge(case.lam).fit(case.X, case.y).predict(case.X_new), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=problems(shape=[TWO_ROWS, LARGEST], scale=SCALES)
    | problems(measured(matrices.well_conditioned, ratio=8e3), shape=[FEW_ROWS, TALL], scale=[SMALL, (1, 1)])
    | problems(measured(matrices.well_conditioned, ratio=1 / 8e3), scale=LARGE)
    | problems(measured(matrices.well_conditioned, offset=9e3), scale=[(2e-10, 1e-6), (1, 1)], lam=penalty(10, 20))
    | problems([FEATURES, ALL_BUT_CENTRED], scale=[SMALL, (1e6, 1e-6)], y=faint(1e-5), lam=penalty(9e3, 1e4))
    | problems(ALL_BUT_CENTRED, scale=(1, 1e-6), y=faint(1e-7), X_new=[rows(4), the_mean])
    | problems(measured(matrices.well_conditioned, offset=0.3, ratio=1 / 8e3), shape=FEW_ROWS, scale=SMALL)
    | problems(measured(matrices.spread(2, 3), offset=9e3, ratio=1 / 8e3), scale=(2e-10, 1), lam=penalty(10, 20))
    | problems(ALL_BUT_CENTRED, shape=LARGEST, scale=SMALL, X_new=[rows(), near_the_mean], lam=penalty(9e3, 1e4))
    | problems(ALL_BUT_CENTRED, shape=FEW_ROWS, X_new=nearing_the_mean)
    | problems(measured(matrices.spread(1, 2), offset=5e-5), scale=SMALL, y=centred, X_new=[rows(), near_zero])
    | problems(with_rows_near_the_mean(FEATURES), shape=Shape((11, 14), (2, 3)), scale=(1e-6, 1), lam=[1.0, 9e3])
    | problems(ALL_BUT_CENTRED, shape=FEW_ROWS, scale=(1, 1e-6), y=list(map(nearly_level, (1e-7, 3e-10, 0))), lam=5.0)
    | problems(measured(matrices.well_conditioned, ratio=1e-2), shape=FEW_ROWS, scale=(1e-6, 1e6))
)
def test_units(student, reference, case):
    """Gives the same predictions in any units."""
    assert_agrees(student.Ridge(case.lam).fit(case.X, case.y).predict(case.X_new), reference(case))
