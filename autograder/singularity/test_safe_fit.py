import numpy as np
import pytest
from hypothesis import given

from olsgrade.ols import matrices
from olsgrade.ols.problems import (
    DEPENDENT,
    EVERY_SHAPE,
    EVERYDAY,
    LARGE,
    LARGEST,
    NEARLY_WIDE,
    SMALL,
    SQUARE,
    TALL,
    TWO_COLUMNS,
    X_SCALES,
    ZERO_COLUMN,
    all_zero,
    at_unit_scale,
    corners,
    exact_fit,
    noisy,
    regressions,
)
from olsgrade.toolkit import assert_agrees


def small_difference(rng, m, n):
    """Before, after and the change. Rounding hardly ever leaves a zero pivot here, so solve does not raise."""
    before, change = rng.normal(size=m), 3e-3 * rng.normal(size=m)
    return np.c_[before, before + change, change], 2


@pytest.mark.points(1)
@given(case=regressions(shape=[*EVERY_SHAPE, NEARLY_WIDE]) | regressions(y=exact_fit))
def test_shapes(student, reference, case):
    """Fits when there are enough rows, and refuses when there are not."""
    assert_agrees(student.safe_fit(case.X, case.y), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions([*EVERYDAY, *DEPENDENT, *ZERO_COLUMN])
    | regressions([matrices.combination, matrices.sparse], [SQUARE, LARGEST])
    | regressions(matrices.multiple, TWO_COLUMNS, y=[noisy, exact_fit])
    | regressions([matrices.whole_numbers, matrices.combination], y=all_zero)
)
def test_dependent_columns(student, reference, case):
    """Fits everyday data, and refuses dependent columns even where inv would not."""
    assert_agrees(student.safe_fit(case.X, case.y), reference(case))


@pytest.mark.points(1)
@given(
    case=regressions(
        [matrices.ill_conditioned, matrices.worst_conditioned, matrices.unequal_units(8e4, 9.9e4)], [TALL, TWO_COLUMNS]
    )
    | regressions(matrices.dependent_and_weak)
    | regressions(matrices.many_small, LARGEST)
)
def test_ill_conditioned(student, reference, case):
    """Tells ill-conditioned from singular."""
    assert_agrees(student.safe_fit(case.X, case.y), reference(case))


@pytest.mark.points(1, cases=1)
@given(
    case=corners()
    | regressions(at_unit_scale(matrices.positive), LARGEST, LARGE)
    | regressions(at_unit_scale(small_difference), scale=SMALL)
    | regressions([matrices.worst_conditioned, matrices.combination, matrices.rounded_dependence], scale=X_SCALES)
)
def test_scales(student, reference, case):
    """Decides the same at any scale."""
    assert_agrees(student.safe_fit(case.X, case.y), reference(case))
