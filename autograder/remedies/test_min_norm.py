import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    DEPENDENT,
    EVERY_SHAPE,
    EVERYDAY,
    LARGEST,
    SQUARE,
    STRUCTURED,
    TALL,
    WIDE,
    X_SCALES,
    ZERO_COLUMN,
    all_zero,
    corners,
    exact_fit,
    regressions,
)
from olsgrade.toolkit import assert_agrees


def to_be_dropped(rng, m, n):
    """The last singular value is just under 1e-11 of the first, and counts as zero."""
    X, rank = matrices.one_small(1.05e11, 1.3e11)(rng, m, n)
    return X, rank - 1


def gradual(rng, m, n):
    """No gap between neighbours is as wide as the cutoff, and two singular values lie under it."""
    values = np.r_[np.geomspace(1, 1e-8, n - 2), 8e-12, 2e-12]
    return matrices.with_singular_values(rng, m, n, values)[0], n - 2


TO_BE_KEPT = matrices.one_small(7e8, 9.5e8)


@pytest.mark.points(1)
@given(case=regressions(shape=EVERY_SHAPE) | regressions(EVERYDAY) | regressions(STRUCTURED, SQUARE))
def test_shapes(student, reference, case):
    """Tall, square and wide matrices of full rank."""
    assert_agrees(student.min_norm(case.X, case.y), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions([*DEPENDENT, *ZERO_COLUMN])
    | regressions([matrices.rank_one, matrices.multiple], [SQUARE, WIDE])
    | regressions(matrices.combination, y=[exact_fit, all_zero])
)
def test_dependent_columns(student, reference, case):
    """Picks the shortest of the many fits."""
    assert_agrees(student.min_norm(case.X, case.y), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions([TO_BE_KEPT, to_be_dropped], [TALL, LARGEST, WIDE])
    | regressions([matrices.worst_conditioned, matrices.spread(1e6, 1e8)])
    | regressions(gradual, LARGEST)
)
def test_cutoff(student, reference, case):
    """Cuts at 1e-10 of the largest singular value."""
    assert_agrees(student.min_norm(case.X, case.y), reference(case))


@pytest.mark.points(1, cases=1)
@given(case=corners() | regressions([matrices.combination, TO_BE_KEPT, to_be_dropped], scale=X_SCALES))
def test_scales(student, reference, case):
    """Cuts in the same place at any scale."""
    assert_agrees(student.min_norm(case.X, case.y), reference(case))
