import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    LARGEST,
    NOT_WIDE,
    ONE_ENTRY,
    SCALES,
    SMALL,
    SQUARE,
    TALL,
    TWO_BY_TWO,
    TWO_COLUMNS,
    X_SCALES,
    all_but_unrelated,
    all_zero,
    at_unit_scale,
    exact_fit,
    hardly_related,
    regressions,
)
from olsgrade.toolkit import assert_agrees


def powers(rng, m, n):
    """A polynomial's columns, on an interval that is just short enough to bring κ close to its limit."""
    x, wanted = rng.uniform(-1, 1, m), rng.uniform(7e6, 9e6)
    while np.linalg.cond(X := np.vander(1 + x, n, increasing=True)) < wanted / 1.2:
        x *= 0.98
    return X, n


def all_but_exact(rng, X):
    """A residual that is there, and too small for its κ² to hide that of the normal equations."""
    return exact_fit(rng, X) * rng.normal(1, 1e-8, len(X))


def weakest_direction(rng, X):
    """The target that makes b largest."""
    return np.linalg.svd(X, full_matrices=False).U[:, -1] * np.sqrt(len(X))


def weak_first(rng, m, n):
    return matrices.orthogonal(rng, m, n)[0] * [1.1e-7, 1], n


def faint_start(rng, m, n):
    """The first column starts with two entries that are all but zero."""
    X = matrices.orthogonal(rng, m, n)[0]
    X[:2, 0] *= 1e-10
    return X, n


ONE_WEAK, GRADED, HALF_WEAK = (kind(9e6, 9.9e6) for kind in (matrices.one_small, matrices.spread, matrices.half_small))


@pytest.mark.points(1, cases=1)
@given(
    case=regressions(shape=NOT_WIDE)
    | regressions([matrices.intercept, matrices.intercept_last, matrices.dummies, matrices.sparse, matrices.correlated])
    | regressions([matrices.triangular, matrices.diagonal], SQUARE)
    | regressions(y=[all_zero, hardly_related])
    | regressions(matrices.orthogonal, [ONE_ENTRY, TALL], SCALES)
)
def test_ordinary_data(student, reference, case):
    """Well-conditioned problems, of any shape and scale."""
    assert_agrees(student.fit_qr(case.X, case.y), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions(ONE_WEAK, [TALL, LARGEST, TWO_COLUMNS, TWO_BY_TWO], y=exact_fit)
    | regressions([ONE_WEAK, matrices.worst_conditioned], y=all_but_exact)
)
def test_one_weak_direction(student, reference, case):
    """Keeps its digits when one column nearly depends on the others."""
    assert_agrees(student.fit_qr(case.X, case.y), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions([GRADED, HALF_WEAK], [TALL, LARGEST, SQUARE], y=all_but_exact) | regressions(powers, y=exact_fit)
)
def test_several_weak_directions(student, reference, case):
    """Keeps its digits with polynomials, and with many nearly dependent columns."""
    assert_agrees(student.fit_qr(case.X, case.y), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=regressions([at_unit_scale(ONE_WEAK), at_unit_scale(HALF_WEAK)], [TWO_BY_TWO, LARGEST], SCALES, exact_fit)
    | regressions(matrices.unequal_units(9e6, 9.9e6), scale=SCALES, y=exact_fit)
    | regressions(at_unit_scale(ONE_WEAK), scale=(1e-6, 1e6), y=weakest_direction)
    | regressions(at_unit_scale(matrices.orthogonal), scale=[SMALL, (1e6, 1e-6)], y=hardly_related)
    | regressions(at_unit_scale(ONE_WEAK), scale=SMALL, y=all_but_exact)
    | regressions(at_unit_scale(matrices.orthogonal), ONE_ENTRY, SMALL, lambda rng, X: X[:, 0])
    | regressions(at_unit_scale(weak_first), TWO_BY_TWO, SMALL, exact_fit)
    | regressions([faint_start, matrices.spread(1 + 1e-8, 1 + 2e-8)], scale=SMALL)
    | regressions(matrices.orthogonal, scale=SMALL, y=all_but_unrelated)
    | regressions(at_unit_scale(matrices.with_faint_rows(matrices.fading_correlations)), LARGEST, X_SCALES)
)
def test_scales(student, reference, case):
    """Keeps its digits at any scale, and in very different units."""
    assert_agrees(student.fit_qr(case.X, case.y), reference(case))
